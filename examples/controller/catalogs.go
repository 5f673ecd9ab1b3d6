package main

import (
	"cmp"
	"context"
	"maps"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/bulkhead/bulkhead/cache"
	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/catalog/configmap"
	"github.com/bulkhead/bulkhead/catalog/image"
	"github.com/bulkhead/bulkhead/catalog/registry"
	"github.com/bulkhead/bulkhead/resolver/kube"
)

// catalogs keeps the cache in step with the CatalogSources.
type catalogs struct {
	cache           *cache.Cache
	informers, live client.Reader
	pollInterval    time.Duration

	// mu stops a worker that listed earlier from undoing what another declared
	// later. Nothing waits for the network under it.
	mu sync.Mutex
}

// sync adds the CatalogSources of the namespaces to objects, and declares them and
// no others there. The views and health that it returns are of exactly those, so a
// catalog that is new, or has been created again, is loading and never absent or old.
func (c *catalogs) sync(ctx context.Context, objects *kube.Objects, namespaces []string) ([]catalog.View, map[catalog.ID]cache.Health, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if err := load(ctx, c.informers, objects, catalogSourceKind, namespaces...); err != nil {
		return nil, nil, err
	}
	health := map[catalog.ID]cache.Health{}
	for _, spec := range objects.CatalogSpecs() {
		c.cache.Set(c.declaration(spec))
		health[spec.ID], _ = c.cache.Health(spec.ID)
	}
	for _, view := range c.cache.Views(namespaces...) {
		if _, declared := health[view.ID]; !declared {
			c.cache.Remove(view.ID)
		}
	}
	return c.cache.Views(namespaces...), health, nil
}

func (c *catalogs) declaration(spec kube.CatalogSpec) cache.Declaration {
	d := cache.Declaration{ID: spec.ID, UID: spec.UID, Priority: spec.Priority, PollInterval: spec.PollInterval}
	switch {
	case spec.Err != nil:
		d.Location = "invalid " + spec.Err.Error()
		d.Source = catalog.SourceFunc(func(context.Context) (*catalog.Snapshot, error) { return nil, spec.Err })
	case spec.ConfigMap != "":
		d.Location = "configmap " + spec.ConfigMap
		d.Source = configmap.Source{Get: func(ctx context.Context) (map[string]string, error) {
			var m corev1.ConfigMap
			err := c.live.Get(ctx, client.ObjectKey{Namespace: spec.ID.Namespace, Name: spec.ConfigMap}, &m)
			return m.Data, err
		}}
	case spec.Address != "" || spec.Service != "":
		// Only a read shows that a server has died or changed, so it is always polled.
		address := cmp.Or(spec.Address, spec.Service)
		d.Location, d.Source = "grpc "+address+" "+spec.Image, registry.Source{Address: address}
		d.PollInterval = cmp.Or(spec.PollInterval, c.pollInterval)
	default:
		d.Location, d.Source = "image "+spec.Image, &image.Source{Reference: spec.Image}
	}
	return d
}

// refreshReaders has the catalogs that read a ConfigMap read it again.
func (c *catalogs) refreshReaders(ctx context.Context, configMap client.Object) error {
	var objects kube.Objects
	err := load(ctx, c.informers, &objects, catalogSourceKind, configMap.GetNamespace())
	for _, spec := range objects.CatalogSpecs() {
		if spec.ConfigMap == configMap.GetName() {
			c.cache.Refresh(spec.ID)
		}
	}
	return err
}

// current reports whether objects has the CatalogSources that the API server has now.
// Watches lag independently, so a Subscription can be seen before an earlier CatalogSource.
func (c *catalogs) current(ctx context.Context, objects *kube.Objects, namespaces []string) (bool, error) {
	var live kube.Objects
	err := load(ctx, c.live, &live, catalogSourceKind, namespaces...)
	return maps.Equal(generations(objects), generations(&live)), err
}

func generations(objects *kube.Objects) map[types.UID]int64 {
	byUID := map[types.UID]int64{}
	for _, source := range objects.CatalogSources() {
		byUID[source.UID] = source.Generation
	}
	return byUID
}

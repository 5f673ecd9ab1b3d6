package cluster

import (
	"context"
	"maps"
	"slices"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/util/flowcontrol"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/bulkhead/bulkhead/cache"
	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/resolver/kube"
)

// CatalogOptions configure [Catalogs].
type CatalogOptions struct {
	// GlobalNamespaces are those whose catalogs all others see. If it is nil, there is
	// one: openshift-marketplace if the cluster has a ClusterVersion, and otherwise olm.
	GlobalNamespaces []string
	// Sources say how content is read. Their Reader defaults to the cluster's.
	Sources Sources
	// Cache sets timeouts, retries, stale content and logging.
	Cache cache.Options
}

// Catalogs keeps a cache in step with a cluster's CatalogSources. Make one with
// [NewCatalogs] or [AddCatalogs]. Its methods are safe for concurrent use.
type Catalogs struct {
	options CatalogOptions
	cache   *cache.Cache
	global  atomic.Pointer[[]string]
	// watched may lag behind the API server, and live does not.
	watched, live client.Reader
	// declaring stops a caller that listed earlier from undoing what another
	// declared later. No catalog is waited for under it.
	declaring *semaphore.Weighted
	// refreshed has the catalogs that were lately read again for withholding a bundle's metadata.
	refreshed *flowcontrol.Backoff
	// config is nil without a manager.
	config            *rest.Config
	knownVersions     recent[versions]
	knownSurroundings recent[*surroundings]
}

// NewCatalogs returns Catalogs that watch nothing: they list a namespace's
// CatalogSources whenever it is asked about. Call Close when done.
func NewCatalogs(reader client.Reader, options CatalogOptions) *Catalogs {
	if options.Sources.Reader == nil {
		options.Sources.Reader = reader
	}
	c := &Catalogs{
		options: options, cache: cache.New(options.Cache), watched: timed{reader}, live: timed{reader},
		declaring: semaphore.NewWeighted(1), refreshed: flowcontrol.NewBackOff(catalog.FetchPause, time.Minute),
	}
	if options.GlobalNamespaces != nil {
		c.global.Store(&options.GlobalNamespaces)
	}
	return c
}

// Close stops all reading of catalogs.
func (c *Catalogs) Close() { c.cache.Close() }

// visibleFrom returns the namespaces whose catalogs one may see.
func (c *Catalogs) visibleFrom(namespace string) []string {
	return append([]string{namespace}, c.globals()...)
}

// sync adds the CatalogSources of the namespaces to objects, which has none yet, and
// declares them and no others there. The views and health that it returns are of
// exactly those, so a catalog that is new, or has been created again, is loading and
// never absent or old.
func (c *Catalogs) sync(ctx context.Context, reader client.Reader, objects *kube.Objects, namespaces ...string) ([]catalog.View, map[catalog.ID]cache.Health, error) {
	if err := c.declaring.Acquire(ctx, 1); err != nil {
		return nil, nil, err
	}
	defer c.declaring.Release(1)
	if err := addListed(ctx, reader, objects, catalogSourceKind, namespaces...); err != nil {
		return nil, nil, err
	}
	health := map[catalog.ID]cache.Health{}
	for _, spec := range objects.CatalogSpecs() {
		c.cache.Set(c.options.Sources.declaration(spec, slices.Contains(c.globals(), spec.ID.Namespace)))
		health[spec.ID], _ = c.cache.Health(spec.ID)
	}
	for _, view := range c.cache.Views(namespaces...) {
		if _, declared := health[view.ID]; !declared {
			c.cache.Remove(view.ID)
			c.refreshed.Reset(view.ID.String())
		}
	}
	return c.cache.Views(namespaces...), health, nil
}

// current reports whether a namespace was read with the CatalogSources that the API server
// has now. Watches lag independently, so a Subscription can be seen before an earlier CatalogSource.
func (c *Catalogs) current(ctx context.Context, n *namespaceState) (bool, error) {
	var live kube.Objects
	err := addListed(ctx, c.live, &live, catalogSourceKind, c.visibleFrom(n.request.Namespace)...)
	return maps.Equal(generations(n.objects), generations(&live)), err
}

func generations(objects *kube.Objects) map[types.UID]int64 {
	byUID := map[types.UID]int64{}
	for _, source := range objects.CatalogSources() {
		byUID[source.UID] = source.Generation
	}
	return byUID
}

// follow calls notify, from another goroutine and until ctx ends, with each
// namespace that may resolve differently because a catalog has changed. It misses
// no change that is made after it returns.
func (c *Catalogs) follow(ctx context.Context, notify func(namespace string)) {
	changes := c.cache.Subscribe(ctx)
	go func() {
		for ids := range changes {
			for _, namespace := range c.affectedBy(ctx, ids) {
				notify(namespace)
			}
		}
	}()
}

func (c *Catalogs) affectedBy(ctx context.Context, ids []catalog.ID) (namespaces []string) {
	global := false
	for _, id := range ids {
		if id.Namespace != "" { // no Subscription sees a ClusterCatalog
			namespaces = append(namespaces, id.Namespace)
		}
		global = global || slices.Contains(c.globals(), id.Namespace)
	}
	if global {
		subscriptions, err := list(ctx, c.watched, subscriptionKind, metav1.NamespaceAll)
		c.logFailure(ctx, "cannot list subscriptions", err)
		for _, s := range subscriptions {
			namespaces = append(namespaces, s.GetNamespace())
		}
	}
	slices.Sort(namespaces)
	return slices.Compact(namespaces)
}

// logFailure logs an error that there is no caller to return to.
func (c *Catalogs) logFailure(ctx context.Context, message string, err error) {
	if logger := c.options.Cache.Logger; logger != nil && err != nil && ctx.Err() == nil {
		logger.ErrorContext(ctx, message, "error", err)
	}
}

package cluster

import (
	"context"
	"fmt"
	"time"

	toolscache "k8s.io/client-go/tools/cache"
	ctrlcache "sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/bulkhead/bulkhead/resolver/kube"
)

// requestTimeout bounds one request, or work for which the caller gives no context.
const requestTimeout = time.Minute

// AddCatalogs returns Catalogs that live as long as a manager, and follow the cluster through its
// informers. A ConfigMap's catalog is read again as soon as it changes. The leader
// loads every catalog ahead of need, and another replica only those it is asked about.
func AddCatalogs(m manager.Manager, options CatalogOptions) (*Catalogs, error) {
	// Asking now makes the manager wait for these informers, on a standby replica too.
	catalogSources, err := m.GetCache().GetInformer(context.Background(), objectOf(catalogSourceKind))
	if err != nil {
		return nil, fmt.Errorf("watching CatalogSources, which needs OLM's CRDs: %w", err)
	}
	configMaps, err := m.GetCache().GetInformer(context.Background(), metadataOf(configMapKind))
	if err != nil {
		return nil, err
	}
	c := NewCatalogs(m.GetAPIReader(), options)
	c.watched, c.config = m.GetCache(), m.GetConfig()
	ctx, cancel := context.WithTimeout(context.Background(), requestTimeout)
	defer cancel()
	if err = c.learnGlobals(ctx); err == nil {
		err = m.Add(catalogWatch{c, catalogSources, configMaps, m.Elected()})
	}
	if err != nil {
		c.Close()
		return nil, err
	}
	return c, nil
}

// catalogWatch is the part of Catalogs that a manager runs.
type catalogWatch struct {
	catalogs                   *Catalogs
	catalogSources, configMaps ctrlcache.Informer
	elected                    <-chan struct{}
}

func (catalogWatch) NeedLeaderElection() bool { return false }

func (w catalogWatch) Start(ctx context.Context) error {
	defer w.catalogs.Close()
	if err := w.on(ctx, w.configMaps, w.refreshReaders); err != nil {
		return err
	}
	select {
	case <-w.elected:
	case <-ctx.Done():
		return nil
	}
	if err := w.on(ctx, w.catalogSources, w.declareBeside); err != nil {
		return err
	}
	<-ctx.Done()
	return nil
}

// on calls react for each object that an informer has, and at each change to one.
func (w catalogWatch) on(ctx context.Context, informer ctrlcache.Informer, react func(context.Context, client.ObjectKey) error) error {
	handle := func(object any) {
		name, err := toolscache.DeletionHandlingObjectToName(object)
		if err == nil {
			err = react(ctx, name.AsNamespacedName())
		}
		w.catalogs.logFailure(ctx, "cannot follow a change to "+name.String(), err)
	}
	_, err := informer.AddEventHandler(toolscache.ResourceEventHandlerFuncs{
		AddFunc: handle, UpdateFunc: func(_, object any) { handle(object) }, DeleteFunc: handle,
	})
	if ctx.Err() != nil {
		return nil //nolint:nilerr // the informer has stopped with the manager
	}
	return err
}

// declareBeside brings the catalogs of a CatalogSource's namespace up to date.
func (w catalogWatch) declareBeside(ctx context.Context, source client.ObjectKey) error {
	_, _, err := w.catalogs.sync(ctx, w.catalogs.watched, new(kube.Objects), source.Namespace)
	return err
}

// refreshReaders has the catalogs that read a ConfigMap read it again.
func (w catalogWatch) refreshReaders(ctx context.Context, configMap client.ObjectKey) error {
	var objects kube.Objects
	err := addListed(ctx, w.catalogs.watched, &objects, catalogSourceKind, configMap.Namespace)
	for _, spec := range objects.CatalogSpecs() {
		if spec.ConfigMap == configMap.Name {
			w.catalogs.cache.Refresh(spec.ID)
		}
	}
	return err
}

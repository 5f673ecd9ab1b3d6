package cluster

import (
	"errors"
	"log/slog"

	"github.com/go-logr/logr"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/client-go/rest"
	toolscache "k8s.io/client-go/tools/cache"
	ctrlcache "sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	metricsserver "sigs.k8s.io/controller-runtime/pkg/metrics/server"

	"github.com/bulkhead/bulkhead/catalog"
)

// watch calls requeue for the events that OLM would miss. It does not resolve when a CSV or an
// OperatorCondition changes, nor for any Subscription while its workers wait on a catalog that hangs.
func (r *StepResolver) watch(m manager.Manager, requeue func(namespace string)) error {
	requeueOwn := func(object any) {
		if name, err := toolscache.DeletionHandlingObjectToName(object); err == nil {
			requeue(name.Namespace)
		}
	}
	onAnyChange := toolscache.ResourceEventHandlerFuncs{
		AddFunc: requeueOwn, UpdateFunc: func(_, object any) { requeueOwn(object) }, DeleteFunc: requeueOwn,
	}
	watch := func(object client.Object, handler toolscache.ResourceEventHandler) error {
		informer, err := m.GetCache().GetInformer(r.ctx, object)
		if err == nil {
			_, err = informer.AddEventHandler(handler)
		}
		return err
	}
	r.catalogs.follow(r.ctx, requeue)
	return errors.Join(
		watch(objectOf(subscriptionKind), onAnyChange),
		watch(metadataOf(csvKind), onAnyChange),
		watch(metadataOf(installPlanKind), onAnyChange),
		watch(metadataOf(operatorConditionKind), onAnyChange),
		watch(objectOf(catalogSourceKind), toolscache.ResourceEventHandlerFuncs{UpdateFunc: func(before, after any) {
			r.catalogs.refreshOnConnectionChange(before, after)
			if name, err := toolscache.ObjectToName(after); err == nil {
				r.upkeep.Add(name.Namespace)
			}
		}}))
}

// newQuietManager returns a manager that only runs informers: it listens on no port and logs nothing.
func newQuietManager(config *rest.Config) (manager.Manager, error) {
	config = rest.CopyConfig(config)
	if config.QPS == 0 {
		config.QPS = -1 // OLM's two workers are limit enough
	}
	touchedByOLM, _ := labels.Parse("olm.managed") // as every catalog's ConfigMap is
	return manager.New(config, manager.Options{
		Logger:  logr.FromSlogHandler(slog.DiscardHandler),
		Metrics: metricsserver.Options{BindAddress: "0"},
		Cache: ctrlcache.Options{
			DefaultTransform: keepIdentityOfMetadata,
			ByObject:         map[client.Object]ctrlcache.ByObject{metadataOf(csvKind): {Label: notCopied()}, metadataOf(configMapKind): {Label: touchedByOLM}},
		},
	})
}

func keepIdentityOfMetadata(object any) (any, error) {
	if m, ok := object.(*metav1.PartialObjectMetadata); ok {
		m.ObjectMeta = metav1.ObjectMeta{Namespace: m.Namespace, Name: m.Name, UID: m.UID, ResourceVersion: m.ResourceVersion}
	}
	return object, nil
}

// refreshOnConnectionChange reads a catalog again when OLM loses its connection, or makes
// a new one, which is the only sign that it has replaced the catalog's pod.
func (c *Catalogs) refreshOnConnectionChange(before, after any) {
	if connectedAt(after) != connectedAt(before) {
		source := after.(client.Object)
		c.cache.Refresh(catalog.ID{Namespace: source.GetNamespace(), Name: source.GetName()})
	}
}

// connectedAt returns when OLM last found a CatalogSource ready, or "" if it is not ready now.
func connectedAt(source any) string {
	object, ok := source.(*unstructured.Unstructured)
	if !ok {
		return ""
	}
	connection, _, _ := unstructured.NestedStringMap(object.Object, "status", "connectionState")
	if connection["lastObservedState"] != "READY" {
		return ""
	}
	return connection["lastConnect"]
}

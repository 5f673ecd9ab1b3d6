package main

import (
	"context"
	"slices"

	operatorsv1 "github.com/operator-framework/api/pkg/operators/v1"
	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	operatorsv2 "github.com/operator-framework/api/pkg/operators/v2"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
	toolscache "k8s.io/client-go/tools/cache"
	"k8s.io/client-go/util/workqueue"
	ctrl "sigs.k8s.io/controller-runtime"
	ctrlcache "sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/source"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/resolver/kube"
)

// These kinds are watched, listed and written as unstructured objects: with their
// Go types, one object that cannot be decoded fails a whole list, or panics.
var (
	catalogSourceKind     = v1alpha1.SchemeGroupVersion.WithKind(v1alpha1.CatalogSourceKind)
	subscriptionKind      = v1alpha1.SchemeGroupVersion.WithKind(v1alpha1.SubscriptionKind)
	csvKind               = v1alpha1.SchemeGroupVersion.WithKind(v1alpha1.ClusterServiceVersionKind)
	installPlanKind       = v1alpha1.SchemeGroupVersion.WithKind(v1alpha1.InstallPlanKind)
	operatorGroupKind     = operatorsv1.GroupVersion.WithKind(operatorsv1.OperatorGroupKind)
	operatorConditionKind = operatorsv2.GroupVersion.WithKind("OperatorCondition")
)

func objectOf(kind schema.GroupVersionKind) *unstructured.Unstructured {
	object := new(unstructured.Unstructured)
	object.SetGroupVersionKind(kind)
	return object
}

func configMapMetadata() *metav1.PartialObjectMetadata {
	return &metav1.PartialObjectMetadata{TypeMeta: metav1.TypeMeta{APIVersion: corev1.SchemeGroupVersion.String(), Kind: "ConfigMap"}}
}

// list returns the objects of a namespace, or of all if it is "".
func list(ctx context.Context, reader client.Reader, kind schema.GroupVersionKind, namespace string) ([]unstructured.Unstructured, error) {
	var objects unstructured.UnstructuredList
	objects.SetGroupVersionKind(kind.GroupVersion().WithKind(kind.Kind + "List"))
	err := reader.List(ctx, &objects, client.InNamespace(namespace))
	return objects.Items, err
}

// informerOptions keep in memory no more than resolution needs.
func informerOptions() ctrlcache.Options {
	notCopied, _ := labels.Parse("!" + v1alpha1.CopiedLabelKey)
	return ctrlcache.Options{
		DefaultTransform: ctrlcache.TransformStripManagedFields(),
		ByObject: map[client.Object]ctrlcache.ByObject{
			objectOf(csvKind):         {Label: notCopied, Transform: transform(kube.TrimCSV)},
			objectOf(installPlanKind): {Label: labels.Set{kube.ManagedLabel: "true"}.AsSelector(), Transform: transform(trimPlan)},
			configMapMetadata():       {Transform: transform(trimConfigMap)},
		},
	}
}

func transform[T client.Object](trim func(T)) toolscache.TransformFunc {
	return func(object any) (any, error) {
		if typed, ok := object.(T); ok {
			trim(typed)
		}
		return object, nil
	}
}

// trimPlan drops the steps, which can hold whole manifests.
func trimPlan(plan *unstructured.Unstructured) {
	plan.SetManagedFields(nil)
	if status, ok := plan.Object["status"].(map[string]any); ok {
		plan.Object["status"] = map[string]any{"phase": status["phase"], "message": status["message"]}
	}
}

// trimConfigMap drops the annotations, in which kubectl apply repeats the data.
func trimConfigMap(m *metav1.PartialObjectMetadata) {
	m.ObjectMeta = metav1.ObjectMeta{Namespace: m.Namespace, Name: m.Name, UID: m.UID, ResourceVersion: m.ResourceVersion}
}

// watch has a namespace reconciled when one of its objects changes, or a catalog that it can see.
func (r *reconciler) watch(ctx context.Context, manager ctrl.Manager) error {
	builder := ctrl.NewControllerManagedBy(manager).Named("bulkhead").WithOptions(controller.Options{MaxConcurrentReconciles: r.workers})
	ownNamespace := handler.EnqueueRequestsFromMapFunc(func(_ context.Context, object client.Object) []ctrl.Request {
		return []ctrl.Request{requestFor(object.GetNamespace())}
	})
	for _, kind := range []schema.GroupVersionKind{catalogSourceKind, subscriptionKind, csvKind, installPlanKind, operatorGroupKind, operatorConditionKind} {
		// Asking now makes the readiness probe wait for the informer, on a standby replica too.
		if _, err := manager.GetCache().GetInformer(ctx, objectOf(kind)); err != nil {
			return err
		}
		builder.Watches(objectOf(kind), ownNamespace)
	}
	builder.Watches(configMapMetadata(), handler.EnqueueRequestsFromMapFunc(func(ctx context.Context, configMap client.Object) []ctrl.Request {
		if err := r.catalogs.refreshReaders(ctx, configMap); err != nil {
			ctrl.LoggerFrom(ctx).Error(err, "cannot refresh catalogs", "configMap", client.ObjectKeyFromObject(configMap))
		}
		return nil // the cache announces any change
	}))
	return builder.WatchesRawSource(source.Func(r.followCatalogs)).Complete(r)
}

// requestFor names a whole namespace.
func requestFor(namespace string) ctrl.Request {
	return ctrl.Request{NamespacedName: client.ObjectKey{Namespace: namespace}}
}

// followCatalogs subscribes to the cache before any worker starts, and so misses no change.
func (r *reconciler) followCatalogs(ctx context.Context, queue workqueue.TypedRateLimitingInterface[ctrl.Request]) error {
	changes := r.catalogs.cache.Subscribe(ctx)
	isGlobal := func(id catalog.ID) bool { return slices.Contains(r.globalNamespaces, id.Namespace) }
	go func() {
		for ids := range changes {
			for _, id := range ids {
				queue.Add(requestFor(id.Namespace))
			}
			if !slices.ContainsFunc(ids, isGlobal) {
				continue
			}
			subscriptions, err := list(ctx, r.informers, subscriptionKind, metav1.NamespaceAll)
			if err != nil {
				ctrl.LoggerFrom(ctx).Error(err, "cannot list subscriptions")
			}
			for _, s := range subscriptions {
				queue.Add(requestFor(s.GetNamespace()))
			}
		}
	}()
	return nil
}

package cluster

import (
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	toolscache "k8s.io/client-go/tools/cache"
	ctrlcache "sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/bulkhead/bulkhead/resolver/kube"
)

// InformerOptions returns cache options for a manager, under which its informers
// keep no more of unstructured CSVs and InstallPlans than this package reads.
// They save memory and change no answer. Typed objects and metadata lose at most their
// managedFields, but no CSV with the label of a copy is kept in any form.
func InformerOptions() ctrlcache.Options {
	return ctrlcache.Options{
		DefaultTransform: ctrlcache.TransformStripManagedFields(),
		ByObject: map[client.Object]ctrlcache.ByObject{
			objectOf(csvKind):         {Label: notCopied(), Transform: transform(kube.TrimCSV)},
			objectOf(installPlanKind): {Transform: transform(trimPlan)},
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
	unstructured.RemoveNestedField(plan.Object, "status", "plan")
}

package cluster

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	toolscache "k8s.io/client-go/tools/cache"
	ctrlcache "sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/bulkhead/bulkhead/resolver/kube"
)

// InformerOptions returns cache options for a manager, under which its informers
// keep no more of CSVs, InstallPlans, CRDs and ConfigMaps than this package reads.
// They save memory and change no answer. Typed objects are kept whole, but no
// copied CSV is kept in any form.
func InformerOptions() ctrlcache.Options {
	return ctrlcache.Options{
		DefaultTransform: ctrlcache.TransformStripManagedFields(),
		ByObject: map[client.Object]ctrlcache.ByObject{
			objectOf(csvKind):         {Label: notCopied(), Transform: transform(kube.TrimCSV)},
			objectOf(installPlanKind): {Transform: transform(trimPlan)},
			objectOf(crdKind):         {Transform: transform(trimCRD)},
			metadataOf(configMapKind): {Transform: keepIdentityOfMetadata},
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

func keepIdentityOfMetadata(object any) (any, error) {
	if m, ok := object.(*metav1.PartialObjectMetadata); ok {
		m.ObjectMeta = metav1.ObjectMeta{Namespace: m.Namespace, Name: m.Name, UID: m.UID, ResourceVersion: m.ResourceVersion}
	}
	return object, nil
}

// trimPlan drops the steps, which can hold whole manifests.
func trimPlan(plan *unstructured.Unstructured) {
	plan.SetManagedFields(nil)
	unstructured.RemoveNestedField(plan.Object, "status", "plan")
}

// trimCRD drops the schemas, and the annotations in which kubectl apply repeats them.
func trimCRD(crd *unstructured.Unstructured) {
	crd.SetManagedFields(nil)
	crd.SetAnnotations(nil)
	unstructured.RemoveNestedField(crd.Object, "spec", "versions")
}

package manifest

import (
	"maps"
	"reflect"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/bulkhead/bulkhead/resolver/kube/internal/store"
)

// declaredAnnotations are those that users set. Others are taken to be a controller's.
var declaredAnnotations = []string{store.VersionRangeAnnotation, store.ExcludeGlobalAnnotation}

// applied returns what the API server would hold after a manifest was applied to the
// stored object, which is nil if there is none. It modifies neither.
func applied(manifest, stored runtime.Object) runtime.Object {
	result := manifest.DeepCopyObject()
	if stored == nil {
		stored = reflect.New(reflect.TypeOf(manifest).Elem()).Interface().(runtime.Object)
	}
	if status := statusOf(result); status.IsValid() {
		status.Set(statusOf(stored))
	}
	to, from := result.(metav1.Object), stored.(metav1.Object)
	to.SetUID(from.GetUID())
	to.SetCreationTimestamp(from.GetCreationTimestamp())
	to.SetDeletionTimestamp(from.GetDeletionTimestamp())
	to.SetResourceVersion(from.GetResourceVersion())
	to.SetGeneration(from.GetGeneration())
	kept := maps.Clone(from.GetAnnotations())
	for _, name := range declaredAnnotations {
		delete(kept, name)
	}
	to.SetAnnotations(overlay(kept, to.GetAnnotations()))
	to.SetLabels(overlay(maps.Clone(from.GetLabels()), to.GetLabels()))
	return result
}

// statusOf returns the zero Value for a kind that has no status.
func statusOf(object runtime.Object) reflect.Value {
	return reflect.ValueOf(object).Elem().FieldByName("Status")
}

// overlay may modify under.
func overlay(under, over map[string]string) map[string]string {
	if len(under) == 0 {
		return over
	}
	maps.Copy(under, over)
	return under
}

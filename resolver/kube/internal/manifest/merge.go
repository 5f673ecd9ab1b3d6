package manifest

import (
	"maps"
	"reflect"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	operatorsv1 "github.com/operator-framework/api/pkg/operators/v1"
	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"

	"github.com/bulkhead/bulkhead/internal/document"
	"github.com/bulkhead/bulkhead/resolver/kube/internal/store"
)

// declaredAnnotations are those that users set. Others are taken to be a controller's.
var declaredAnnotations = []string{store.VersionRangeAnnotation, store.ExcludeGlobalAnnotation}

func uidOf(object runtime.Object) types.UID {
	if object == nil {
		return ""
	}
	return object.(metav1.Object).GetUID()
}

// isCopyOfStored reports whether a file's object was saved from a cluster, and says as much
// about it as the earlier one, which may be nil. Anything else is a manifest.
func isCopyOfStored(object, earlier runtime.Object) bool {
	if uidOf(earlier) == "" {
		return uidOf(object) != "" || hasStatus(object)
	}
	return uidOf(object) != "" && (hasStatus(object) || !hasStatus(earlier))
}

func hasStatus(object runtime.Object) bool {
	status := field(object, "Status")
	if !status.IsValid() {
		return false
	}
	value := status.Interface()
	if subscription, ok := value.(v1alpha1.SubscriptionStatus); ok {
		subscription.State = "" // manifests that serve as policies say AtLatestKnown
		value = subscription
	}
	return !equality.Semantic.DeepEqual(value, reflect.Zero(status.Type()).Interface())
}

// field returns the zero Value for a kind that has no such field.
func field(object runtime.Object, name string) reflect.Value {
	return reflect.ValueOf(object).Elem().FieldByName(name)
}

// applied returns what the API server would hold after a manifest was applied to the
// stored object, which is nil if there is none. It modifies neither.
func applied(manifest change, stored runtime.Object) runtime.Object {
	result := manifest.object.DeepCopyObject()
	if stored == nil {
		stored = reflect.New(reflect.TypeOf(result).Elem()).Interface().(runtime.Object)
	}
	if status := field(result, "Status"); status.IsValid() {
		status.Set(field(stored, "Status"))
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
	if last := from.GetAnnotations()[corev1.LastAppliedConfigAnnotation]; last != "" && manifest.spec != nil && manifest.from.method == asSaved {
		// As in kubectl apply, a field that no manifest has ever set stays.
		field(result, "Spec").Set(field(stored.DeepCopyObject(), "Spec"))
		cleared := map[string]*struct{}{}
		for name := range document.Of([]byte(last)).Child("spec").Children() {
			cleared[name] = nil
		}
		nulls, _ := json.Marshal(cleared, document.Lenient) // a map of nulls always encodes
		decodeOnto(result, nulls, asWritten)
		decodeOnto(result, manifest.spec, asWritten)
	}
	return result
}

// merged returns the stored object with the manifest's fields added, as by a musthave policy. It modifies neither.
func merged(manifest change, stored runtime.Object) runtime.Object {
	result := stored.DeepCopyObject()
	to, from := result.(metav1.Object), manifest.object.(metav1.Object)
	to.SetAnnotations(overlay(to.GetAnnotations(), from.GetAnnotations()))
	to.SetLabels(overlay(to.GetLabels(), from.GetLabels()))
	if configMap, ok := result.(*corev1.ConfigMap); ok {
		configMap.Data = overlay(configMap.Data, manifest.object.(*corev1.ConfigMap).Data)
	} else if manifest.spec.Kind() == '{' {
		decodeOnto(result, manifest.spec, asMerged)
	}
	return result
}

// withFormerTargets fills in the status that a dump has left out of an OperatorGroup, so that new targets are seen to be new.
func withFormerTargets(result, stored runtime.Object) runtime.Object {
	now, isGroup := result.(*operatorsv1.OperatorGroup)
	was, _ := stored.(*operatorsv1.OperatorGroup)
	if !isGroup || was == nil || hasStatus(now) || now.Spec.Selector != nil || was.Spec.Selector != nil || now.Spec.ServiceAccountName != "" ||
		slices.Equal(now.Spec.TargetNamespaces, was.Spec.TargetNamespaces) {
		return result
	}
	now = now.DeepCopy()
	if now.Status.Namespaces = was.Spec.TargetNamespaces; len(now.Status.Namespaces) == 0 {
		now.Status.Namespaces = []string{metav1.NamespaceAll}
	}
	return now
}

// asMerged is asWritten, but adds to a list of strings what it lacks.
var asMerged = json.JoinOptions(document.Lenient, json.WithUnmarshalers(json.JoinUnmarshalers(scalarReaders,
	json.UnmarshalFromFunc(func(dec *jsontext.Decoder, list *[]string) error {
		var more []document.Scalar
		err := json.UnmarshalDecode(dec, &more)
		for _, item := range more {
			if !slices.Contains(*list, string(item)) {
				*list = append(*list, string(item))
			}
		}
		return err
	}))))

// decodeOnto sets the fields of an object's spec that the JSON has. Any fault in it has been reported.
func decodeOnto(object runtime.Object, spec jsontext.Value, options json.Options) {
	_ = json.Unmarshal(spec, field(object, "Spec").Addr().Interface(), options)
}

// overlay may modify under.
func overlay(under, over map[string]string) map[string]string {
	if len(under) == 0 {
		return over
	}
	maps.Copy(under, over)
	return under
}

// differences names the fields, of those that users set, in which two objects of one kind differ.
func differences(earlier, later runtime.Object) []string {
	a, b := declaredFields(earlier), declaredFields(later)
	all := maps.Clone(a)
	maps.Copy(all, b)
	return slices.DeleteFunc(slices.Sorted(maps.Keys(all)), func(field string) bool { return equality.Semantic.DeepEqual(a[field], b[field]) })
}

func declaredFields(object runtime.Object) map[string]any {
	content, _ := runtime.DefaultUnstructuredConverter.ToUnstructured(object) // it was decoded from JSON
	declared := map[string]any{}
	spec, _ := content["spec"].(map[string]any)
	for name, value := range spec {
		declared["spec."+name] = value
	}
	for _, name := range declaredAnnotations {
		declared["annotation "+name], _, _ = unstructured.NestedString(content, "metadata", "annotations", name)
	}
	return declared
}

package manifest

import (
	"fmt"
	"maps"
	"slices"

	operatorsv1 "github.com/operator-framework/api/pkg/operators/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/internal/text"
	"github.com/bulkhead/bulkhead/resolver/finding"
	"github.com/bulkhead/bulkhead/resolver/kube/internal/store"
)

// define adds a decoded object, with a warning if it replaces one that differs.
func (r *Reader) define(ref finding.Reference, latest definition, fault error) {
	if r.impliedGroups[ref.Namespace] && ref.Kind == operatorsv1.OperatorGroupKind {
		delete(r.Store.In(ref.Namespace).Groups, ref.Namespace)
		delete(r.impliedGroups, ref.Namespace)
	}
	r.Store.Put(latest.object, fault, catalog.Position{File: latest.at.file, Line: latest.at.line})
	if latest.at.file == "" || !isDeclarable(ref.Kind) || ref.Kind == store.ConfigMapKind {
		return
	}
	if earlier, ok := r.definitions[ref]; ok {
		if fields := differences(earlier.object, latest.object); len(fields) > 0 {
			message := fmt.Sprintf("%s %s/%s differs in %s from its definition in %s; only this later one is checked",
				ref.Kind, ref.Namespace, ref.Name, text.List(fields, "and", 3), earlier.at)
			r.report(finding.Redefined, latest.at, message, "if they are meant for different clusters, check each cluster's files apart")
		}
	}
	if r.definitions == nil {
		r.definitions = map[finding.Reference]definition{}
	}
	r.definitions[ref] = latest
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
	for _, name := range []string{store.VersionRangeAnnotation, store.ExcludeGlobalAnnotation} {
		declared["annotation "+name], _, _ = unstructured.NestedString(content, "metadata", "annotations", name)
	}
	return declared
}

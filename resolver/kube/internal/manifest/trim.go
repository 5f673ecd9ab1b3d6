package manifest

import (
	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/bulkhead/bulkhead/resolver/kube/internal/store"
)

// TrimCSV cuts a ClusterServiceVersion down to what [kube.Objects] reads, and a copied
// one to little more than its name. It suits an informer's transform: the object
// is modified, and trimming it again changes nothing.
func TrimCSV(csv *unstructured.Unstructured) {
	metadata := leaves("name", "namespace", "uid", "resourceVersion", "creationTimestamp")
	keep := fields{"apiVersion": nil, "kind": nil, "metadata": metadata}
	reason, _, _ := unstructured.NestedString(csv.Object, "status", "reason")
	if reason == string(v1alpha1.CSVReasonCopied) || v1alpha1.IsCopied(csv) {
		keep.prune(csv.Object)
		csv.Object["status"] = map[string]any{"reason": string(v1alpha1.CSVReasonCopied)}
		return
	}
	api := leaves("name", "group", "version", "kind")
	apis := fields{"owned": api, "required": api}
	metadata["annotations"] = leaves(store.PropertiesAnnotation)
	keep["spec"] = fields{
		"version": nil, "replaces": nil, "installModes": nil, "minKubeVersion": nil,
		"customresourcedefinitions": apis, "apiservicedefinitions": apis,
		"install": {"spec": {"deployments": {"name": nil, "spec": leaves("selector")}}},
	}
	keep["status"] = leaves("phase", "reason", "message", "requirementStatus")
	keep.prune(csv.Object)
}

// prune deletes the members that f does not name from an object, or from each of a list.
func (f fields) prune(value any) {
	switch value := value.(type) {
	case []any:
		for _, element := range value {
			f.prune(element)
		}
	case map[string]any:
		for name, member := range value {
			if nested, ok := f[name]; !ok {
				delete(value, name)
			} else if nested != nil {
				nested.prune(member)
			}
		}
	}
}

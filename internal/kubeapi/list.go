package kubeapi

import (
	"context"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Each visits the objects of a kind, less copied CSVs. It holds one page at a time, since CSVs and
// CRDs are large. They are unstructured, so that one which cannot be decoded fails no other.
func Each(ctx context.Context, reader client.Reader, kind schema.GroupVersionKind, options client.ListOptions, visit func(*unstructured.Unstructured)) error {
	const pageSize = 100
	if kind.Kind == v1alpha1.ClusterServiceVersionKind {
		options.LabelSelector, _ = labels.Parse("!" + v1alpha1.CopiedLabelKey) // the key is valid
	}
	for options.Limit = pageSize; ; {
		page := new(unstructured.UnstructuredList)
		page.SetGroupVersionKind(kind.GroupVersion().WithKind(kind.Kind + "List"))
		if err := reader.List(ctx, page, new(options)); err != nil {
			return err
		}
		for i := range page.Items {
			visit(&page.Items[i])
		}
		if options.Continue = page.GetContinue(); options.Continue == "" {
			return nil
		}
	}
}

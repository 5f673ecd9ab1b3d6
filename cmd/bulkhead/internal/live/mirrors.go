package live

import (
	"context"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/bulkhead/bulkhead/catalog/image"
	"github.com/bulkhead/bulkhead/internal/kubeapi"
)

// loadMirrors reads the rules by which an OpenShift cluster redirects its pulls.
func (c *Cluster) loadMirrors(ctx context.Context) error {
	config := schema.GroupVersion{Group: "config.openshift.io", Version: "v1"}
	for _, set := range []struct {
		kind  schema.GroupVersionKind
		field string
		byTag bool
	}{
		{config.WithKind("ImageDigestMirrorSet"), "imageDigestMirrors", false},
		{config.WithKind("ImageTagMirrorSet"), "imageTagMirrors", true},
		{schema.GroupVersionKind{Group: "operator.openshift.io", Version: "v1alpha1", Kind: "ImageContentSourcePolicy"}, "repositoryDigestMirrors", false},
	} {
		switch err := kubeapi.Each(ctx, c.Reader, set.kind, client.ListOptions{}, func(object *unstructured.Unstructured) {
			entries, _, _ := unstructured.NestedSlice(object.Object, "spec", set.field)
			for _, entry := range entries {
				fields, _ := entry.(map[string]any)
				m := image.Mirror{ByTag: set.byTag, NeverContactSource: fields["mirrorSourcePolicy"] == "NeverContactSource"}
				m.Source, _, _ = unstructured.NestedString(fields, "source")
				if m.Locations, _, _ = unstructured.NestedStringSlice(fields, "mirrors"); m.Source != "" {
					c.Mirrors = append(c.Mirrors, m)
				}
			}
		}); {
		case apierrors.IsForbidden(err):
			c.notef("no permission to list the mirror sets, so any pull goes to the image's own registry")
		case err != nil && !meta.IsNoMatchError(err) && !apierrors.IsNotFound(err):
			return fmt.Errorf("listing %ss: %w", set.kind.Kind, err)
		}
	}
	return nil
}

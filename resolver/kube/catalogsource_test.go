package kube_test

import (
	"slices"
	"testing"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"

	"github.com/bulkhead/bulkhead/resolver/kube"
)

func TestHowAnImageIsPulled(t *testing.T) {
	source := &v1alpha1.CatalogSource{Spec: v1alpha1.CatalogSourceSpec{
		SourceType: v1alpha1.SourceTypeGrpc, Image: "registry.example/catalog:v1", Secrets: []string{"", "second", "first"},
		GrpcPodConfig: &v1alpha1.GrpcPodConfig{ExtractContent: &v1alpha1.ExtractContentConfig{CatalogDir: "/catalog"}},
	}}
	if spec := kube.ValidateCatalogSource(source); spec.CatalogDir != "/catalog" || !slices.Equal(spec.Secrets, []string{"second", "first"}) {
		t.Errorf("got %+v, want the folder, and the named secrets in order", spec)
	}
	source.Spec.Address = "catalog.example:50051"
	if spec := kube.ValidateCatalogSource(source); spec.Image != "" || spec.CatalogDir != "" || spec.Secrets != nil {
		t.Errorf("got %+v, want only the address", spec)
	}
}

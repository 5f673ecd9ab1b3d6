package kube

import (
	"context"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/resolver/extension"
	"github.com/bulkhead/bulkhead/resolver/internal/inside/crdcheck"
	"github.com/bulkhead/bulkhead/resolver/kube/internal/manifest"
	"github.com/bulkhead/bulkhead/resolver/kube/internal/olmv1"
)

type (
	// ExtensionOptions hold what [Objects.SurveyExtensions] needs beside the objects and the request.
	ExtensionOptions = olmv1.Options
	// ExtensionSurvey is what OLM v1 will make of a cluster.
	ExtensionSurvey = olmv1.Survey
	// Extension is a ClusterExtension, with its upgrades to their end.
	Extension = olmv1.Answer
	// ExtensionStep is one bundle that an extension would install, now or later.
	ExtensionStep = olmv1.Step
)

// ExtensionKinds returns ClusterExtension and ClusterCatalog, the kinds of OLM v1. [Objects]
// holds them beside the [Kinds], and takes them unstructured. A cluster may not serve them.
func ExtensionKinds() []Kind { return manifest.ExtensionKinds() }

// ClusterCatalogSpecs validates the ClusterCatalogs that are available, by name. Their IDs have no namespace.
func (o *Objects) ClusterCatalogSpecs() []CatalogSpec { return o.store().ClusterCatalogSpecs() }

// ExtensionRequest returns the ClusterExtensions, by name, and the ClusterCatalogs. A view with no
// namespace is the content of the ClusterCatalog of that name, or stands for one if there is none.
func (o *Objects) ExtensionRequest(catalogs []catalog.View) extension.Request {
	return o.store().ExtensionRequest(catalogs)
}

// SurveyExtensions follows each extension's upgrades, and says what OLM v1 will refuse on the way
// and what it has recorded. It fails only if ctx ends, or the request or a version is malformed.
func (o *Objects) SurveyExtensions(ctx context.Context, request extension.Request, options ExtensionOptions) (*ExtensionSurvey, error) {
	return olmv1.Inspect(ctx, o.store(), request, options)
}

// ForeseeExtensions returns a test of any step of the request's extensions, which gives a finding
// for each cause for which OLM v1 would refuse it. Its Message is a clause about the bundle.
// What cannot be checked passes. The test keeps what it fetches, and is not safe for concurrent use.
func (o *Objects) ForeseeExtensions(request extension.Request, options FindingOptions) func(context.Context, ExtensionStep) []Finding {
	return olmv1.Foresee(o.store(), request, options)
}

// UnsafeCRDChanges takes the manifests of two bundles, and returns a clause for each change to
// a CRD for which OLM v1 refuses the upgrade from the first to the second. The error is
// [catalog.ErrNoManifests] if the manifests are too few to tell.
func UnsafeCRDChanges(installed, next [][]byte) ([]string, error) {
	return crdcheck.Bundles(installed, next)
}

package kube

import (
	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/resolver/extension"
	"github.com/bulkhead/bulkhead/resolver/internal/inside/crdcheck"
	"github.com/bulkhead/bulkhead/resolver/kube/internal/manifest"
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

// UnsafeCRDChanges takes the manifests of two bundles, and returns a clause for each change to
// a CRD for which OLM v1 refuses the upgrade from the first to the second. The error is
// [catalog.ErrNoManifests] if the manifests are too few to tell.
func UnsafeCRDChanges(installed, next [][]byte) ([]string, error) {
	return crdcheck.Bundles(installed, next)
}

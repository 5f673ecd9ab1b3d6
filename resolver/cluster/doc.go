// Package cluster connects the resolver to a Kubernetes cluster, through
// controller-runtime.
//
// [Catalogs] keeps the content of the cluster's CatalogSources at hand. Everything
// else is built on it.
//
// OLM's kinds are read and written as unstructured objects, so a client needs no
// scheme for them, and one object that cannot be decoded harms no other.
package cluster

// Package cluster connects the resolver to a Kubernetes cluster, through
// controller-runtime.
//
// [Catalogs] keeps the content of the cluster's CatalogSources at hand. On it are
// built [Catalogs.Preview], for a change that has not been made; [AddReconciler],
// which takes the place of OLM's resolver or advises beside it; and [StepResolver],
// which runs inside OLM.
//
// OLM's kinds are read and written as unstructured objects, so a client needs no
// scheme for them, and one object that cannot be decoded harms no other.
package cluster

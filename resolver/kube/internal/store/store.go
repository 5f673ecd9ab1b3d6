// Package store holds a cluster's objects by namespace and name, and makes the resolver's requests of them.
package store

import (
	"fmt"
	"maps"
	"slices"

	operatorsv1 "github.com/operator-framework/api/pkg/operators/v1"
	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	operatorsv2 "github.com/operator-framework/api/pkg/operators/v2"
	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/bulkhead/bulkhead/catalog"
)

// The kinds whose packages have no constant for them.
const (
	ConfigMapKind         = "ConfigMap"
	CRDKind               = "CustomResourceDefinition"
	OperatorConditionKind = "OperatorCondition"
	PodKind               = "Pod"
)

// Store is a set of objects. The zero Store is empty. An object in it is replaced, never modified.
type Store struct {
	// Limits bound the constraints of CSVs.
	Limits catalog.Limits

	namespaces map[string]*Namespace
}

// Namespace holds the objects of one namespace. The one named "" holds those that have none.
type Namespace struct {
	CatalogSources Entries[v1alpha1.CatalogSource]
	ConfigMaps     Entries[corev1.ConfigMap]
	Subscriptions  Entries[v1alpha1.Subscription]
	CSVs           Entries[v1alpha1.ClusterServiceVersion]
	Groups         Entries[operatorsv1.OperatorGroup]
	Conditions     Entries[operatorsv2.OperatorCondition]
	Plans          Entries[v1alpha1.InstallPlan]
	CRDs           Entries[apiextensionsv1.CustomResourceDefinition]
	Pods           Entries[corev1.Pod]

	Extensions      Entries[ClusterExtension]
	ClusterCatalogs Entries[ClusterCatalog]
}

// ShipsWithGroup reports whether OLM comes with an all-namespaces OperatorGroup in the namespace.
func ShipsWithGroup(namespace string) bool {
	return namespace == "openshift-operators" || namespace == "operators"
}

// HasHadGroup reports whether the namespace has an OperatorGroup, or had one that was deleted.
func (ns *Namespace) HasHadGroup() bool { return ns.Groups != nil }

// tables returns the namespace's objects by kind.
func (ns *Namespace) tables() []table {
	return []table{
		tableOf(v1alpha1.CatalogSourceKind, &ns.CatalogSources),
		tableOf(ConfigMapKind, &ns.ConfigMaps),
		tableOf(v1alpha1.SubscriptionKind, &ns.Subscriptions),
		tableOf(v1alpha1.ClusterServiceVersionKind, &ns.CSVs),
		tableOf(operatorsv1.OperatorGroupKind, &ns.Groups),
		tableOf(OperatorConditionKind, &ns.Conditions),
		tableOf(v1alpha1.InstallPlanKind, &ns.Plans),
		tableOf(CRDKind, &ns.CRDs),
		tableOf(PodKind, &ns.Pods),
		tableOf(ExtensionKind, &ns.Extensions),
		tableOf(ClusterCatalogKind, &ns.ClusterCatalogs),
	}
}

// Put keeps a typed object, in place of any of its kind and name, and reports whether
// it is of a kind that is held. A copied CSV only displaces. Err says why it is incomplete.
func (s *Store) Put(object runtime.Object, err error, at catalog.Position) bool {
	switch typed := object.(type) {
	case *v1alpha1.ClusterServiceVersion:
		if typed.IsCopied() {
			delete(s.In(typed.Namespace).CSVs, typed.Name)
			return true
		}
	case *operatorsv1.OperatorCondition:
		stored := &operatorsv2.OperatorCondition{ObjectMeta: typed.ObjectMeta}
		stored.Spec.Overrides, stored.Status.Conditions = typed.Spec.Overrides, typed.Status.Conditions
		object = stored
	case runtime.Unstructured:
		return false
	}
	named, ok := object.(metav1.Object)
	if !ok {
		return false
	}
	ns := s.In(named.GetNamespace())
	if !slices.ContainsFunc(ns.tables(), func(t table) bool { return t.put(object, err, at) }) {
		return false
	}
	if s.namespaces == nil {
		s.namespaces = map[string]*Namespace{}
	}
	s.namespaces[named.GetNamespace()] = ns
	return true
}

// KindOf returns the kind of a typed object, or "" if it is not one that is held.
func KindOf(object runtime.Object) string {
	for _, t := range new(Namespace).tables() {
		if t.holds(object) {
			return t.kind()
		}
	}
	return ""
}

// Get returns an object, or nil.
func (s *Store) Get(kind, namespace, name string) runtime.Object {
	for _, t := range s.In(namespace).tables() {
		if t.kind() == kind {
			return t.get(name)
		}
	}
	return nil
}

// Delete removes an object, if there is one.
func (s *Store) Delete(kind, namespace, name string) {
	for _, t := range s.In(namespace).tables() {
		if t.kind() == kind {
			t.delete(name)
		}
	}
}

// Position returns where a file last defined an object, if one did.
func (s *Store) Position(kind, namespace, name string) catalog.Position {
	for _, t := range s.In(namespace).tables() {
		if t.kind() == kind {
			return t.position(name)
		}
	}
	return catalog.Position{}
}

// Clone returns a store with the same objects, which can be changed apart.
func (s *Store) Clone() Store {
	clone := *s
	clone.namespaces = make(map[string]*Namespace, len(s.namespaces))
	for name, ns := range s.namespaces {
		clone.namespaces[name] = new(*ns)
		for _, t := range clone.namespaces[name].tables() {
			t.detach()
		}
	}
	return clone
}

// In returns a namespace's objects, of which there may be none.
func (s *Store) In(name string) *Namespace {
	if ns := s.namespaces[name]; ns != nil {
		return ns
	}
	return new(Namespace)
}

// AllNamespaces returns, sorted, those that have had any object.
func (s *Store) AllNamespaces() []string { return slices.Sorted(maps.Keys(s.namespaces)) }

// CatalogSources returns all of them, by namespace and name.
func (s *Store) CatalogSources() (sources []*v1alpha1.CatalogSource) {
	for _, name := range s.AllNamespaces() {
		sources = append(sources, ByName(s.In(name).CatalogSources)...)
	}
	return sources
}

// ConfigMapData returns a ConfigMap's data, or an error if it is absent or unreadable.
func (s *Store) ConfigMapData(namespace, name string) (map[string]string, error) {
	found, ok := s.In(namespace).ConfigMaps[name]
	if !ok {
		return nil, fmt.Errorf("ConfigMap %s/%s does not exist", namespace, name)
	}
	if found.Err != nil {
		return nil, found.Err
	}
	return found.Object.Data, nil
}

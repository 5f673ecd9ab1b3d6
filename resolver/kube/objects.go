// Package kube connects the resolver to the objects of operator-framework/api.
//
// [Objects] collects a cluster's objects, typed, unstructured or from files, and
// makes a request for each namespace. [Objects.Findings] says what stock OLM will
// make of them. The other functions turn a result into the statuses and objects
// that a controller writes. Nothing here talks to a cluster.
package kube

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/go-json-experiment/json"
	operatorsv1 "github.com/operator-framework/api/pkg/operators/v1"
	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	operatorsv2 "github.com/operator-framework/api/pkg/operators/v2"
	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/internal/document"
)

// Objects is a set of objects of the [Kinds] that bear on operators. An object
// replaces an earlier one of the same kind and name. Copied CSVs are dropped.
//
// An object that cannot be decoded is listed by Errors, and kept as far as is
// safe: its subscription is invalid, its catalog has failed, its CSV stays installed.
//
// The zero Objects is empty. Only the methods that add to it are unsafe for
// concurrent use. What it returns is shared, and must not be modified.
type Objects struct {
	// DefaultNamespace is given to objects that are decoded without one. The default is "default".
	DefaultNamespace string
	// Limits bound each stream, and the constraints of CSVs. ObjectBytes defaults
	// to 256 MiB here, since not every List can be read in parts.
	Limits catalog.Limits

	namespaces map[string]*namespace
	errors     []*ObjectError
	input      inputRecord
}

// namespace holds the objects of one namespace. The one named "" holds those that have none.
type namespace struct {
	catalogSources entries[v1alpha1.CatalogSource]
	configMaps     entries[corev1.ConfigMap]
	subscriptions  entries[v1alpha1.Subscription]
	csvs           entries[v1alpha1.ClusterServiceVersion]
	groups         entries[operatorsv1.OperatorGroup]
	conditions     entries[operatorsv2.OperatorCondition]
	plans          entries[v1alpha1.InstallPlan]
	crds           entries[apiextensionsv1.CustomResourceDefinition]
}

// entries are objects by name.
type entries[T any] = map[string]entry[T]

// entry is an object, and why it is incomplete if it is.
type entry[T any] struct {
	object *T
	err    error
}

// ObjectError says that one object could not be read.
type ObjectError struct {
	// Kind, Namespace and Name identify it, as far as they are known.
	Kind      string
	Namespace string
	Name      string
	// File and Line place the fault, if the object came from a stream.
	File string
	Line int
	Err  error
}

// Error gives the place, the object and the cause.
func (e *ObjectError) Error() string {
	message := cmp.Or(e.Kind, "object")
	if e.Name != "" {
		message += " " + e.Namespace + "/" + e.Name
	}
	if e.Line > 0 {
		message = fmt.Sprintf("%s: line %d: %s", e.File, e.Line, message)
	}
	return message + ": " + e.Err.Error()
}

// Unwrap returns the cause.
func (e *ObjectError) Unwrap() error { return e.Err }

// Add adds typed or unstructured objects, and the items of lists. It keeps typed
// objects without copying them, and ignores other kinds.
func (o *Objects) Add(objects ...runtime.Object) {
	for _, object := range objects {
		o.add(object, nil)
	}
}

func (o *Objects) add(object runtime.Object, err error) {
	if csv, ok := object.(*v1alpha1.ClusterServiceVersion); ok && csv.IsCopied() {
		delete(o.in(csv.Namespace).csvs, csv.Name)
		return
	}
	for _, row := range kindTable {
		if row.store(o, object, err) {
			return
		}
	}
	switch typed := object.(type) {
	case nil:
	case *operatorsv1.OperatorCondition:
		stored := &operatorsv2.OperatorCondition{ObjectMeta: typed.ObjectMeta}
		stored.Spec.Overrides, stored.Status.Conditions = typed.Spec.Overrides, typed.Status.Conditions
		o.add(stored, err)
	case runtime.Unstructured:
		if encoded, err := json.Marshal(typed.UnstructuredContent(), document.Lenient, json.Deterministic(true)); err != nil {
			o.errors = append(o.errors, &ObjectError{Kind: object.GetObjectKind().GroupVersionKind().Kind, Err: err})
		} else {
			o.decodeJSON(encoded)
		}
	default:
		if items, err := meta.ExtractList(object); err == nil {
			o.Add(items...)
		}
	}
}

func (o *Objects) writable(object metav1.Object) *namespace {
	if o.namespaces == nil {
		o.namespaces = map[string]*namespace{}
	}
	if o.namespaces[object.GetNamespace()] == nil {
		o.namespaces[object.GetNamespace()] = new(namespace)
	}
	return o.namespaces[object.GetNamespace()]
}

func (o *Objects) in(name string) *namespace {
	if ns := o.namespaces[name]; ns != nil {
		return ns
	}
	return new(namespace)
}

func byName[T any](entries map[string]entry[T]) (objects []*T) {
	for _, name := range slices.Sorted(maps.Keys(entries)) {
		objects = append(objects, entries[name].object)
	}
	return objects
}

// Errors lists the objects that could not be read, in the order added.
func (o *Objects) Errors() []*ObjectError { return o.errors }

// Namespaces returns, sorted, those that have a Subscription.
func (o *Objects) Namespaces() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(o.namespaces)), func(name string) bool { return len(o.in(name).subscriptions) == 0 })
}

// CatalogSources returns all of them, by namespace and name.
func (o *Objects) CatalogSources() (sources []*v1alpha1.CatalogSource) {
	for _, name := range slices.Sorted(maps.Keys(o.namespaces)) {
		sources = append(sources, byName(o.in(name).catalogSources)...)
	}
	return sources
}

// Subscriptions returns those of a namespace, by name.
func (o *Objects) Subscriptions(namespace string) []*v1alpha1.Subscription {
	return byName(o.in(namespace).subscriptions)
}

// ConfigMapData returns a ConfigMap's data, or an error if it is absent or unreadable.
func (o *Objects) ConfigMapData(namespace, name string) (map[string]string, error) {
	found, ok := o.in(namespace).configMaps[name]
	if !ok {
		return nil, fmt.Errorf("ConfigMap %s/%s does not exist", namespace, name)
	}
	if found.err != nil {
		return nil, found.err
	}
	return found.object.Data, nil
}

// Package kube connects the resolver to the objects of operator-framework/api.
//
// [Objects] collects a cluster's objects, typed, unstructured or from files, and
// makes a request for each namespace. The other functions turn a result into the
// statuses and objects that a controller writes. Nothing here talks to a cluster.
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
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/internal/document"
)

// Objects is a set of CatalogSources, ConfigMaps, Subscriptions,
// ClusterServiceVersions, OperatorGroups and OperatorConditions. An object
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
	// Limits bound each stream, and the constraints of CSVs. Since a whole list
	// is one object, ObjectBytes defaults to 256 MiB here.
	Limits catalog.Limits

	namespaces map[string]*namespace
	errors     []*ObjectError
}

// namespace holds objects by name.
type namespace struct {
	catalogSources map[string]entry[v1alpha1.CatalogSource]
	configMaps     map[string]entry[corev1.ConfigMap]
	subscriptions  map[string]entry[v1alpha1.Subscription]
	csvs           map[string]entry[v1alpha1.ClusterServiceVersion]
	groups         map[string]entry[operatorsv1.OperatorGroup]
	conditions     map[string]entry[operatorsv2.OperatorCondition]
}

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

	_ [0]func()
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
	switch typed := object.(type) {
	case nil:
	case *v1alpha1.CatalogSource:
		put(&o.writable(typed).catalogSources, typed.Name, typed, err)
	case *corev1.ConfigMap:
		put(&o.writable(typed).configMaps, typed.Name, typed, err)
	case *v1alpha1.Subscription:
		put(&o.writable(typed).subscriptions, typed.Name, typed, err)
	case *v1alpha1.ClusterServiceVersion:
		if put(&o.writable(typed).csvs, typed.Name, typed, err); typed.IsCopied() {
			delete(o.writable(typed).csvs, typed.Name)
		}
	case *operatorsv1.OperatorGroup:
		put(&o.writable(typed).groups, typed.Name, typed, err)
	case *operatorsv2.OperatorCondition:
		put(&o.writable(typed).conditions, typed.Name, typed, err)
	case *operatorsv1.OperatorCondition:
		stored := &operatorsv2.OperatorCondition{ObjectMeta: typed.ObjectMeta}
		stored.Spec.Overrides, stored.Status.Conditions = typed.Spec.Overrides, typed.Status.Conditions
		o.add(stored, err)
	case runtime.Unstructured:
		if encoded, err := json.Marshal(typed.UnstructuredContent(), document.Lenient, json.Deterministic(true)); err != nil {
			o.errors = append(o.errors, &ObjectError{Kind: object.GetObjectKind().GroupVersionKind().Kind, Err: err})
		} else {
			o.decode(document.Of(encoded), "", metav1.TypeMeta{})
		}
	default:
		if items, err := meta.ExtractList(object); err == nil {
			o.Add(items...)
		}
	}
}

func put[T any](entries *map[string]entry[T], name string, object *T, err error) {
	if *entries == nil {
		*entries = map[string]entry[T]{}
	}
	(*entries)[name] = entry[T]{object, err}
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

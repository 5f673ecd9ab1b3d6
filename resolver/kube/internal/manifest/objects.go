package manifest

import (
	"cmp"
	"fmt"
	"iter"
	"reflect"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/internal/document"
	"github.com/bulkhead/bulkhead/resolver/finding"
	"github.com/bulkhead/bulkhead/resolver/kube/internal/store"
)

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
		message += " " + strings.TrimPrefix(e.Namespace+"/", "/") + e.Name
	}
	if e.Line > 0 {
		message = fmt.Sprintf("%s: line %d: %s", e.File, e.Line, message)
	}
	return message + ": " + e.Err.Error()
}

// Unwrap returns the cause.
func (e *ObjectError) Unwrap() error { return e.Err }

// Add adds a typed or unstructured object, or the items of a list. It ignores other kinds.
func (r *Reader) Add(object runtime.Object) {
	for object := range flatten(object) {
		if !r.Store.Put(object, nil, catalog.Position{}) {
			r.decodeUnstructured(object, origin{})
		}
	}
}

// Apply is Add, but the object takes its UID, age and status from the stored one, if any.
func (r *Reader) Apply(object runtime.Object) {
	for object := range flatten(object) {
		if ref, typed := r.identify(object); typed {
			object = applied(object, r.Store.Get(ref.Kind, ref.Namespace, ref.Name))
			r.define(ref, definition{object: object}, nil)
		} else {
			r.decodeUnstructured(object, origin{written: true})
		}
	}
}

// Delete removes the stored objects with the kinds and names of an object, or of a list's items.
func (r *Reader) Delete(object runtime.Object) {
	for object := range flatten(object) {
		ref, _ := r.identify(object)
		r.Store.Delete(ref.Kind, ref.Namespace, ref.Name)
		delete(r.definitions, ref)
	}
}

// identify returns nothing for an object of a kind that is not held.
func (r *Reader) identify(object runtime.Object) (ref finding.Reference, typed bool) {
	named, ok := object.(metav1.Object)
	if !ok {
		return ref, false
	}
	if kind := store.KindOf(object); kind != "" {
		return finding.Reference{Kind: kind, Namespace: named.GetNamespace(), Name: named.GetName()}, true
	}
	kind := object.GetObjectKind().GroupVersionKind()
	if row := rowOf(kind.Kind); row != nil && row.Group == kind.Group {
		ref = finding.Reference{Kind: kind.Kind, Name: named.GetName()}
		if row.Namespaced {
			ref.Namespace = cmp.Or(named.GetNamespace(), r.DefaultNamespace, metav1.NamespaceDefault)
		}
	}
	return ref, false
}

// flatten yields an object, or the items of a list.
func flatten(object runtime.Object) iter.Seq[runtime.Object] {
	return func(yield func(runtime.Object) bool) {
		if value := reflect.ValueOf(object); !value.IsValid() || value.Kind() == reflect.Pointer && value.IsNil() {
			return
		}
		items, err := meta.ExtractList(object)
		if _, whole := object.(runtime.Unstructured); err != nil || whole && slices.ContainsFunc(items, lacksKind) {
			yield(object)
			return
		}
		for _, item := range items {
			for object := range flatten(item) {
				if !yield(object) {
					return
				}
			}
		}
	}
}

// lacksKind reports whether only its list can say what an item is.
func lacksKind(item runtime.Object) bool { return item.GetObjectKind().GroupVersionKind().Kind == "" }

func (r *Reader) decodeUnstructured(object runtime.Object, from origin) {
	u, ok := object.(runtime.Unstructured)
	if !ok {
		return
	}
	encoded, err := json.Marshal(u.UnstructuredContent(), document.Lenient, json.Deterministic(true))
	if err != nil {
		r.errors = append(r.errors, &ObjectError{Kind: object.GetObjectKind().GroupVersionKind().Kind, Err: err})
		return
	}
	r.decode(document.Of(encoded), from)
}

package manifest

import (
	"cmp"
	"fmt"

	"github.com/go-json-experiment/json"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/internal/document"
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
		message += " " + e.Namespace + "/" + e.Name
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
	if object == nil || r.Store.Put(object, nil, catalog.Position{}) {
		return
	}
	if u, ok := object.(runtime.Unstructured); ok {
		encoded, err := json.Marshal(u.UnstructuredContent(), document.Lenient, json.Deterministic(true))
		if err != nil {
			r.errors = append(r.errors, &ObjectError{Kind: object.GetObjectKind().GroupVersionKind().Kind, Err: err})
			return
		}
		r.decodeJSON(encoded)
		return
	}
	items, _ := meta.ExtractList(object) // what is no list has none
	for _, item := range items {
		r.Add(item)
	}
}

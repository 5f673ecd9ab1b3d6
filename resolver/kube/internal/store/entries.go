package store

import (
	"maps"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/bulkhead/bulkhead/catalog"
)

// Entries are objects by name.
type Entries[T any] = map[string]Entry[T]

// Entry is an object, where a file defines it, and why it is incomplete if it is.
type Entry[T any] struct {
	Object   *T
	Position catalog.Position
	Err      error
}

// Pointer is a Kubernetes object whose struct is T.
type Pointer[T any] interface {
	*T
	runtime.Object
	metav1.Object
}

// ByName returns the objects in order of name.
func ByName[T any](entries Entries[T]) (objects []*T) {
	for _, name := range slices.Sorted(maps.Keys(entries)) {
		objects = append(objects, entries[name].Object)
	}
	return objects
}

// table is the entries of one kind, for what is done alike to all kinds.
type table interface {
	kind() string
	// put keeps the object if it is of this kind, and reports whether it was.
	put(object runtime.Object, err error, at catalog.Position) bool
	// holds reports whether the object is of this kind.
	holds(object runtime.Object) bool
	// get returns nil if there is no such object.
	get(name string) runtime.Object
	delete(name string)
	position(name string) catalog.Position
	// detach replaces the entries by a copy.
	detach()
}

type typedTable[T any, P Pointer[T]] struct {
	name    string
	entries *Entries[T]
}

func tableOf[T any, P Pointer[T]](kind string, entries *Entries[T]) table {
	return typedTable[T, P]{kind, entries}
}

func (t typedTable[T, P]) put(object runtime.Object, err error, at catalog.Position) bool {
	typed, ok := object.(P)
	if !ok {
		return false
	}
	if *t.entries == nil {
		*t.entries = Entries[T]{}
	}
	(*t.entries)[typed.GetName()] = Entry[T]{Object: typed, Position: at, Err: err}
	return true
}

func (t typedTable[T, P]) holds(object runtime.Object) bool {
	_, ok := object.(P)
	return ok
}

func (t typedTable[T, P]) get(name string) runtime.Object {
	if entry, ok := (*t.entries)[name]; ok {
		return P(entry.Object)
	}
	return nil
}

func (t typedTable[T, P]) kind() string                          { return t.name }
func (t typedTable[T, P]) delete(name string)                    { delete(*t.entries, name) }
func (t typedTable[T, P]) position(name string) catalog.Position { return (*t.entries)[name].Position }
func (t typedTable[T, P]) detach()                               { *t.entries = maps.Clone(*t.entries) }

// Package catalog holds the content of an operator catalog as an immutable,
// indexed [Snapshot].
//
// A [Source] reads a snapshot from somewhere, and a [Builder] makes one from Go
// values. A fault in one package, channel or bundle spoils only that item, and
// is listed by [Snapshot.Problems].
//
// Snapshots and all that they lead to are safe for concurrent use. Slices that
// their methods return are shared, and must not be modified.
package catalog

import (
	"cmp"
	"context"
)

// ID names a catalog, as its CatalogSource does.
type ID struct {
	Namespace string
	Name      string
}

// String returns namespace/name, or the name alone of a ClusterCatalog, which has no namespace.
func (id ID) String() string {
	if id.Namespace == "" {
		return id.Name
	}
	return id.Namespace + "/" + id.Name
}

// Compare orders IDs by namespace and then name.
func (id ID) Compare(other ID) int {
	return cmp.Or(cmp.Compare(id.Namespace, other.Namespace), cmp.Compare(id.Name, other.Name))
}

// API is a Kubernetes group, version and kind.
type API struct {
	Group   string `json:"group"`
	Version string `json:"version"`
	Kind    string `json:"kind"`
}

// String returns the form "Issuer (certs.example.io/v1)".
func (a API) String() string {
	if a.Group == "" {
		return a.Kind + " (" + a.Version + ")"
	}
	return a.Kind + " (" + a.Group + "/" + a.Version + ")"
}

// Source reads a catalog.
type Source interface {
	// Snapshot returns the whole catalog or an error, never a part of it.
	// It returns promptly once ctx ends. Errors should be of type *Error.
	Snapshot(ctx context.Context) (*Snapshot, error)
}

// SourceFunc makes a Source of a function.
type SourceFunc func(ctx context.Context) (*Snapshot, error)

// Snapshot calls f.
func (f SourceFunc) Snapshot(ctx context.Context) (*Snapshot, error) { return f(ctx) }

// View is one catalog as of now. It has a Snapshot, an Err or both.
type View struct {
	ID ID
	// Priority ranks the catalog as a source of dependencies; higher is better.
	Priority int
	// Snapshot is the content. It is ignored if Err is set, unless Stale is too.
	Snapshot *Snapshot
	// Err says why the catalog could not be read.
	Err error
	// Stale says that Snapshot was read before Err occurred, and is to be used anyway.
	Stale bool
}

// Usable reports whether the view offers bundles. One that does not has failed.
func (v View) Usable() bool { return v.Snapshot != nil && (v.Err == nil || v.Stale) }

// Package fbc reads file-based catalogs: JSON or YAML, from files or a stream.
//
// A file that cannot be decoded fails the catalog with a [catalog.Error] that
// names the file and line. Any other fault spoils only the item that has it.
package fbc

import (
	"context"
	"io"
	"io/fs"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/catalog/internal/blobs"
)

// Source reads every file under a folder, less those that an .indexignore excludes.
type Source struct {
	// FS holds the catalog. Several of its files may be read at once, and
	// [catalog.Snapshot.Manifests] may read them again.
	FS fs.FS
	// Root is the folder or single file to read. The default is ".".
	Root   string
	Limits catalog.Limits
}

// Snapshot implements [catalog.Source]. Of several undecodable files, it
// reports the first by name.
func (s Source) Snapshot(ctx context.Context) (*catalog.Snapshot, error) {
	files := blobs.Files(s)
	return files.Load(ctx, &catalog.Builder{Manifests: files.Manifests, FetchTimeout: blobs.RereadTimeout})
}

// Read reads a whole catalog from one stream. It checks ctx between reads of r.
// An error from r keeps the reason that [catalog.ReasonOf] gives it. Since the
// stream cannot be read again, the manifests of bundles that have an image are lost.
func Read(ctx context.Context, r io.Reader, limits catalog.Limits) (*catalog.Snapshot, error) {
	return blobs.Load(ctx, r, limits, new(catalog.Builder))
}

// Object is one object of a file-based catalog, with all that a snapshot leaves out.
type Object struct {
	Schema string
	// Package is the package that it belongs to or, for olm.package, declares.
	Package string
	Name    string
	// JSON is the whole object, with numbers spelt as written. It is valid only during the visit.
	JSON     []byte
	Position catalog.Position
}

// Walker is a source that can give its original objects.
type Walker interface {
	// Walk reads the catalog anew and visits its objects one at a time, those of
	// unknown schemas included. It stops at the first error, and returns visit's as it is.
	Walk(ctx context.Context, visit func(Object) error) error
}

// Walk implements [Walker]. It takes the files in lexical order.
func (s Source) Walk(ctx context.Context, visit func(Object) error) error {
	return blobs.Files(s).Walk(ctx, func(o blobs.Object) error { return visit(Object(o)) })
}

// Walk visits the objects of one stream, as [Walker] describes.
func Walk(ctx context.Context, r io.Reader, limits catalog.Limits, visit func(Object) error) error {
	return blobs.Walk(ctx, r, limits, func(o blobs.Object) error { return visit(Object(o)) })
}

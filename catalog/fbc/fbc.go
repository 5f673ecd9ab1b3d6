// Package fbc reads file-based catalogs: JSON or YAML, from files or a stream.
//
// A file that cannot be decoded fails the catalog with a [catalog.Error] that
// names the file and line. Any other fault spoils only the item that has it.
package fbc

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"runtime"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/catalog/internal/source"
	"github.com/bulkhead/bulkhead/internal/document"
)

// Source reads every file under a folder, less those that an .indexignore excludes.
type Source struct {
	// FS holds the catalog. Several of its files may be read at once.
	FS fs.FS
	// Root is the folder or single file to read. The default is ".".
	Root   string
	Limits catalog.Limits

	_ [0]func()
}

// Snapshot implements [catalog.Source]. Of several undecodable files, it
// reports the first by name.
func (s Source) Snapshot(ctx context.Context) (*catalog.Snapshot, error) {
	if s.FS == nil {
		return nil, &catalog.Error{Reason: catalog.ReasonNoLocation, Err: errors.New("no file system is given")}
	}
	l := newLoader(s.Limits)
	paths, err := listFiles(ctx, s.FS, cmp.Or(s.Root, "."), l.builder.Limits.ObjectBytes)
	if err != nil {
		return nil, typed(err)
	}
	// Files are taken in order and always finished, so the first error is the same on every run.
	var next atomic.Int64
	errs := make([]error, len(paths))
	var workers errgroup.Group
	for range min(runtime.GOMAXPROCS(0), len(paths)) {
		workers.Go(func() error {
			for i := next.Add(1) - 1; i < int64(len(paths)); i = next.Add(1) - 1 {
				if errs[i] = l.readFile(ctx, s.FS, paths[i]); errs[i] != nil {
					next.Store(int64(len(paths)))
					return errs[i]
				}
			}
			return nil
		})
	}
	if workers.Wait() != nil {
		return nil, cmp.Or(errs...)
	}
	return l.builder.Build(), nil
}

// Read reads a whole catalog from one stream. It checks ctx between reads of r.
// An error from r keeps the reason that [catalog.ReasonOf] gives it.
func Read(ctx context.Context, r io.Reader, limits catalog.Limits) (*catalog.Snapshot, error) {
	l := newLoader(limits)
	if err := l.read(ctx, r, ""); err != nil {
		return nil, err
	}
	return l.builder.Build(), nil
}

type loader struct {
	builder    catalog.Builder
	budget     *document.Budget
	deprecated sync.Map // the packages that have an olm.deprecations object
}

func newLoader(limits catalog.Limits) *loader {
	limits = limits.WithDefaults()
	return &loader{builder: catalog.Builder{Limits: limits}, budget: document.NewBudget(source.StreamLimits(limits))}
}

func (l *loader) readFile(ctx context.Context, fsys fs.FS, path string) error {
	file, err := fsys.Open(path)
	if err != nil {
		return typed(err)
	}
	defer func() { _ = file.Close() }()
	return l.read(ctx, file, path+": ")
}

func (l *loader) read(ctx context.Context, r io.Reader, prefix string) error {
	blobs := blobReader{loader: l, prefix: prefix}
	err := document.Walk(ctx, r, l.budget, blobs.add)
	if err == nil {
		return nil
	}
	err = fmt.Errorf("%s%w", prefix, err)
	if _, unread := errors.AsType[document.ReadError](err); unread || errors.Is(err, document.ErrTooLarge) {
		return typed(err)
	}
	return &catalog.Error{Reason: catalog.ReasonInvalidContent, Err: err}
}

func typed(err error) error { return &catalog.Error{Reason: catalog.ReasonOf(err), Err: err} }

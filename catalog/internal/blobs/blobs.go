// Package blobs decodes file-based catalogs, for the sources that read them from
// files, images and streams.
package blobs

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"runtime"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/bulkhead/bulkhead/catalog"
)

// Files is a catalog in a file system, as fbc.Source describes it.
type Files struct {
	FS     fs.FS
	Root   string
	Limits catalog.Limits
}

// Load reads the files into the builder, whose Limits it sets, and builds the
// snapshot. Of several undecodable files, it reports the first by name.
func (s Files) Load(ctx context.Context, builder *catalog.Builder) (*catalog.Snapshot, error) {
	return s.load(ctx, &recorder{Builder: builder})
}

func (s Files) load(ctx context.Context, builder *recorder) (*catalog.Snapshot, error) {
	paths, err := s.files(ctx)
	if err != nil {
		return nil, err
	}
	l := newLoader(s.Limits, builder)
	// Files are taken in order and always finished, so the first error is the same on every run.
	var next atomic.Int64
	errs := make([]error, len(paths))
	var workers errgroup.Group
	for range min(runtime.GOMAXPROCS(0), len(paths)) {
		workers.Go(func() error {
			buffered := bufio.NewReaderSize(nil, 64<<10) // the decoder would read 4 KiB at a time
			for i := next.Add(1) - 1; i < int64(len(paths)); i = next.Add(1) - 1 {
				errs[i] = withFile(s.FS, paths[i], func(r io.Reader) error {
					buffered.Reset(r)
					return l.read(ctx, buffered, paths[i])
				})
				if errs[i] != nil {
					next.Store(int64(len(paths)))
					return errs[i]
				}
			}
			return nil
		})
	}
	if workers.Wait() != nil {
		return nil, blameBundle(paths, cmp.Or(errs...))
	}
	return l.build()
}

// Load is [Files.Load] for one stream.
func Load(ctx context.Context, r io.Reader, limits catalog.Limits, builder *catalog.Builder) (*catalog.Snapshot, error) {
	l := newLoader(limits, &recorder{Builder: builder})
	if err := l.read(ctx, r, ""); err != nil {
		return nil, err
	}
	return l.build()
}

func (s Files) files(ctx context.Context) ([]string, error) {
	if s.FS == nil {
		return nil, &catalog.Error{Reason: catalog.ReasonNoLocation, Err: errors.New("no file system is given")}
	}
	paths, err := listFiles(ctx, s.FS, cmp.Or(s.Root, "."), s.Limits.WithDefaults().ObjectBytes)
	if err != nil {
		return nil, typed(err)
	}
	return paths, nil
}

func withFile(fsys fs.FS, path string, read func(io.Reader) error) error {
	file, err := fsys.Open(path)
	if err != nil {
		return typed(err)
	}
	defer func() { _ = file.Close() }()
	return read(file)
}

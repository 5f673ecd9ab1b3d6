package blobs

import (
	"bufio"
	"context"
	"errors"
	"io"
	"slices"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/catalog/internal/source"
	"github.com/bulkhead/bulkhead/internal/document"
)

// RereadTimeout is the FetchTimeout of a source that may have to read its whole
// catalog again to find one bundle's manifests.
const RereadTimeout = 2 * time.Minute

// Manifests reads a bundle's olm.bundle.object properties again. It looks first
// where the bundle was declared, and then everywhere.
func (s Files) Manifests(ctx context.Context, b *catalog.Bundle, at catalog.Position) ([][]byte, error) {
	return find(b, s.Limits,
		func(visit func(Object) error) error {
			return withFile(s.FS, at.File, func(r io.Reader) error { return Walk(ctx, fromLine(r, at.Line, s.Limits), s.Limits, visit) })
		},
		func(visit func(Object) error) error { return s.Walk(ctx, visit) })
}

// Manifests is [Files.Manifests] for a stream, which open gives to its argument from the start.
func Manifests(ctx context.Context, open func(func(io.Reader) error) error, limits catalog.Limits, b *catalog.Bundle, at catalog.Position) ([][]byte, error) {
	from := func(line int) walker {
		return func(visit func(Object) error) error {
			return open(func(r io.Reader) error { return Walk(ctx, fromLine(r, line, limits), limits, visit) })
		}
	}
	return find(b, limits, from(at.Line), from(1))
}

type walker = func(visit func(Object) error) error

// fromLine skips the lines before the given one, without decoding them.
func fromLine(r io.Reader, line int, limits catalog.Limits) io.Reader {
	buffered := bufio.NewReaderSize(document.Text(r), 64<<10)
	for left := limits.WithDefaults().CatalogBytes; line > 1 && left > 0; {
		skipped, err := buffered.ReadSlice('\n')
		left -= int64(len(skipped))
		switch {
		case err == nil:
			line--
		case !errors.Is(err, bufio.ErrBufferFull):
			return buffered
		}
	}
	return buffered
}

var errFound = errors.New("found")

// find returns the manifests from the first walk that meets the bundle, or else the last walk's failure.
func find(b *catalog.Bundle, limits catalog.Limits, walks ...walker) (manifests [][]byte, err error) {
	for _, walk := range walks {
		err = walk(func(o Object) error {
			if o.Schema != schemaBundle || o.Package != b.Package() || o.Name != b.Name() {
				return nil
			}
			if manifests = manifestsIn(o, b.Image(), limits); manifests == nil {
				return nil
			}
			return errFound
		})
		if manifests != nil {
			return manifests, nil
		}
	}
	if err != nil {
		return nil, err
	}
	return nil, source.Changed(b)
}

// manifestsIn returns nil unless the object has that image, and manifests that can all be read.
func manifestsIn(o Object, image string, limits catalog.Limits) [][]byte {
	var declared struct {
		Image      string             `json:"image"`
		Properties []catalog.Property `json:"properties"`
	}
	if json.Unmarshal(o.JSON, &declared, document.Caseless) != nil || declared.Image != image {
		return nil
	}
	objects := slices.DeleteFunc(declared.Properties, func(p catalog.Property) bool { return p.Type != "olm.bundle.object" })
	if b := catalog.NewBundle(catalog.BundleSpec{Properties: objects}, limits); b.Err() == nil {
		return b.Manifests()
	}
	return nil
}

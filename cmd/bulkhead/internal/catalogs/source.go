package catalogs

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/catalog/catalogd"
	"github.com/bulkhead/bulkhead/catalog/fbc"
	"github.com/bulkhead/bulkhead/catalog/image"
	"github.com/bulkhead/bulkhead/catalog/registry"
	"github.com/bulkhead/bulkhead/internal/redact"
)

// Help belongs in the help of every command that takes a location.
const Help = `A LOCATION is a folder or file of a file-based catalog, grpc://HOST:PORT for a
registry server, an http(s):// base URL of catalogd, or docker://IMAGE.`

func validate(location string) error {
	scheme, _, isURL := strings.Cut(location, "://")
	switch {
	case location == "":
		return errors.New("a location cannot be empty")
	case isURL && !slices.Contains([]string{"grpc", "http", "https", "docker"}, scheme):
		return fmt.Errorf("unknown scheme %s: want grpc, http, https or docker", redact.Quote(scheme))
	}
	return nil
}

// Source returns the source for a valid location.
func (l *Loader) Source(location string) catalog.Source {
	switch scheme, rest, isURL := strings.Cut(location, "://"); {
	case isURL && scheme == "grpc":
		return registry.Source{Address: strings.TrimSuffix(rest, "/"), Limits: l.Limits}
	case isURL && scheme == "docker":
		return &image.Source{Reference: rest, Limits: l.Limits, CacheDir: l.CacheDir}
	case isURL:
		return &catalogd.Source{URL: location, Limits: l.Limits}
	}
	// Rooting the file system above the catalog puts the catalog's own name in messages.
	path, err := filepath.Abs(location)
	if err == nil {
		_, err = os.Stat(path)
	}
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = fmt.Errorf("folder or file %s: %w", redact.Quote(location), pathErr.Err)
	}
	if err != nil {
		return Failing(err)
	}
	parent, name := filepath.Split(path)
	return fbc.Source{FS: os.DirFS(parent), Root: name, Limits: l.Limits}
}

// Failing returns a source that fails with err.
func Failing(err error) catalog.Source {
	return catalog.SourceFunc(func(context.Context) (*catalog.Snapshot, error) { return nil, err })
}

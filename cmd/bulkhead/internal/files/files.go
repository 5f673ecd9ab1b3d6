// Package files reads the objects that a command line names: files, folders and standard input.
package files

import (
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/bulkhead/bulkhead/resolver/kube"
)

// Reader reads paths for any number of clusters. Set its fields before the first
// Read; it is then safe for concurrent use.
type Reader struct {
	// Stdin is the content of the path "-". It is read once.
	Stdin io.Reader
	// Exclude has the patterns, as in a .gitignore, of the files to leave out.
	Exclude []string

	mu       sync.Mutex
	excluded exclusions
	stdin    []byte
}

// Variant is one cluster that the paths describe.
type Variant struct {
	// Name is empty unless a folder's kustomizations are alternatives. It is then the path of one.
	Name    string
	Objects *kube.Objects
}

// Read applies the paths in order to a copy of base, whose limits and default namespace hold.
func (r *Reader) Read(ctx context.Context, base *kube.Objects, paths ...string) (_ []Variant, err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.excluded == nil {
		if r.excluded, err = parseExclusions(r.Exclude); err != nil {
			return nil, err
		}
	}
	objects := base.Clone()
	for _, name := range paths {
		if err := r.readPath(ctx, objects, name); err != nil {
			return nil, err
		}
	}
	return []Variant{{Objects: objects}}, nil
}

// Unmatched returns the patterns of Exclude that no file has matched so far.
func (r *Reader) Unmatched() (globs []string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, e := range r.excluded {
		if !e.used {
			globs = append(globs, e.glob)
		}
	}
	return globs
}

func (r *Reader) readPath(ctx context.Context, objects *kube.Objects, name string) (err error) {
	if name == "-" {
		if r.stdin == nil {
			if r.stdin, err = io.ReadAll(io.LimitReader(r.Stdin, objects.Limits.WithDefaults().CatalogBytes+1)); err != nil {
				return err
			}
		}
		return objects.Read(ctx, "standard input", bytes.NewReader(r.stdin))
	}
	if strings.Contains(name, "://") {
		return errors.New("-f takes a file, a folder or -, not a URL")
	}
	info, err := os.Stat(name)
	if err == nil && info.IsDir() {
		skip := func(inside string) bool { return r.excluded.match(inside, filepath.Join(name, inside)) }
		return objects.ReadFolder(ctx, kube.Folder{FS: os.DirFS(name), Name: name, Skip: skip})
	}
	if r.excluded.match(name) {
		return nil
	}
	file, err := os.Open(name)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	return objects.Read(ctx, name, file)
}

package mirror

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/catalog/fbc"
)

// Origin says where one of a set's catalogs comes from.
type Origin struct {
	// Objects gives the catalog's original objects.
	Objects fbc.Walker
	// Limits are those under which it was read.
	Limits catalog.Limits
	// Version names a subfolder. It tells apart the catalogs of a route that have one ID.
	Version string
}

// Written is a pruned catalog on disk.
type Written struct {
	Catalog *Catalog
	Folder  string
	// Rejected are the faults for which opm would reject it. The full catalog has them too.
	Rejected []catalog.Problem
}

// Write writes each pruned catalog to dir/NAMESPACE/NAME, as a file-based catalog of
// the original objects. First it loads what it has written, and checks that this gives
// the same steps as the full catalogs.
//
// It replaces only a folder that is empty, or is just as an earlier Write left it.
// After an error, dir holds what it held before.
func (s *Set) Write(ctx context.Context, dir string, origin func(*Catalog) (Origin, error)) ([]Written, error) {
	stage, err := newStage(dir)
	if err != nil {
		return nil, err
	}
	defer stage.remove()
	written, loaded := make([]Written, len(s.Catalogs)), map[*Catalog]*catalog.Snapshot{}
	for i, c := range s.Catalogs {
		from, err := origin(c)
		if err == nil {
			loaded[c], err = c.stage(ctx, stage, from)
		}
		if err == nil {
			written[i] = Written{Catalog: c, Folder: filepath.Join(dir, c.ID.Namespace, c.ID.Name, from.Version)}
			written[i].Rejected, err = c.check(loaded[c])
		}
		if err != nil {
			return nil, fmt.Errorf("catalog %s: %w", c.ID, err)
		}
	}
	strays, err := s.strays(ctx, loaded)
	if err != nil {
		return nil, err
	}
	if len(strays) > 0 {
		change := strays[0].changes[0]
		return nil, fmt.Errorf("the pruned catalog would give namespace %q other steps, at %s", strays[0].request.Namespace, change.Bundle.Name())
	}
	if err := stage.commit(); err != nil {
		return nil, err
	}
	return written, nil
}

// stage writes the pruned catalog, and loads it again.
func (c *Catalog) stage(ctx context.Context, stage *stage, from Origin) (*catalog.Snapshot, error) {
	for _, name := range []string{c.ID.Namespace, c.ID.Name, cmp.Or(from.Version, c.ID.Name)} {
		if !filepath.IsLocal(name) || strings.HasPrefix(name, ".") || strings.ContainsAny(name, `/\`) {
			return nil, fmt.Errorf("%q cannot be the name of a folder", name)
		}
	}
	files, err := c.files(ctx, from.Objects)
	if err != nil {
		return nil, err
	}
	folder := path.Join(c.ID.Namespace, c.ID.Name)
	if err := stage.add(folder, from.Version, files); err != nil {
		return nil, err
	}
	return fbc.Source{FS: os.DirFS(stage.fresh(folder)), Root: from.Version, Limits: from.Limits}.Snapshot(ctx)
}

// check returns the faults that a pruned catalog has inherited, and fails on any others.
func (c *Catalog) check(pruned *catalog.Snapshot) (inherited []catalog.Problem, err error) {
	for _, b := range slices.Concat(c.Bundles, c.Between) {
		p := pruned.Package(b.Bundle.Package())
		if p == nil || p.Bundle(b.Bundle.Name()) == nil || !sameBundle(p.Bundle(b.Bundle.Name()), b.Bundle) {
			return nil, fmt.Errorf("%s has changed since the catalog was first read: try again", b.Bundle.Name())
		}
	}
	for _, problem := range pruned.Problems() {
		if !problem.Rejected {
			continue
		}
		if !slices.ContainsFunc(c.Snapshot.Problems(), func(p catalog.Problem) bool { return p.Rejected && p.Package == problem.Package }) {
			return nil, fmt.Errorf("opm would reject it once pruned: %s", problem)
		}
		inherited = append(inherited, problem)
	}
	return inherited, nil
}

package mirror

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/catalog/fbc"
)

// ErrIncomplete is wrapped by the error of a [Set.Write] that would put an incomplete or invalid catalog in place of another.
var ErrIncomplete = errors.New("an incomplete catalog replaces no other")

// Origin says where one of a set's catalogs comes from.
type Origin struct {
	// Objects gives the catalog's original objects.
	Objects fbc.Walker
	// Limits are those under which it was read.
	Limits catalog.Limits
	// Timeout bounds reading the objects. Zero means two minutes.
	Timeout time.Duration
	// Version names a subfolder. It tells apart the catalogs of a route that have one ID.
	Version string
}

// Written is a pruned catalog on disk.
type Written struct {
	Catalog *Catalog
	Folder  string
	// Rejected are the faults for which opm would reject it. The full catalog has them too.
	Rejected []catalog.Problem
	// Dropped names the bundles that only the catalog which it replaced had, sorted. Those of a
	// version that is no longer written are listed for the first catalog of that ID.
	Dropped []string
}

// Write writes each pruned catalog to dir/NAMESPACE/NAME, or a ClusterCatalog's to dir/NAME, as a file-based
// catalog of the original objects. First it loads what it would write, and checks that this gives the same
// steps as the full catalogs.
//
// It writes neither in nor over any of the inputs, which are the files and folders that the
// set was planned from. It replaces only a folder that is empty, or is just as an earlier
// Write left it; and that only if the set has no gaps and opm would accept the result. After
// an error, dir holds what it held before.
func (s *Set) Write(ctx context.Context, dir string, origin func(*Catalog) (Origin, error), inputs ...string) ([]Written, error) {
	var folders []*folder
	written, loaded := make([]Written, len(s.Catalogs)), map[*Catalog]*catalog.Snapshot{}
	for i, c := range s.Catalogs {
		if i == 0 || c.ID != s.Catalogs[i-1].ID {
			folders = append(folders, &folder{path: filepath.Join(dir, c.ID.Namespace, c.ID.Name), files: map[string][]byte{}, versions: map[string]*Written{}})
		}
		if slices.ContainsFunc(s.Catalogs, func(other *Catalog) bool { return c.ID.Namespace == "" && other.ID.Namespace == c.ID.Name }) {
			return nil, fmt.Errorf("catalog %s would be written over those of the namespace of that name", c.ID)
		}
		written[i].Catalog = c
		from, err := origin(c)
		if err == nil {
			loaded[c], err = folders[len(folders)-1].add(ctx, &written[i], from, inputs)
		}
		if err != nil {
			return nil, fmt.Errorf("catalog %s: %w", c.ID, err)
		}
	}
	differences, err := s.differences(ctx, loaded)
	if err != nil {
		return nil, err
	}
	if len(differences) > 0 {
		d := differences[0]
		return nil, fmt.Errorf("on the pruned catalog, %s %s", wordSubject(d.subject), d.words)
	}
	for _, f := range folders {
		if err := f.checkReplacement(ctx, len(s.Gaps) == 0); err != nil {
			return nil, err
		}
	}
	if err := commit(folders); err != nil {
		return nil, err
	}
	return written, nil
}

// folder is what is to be written for one catalog ID.
type folder struct {
	path     string
	files    map[string][]byte // by slash-separated path
	versions map[string]*Written
}

// add prunes a catalog's objects, and loads the result.
func (f *folder) add(ctx context.Context, w *Written, from Origin, inputs []string) (*catalog.Snapshot, error) {
	c := w.Catalog
	for _, name := range []string{cmp.Or(c.ID.Namespace, c.ID.Name), c.ID.Name, cmp.Or(from.Version, c.ID.Name)} {
		if !filepath.IsLocal(name) || strings.HasPrefix(name, ".") || strings.ContainsAny(name, `/\`) {
			return nil, fmt.Errorf("%q cannot be the name of a folder", name)
		}
	}
	if f.versions[from.Version] != nil || f.versions[""] != nil || from.Version == "" && len(f.versions) > 0 {
		return nil, errors.New("it has two contents, and no version to tell their folders apart")
	}
	if err := checkApart(f.path, inputs); err != nil {
		return nil, err
	}
	limited, cancel := context.WithTimeout(ctx, cmp.Or(from.Timeout, 2*time.Minute))
	defer cancel()
	files, err := c.files(limited, from.Objects)
	if err != nil {
		return nil, err
	}
	var all bytes.Buffer
	for _, name := range slices.Sorted(maps.Keys(files)) {
		f.files[path.Join(from.Version, name)] = files[name]
		all.Write(files[name])
	}
	pruned, err := fbc.Read(ctx, &all, from.Limits)
	if err != nil {
		return nil, err
	}
	f.versions[from.Version], w.Folder = w, filepath.Join(f.path, from.Version)
	w.Rejected, err = c.check(pruned)
	return pruned, err
}

// check returns the faults that a pruned catalog has inherited, and fails on any others.
func (c *Catalog) check(pruned *catalog.Snapshot) (inherited []catalog.Problem, err error) {
	for _, b := range slices.Concat(c.Bundles, c.Between) {
		if slices.ContainsFunc(b.Needs, func(n Need) bool { return n.Channel == nil }) {
			return nil, fmt.Errorf("%s is in no channel, so opm would reject a catalog that holds it", b.Bundle.Name())
		}
		if copied := bundleIn(pruned, b.Bundle); copied == nil || !unchanged(copied, b.Bundle) {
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

func unchanged(a, b *catalog.Bundle) bool {
	first, _ := a.RelatedImages()
	second, _ := b.RelatedImages()
	return a.Image() == b.Image() && slices.Equal(first, second)
}

// checkReplacement fails if what is at the folder's path must stay, and otherwise notes what would be dropped.
func (f *folder) checkReplacement(ctx context.Context, complete bool) error {
	if err := recoverFolder(f.path); err != nil {
		return err
	}
	if occupied, err := checkReplaceable(f.path); err != nil || !occupied {
		return err
	}
	for _, w := range f.versions {
		complete = complete && len(w.Rejected) == 0
	}
	if !complete {
		return fmt.Errorf("%s was left as it is: %w", f.path, ErrIncomplete)
	}
	first := f.versions[slices.Min(slices.Collect(maps.Keys(f.versions)))]
	err := fbc.Source{FS: os.DirFS(f.path)}.Walk(ctx, func(old fbc.Object) error {
		version := strings.TrimPrefix(path.Dir(path.Dir(old.Position.File)), ".")
		w := f.versions[version]
		if old.Schema == "olm.bundle" && (w == nil || !w.Catalog.holds(old.Package, old.Name)) {
			w = cmp.Or(w, first)
			w.Dropped = append(w.Dropped, old.Name)
		}
		return nil
	})
	for _, w := range f.versions {
		slices.Sort(w.Dropped)
		w.Dropped = slices.Compact(w.Dropped)
	}
	return err
}

func (c *Catalog) holds(pkg, bundle string) bool {
	is := func(b Bundle) bool { return b.Bundle.Package() == pkg && b.Bundle.Name() == bundle }
	return slices.ContainsFunc(c.Bundles, is) || slices.ContainsFunc(c.Between, is)
}

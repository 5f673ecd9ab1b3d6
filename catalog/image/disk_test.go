package image_test

import (
	"bytes"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/remote"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/catalog/fbc"
	"github.com/bulkhead/bulkhead/catalog/image"
	"github.com/bulkhead/bulkhead/internal/test/sourcetest"
)

// counted is a published image, and a cache folder for it.
type counted struct {
	reference, direct, dir string
	downloads              atomic.Int32 // of anything but the tag's manifest
}

func publishCounted(t *testing.T, artifact remote.Taggable) *counted {
	c := &counted{dir: filepath.Join(t.TempDir(), "new", "cache")}
	c.reference, c.direct = publishBehind(t, artifact, func(_ http.ResponseWriter, r *http.Request) bool {
		if strings.Contains(r.URL.Path, "sha256:") {
			c.downloads.Add(1)
		}
		return false
	})
	return c
}

func (c *counted) source() *image.Source {
	return &image.Source{Reference: c.reference, CacheDir: c.dir}
}

func (c *counted) want(t *testing.T, s *image.Source, packages string, downloaded bool) {
	t.Helper()
	c.downloads.Store(0)
	sourcetest.WantPackages(t, s, packages)
	if got := c.downloads.Load(); (got > 0) != downloaded {
		t.Errorf("reading %s took %d downloads", packages, got)
	}
}

func (c *counted) files() []string { return must(filepath.Glob(filepath.Join(c.dir, "*", "*"))) }

func TestSecondRunFetchesOnlyTheManifest(t *testing.T) {
	both := catalogImage(cart, layer(pkg("other/db.json", "db")))
	c := publishCounted(t, mutate.AppendManifests(empty.Index, mutate.IndexAddendum{Add: both}))
	c.want(t, c.source(), "cart", true)
	c.want(t, c.source(), "cart", false)
	sourcetest.WantObjects(t, c.source(), "configs/cart.json", sourcetest.Package("cart"))
	if c.downloads.Load() != 0 {
		t.Error("a walk passed over the cache")
	}

	limited := c.source()
	limited.Limits.CatalogBytes = 100
	sourcetest.WantFailure(t, limited, catalog.ReasonTooLarge, "100 bytes")

	other := c.source()
	other.Folder = "/other"
	c.want(t, other, "db", true)
	push(c.direct, catalogImage(layer(pkg("configs/log.json", "log"))))
	c.want(t, c.source(), "log", true)
}

func TestCacheIsPrivate(t *testing.T) {
	reference, dir := publishPrivately(t), filepath.Join(t.TempDir(), "cache")
	secrets := [][]byte{[]byte(auths(hostOf(reference), "secret"))}
	sourcetest.WantPackages(t, &image.Source{Reference: reference, CacheDir: dir, PullSecrets: secrets}, "cart")
	sourcetest.WantFailure(t, &image.Source{Reference: reference, CacheDir: dir}, catalog.ReasonUnreachable, "401")
	check(filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if mode := must(entry.Info()).Mode(); mode&0o077 != 0 && runtime.GOOS != "windows" {
			t.Errorf("%s has the mode %v", path, mode)
		}
		return err
	}))
}

func TestCacheIsDisposable(t *testing.T) {
	c := publishCounted(t, catalogImage(cart))
	c.want(t, c.source(), "cart", true)
	for _, damage := range []func(whole []byte) []byte{
		func([]byte) []byte { return nil },
		func(whole []byte) []byte { return whole[:len(whole)/2] },
		func(whole []byte) []byte { return bytes.ReplaceAll(whole, []byte("configs/"), []byte("another/")) },
	} {
		for _, file := range c.files() {
			check(os.WriteFile(file, damage(must(os.ReadFile(file))), 0o600))
		}
		c.want(t, c.source(), "cart", true)
		c.want(t, c.source(), "cart", false)
	}
	check(os.RemoveAll(c.dir))
	check(os.WriteFile(c.dir, nil, 0o600)) // no folder can be made there
	c.want(t, c.source(), "cart", true)
}

func TestCacheIsBounded(t *testing.T) {
	c := publishCounted(t, catalogImage(cart))
	read := func(s *image.Source) { check(s.Walk(t.Context(), func(fbc.Object) error { return nil })) } // which leaves one file
	read(c.source())
	size, folder := must(os.Stat(c.files()[0])).Size(), filepath.Dir(c.files()[0])
	leftover, foreign := c.files()[0]+".123", filepath.Join(folder, "notes")
	for _, file := range []string{leftover, foreign} {
		check(os.WriteFile(file, make([]byte, size), 0o600))
	}
	use := func(name string, limit int64, downloaded bool) {
		t.Helper()
		for _, file := range c.files() { // a coarse clock must not tie them
			check(os.Chtimes(file, time.Time{}, must(os.Stat(file)).ModTime().Add(-time.Hour)))
		}
		push(c.direct, catalogImage(layer(pkg("configs/cart.json", name))))
		s := c.source()
		s.SetCacheBytes(limit)
		c.downloads.Store(0)
		if read(s); (c.downloads.Load() > 0) != downloaded {
			t.Errorf("reading %s took %d downloads", name, c.downloads.Load())
		}
	}
	two := size * 5 / 2
	use("cart", two, false)
	use("till", two, true)
	use("cart", two, false)
	use("shop", two, true)
	use("cart", two, false)
	use("till", size/2, true) // it was evicted, and now does not fit
	use("shop", two, false)
	if files := c.files(); len(files) != 3 || files[2] != foreign {
		t.Errorf("got %q, want two catalogs and the file that is not the cache's", files)
	}
}

func TestConcurrentRunsShareTheCache(t *testing.T) {
	c := publishCounted(t, catalogImage(cart))
	var runs sync.WaitGroup
	for range 8 {
		runs.Go(func() {
			if snapshot, err := c.source().Snapshot(t.Context()); err != nil || snapshot.Package("cart") == nil {
				t.Errorf("got no package, and the error %v", err)
			}
		})
	}
	runs.Wait()
	if files := c.files(); len(files) != 2 {
		t.Errorf("got the files %q, want an archive and a journal", files)
	}
	c.want(t, c.source(), "cart", false)
}

package image_test

import (
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/catalog/image"
	"github.com/bulkhead/bulkhead/internal/test/sourcetest"
)

func wantFiles(t *testing.T, s *image.Source, reference, want string) {
	t.Helper()
	files, err := s.PullBundle(t.Context(), reference)
	if got := fmt.Sprintf("%s %v", files, err); !strings.Contains(got, want) {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestPullBundle(t *testing.T) {
	bundle := labelled("any", "thing",
		layer(file{name: "manifests/a.yaml", content: "kind: Old"}, file{name: "metadata/annotations.yaml", content: "a: b"}),
		layer(file{name: "manifests/a.yaml", content: "kind: Service"}, file{name: "manifests/b", content: "kind: Role"}, file{name: "manifests/sub/c", content: "kind: No"}))
	const both = "[kind: Service kind: Role] <nil>"
	c := publishCounted(t, bundle)
	repository := strings.TrimSuffix(c.reference, ":v1")
	s := &image.Source{CacheDir: c.dir}
	wantFiles(t, s, repository+":absent", "MANIFEST_UNKNOWN")
	wantFiles(t, s, c.reference, both)
	c.downloads.Store(0)
	wantFiles(t, s, repository+"@"+must(bundle.Digest()).String(), both)
	wantFiles(t, &image.Source{CacheDir: c.dir}, c.reference, both)
	if c.downloads.Load() != 0 {
		t.Errorf("a bundle that was kept took %d downloads", c.downloads.Load())
	}
	wantFiles(t, &image.Source{CacheDir: c.dir, Limits: catalog.Limits{ObjectBytes: 100}}, c.reference, "over the limit of 100 bytes")

	push(c.direct, labelled("any", "thing", layer(file{name: "manifests/a.yaml", content: "kind: Retagged"})))
	wantFiles(t, s, c.reference, "[kind: Retagged] <nil>")
	push(c.direct, catalogImage(cart))
	wantFiles(t, s, c.reference, "it has no folder /manifests")
	wantFiles(t, s, publishPrivately(t), "401")
}

// silent is a transport that never answers, and counts how often it was asked.
type silent struct{ asked atomic.Int32 }

func (s *silent) RoundTrip(r *http.Request) (*http.Response, error) {
	s.asked.Add(1)
	<-r.Context().Done()
	return nil, r.Context().Err()
}

func TestSilentRegistryIsWaitedForOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		transport, start := new(silent), time.Now()
		s := &image.Source{Transport: transport}
		for _, tag := range []string{"v1", "v2", "v3"} {
			if _, err := s.PullBundle(t.Context(), "registry.invalid/cart:"+tag); catalog.ReasonOf(err) != catalog.ReasonTimeout {
				t.Errorf("got %v", err)
			}
		}
		if waited := time.Since(start); waited != time.Minute || transport.asked.Load() != 1 {
			t.Errorf("it asked %d times in %v", transport.asked.Load(), waited)
		}
	})
}

func TestInlineManifests(t *testing.T) {
	content := sourcetest.WithObjects("cart", "kind: Service") + sourcetest.WithObjects("db", "kind: Secret")
	c := publishCounted(t, catalogImage(layer(file{name: "configs/all.json", content: content})))
	for _, dir := range []string{"", c.dir, c.dir} {
		s := sourcetest.Read(t, &image.Source{Reference: c.reference, CacheDir: dir})
		c.downloads.Store(0)
		sourcetest.WantManifests(t, s, "cart", nil, `[{"kind":"Service"}] <nil>`)
		first := c.downloads.Load()
		sourcetest.WantManifests(t, s, "db", nil, `[{"kind":"Secret"}] <nil>`)
		if (first > 0) != (dir == "") || c.downloads.Load() != first {
			t.Errorf("with the cache %q, one bundle took %d downloads, and two %d", dir, first, c.downloads.Load())
		}
	}
}

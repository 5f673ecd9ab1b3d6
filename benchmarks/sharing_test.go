package benchmarks

import (
	"archive/tar"
	"bytes"
	"errors"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/registry"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/tarball"

	"github.com/bulkhead/bulkhead/benchmarks/internal/measure"
	"github.com/bulkhead/bulkhead/benchmarks/internal/workload"
	"github.com/bulkhead/bulkhead/cache"
	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/catalog/image"
)

// BenchmarkOneImage reports the memory that a cache keeps, and all that it
// allocates, when each of some namespaces declares the same catalog image.
func BenchmarkOneImage(b *testing.B) {
	reference, downloads := publishImage(b, workload.Community(b).Catalogs[0])
	for _, namespaces := range []int{1, 100} {
		b.Run(fmt.Sprint("namespaces=", namespaces), func(b *testing.B) {
			b.ReportAllocs()
			measure.Kept(b, func() *cache.Cache {
				downloads.Store(0)
				c := cache.New(cache.Options{})
				defer c.Close() // it still holds its content
				for i := range namespaces {
					c.Set(cache.Declaration{
						ID: catalog.ID{Namespace: fmt.Sprint("team", i), Name: "community"}, Location: reference, Shared: true,
						Source: &image.Source{Reference: reference, Folder: "/", Keychain: authn.NewMultiKeychain()},
					})
				}
				if err := c.Wait(b.Context()); err != nil {
					b.Fatal(err)
				}
				for _, view := range c.Views() {
					if !view.Usable() || downloads.Load() != 1 {
						b.Fatalf("%v has the error %v after %d downloads, want none after one", view.ID, view.Err, downloads.Load())
					}
				}
				return c
			})
		})
	}
}

// publishImage serves a catalog as an image of one layer, and counts the downloads of that.
func publishImage(b *testing.B, c workload.Catalog) (reference string, downloads *atomic.Int32) {
	check := func(err error) {
		if err != nil {
			b.Fatal(err)
		}
	}
	downloads = new(atomic.Int32)
	backend := registry.New(registry.Logger(log.New(io.Discard, "", 0)))
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodGet && strings.Contains(r.URL.Path, "/blobs/") {
			downloads.Add(1)
		}
		backend.ServeHTTP(w, r)
	}))
	b.Cleanup(server.Close)

	var archive bytes.Buffer
	files := tar.NewWriter(&archive)
	check(errors.Join(files.AddFS(c.FS), files.Close()))
	layer, err := tarball.LayerFromOpener(func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(archive.Bytes())), nil })
	check(err)
	img, err := mutate.AppendLayers(empty.Image, layer)
	check(err)
	ref, err := name.ParseReference(server.Listener.Addr().String() + "/community:v1")
	check(err)
	check(remote.Write(ref, img))
	return ref.String(), downloads
}

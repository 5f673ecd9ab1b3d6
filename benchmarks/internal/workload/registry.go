package workload

import (
	"archive/tar"
	"bytes"
	"errors"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/registry"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
)

// Publish serves the catalog as an image of one layer, and counts the downloads of that.
func (c Catalog) Publish(tb testing.TB) (reference string, downloads *atomic.Int32) {
	check := func(err error) {
		if err != nil {
			tb.Fatal(err)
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
	tb.Cleanup(server.Close)

	var archive bytes.Buffer
	files := tar.NewWriter(&archive)
	check(errors.Join(files.AddFS(c.FS), files.Close()))
	layer, err := tarball.LayerFromOpener(func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(archive.Bytes())), nil })
	check(err)
	img, err := mutate.AppendLayers(empty.Image, layer)
	check(err)
	ref, err := name.ParseReference(server.Listener.Addr().String() + "/catalog:v1")
	check(err)
	check(remote.Write(ref, img))
	return ref.String(), downloads
}

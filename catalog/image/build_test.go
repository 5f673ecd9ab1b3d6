package image_test

import (
	"archive/tar"
	"bytes"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/registry"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/tarball"

	"github.com/bulkhead/bulkhead/catalog/internal/source"
	"github.com/bulkhead/bulkhead/internal/test/sourcetest"
)

const configsLabel = "operators.operatorframework.io.index.configs.v1"

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

// file is a layer's entry: a folder if its name ends in "/", a link if it has a target.
type file struct{ name, content, target string }

func pkg(path, name string) file { return file{name: path, content: sourcetest.Package(name)} }

func layer(files ...file) v1.Layer {
	var archive bytes.Buffer
	w := tar.NewWriter(&archive)
	for _, f := range files {
		header := &tar.Header{Name: f.name, Size: int64(len(f.content)), Linkname: f.target}
		if f.target != "" {
			header.Typeflag = tar.TypeSymlink
		} else if strings.HasSuffix(f.name, "/") {
			header.Typeflag = tar.TypeDir
		}
		check(w.WriteHeader(header))
		must(io.WriteString(w, f.content))
	}
	check(w.Close())
	return rawLayer(archive.Bytes())
}

func rawLayer(content []byte) v1.Layer {
	return must(tarball.LayerFromOpener(func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(content)), nil }))
}

func labelled(label, value string, layers ...v1.Layer) v1.Image {
	return must(mutate.Config(must(mutate.AppendLayers(empty.Image, layers...)), v1.Config{Labels: map[string]string{label: value}}))
}

func catalogImage(layers ...v1.Layer) v1.Image { return labelled(configsLabel, "/configs", layers...) }

func newRegistry() http.Handler { return registry.New(registry.Logger(log.New(io.Discard, "", 0))) }

func push(reference string, artifact remote.Taggable) {
	check(remote.Push(must(name.ParseReference(reference)), artifact, remote.WithTransport(source.NewTransport())))
}

// serve returns a reference to the path shop/catalog:v1 on a new server.
func serve(t *testing.T, handler http.Handler) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.Listener.Addr().String() + "/shop/catalog:v1"
}

// publish returns a reference to the artifact in a new registry.
func publish(t *testing.T, artifact remote.Taggable) string {
	reference := serve(t, newRegistry())
	push(reference, artifact)
	return reference
}

// publishBehind is publish with a front that answers the requests it wants to.
func publishBehind(t *testing.T, artifact remote.Taggable, front func(http.ResponseWriter, *http.Request) (answered bool)) (public, direct string) {
	backend := newRegistry()
	direct = serve(t, backend)
	push(direct, artifact)
	return serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !front(w, r) {
			backend.ServeHTTP(w, r)
		}
	})), direct
}

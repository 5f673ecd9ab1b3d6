package cluster

import (
	"archive/tar"
	"bytes"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"testing/fstest"
	"time"

	"github.com/google/go-containerregistry/pkg/name"
	imageregistry "github.com/google/go-containerregistry/pkg/registry"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/tarball"

	"github.com/bulkhead/bulkhead/cache"
	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/internal/test/clustertest"
	"github.com/bulkhead/bulkhead/internal/test/isolated"
	"github.com/bulkhead/bulkhead/internal/test/sourcetest"
	"github.com/bulkhead/bulkhead/resolver/kube"
)

// published is an image with the package cart in its labelled folder, and gauge in /other.
type published struct {
	host, reference string
	// private makes the registry ask for a password, which is "secret" for any user.
	private   atomic.Bool
	downloads atomic.Int64
}

func publish(c *clustertest.Site, label string) *published {
	for name, value := range isolated.Environment(c.TempDir()) {
		c.Setenv(name, value)
	}
	layer, err := layerOf(map[string]string{"configs/a.yaml": clustertest.Package("cart", 1), "other/a.yaml": clustertest.Package("gauge", 1)})
	c.Must(err)
	img, err := mutate.AppendLayers(empty.Image, layer)
	c.Must(err)
	img, err = mutate.Config(img, v1.Config{Labels: map[string]string{"operators.operatorframework.io.index." + label + ".v1": "/configs"}})
	c.Must(err)
	digest, err := layer.Digest()
	c.Must(err)

	p, backend := new(published), imageregistry.New(imageregistry.Logger(log.New(io.Discard, "", 0)))
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if _, password, _ := r.BasicAuth(); p.private.Load() && password != "secret" {
			w.Header().Set("WWW-Authenticate", `Basic realm="test"`)
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		if r.Method == http.MethodGet && strings.HasSuffix(r.URL.Path, digest.String()) {
			p.downloads.Add(1)
		}
		backend.ServeHTTP(w, r)
	}))
	c.Cleanup(server.Close)
	p.host = server.Listener.Addr().String()
	p.reference = p.host + "/shop:v1"
	reference, err := name.ParseReference(p.reference)
	c.Must(err)
	c.Must(remote.Write(reference, img))
	return p
}

func layerOf(files map[string]string) (v1.Layer, error) {
	content := fstest.MapFS{}
	for name, data := range files {
		content[name] = &fstest.MapFile{Data: []byte(data)}
	}
	var archive bytes.Buffer
	w := tar.NewWriter(&archive)
	if err := errors.Join(w.AddFS(content), w.Close()); err != nil {
		return nil, err
	}
	return tarball.LayerFromOpener(func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(archive.Bytes())), nil })
}

func TestWhereAnImageIsReadFrom(t *testing.T) {
	c := &clustertest.Site{T: t}
	files, sqlite := publish(c, "configs").reference, publish(c, "database").reference
	service := c.Serve(clustertest.Package("served", 1)).Address
	locations := map[string]bool{}
	for _, test := range []struct {
		spec     kube.CatalogSpec
		olmPods  bool
		packages string
		poll     time.Duration
	}{
		{kube.CatalogSpec{Image: files}, false, "cart", 0},
		{kube.CatalogSpec{Image: files, CatalogDir: "/other", PollInterval: time.Hour}, false, "gauge", time.Hour},
		{kube.CatalogSpec{Image: files, Service: service}, false, "cart", 0},
		{kube.CatalogSpec{Image: sqlite, Service: service}, false, "served", 0},
		{kube.CatalogSpec{Image: files, Service: service}, true, "served", time.Minute},
		{kube.CatalogSpec{Address: service, Service: "leftover.invalid:1"}, false, "served", time.Minute},
	} {
		sources := Sources{OLMPods: test.olmPods, PollInterval: time.Minute}
		d := sources.Declaration(test.spec)
		sourcetest.WantPackages(t, d.Source, test.packages)
		if d.PollInterval != test.poll || locations[d.Location] {
			t.Errorf("%+v is polled every %v, at %s", test.spec, d.PollInterval, d.Location)
		}
		locations[d.Location] = true
	}
	// A failed pull is no reason to believe a leftover service.
	gone := kube.CatalogSpec{Image: files + "-gone", Service: service}
	sourcetest.WantFailure(t, new(Sources).Declaration(gone).Source, catalog.ReasonUnreachable, "v1-gone")
}

func TestPullsAreSharedAmongEqualCredentials(t *testing.T) {
	c := apiServer.Get(t).Site(t)
	image := publish(c, "configs")
	image.private.Store(true)
	catalogs := catalogsOf(c, c.Client)
	addSecret := func(namespace, user string) {
		c.Createf("apiVersion: v1\nkind: Secret\ntype: kubernetes.io/dockerconfigjson\nmetadata: {namespace: %s, name: pull}\nstringData: {.dockerconfigjson: %q}",
			namespace, fmt.Sprintf(`{"auths": {%q: {"username": %q, "password": "secret"}}}`, image.host, user))
	}
	load := func(user string) catalog.View {
		namespace := c.Namespace()
		if user != "" {
			addSecret(namespace, user)
		}
		c.Createf(clustertest.Object, "CatalogSource", namespace, "shop", "", fmt.Sprintf("sourceType: grpc, image: %q, secrets: [pull]", image.reference))
		n, err := catalogs.readLoaded(t.Context(), t.Context(), []string{namespace}, nil)
		c.Must(err)
		return n.Catalogs[0]
	}
	first, same, other, none := load("first"), load("first"), load("second"), load("")
	if !first.Usable() || same.Snapshot != first.Snapshot || !other.Usable() || other.Snapshot == first.Snapshot || image.downloads.Load() != 2 {
		t.Errorf("after %d downloads, the views are %+v, %+v and %+v", image.downloads.Load(), first, same, other)
	}
	if none.Usable() || !strings.Contains(none.Err.Error(), `tried without pull secret "pull"`) {
		t.Fatalf("without the secret, the view is %+v", none)
	}
	addSecret(none.ID.Namespace, "first")
	c.Await(func() string {
		return fmt.Sprint("shared: ", catalogs.cache.Views(none.ID.Namespace)[0].Snapshot == first.Snapshot)
	}, "true")
}

func TestNamespacesThatNameOneImageShareIt(t *testing.T) {
	image := publish(&clustertest.Site{T: t}, "configs")
	contents := cache.New(cache.Options{})
	defer contents.Close()
	var sources Sources
	for i := range 100 {
		spec := kube.CatalogSpec{ID: catalog.ID{Namespace: fmt.Sprint("team", i), Name: "shop"}, Image: image.reference}
		if i%10 == 0 {
			spec.Service = fmt.Sprintf("shop.team%d.invalid:50051", i)
		}
		contents.Set(sources.Declaration(spec))
	}
	if err := contents.Wait(t.Context()); err != nil {
		t.Fatal(err)
	}
	views := contents.Views()
	for _, view := range views {
		if !view.Usable() || view.Snapshot != views[0].Snapshot || image.downloads.Load() != 1 {
			t.Fatalf("after %d downloads, %+v differs from %+v", image.downloads.Load(), view, views[0])
		}
	}
}

func TestOwnCredentialsServeOnlyGlobalCatalogs(t *testing.T) {
	c := apiServer.Get(t).Site(t)
	image := publish(c, "configs")
	image.private.Store(true)
	login := fmt.Sprintf(`{"auths": {%q: {"auth": %q}}}`, image.host, base64.StdEncoding.EncodeToString([]byte("admin:secret")))
	c.Must(os.WriteFile(filepath.Join(os.Getenv("DOCKER_CONFIG"), "config.json"), []byte(login), 0o600))
	for _, namespace := range []string{c.Global, c.Local} {
		c.Createf(clustertest.Object, "CatalogSource", namespace, "shop", "", fmt.Sprintf("sourceType: grpc, image: %q", image.reference))
	}
	cacheDir := t.TempDir()
	for _, share := range []bool{true, false} {
		catalogs := NewCatalogs(c.Client, CatalogOptions{GlobalNamespaces: []string{c.Global}, Sources: Sources{ShareCredentials: share, CacheDir: cacheDir}})
		t.Cleanup(catalogs.Close)
		// The global catalog is loaded first, so that the tenant's could share its snapshot.
		for _, namespace := range []string{c.Global, c.Local} {
			_, err := catalogs.read(t.Context(), c.Client, namespace, nil)
			c.Must(err)
			c.Must(catalogs.cache.Wait(t.Context()))
			view := catalogs.cache.Views(namespace)[0]
			if want := share || namespace == c.Global; view.Usable() != want || !want && !strings.Contains(view.Err.Error(), "401") {
				t.Errorf("with ShareCredentials %t, catalog %s has the error %v", share, view.ID, view.Err)
			}
		}
	}
}

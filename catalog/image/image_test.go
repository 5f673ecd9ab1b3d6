package image_test

import (
	"archive/tar"
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"go.uber.org/goleak"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/catalog/image"
	"github.com/bulkhead/bulkhead/internal/test/sourcetest"
)

// TestMain keeps the tests away from the user's own credentials and mirrors.
func TestMain(m *testing.M) {
	dir := must(os.MkdirTemp("", "home"))
	isolate(dir, func(key, value string) { check(os.Setenv(key, value)) })
	goleak.VerifyTestMain(m, goleak.Cleanup(func(code int) {
		check(os.RemoveAll(dir))
		os.Exit(code)
	}))
}

// isolate has every configuration file looked for under dir.
func isolate(dir string, setenv func(key, value string)) {
	for key, name := range map[string]string{
		"HOME": ".", "XDG_RUNTIME_DIR": ".", "XDG_CONFIG_HOME": ".config", "DOCKER_CONFIG": ".docker",
		"REGISTRY_AUTH_FILE": "named.json", "CONTAINERS_REGISTRIES_CONF": "registries.conf",
	} {
		setenv(key, filepath.Join(dir, name))
	}
	check(os.WriteFile(filepath.Join(dir, "registries.conf"), nil, 0o600))
}

var cart = layer(pkg("configs/cart.json", "cart"))

func TestLayers(t *testing.T) {
	base := layer(file{name: "bin/opm", content: "\x7fELF"}, file{name: "configs-old/x", content: "junk"},
		file{name: "configs/"}, pkg("configs/a.json", "a"), pkg("configs/sub/b.json", "b"))
	for name, test := range map[string]struct {
		top  []file
		want string
	}{
		"added":               {[]file{{name: "./configs/"}, {name: "configs/sub/"}, pkg("./configs/c.json", "c"), pkg("/configs/sub/d.json", "d")}, "a b c d"},
		"replaced":            {[]file{pkg("configs/a.json", "c")}, "b c"},
		"emptied":             {[]file{{name: "configs/a.json"}}, "b"},
		"file deleted":        {[]file{{name: "configs/.wh.a.json"}}, "b"},
		"folder deleted":      {[]file{{name: "configs/.wh.sub"}}, "a"},
		"folder remade":       {[]file{{name: ".wh.configs"}, pkg("configs/c.json", "c")}, "c"},
		"opaque folder":       {[]file{pkg("configs/sub/c.json", "c"), {name: "configs/sub/.wh..wh..opq"}}, "a c"},
		"opaque root":         {[]file{{name: ".wh..wh..opq"}, {name: "configs/"}}, ""},
		"folder to file":      {[]file{pkg("configs/sub", "c")}, "a c"},
		"file to folder":      {[]file{{name: "configs/a.json/"}, pkg("configs/a.json/c", "c")}, "b c"},
		"path leaves root":    {[]file{pkg("configs/../c.json", "c")}, "a b"},
		"repeated file":       {[]file{pkg("configs/c.json", "old"), pkg("./configs/c.json", "c")}, "a b c"},
		"repeated folder":     {[]file{{name: "configs/new/"}, pkg("configs/new/c.json", "c"), {name: "configs/new/"}}, "a b c"},
		"link, then file":     {[]file{{name: "configs/c", target: "/x"}, pkg("configs/c", "c")}, "a b c"},
		"folder, then file":   {[]file{{name: "configs/c/"}, pkg("configs/c/old.json", "old"), pkg("configs/c", "c")}, "a b c"},
		"file, then whiteout": {[]file{pkg("configs/a.json", "c"), {name: "configs/.wh.a.json"}}, "b c"},
		"ignored": {[]file{
			{name: "configs/.indexignore", content: "sub/\nREADME\nlink"},
			{name: "configs/README", content: "Hello."}, {name: "configs/link", target: "/bin/opm"},
		}, "a"},
	} {
		t.Run(name, func(t *testing.T) {
			sourcetest.WantPackages(t, &image.Source{Reference: publish(t, catalogImage(base, layer(test.top...)))}, test.want)
		})
	}
}

func TestLabelForms(t *testing.T) {
	for _, folder := range []string{"/", "configs", "/configs/", "./configs"} {
		sourcetest.WantPackages(t, &image.Source{Reference: publish(t, labelled(configsLabel, folder, cart))}, "cart")
	}
}

func TestLinksOnTheWayToTheFolder(t *testing.T) {
	a, b := pkg("srv/data/configs/a.json", "a"), pkg("opt/data/configs/b.json", "b")
	link := func(name, target string) file { return file{name: name, target: target} }
	for name, test := range map[string]struct {
		layers []v1.Layer
		want   string
	}{
		"absolute":          {[]v1.Layer{layer(a, link("opt/data", "/srv/data"))}, "a"},
		"relative, beneath": {[]v1.Layer{layer(link("opt/data", "../srv/data")), layer(a)}, "a"},
		"the folder itself": {[]v1.Layer{layer(a), layer(link("opt/data/configs", "/srv/data/configs/"))}, "a"},
		"two in a row":      {[]v1.Layer{layer(a, link("opt", "var"), link("var/data", "../../../srv/data"))}, "a"},
		"written through":   {[]v1.Layer{layer(a, link("opt", "srv")), layer(b)}, "a b"},
		"over a folder":     {[]v1.Layer{layer(a, b), layer(link("opt", "srv"))}, "a"},
		"under a folder":    {[]v1.Layer{layer(a, link("opt", "srv")), layer(file{name: "opt/"}, b)}, "b"},
		"pointed elsewhere": {[]v1.Layer{layer(a, link("opt", "gone")), layer(link("opt", "srv"))}, "a"},
	} {
		t.Run(name, func(t *testing.T) {
			sourcetest.WantPackages(t, &image.Source{Reference: publish(t, labelled(configsLabel, "/opt/data/configs", test.layers...))}, test.want)
		})
	}
}

func TestFolderOverridesLabel(t *testing.T) {
	both := layer(pkg("configs/cart.json", "cart"), pkg("other/db.json", "db"))
	for _, label := range []string{configsLabel, "unrelated"} {
		reference := publish(t, labelled(label, "/configs", both))
		sourcetest.WantPackages(t, &image.Source{Reference: reference, Folder: "/other/"}, "db")
		sourcetest.WantFailure(t, &image.Source{Reference: reference, Folder: "/absent"}, catalog.ReasonInvalidContent, "no folder /absent")
	}
}

func TestSQLiteIsRecognisable(t *testing.T) {
	s := &image.Source{Reference: publish(t, labelled("operators.operatorframework.io.index.database.v1", "/index.db", cart))}
	if _, err := s.Snapshot(t.Context()); !errors.Is(err, image.ErrSQLite) {
		t.Errorf("got %v", err)
	}
}

func TestOriginalObjects(t *testing.T) {
	content := sourcetest.Package("cart") + sourcetest.Foreign
	s := &image.Source{Reference: publish(t, catalogImage(layer(file{name: "configs/cart.json", content: content})))}
	sourcetest.WantObjects(t, s, "configs/cart.json", content)
}

func TestTransientFaultsAreRetried(t *testing.T) {
	var seen sync.Map
	reference, _ := publishBehind(t, catalogImage(cart), func(w http.ResponseWriter, r *http.Request) bool {
		_, again := seen.LoadOrStore(r.URL.Path, true)
		if !again {
			w.WriteHeader(http.StatusBadGateway)
		}
		return !again
	})
	sourcetest.WantPackages(t, &image.Source{Reference: reference}, "cart")
}

func TestIndexOfAnotherArchitecture(t *testing.T) {
	on := func(os string) v1.Descriptor {
		return v1.Descriptor{Platform: &v1.Platform{OS: os, Architecture: "arm64"}}
	}
	index := mutate.AppendManifests(empty.Index, mutate.IndexAddendum{Add: empty.Image, Descriptor: on("unknown")})
	sourcetest.WantFailure(t, &image.Source{Reference: publish(t, index)}, catalog.ReasonInvalidContent, "no Linux image")
	index = mutate.AppendManifests(index, mutate.IndexAddendum{Add: catalogImage(cart), Descriptor: on("linux")})
	sourcetest.WantPackages(t, &image.Source{Reference: publish(t, index)}, "cart")
}

func TestUnchangedDigestSkipsDownload(t *testing.T) {
	var blobs atomic.Int32
	public, direct := publishBehind(t, catalogImage(cart), func(_ http.ResponseWriter, r *http.Request) bool {
		if strings.Contains(r.URL.Path, "/blobs/") {
			blobs.Add(1)
		}
		return false
	})
	listening := goleak.IgnoreCurrent()
	s := &image.Source{Reference: public}
	first := sourcetest.WantPackages(t, s, "cart")
	if sourcetest.Read(t, s) != first || blobs.Load() != 2 {
		t.Errorf("fetched %d blobs, want the configuration and the layer once, and the same snapshot", blobs.Load())
	}
	push(direct, catalogImage(layer(pkg("configs/db.json", "db"))))
	sourcetest.WantPackages(t, s, "db")
	goleak.VerifyNone(t, listening)
}

func TestCallersTransport(t *testing.T) {
	backend := newRegistry()
	push(serve(t, backend), catalogImage(cart))
	server := httptest.NewTLSServer(backend)
	defer server.Close()
	sourcetest.WantPackages(t, &image.Source{Reference: server.Listener.Addr().String() + "/shop/catalog:v1", Transport: server.Client().Transport}, "cart")
}

// bomb declares a file far larger than its layer, so it can be refused only by its header.
func bomb(name string, size int64) v1.Layer {
	var archive bytes.Buffer
	check(tar.NewWriter(&archive).WriteHeader(&tar.Header{Name: name, Size: size}))
	return rawLayer(archive.Bytes())
}

func TestBadImages(t *testing.T) {
	manyFiles := make([]file, 300)
	for i := range manyFiles {
		manyFiles[i].name = fmt.Sprint("configs/", i)
	}
	for name, test := range map[string]struct {
		image  remote.Taggable
		reason catalog.Reason
		text   string
	}{
		"SQLite":       {labelled("operators.operatorframework.io.index.database.v1", "/database/index.db", cart), catalog.ReasonInvalidContent, "only a SQLite catalog"},
		"no label":     {labelled("other", "x", cart), catalog.ReasonInvalidContent, "not a catalog image"},
		"no folder":    {labelled(configsLabel, "/catalog", cart), catalog.ReasonInvalidContent, "no folder /catalog"},
		"deleted":      {catalogImage(cart, layer(file{name: ".wh.configs"})), catalog.ReasonInvalidContent, "no folder /configs"},
		"stray file":   {catalogImage(layer(file{name: "configs/README", content: "Hello."})), catalog.ReasonInvalidContent, "configs/README: line 1"},
		"link":         {catalogImage(layer(file{name: "configs/x", target: "/x"})), catalog.ReasonInvalidContent, "configs/x is a link"},
		"dangling way": {catalogImage(layer(file{name: "configs", target: "/gone"})), catalog.ReasonInvalidContent, "no folder /gone"},
		"circular way": {catalogImage(layer(file{name: "configs", target: "configs"})), catalog.ReasonInvalidContent, "more than 4 links"},
		"not tar":      {catalogImage(cart, rawLayer(bytes.Repeat([]byte("junk"), 999))), catalog.ReasonInvalidContent, "layer 2 of 2: it is not a tar archive"},
		"bomb":         {catalogImage(bomb("configs/x", 500_000)), catalog.ReasonTooLarge, "total size is over the limit of 100000"},
		"bomb outside": {catalogImage(bomb("x", 1<<40)), catalog.ReasonTooLarge, "the image is over the limit of 1000000"},
		"bomb padding": {catalogImage(rawLayer(make([]byte, 2<<20))), catalog.ReasonTooLarge, "the image is over the limit"},
		"many files":   {catalogImage(layer(manyFiles...)), catalog.ReasonTooLarge, "total size"},
		"long name":    {catalogImage(layer(file{name: "configs" + strings.Repeat("/x", 3000)})), catalog.ReasonTooLarge, "name is longer than 4096"},
		"big config":   {labelled(configsLabel, strings.Repeat("x", 20_000)), catalog.ReasonTooLarge, "its configuration"},
	} {
		t.Run(name, func(t *testing.T) {
			s := &image.Source{Reference: publish(t, test.image), ImageBytes: 1_000_000, Limits: catalog.Limits{CatalogBytes: 100_000, ObjectBytes: 10_000}}
			sourcetest.WantFailure(t, s, test.reason, test.text)
		})
	}
}

func TestBadDownloads(t *testing.T) {
	blob := must(io.ReadAll(must(cart.Compressed())))
	altered := bytes.Clone(blob)
	altered[4]++ // the gzip header's time, which only the digest protects
	signed := "http://" + sourcetest.Refused(t) + "/blob?signature=secret"
	for text, answer := range map[string]http.HandlerFunc{
		"layer 1 of 1": func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Length", fmt.Sprint(len(blob)))
			_, _ = w.Write(blob[:len(blob)-4])
		},
		"checksum": func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(altered) },
		"503":      func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusServiceUnavailable) },
		"refused":  func(w http.ResponseWriter, r *http.Request) { http.Redirect(w, r, signed, http.StatusFound) },
	} {
		reference, _ := publishBehind(t, catalogImage(cart), func(w http.ResponseWriter, r *http.Request) bool {
			isLayer := strings.HasSuffix(r.URL.Path, must(cart.Digest()).Hex)
			if isLayer {
				answer(w, r)
			}
			return isLayer
		})
		sourcetest.WantFailure(t, &image.Source{Reference: reference}, catalog.ReasonUnreachable, text)
	}
}

func TestNoImage(t *testing.T) {
	refused := sourcetest.Refused(t) + "/shop/catalog"
	sourcetest.WantFailure(t, &image.Source{}, catalog.ReasonNoLocation, "no image")
	sourcetest.WantFailure(t, &image.Source{Reference: "me:secret@" + refused}, catalog.ReasonSpecInvalidError, "host/repository:tag")
	sourcetest.WantFailure(t, &image.Source{Reference: refused}, catalog.ReasonUnreachable, "refused")
	sourcetest.WantFailure(t, &image.Source{Reference: serve(t, newRegistry())}, catalog.ReasonUnreachable, "NAME_UNKNOWN")
	sourcetest.WantFailure(t, sourcetest.Hurried(&image.Source{Reference: sourcetest.Hung(t) + "/shop/catalog"}), catalog.ReasonTimeout, "/shop/catalog")
}

func TestCatalogLimitRaisesThatOnTheImage(t *testing.T) {
	s := &image.Source{Reference: publish(t, catalogImage(bomb("x", 1<<40))), Limits: catalog.Limits{CatalogBytes: 2 << 30}}
	_, err := s.Snapshot(t.Context())
	if catalog.LimitOf(err) != "CatalogBytes" || !strings.Contains(err.Error(), fmt.Sprint(16<<30)) {
		t.Errorf("got %v, want a limit of 16 GiB that CatalogBytes raises", err)
	}
}

package fbc_test

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/catalog/fbc"
)

func TestWhatIsNoCatalogSaysWhatItIs(t *testing.T) {
	const csv = "apiVersion: operators.coreos.com/v1alpha1\nkind: ClusterServiceVersion\n"
	for _, c := range []struct {
		files map[string]string
		want  string
	}{
		{map[string]string{"t.yaml": "schema: olm.template.basic\nentries: [{schema: olm.bundle, image: a}]"}, `t.yaml: line 1: this is a catalog template, not a catalog: render it with "opm alpha render-template basic"`},
		{map[string]string{"t.yaml": "Schema: olm.semver\nStable: {Bundles: [{Image: a}]}"}, "render-template semver"},
		{map[string]string{"t.yaml": "schema: olm.template.substitutes\nentries: 1"}, "render-template substitutes"},
		{map[string]string{"t.yaml": "schema: olm.package\nname: a\n---\nschema: olm.bundle\nimage: a"}, "line 4: this is a catalog template"},
		{map[string]string{"Dockerfile": "FROM scratch", "manifests/a.yaml": csv, "metadata/annotations.yaml": "annotations: {}"}, "metadata/annotations.yaml: this is part of a bundle directory"},
		{map[string]string{"1.0.0/crd.yaml": "kind: A", "1.0.0/x.clusterserviceversion.yaml": csv}, "bundle directory"},
		{map[string]string{"a.yaml": csv}, "a.yaml: line 1: this is part of a bundle directory"},
	} {
		_, err := fbc.Source{FS: files(c.files)}.Snapshot(t.Context())
		if catalog.ReasonOf(err) != catalog.ReasonInvalidContent || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %q", err, c.want)
		}
	}
}

func TestMountedConfigMap(t *testing.T) {
	first, rest, _ := strings.Cut(asJSON, "\n")
	fsys := files(map[string]string{"m/..2026_01/a.json": first, "m/..2026_01/more/b.json": rest})
	for name, target := range map[string]string{"m/..data": "..2026_01", "m/a.json": "..data/a.json", "m/more": "..data/more"} {
		fsys[name] = &fstest.MapFile{Mode: fs.ModeSymlink, Data: []byte(target)}
	}
	for _, root := range []string{".", "m", "m/..data"} {
		s, err := fbc.Source{FS: fsys, Root: root}.Snapshot(t.Context())
		if err != nil || len(s.Problems()) > 0 || len(s.Package("gauge").Bundles()) != 1 {
			t.Errorf("%s: got error %v, or not the catalog", root, err)
		}
	}
}

func TestPositions(t *testing.T) {
	first, rest, _ := strings.Cut(asJSON, "\n")
	for _, c := range []struct {
		files map[string]string
		want  string
	}{
		{map[string]string{"a.json": first, "b/c.json": "\n" + rest}, "[a.json:1 b/c.json:2 b/c.json:3 a.json:1 ]"},
		{map[string]string{"c.yaml": asYAML}, "[c.yaml:9 c.yaml:16 c.yaml:18 c.yaml:9 ]"},
	} {
		s, err := fbc.Source{FS: files(c.files)}.Snapshot(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		got := []catalog.Position{
			s.Position("gauge", "", ""), s.Position("gauge", "4.10", ""), s.Position("gauge", "", "gauge.v1.0.0"), s.Position("gauge", "", "absent"), s.Position("absent", "", ""),
		}
		if fmt.Sprint(got) != c.want {
			t.Errorf("got %v, want %s", got, c.want)
		}
	}
}

func TestWalkGivesWholeObjects(t *testing.T) {
	source := fbc.Source{FS: files(map[string]string{"a.json": asJSON, "b.yaml": "schema: example\nname: [a]\nv: 4.10\n"})}
	var got []string
	var whole strings.Builder
	err := source.Walk(t.Context(), func(o fbc.Object) error {
		got = append(got, fmt.Sprintf("%s %s/%s %s", o.Schema, o.Package, o.Name, o.Position))
		fmt.Fprintf(&whole, "%s\n", o.JSON)
		return nil
	})
	want := []string{"olm.package gauge/gauge a.json:1", "olm.channel gauge/4.10 a.json:2", "olm.bundle gauge/gauge.v1.0.0 a.json:3", "olm.deprecations gauge/ a.json:5", "example / b.yaml:1"}
	if diff := cmp.Diff(want, got); diff != "" || err != nil || whole.String() != asJSON+`{"schema":"example","name":["a"],"v":4.10}`+"\n" {
		t.Errorf("error %v, content %s (-want +got):\n%s", err, &whole, diff)
	}
	enough := errors.New("enough")
	if err := fbc.Walk(t.Context(), strings.NewReader(asJSON), catalog.Limits{}, func(fbc.Object) error { return enough }); !errors.Is(err, enough) || err.Error() != "enough" {
		t.Errorf("the visitor's error became %v", err)
	}
}

// numbered is an endless stream of objects, each with its own number.
type numbered struct {
	format  string
	next    int
	pending []byte
}

func (n *numbered) Read(p []byte) (int, error) {
	if len(n.pending) == 0 {
		n.pending, n.next = fmt.Appendf(nil, n.format, n.next), n.next+1
	}
	size := copy(p, n.pending)
	n.pending = n.pending[size:]
	return size, nil
}

// tinyItems are the kinds of catalog that take the most memory for their size.
var tinyItems = map[string]string{
	"packages":   `{"schema":"olm.package","name":"P%d"}`,
	"entries":    `{"schema":"olm.channel","package":"p","name":"c%d","entries":[{"name":"a%[1]d"},{"name":"b%[1]d"},{"name":"c%[1]d","skipRange":"x"}]}`,
	"properties": `{"schema":"olm.bundle","package":"p","name":"%d","properties":[{"type":"a","value":%[1]d},{"type":"olm.gvk","value":%[1]d},{"type":"c","value":%[1]d}]}`,
	"notices":    `{"schema":"olm.deprecations","package":"p%d","entries":[{},{},{}]}`,
}

func TestTinyItemsAreRefused(t *testing.T) {
	const size = 4 << 20
	for name, format := range tinyItems {
		_, err := fbc.Read(t.Context(), io.LimitReader(&numbered{format: format}, size), catalog.Limits{CatalogBytes: size})
		if catalog.ReasonOf(err) != catalog.ReasonTooLarge || catalog.LimitOf(err) != "CatalogBytes" || !strings.Contains(err.Error(), "memory") {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestRefusalsNameTheirLimit(t *testing.T) {
	for want, limits := range map[string]catalog.Limits{
		"CatalogBytes": {CatalogBytes: 100}, "ObjectBytes": {ObjectBytes: 100}, "AliasBytes": {AliasBytes: 1}, "Depth": {Depth: 2}, "": {},
	} {
		if _, err := fbc.Read(t.Context(), strings.NewReader(asYAML), limits); catalog.LimitOf(err) != want {
			t.Errorf("%s: got %v", want, err)
		}
	}
}

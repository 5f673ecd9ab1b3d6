package configmap_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"testing"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/catalog/configmap"
	"github.com/bulkhead/bulkhead/internal/test/sourcetest"
)

const (
	crds = `
- kind: CustomResourceDefinition
  spec: {group: shop.io, names: {kind: Cart, plural: carts}, versions: [{name: v1}, {name: v2}], version: v1}
`
	csvs = `
- kind: ClusterServiceVersion
  metadata:
    name: cart.v3
    annotations:
      olm.skipRange: <1.0.0
      olm.properties: '[{"type": "olm.label.required", "value": {"label": "fast"}}]'
  spec:
    version: 3.0.0
    replaces: cart.v1
    skips: [cart.v2, absent]
    minKubeVersion: 1.30
    installModes: [{type: OwnNamespace, supported: true}, {type: AllNamespaces, supported: false}]
    relatedImages: [{image: example.com/till:v3}]
    install:
      spec:
        deployments:
        - spec: {template: {spec: {containers: [{image: example.com/cart:v3}], initContainers: [{image: example.com/setup:v3}]}}}
    customresourcedefinitions:
      owned: [{name: carts.shop.io, version: v1, kind: Cart}, {name: carts.shop.io, version: v2, kind: Cart}]
      required: [{name: tables.db.io, version: v1, kind: Table}]
    apiservicedefinitions:
      owned: [{group: stats.io, version: v1, kind: Total}]
      required: [{group: auth.io, version: v1, kind: Token}]
- {metadata: {name: cart.v2}, spec: {version: 2.0.0, replaces: unreached}}
- {metadata: {name: cart.v1}, spec: {version: v1.0}}
- {metadata: {name: unreached}, spec: {version: [broken]}}
- {metadata: {name: db.v1}, spec: {version: 1.0.0}}
`
	packages = `
- packageName: cart
  defaultChannel: 4.10
  channels:
  - {name: 4.10, currentCSV: cart.v3}
  - {name: old, currentCSV: cart.v1}
- {packageName: db, channels: [{name: stable, currentCSV: db.v1}]}
`
)

func from(data map[string]string) configmap.Source {
	return configmap.Source{Get: func(context.Context) (map[string]string, error) { return data, nil }}
}

func keys(crds, csvs, packages string) map[string]string {
	return map[string]string{"customResourceDefinitions": crds, "clusterServiceVersions": csvs, "packages": packages}
}

// edited returns the sample catalog with some text replaced in every key.
func edited(oldNew ...string) configmap.Source {
	r := strings.NewReplacer(oldNew...)
	return from(keys(r.Replace(crds), r.Replace(csvs), r.Replace(packages)))
}

func TestContent(t *testing.T) {
	cart := sourcetest.WantPackages(t, edited(), "cart db").Package("cart")
	channel := cart.DefaultChannel()
	head := channel.Head()
	oldest, _ := channel.Order()[1].Version()
	var kinds []string
	for _, manifest := range head.Manifests() {
		var object struct{ Kind string }
		if err := json.Unmarshal(manifest, &object); err != nil {
			t.Fatal(err)
		}
		kinds = append(kinds, object.Kind)
	}
	inRange := catalog.NewBundle(catalog.BundleSpec{Name: "cart.v0", Version: "0.5.0"}, catalog.Limits{})
	for _, check := range [][2]string{
		{channel.Name(), "4.10"},
		{head.Name(), "cart.v3"},
		{head.MinKubeVersion(), "1.30"},
		{fmt.Sprint(head.InstallModes()), "[OwnNamespace] true"},
		{fmt.Sprint(head.RelatedImages()), "[example.com/cart:v3 example.com/setup:v3 example.com/till:v3] true"},
		{fmt.Sprint(channel.Bundle("cart.v2").RelatedImages()), "[] true"},
		{oldest.String(), "1.0.0"},
		{channel.Bundle("cart.v2").Name(), "cart.v2"},
		{fmt.Sprint(len(cart.Bundles()), len(channel.Order())), "3 2"},
		{channel.AppendSuccessors(nil, inRange)[0].Name(), "cart.v3"},
		{fmt.Sprint(head.APIs()), "[Cart (shop.io/v1) Cart (shop.io/v2) Total (stats.io/v1)]"},
		{fmt.Sprint(head.Requirements()), "[Table (db.io/v1) Token (auth.io/v1) label fast]"},
		{fmt.Sprint(kinds), "[ClusterServiceVersion CustomResourceDefinition]"},
	} {
		if check[0] != check[1] {
			t.Errorf("got %s, want %s", check[0], check[1])
		}
	}
}

func TestUnreadableImagesAreUnknown(t *testing.T) {
	head := sourcetest.WantPackages(t, edited("[{image: example.com/till:v3}]", "example.com/till:v3"), "cart db").Package("cart").Bundle("cart.v3")
	if images, known := head.RelatedImages(); known {
		t.Errorf("got the shorter list %v", images)
	}
}

func TestSkippedCSVHasNoEdges(t *testing.T) {
	for _, edge := range []string{"skips: [cart.v1]", "skips: [cart.v3]", "replaces: cart.v3"} {
		var order []string
		for _, b := range sourcetest.WantPackages(t, edited("replaces: unreached", edge), "cart db").Package("cart").DefaultChannel().Order() {
			order = append(order, b.Name())
		}
		if got := fmt.Sprint(order); got != "[cart.v3 cart.v1]" {
			t.Errorf("when the skipped CSV has %s, the order is %s", edge, got)
		}
	}
}

func TestSavedAnotherWay(t *testing.T) {
	want := sourcetest.Read(t, edited()).Digest()
	for name, s := range map[string]configmap.Source{
		"CRLF":          edited("\n", "\r\n"),
		"BOM":           from(keys("\ufeff"+crds, "\ufeff"+csvs, "\ufeff"+packages)),
		"two documents": edited("- {packageName: db", "---\n# more\n---\n- {packageName: db"),
		"another case":  edited("currentCSV", "currentCsv"),
	} {
		if sourcetest.Read(t, s).Digest() != want {
			t.Errorf("%s changes the content", name)
		}
	}
}

var faults = map[string]struct{ old, new, firstProblem string }{
	"dangling head":    {"currentCSV: cart.v3", "currentCSV: gone", `channel "4.10": its currentCSV "gone" is not in clusterServiceVersions`},
	"no head":          {", currentCSV: cart.v3", "", `channel "4.10": it has no currentCSV`},
	"misspelt head":    {"currentCSV: cart.v3", "curentCSV: cart.v3", `item 1 of packages: unknown field "curentCSV" is ignored: did you mean "currentCSV"?`},
	"misspelt name":    {"packageName: cart", "packagName: cart", "item 1 of packages has no packageName"},
	"misspelt default": {"defaultChannel", "defaultChanel", "it has no default channel"},
	"head is a list":   {"currentCSV: cart.v3", "currentCSV: [cart.v3]", "item 1 of packages: channels.0.currentCSV: want a string, found a list"},
	"not an object":    {"- packageName: cart", "- cart\n- packageName: cart", "item 1 of packages: want an object, found a string"},
	"repeated channel": {"name: old, currentCSV: cart.v1", "name: 4.10, currentCSV: cart.v3", "more than once"},
	"dangling edge":    {"replaces: cart.v1", "replaces: gone", `bundle "cart.v3": it replaces "gone", which is not in`},
	"cycle":            {"version: v1.0", "version: v1.0, replaces: cart.v3", "it has no head"},
	"repeated CSV":     {"name: unreached", "name: cart.v1", `bundle "cart.v1": item 4 of clusterServiceVersions: spec.version`},
	"same CSV twice":   {"{name: unreached}, spec: {version: [broken]}", "{name: cart.v1}, spec: {version: 1.0.0}", "lists it more than once"},
	"no version":       {"version: v1.0", "", `bundle "cart.v1": it has no spec.version`},
	"bad version":      {"version: v1.0", "version: latest", `version "latest" is not`},
	"missing CRD":      {"plural: carts", "plural: trolleys", `it owns the CRD "carts.shop.io", but customResourceDefinitions has none`},
	"repeated CRD":     {crds, crds + crds, "item 2 of customResourceDefinitions repeats Cart"},
	"broken CRD":       {"], version: v1}", "], version: {}}", "item 1 of customResourceDefinitions: spec.version: want a string"},
	"short CRD name":   {"tables.db.io", "tables", `"tables" is not of the form plural.group`},
	"bad properties":   {`"fast"}}]`, `"fast"}}`, "annotation olm.properties"},
	"substitution":     {"olm.skipRange", "olm.substitutesFor", "olm.substitutesFor"},
}

func TestFaultSpoilsOnlyItsItem(t *testing.T) {
	for name, fault := range faults {
		t.Run(name, func(t *testing.T) {
			snapshot := sourcetest.Read(t, edited(fault.old, fault.new))
			if problems := snapshot.Problems(); len(problems) == 0 || !strings.Contains(problems[0].String(), fault.firstProblem) {
				t.Errorf("got problems %v, want the first to hold %s", problems, fault.firstProblem)
			}
			if err := snapshot.Package("db").DefaultChannel().Head().Err(); err != nil {
				t.Errorf("another package is spoiled: %v", err)
			}
		})
	}
}

func TestDanglingHeadInvalidatesOneChannel(t *testing.T) {
	cart := sourcetest.Read(t, edited("currentCSV: cart.v3", "currentCSV: gone")).Package("cart")
	if cart.Channel("4.10").Err() == nil || cart.Channel("old").Err() != nil {
		t.Errorf("got errors %v and %v, want only the first", cart.Channel("4.10").Err(), cart.Channel("old").Err())
	}
}

func TestUndecodableCSVKeepsItsEdges(t *testing.T) {
	order := sourcetest.Read(t, edited("version: 3.0.0", "version: [3]")).Package("cart").DefaultChannel().Order()
	if len(order) != 2 || order[0].Err() == nil || order[1].Err() != nil {
		t.Errorf("got %d bundles, want a spoiled head and a sound one behind it", len(order))
	}
}

func TestFailures(t *testing.T) {
	missing := configmap.Source{Get: func(context.Context) (map[string]string, error) { return nil, fs.ErrNotExist }}
	sourcetest.WantFailure(t, missing, catalog.ReasonConfigMapError, fs.ErrNotExist.Error())
	sourcetest.WantFailure(t, configmap.Source{}, catalog.ReasonConfigMapError, "ConfigMap")
	sourcetest.WantFailure(t, from(nil), catalog.ReasonInvalidContent, "key customResourceDefinitions: it is missing")
	sourcetest.WantFailure(t, from(map[string]string{"customResourceDefinition": ""}), catalog.ReasonInvalidContent, `"customResourceDefinition" a misspelling`)
	sourcetest.WantFailure(t, from(keys("", "", "\npackageName: cart")), catalog.ReasonInvalidContent, "key packages: line 2: want a list, found an object")
	sourcetest.WantFailure(t, edited("  channels:", "\tchannels:"), catalog.ReasonInvalidContent, "tabs")

	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := edited().Snapshot(ctx); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v after cancellation", err)
	}
}

func TestLimits(t *testing.T) {
	s := edited()
	s.Limits.CatalogBytes = 500
	sourcetest.WantFailure(t, s, catalog.ReasonTooLarge, "key clusterServiceVersions: total size")

	var owners strings.Builder
	for i := range 100 {
		fmt.Fprintf(&owners, "- {packageName: p%d, channels: [{name: stable, currentCSV: cart.v3}]}\n", i)
	}
	s = from(keys(crds, csvs, owners.String()))
	s.Limits.CatalogBytes = 20_000
	sourcetest.WantFailure(t, s, catalog.ReasonTooLarge, "the expanded catalog")
}

func FuzzSource(f *testing.F) {
	f.Add(crds, csvs, packages)
	f.Add("[null]", "- &a [*a]", "[1, [], {channels: [null, 2]}]")
	for _, fault := range faults {
		r := strings.NewReplacer(fault.old, fault.new)
		f.Add(r.Replace(crds), r.Replace(csvs), r.Replace(packages))
	}
	f.Fuzz(func(t *testing.T, crds, csvs, packages string) {
		s := from(keys(crds, csvs, packages))
		s.Limits = catalog.Limits{CatalogBytes: 1 << 20, AliasBytes: 1 << 16}
		first, err := s.Snapshot(t.Context())
		if err != nil {
			if reason := catalog.ReasonOf(err); first != nil || reason != catalog.ReasonInvalidContent && reason != catalog.ReasonTooLarge {
				t.Fatalf("got %s: %v", reason, err)
			}
		} else if sourcetest.Read(t, s).Digest() != first.Digest() {
			t.Fatal("two reads differ")
		}
	})
}

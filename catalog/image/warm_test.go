package image_test

import (
	"bytes"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/catalog/fbc"
	"github.com/bulkhead/bulkhead/catalog/image"
	"github.com/bulkhead/bulkhead/internal/test/sourcetest"
)

// odd has something of all that a snapshot keeps, faults included.
const odd = `schema: olm.package
name: odd
defaultChanel: stable
icon: {base64data: "?"}
---
schema: olm.channel
package: odd
name: stable
entries:
- {name: odd.v1}
- {name: odd.v2, replaces: odd.v1, skips: [odd.v0], skipRange: "<2.0.0"}
- {name: odd.v3, replaces: odd.v2, skipRange: nonsense}
- {name: odd.v4, replaces: odd.v3}
- {name: odd.v5, replaces: odd.v4}
---
{schema: olm.channel, package: odd, name: empty}
---
schema: olm.bundle
package: odd
name: odd.v1
image: example.com/odd:v1
relatedImages: [{image: Not An Image}]
properties:
- {type: olm.package, value: {packageName: odd, version: 1.0.0}}
- {type: olm.csv.metadata, value: {keywords: 1, minKubeVersion: 1.30.0, installModes: [{type: OwnNamespace}], apiServiceDefinitions: {owned: [{}]}}}
- {type: olm.constraint, value: {cel: {rule: "properties.exists(p, p.type == 'certified')"}}}
---
schema: olm.bundle
package: odd
name: odd.v2
properties:
- {type: olm.package, value: {packageName: odd, version: 2.0.0}}
- {type: olm.bundle.object, value: {data: a2luZDogU2VydmljZQ==}}
- {type: olm.package.required, value: {packageName: db, versionRange: nonsense}}
---
{schema: olm.bundle, package: odd, name: odd.v3, image: "example.com/odd:v3", properties: [{type: olm.bundle.object, value: {data: "?"}}]}
---
{schema: olm.bundle, package: odd, name: odd.v4, image: "example.com/odd:v4", properties: [{type: olm.gvk}]}
---
{schema: olm.deprecations, package: odd, entries: [{reference: {schema: olm.bundle, name: odd.v1}, message: Old.}]}
---
{schema: olm.deprecations, package: odd, entries: [{reference: {schema: olm.bundle, name: odd.v2}, message: Older.}]}
---
{schema: olm.bundle, package: undeclared, name: v1, image: "example.com/undeclared:v1"}
---
{schema: olm.bundle, package: odd, name: deep, image: "example.com/odd:deep", properties: [{type: olm.bundle.object, value: {data: e2tpbmQ6IENsdXN0ZXJTZXJ2aWNlVmVyc2lvbiwgc3BlYzoge2luc3RhbGxNb2RlczogW1tbW1tbW1tbW11dXV1dXV1dXV19fQ==}}]}
---
{schema: olm.semver}
`

// observe returns all that can be learned from the source.
func observe(t *testing.T, s *image.Source) string {
	snapshot, err := s.Snapshot(t.Context())
	if err != nil {
		return fmt.Sprintln(catalog.ReasonOf(err), catalog.LimitOf(err), err)
	}
	seen := fmt.Appendf(nil, "%s\n%#v\n", snapshot.Digest(), snapshot.Problems())
	for _, p := range snapshot.Packages() {
		seen = fmt.Appendln(seen, p.Name(), snapshot.Position(p.Name(), "", ""))
		for _, c := range p.Channels() {
			seen = fmt.Appendln(seen, c.Name(), c.Err(), snapshot.Position(p.Name(), c.Name(), ""))
		}
		for _, d := range slices.Concat(snapshot.Declared(p.Name()), snapshot.Declared("undeclared")) {
			seen = fmt.Appendln(seen, d.Bundle.Name(), d.Versioned, d.Deprecated, d.Edges)
		}
		for _, b := range p.Bundles() {
			manifests, err := snapshot.Manifests(t.Context(), b, nil)
			seen = fmt.Appendf(seen, "%s %d %q %v %s %v\n", b.Name(), b.Index(), catalog.LimitOf(b.Err()), snapshot.Position(p.Name(), "", b.Name()), manifests, err)
		}
	}
	check(s.Walk(t.Context(), func(o fbc.Object) error {
		seen = fmt.Appendf(seen, "%v %s\n", o.Position, o.JSON)
		return nil
	}))
	return string(seen)
}

func TestWarmIsAsCold(t *testing.T) {
	c := publishCounted(t, catalogImage(layer(file{name: "configs/odd.yaml", content: odd},
		file{name: "configs/sub/shop.json", content: sourcetest.Package("db") + sourcetest.WithObjects("cart", "kind: Role")},
		file{name: "configs/twice.json", content: sourcetest.Package("db") + sourcetest.Package("db")})))
	outcomes := map[string]bool{}
	for _, limits := range []catalog.Limits{{}, {ConstraintBytes: 10}, {Depth: 3}, {Depth: 9}, {ObjectBytes: 400}, {CatalogBytes: 3000}, {CELCost: 1}} {
		cold := observe(t, &image.Source{Reference: c.reference, Limits: limits})
		if outcomes[cold] {
			t.Errorf("%+v changes nothing", limits)
		}
		outcomes[cold] = true
		for range 2 {
			if diff := cmp.Diff(cold, observe(t, &image.Source{Reference: c.reference, Limits: limits, CacheDir: c.dir})); diff != "" {
				t.Errorf("with %+v (-without the cache +with it):\n%s", limits, diff)
			}
		}
	}
	sourcetest.WantFailure(t, &image.Source{Reference: c.reference, CacheDir: c.dir, ImageBytes: 100}, catalog.ReasonTooLarge, "100 bytes")
}

// removeArchives leaves only the journals, so that whatever parses must download.
func (c *counted) removeArchives() {
	for _, file := range c.files() {
		if bytes.HasPrefix(must(os.ReadFile(file)), []byte("PK")) {
			check(os.Remove(file))
		}
	}
}

func TestWarmStartParsesNothing(t *testing.T) {
	c := publishCounted(t, catalogImage(layer(file{name: "configs/cart.json", content: sourcetest.WithObjects("cart", "kind: Role")})))
	c.want(t, c.source(), "cart", true)
	c.removeArchives()
	c.want(t, c.source(), "cart", false)
	if kept := string(must(os.ReadFile(c.files()[0]))); len(c.files()) != 1 || strings.Contains(kept, "Role") {
		t.Errorf("the files %q hold more than a snapshot needs", c.files())
	}
	sourcetest.WantManifests(t, sourcetest.Read(t, c.source()), "cart", nil, `[{"kind":"Role"}] <nil>`)

	c.removeArchives()
	rebuilt := c.source()
	rebuilt.SetProgram("another build")
	c.want(t, rebuilt, "cart", true)
}

func TestCacheServesOnlyTheRepositoryThatAnswered(t *testing.T) {
	c := publishCounted(t, catalogImage(cart))
	c.want(t, c.source(), "cart", true)
	copied := publishCounted(t, catalogImage(cart)) // anyone who has seen a manifest can serve it
	s := c.source()
	s.Mirrors = []image.Mirror{{Source: hostOf(c.reference), Locations: []string{hostOf(copied.reference)}, ByTag: true}}
	copied.want(t, s, "cart", true)
}

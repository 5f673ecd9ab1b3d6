package fbc_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log"
	"os"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/catalog/fbc"
)

const asJSON = `{"schema":"olm.package","name":"gauge","defaultChannel":"4.10","description":"long","icon":{"base64data":"AAAA"}}
{"schema":"olm.channel","package":"gauge","name":"4.10","entries":[{"name":"gauge.v1.0.0","skips":["gauge.v0.9.0"]}]}
{"schema":"olm.bundle","package":"gauge","name":"gauge.v1.0.0","image":"registry.example/gauge:1","relatedImages":[],"properties":[
  {"type":"olm.package","value":{"packageName":"gauge","version":"1.0.0"}},{"type":"olm.maxOpenShiftVersion","value":4.10}]}
{"schema":"olm.deprecations","package":"gauge","entries":[{"reference":{"schema":"olm.channel","name":"4.10"},"message":"old"}]}
`

const asYAML = `# A comment above the first document.
---
schema: olm.deprecations
package: gauge
entries:
  - {reference: {schema: olm.channel, name: 4.10}, message: old}
---
---
Schema: olm.package
name: gauge
defaultChannel: 4.10
---
schema: example.notes
entries: "a shape that olm.channel would not allow"
---
{schema: olm.channel, package: gauge, name: 4.10, entries: [{name: gauge.v1.0.0, skips: [gauge.v0.9.0]}]}
---
schema: olm.bundle
package: &package gauge
name: gauge.v1.0.0
image: registry.example/gauge:1
properties:
  - {type: olm.package, value: {version: 1.0.0, packageName: *package}}
  - {type: olm.maxOpenShiftVersion, value: 4.10}
`

func files(content map[string]string) fstest.MapFS {
	fsys := fstest.MapFS{}
	for name, data := range content {
		fsys[name] = &fstest.MapFile{Data: []byte(data)}
	}
	return fsys
}

func TestLayoutsAgree(t *testing.T) {
	want, err := fbc.Read(t.Context(), strings.NewReader(asJSON), catalog.Limits{})
	if err != nil || len(want.Problems()) > 0 {
		t.Fatal(err, want.Problems())
	}
	channel := want.Package("gauge").Channel("4.10")
	if version, _ := channel.Head().Property("olm.maxOpenShiftVersion"); version != "4.10" || channel.Deprecation() != "old" {
		t.Errorf("read version %s and notice %q", version, channel.Deprecation())
	}
	first, rest, _ := strings.Cut(asJSON, "\n")
	for name, source := range map[string]fbc.Source{
		"yaml":    {FS: files(map[string]string{"any.name": asYAML, "empty": ""})},
		"windows": {FS: files(map[string]string{"c.yaml": "\ufeff" + strings.ReplaceAll(asYAML, "\n", "\r\n")})},
		"spread":  {FS: files(map[string]string{".hidden": first, "deep/er/rest.json": rest})},
		"root":    {FS: files(map[string]string{"README": "text", "configs/c.json": asJSON}), Root: "configs"},
		"file":    {FS: files(map[string]string{"README": "text", "c.json": asJSON}), Root: "c.json"},
		"ignored": {FS: files(map[string]string{
			".indexignore": "\ufeff*.md\r\n# a comment\r\n  drafts  \r\n", "README.md": "text", "first.json": first,
			"drafts/.indexignore": "!rest.json", "drafts/rest.json": rest, "drafts/other.json": "{",
		})},
	} {
		got, err := source.Snapshot(t.Context())
		if err != nil {
			t.Errorf("%s: %v", name, err)
		} else if got.Digest() != want.Digest() {
			t.Errorf("%s: the content differs; its problems are %q", name, got.Problems())
		}
	}
}

func TestUndecodableFileFailsTheCatalog(t *testing.T) {
	for content, want := range map[string]string{
		asJSON[:len(asJSON)-9]:                             "b/bad: line 5: invalid JSON: unexpected EOF",
		"# Title\n\nSome prose.\n":                         "b/bad: line 3: want an object, found a string",
		"[{\"schema\":\"olm.package\"}]":                   "b/bad: line 1: want an object, found a list",
		"name: gauge\n":                                    `b/bad: line 1: the object has no "schema" field`,
		"shema: olm.package\nname: gauge\n":                `b/bad: line 1: the object has no "schema" field`,
		"schema: olm.channel\nentries:\n- skips: a\n":      "b/bad: line 3: entries.0.skips: want a list, found a string",
		"schema: olm.package\nname: [a]\n":                 "b/bad: line 2: name: want a string, found a list",
		"schema: olm.package\nname: a\nschema: olm.bundle": `is a "---" missing`,
	} {
		_, err := fbc.Source{FS: files(map[string]string{"a": asJSON, "b/bad": content, "c": "{"})}.Snapshot(t.Context())
		if catalog.ReasonOf(err) != catalog.ReasonInvalidContent || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q: got %v, want %q", content, err, want)
		}
	}
}

func TestSlipIsAProblem(t *testing.T) {
	for _, c := range []struct{ from, to, want string }{
		{`"skips"`, `"skip"`, `c.json: line 2: unknown field "skip" is ignored: did you mean "skips"?`},
		{`"skips"`, `"skip_range":"<1.0.0","skips"`, `unknown field "skip_range" is ignored: did you mean "skipRange"?`},
		{`olm.maxOpenShiftVersion`, `olm.gvk.requried`, `c.json: line 4: unknown property type "olm.gvk.requried"`},
		{`"relatedImages":[]`, `"relatedImages":[{"image":""},{"image":"Not An Image"}]`, `"Not An Image" is not a valid reference`},
		{`{"schema":"olm.deprecations"`, `{"schema":"olm.deprecations","package":"gauge"}{"schema":"olm.deprecations"`, "more than one olm.deprecations"},
		{`"olm.deprecations"`, `"olm.deprecation"`, `c.json: line 5: unknown schema "olm.deprecation" is ignored`},
		{`{"schema":"olm.channel","name"`, `{"schema":"olm.package","name"`, `a deprecation refers to schema "olm.package" and name "4.10"`},
	} {
		s, err := fbc.Source{FS: files(map[string]string{"c.json": strings.Replace(asJSON, c.from, c.to, 1)})}.Snapshot(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		if p := s.Problems(); len(p) != 1 || !strings.Contains(p[0].Message, c.want) {
			t.Errorf("got %q, want %q", p, c.want)
		}
	}
}

func TestOtherFailures(t *testing.T) {
	fsys := files(map[string]string{"a": asJSON, "b": asJSON})
	if _, err := (fbc.Source{FS: fsys, Root: "absent"}).Snapshot(t.Context()); !errors.Is(err, fs.ErrNotExist) || catalog.ReasonOf(err) != catalog.ReasonUnreachable {
		t.Errorf("a missing folder gives %v", err)
	}
	limits := catalog.Limits{CatalogBytes: int64(len(asJSON)) + 1}
	if _, err := (fbc.Source{FS: fsys, Limits: limits}).Snapshot(t.Context()); catalog.ReasonOf(err) != catalog.ReasonTooLarge {
		t.Errorf("two files that together exceed the limit give %v", err)
	}
	expired, cancel := context.WithTimeout(t.Context(), 0)
	defer cancel()
	if _, err := fbc.Read(expired, strings.NewReader(asJSON), catalog.Limits{}); catalog.ReasonOf(err) != catalog.ReasonTimeout {
		t.Errorf("an expired context gives %v", err)
	}
}

func FuzzRead(f *testing.F) {
	f.Add([]byte(asJSON))
	f.Add([]byte(asYAML))
	f.Add([]byte(asYAML + `  - {type: olm.constraint, value: {any: {constraints: [{cel: {rule: 'properties.all(p, semver_compare(p.value, 1) > 0)'}},
      {not: {constraints: [{package: {packageName: gauge, versionRange: '<1.0.0 || 2.x'}}, {gvk: {kind: Dial}}]}}]}}}
  - {type: olm.bundle.object, value: {data: bWluS3ViZVZlcnNpb246IDE=}}
---
{schema: olm.channel, package: gauge, name: b, entries: [&e {name: a, replaces: b, skipRange: '>1.0.0'}, {<<: *e, name: b}, {name: c, replaces: a}]}
`))
	f.Fuzz(func(t *testing.T, data []byte) {
		s, err := fbc.Read(t.Context(), bytes.NewReader(data), catalog.Limits{AliasBytes: 1 << 16})
		if reason := catalog.ReasonOf(err); err != nil {
			if s != nil || reason != catalog.ReasonInvalidContent && reason != catalog.ReasonTooLarge {
				t.Fatalf("got a snapshot or reason %s with: %v", reason, err)
			}
			return
		}
		for _, p := range s.Packages() {
			for _, b := range p.Bundles() {
				if b.Err() != nil && len(s.Problems()) == 0 {
					t.Errorf("bundle %q is spoiled, but no problem is listed", b.Name())
				}
				for _, c := range p.Channels() {
					c.AppendSuccessors(nil, b)
				}
				for _, r := range b.Requirements() {
					providers, _ := s.AppendProviders(t.Context(), nil, r)
					if len(providers) > 0 && !r.MetBy(providers[0]) {
						t.Errorf("%q does not meet %s", providers[0].Name(), r)
					}
				}
			}
		}
	})
}

func ExampleSource() {
	source := fbc.Source{FS: os.DirFS("../../testdata/shop"), Root: "catalog.yaml"}
	snapshot, err := source.Snapshot(context.Background())
	if err != nil {
		log.Fatal(err)
	}
	for _, channel := range snapshot.Package("ledger").Channels() {
		fmt.Println(channel.Name(), channel.Head().Name())
	}
	// Output:
	// stable ledger.v2.5.1
	// lts ledger.v1.9.4
}

package catalog_test

import (
	"fmt"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"

	"github.com/bulkhead/bulkhead/catalog/fbc"
)

func TestDeclaredHidesNothingThatValidationDrops(t *testing.T) {
	bundle := func(pkg, name, identity string) string {
		return fmt.Sprintf(`{"schema":"olm.bundle","package":%q,"name":%q,"image":"example.com/i:1","properties":[{"type":"olm.package","value":{"packageName":%[1]q,%[3]s}}]}`+"\n", pkg, name, identity)
	}
	content := `{"schema":"olm.package","name":"p","defaultChannel":"twice"}
{"schema":"olm.channel","package":"p","name":"twice","entries":[{"name":"a","replaces":"x"},{"name":"ghost"}]}
{"schema":"olm.channel","package":"p","name":"twice","entries":[{"name":"a","skipRange":"<1.0.0"}]}
{"schema":"olm.channel","package":"p","name":"cycle","entries":[{"name":"a","replaces":"b"},{"name":"b","replaces":"a","skipRange":"<v1"}]}
{"schema":"olm.deprecations","package":"p","entries":[{"reference":{"schema":"olm.bundle","name":"a"},"message":"old"}]}
{"schema":"olm.deprecations","package":"p","entries":[{"reference":{"schema":"olm.bundle","name":"b"}}]}
{"schema":"olm.channel","package":"orphan","name":"stable","entries":[{"name":"o"}]}
` + bundle("p", "a", `"version":"1.0.0","release":"7"`) + bundle("p", "b", `"version":"2.0.0"`) + bundle("p", "b", `"version":"2.1.0"`) +
		bundle("p", "c", `"version":"3.0.0","release":7`) + bundle("orphan", "o", `"version":"1.0.0"`)
	snapshot, err := fbc.Source{FS: fstest.MapFS{"c.json": {Data: []byte(content)}}, Root: "c.json"}.Snapshot(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, pkg := range []string{"p", "orphan", "absent"} {
		for _, d := range snapshot.Declared(pkg) {
			version, _ := d.Bundle.Version()
			got = append(got, fmt.Sprintf("%s %s versioned=%t deprecated=%t %v", d.Bundle.Name(), version, d.Versioned, d.Deprecated, d.Edges))
		}
	}
	want := []string{
		"a 1.0.0 versioned=true deprecated=false [{cycle b [] } {twice x [] } {twice  [] <1.0.0}]",
		"b 2.0.0 versioned=true deprecated=true [{cycle a [] }]",
		"b 2.1.0 versioned=true deprecated=true [{cycle a [] }]",
		"c 3.0.0 versioned=false deprecated=false []",
		"o 1.0.0 versioned=true deprecated=false [{stable  [] }]",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

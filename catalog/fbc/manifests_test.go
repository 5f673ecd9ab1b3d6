package fbc_test

import (
	"strings"
	"testing"
	"testing/fstest"

	"sigs.k8s.io/yaml"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/catalog/fbc"
	"github.com/bulkhead/bulkhead/internal/test/sourcetest"
)

func TestManifestsAreReadAgain(t *testing.T) {
	content := sourcetest.Package("bare") + sourcetest.WithObjects("cart", "kind: Service", `{"kind":"Role"}`) + sourcetest.WithObjects("db", "kind: Secret")
	var documents strings.Builder
	for line := range strings.Lines(content) {
		converted, err := yaml.JSONToYAML([]byte(line))
		if err != nil {
			t.Fatal(err)
		}
		documents.WriteString("--- # next\n" + string(converted))
	}
	asYAML := documents.String()
	const cart = `[{"kind":"Service"} {"kind":"Role"}] <nil>`
	for name, written := range map[string]string{
		"lines": content, "one line": strings.ReplaceAll(content, "\n", ""), "shared lines": strings.ReplaceAll(content, "}\n{", "\n}{"),
		"YAML": asYAML, "saved on Windows": "\ufeff" + strings.ReplaceAll(asYAML, "\n", "\r\n"),
	} {
		t.Run(name, func(t *testing.T) {
			files := fstest.MapFS{"a": {Data: []byte(written)}}
			s := sourcetest.Read(t, fbc.Source{FS: files})
			sourcetest.WantManifests(t, s, "cart", nil, cart)
			sourcetest.WantManifests(t, s, "db", nil, `[{"kind":"Secret"}] <nil>`)
			sourcetest.WantManifests(t, s, "bare", nil, catalog.ErrNoManifests.Error())

			s = sourcetest.Read(t, fbc.Source{FS: files})
			delete(files, "a")
			files["moved"] = &fstest.MapFile{Data: []byte(strings.Replace(written, "db:v1", "db:rebuilt", 1))}
			sourcetest.WantManifests(t, s, "db", nil, "has changed since")
			sourcetest.WantManifests(t, s, "cart", nil, cart)
		})
	}
}

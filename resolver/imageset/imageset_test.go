package imageset_test

import (
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/catalog/fbc"
	"github.com/bulkhead/bulkhead/internal/test/sourcetest"
	"github.com/bulkhead/bulkhead/resolver/imageset"
)

const headsOnly = `# Reviewed every quarter.
kind: ImageSetConfiguration
apiVersion: mirror.openshift.io/v2alpha1
mirror:
  platform: {graph: true}

  operators:
    - catalog: registry.example/catalog:v4.20   # upstream
      packages:
        - name: 'vault'
          channels:
            - name: stable
        # The hub comes later.
`

func sample(t testing.TB) imageset.Source {
	snapshot := sourcetest.Read(t, fbc.Source{FS: os.DirFS("../../testdata/upgrade"), Root: "v4.20.yaml"})
	return imageset.Source{View: catalog.View{ID: catalog.ID{Namespace: "olm", Name: "main"}, Snapshot: snapshot}, Image: "registry.example/catalog:v4.20"}
}

func TestAnEditLeavesOtherLinesAlone(t *testing.T) {
	source := sample(t)
	for _, newline := range []string{"\n", "\r\n"} {
		config, err := imageset.Read("imageset.yaml", []byte(strings.ReplaceAll(headsOnly, "\n", newline)))
		if err != nil {
			t.Fatal(err)
		}
		config.Bind(source)
		if config.Contents()[0].Of(source.View).Package("vault").Bundle("vault.v3.2.0") != nil {
			t.Fatal("more than the head is kept before any edit")
		}
		kept := config.Keep(source, "vault", "stable", "vault.v3.2.0")
		got, err := config.Bytes()
		want := strings.Replace(headsOnly, "- name: stable\n", "- name: stable\n              minVersion: 3.2.0\n", 1)
		if diff := cmp.Diff(strings.ReplaceAll(want, "\n", newline), string(got)); !kept || err != nil || diff != "" {
			t.Errorf("kept %t, with error %v (-want +got):\n%s", kept, err, diff)
		}
	}
}

// FuzzEdit holds any file that can be read to this: what is written after an edit can be read, and keeps what was asked for.
func FuzzEdit(f *testing.F) {
	const head = "kind: ImageSetConfiguration\nmirror:\n  operators:\n  - catalog: registry.example/catalog:v4.20\n"
	f.Add(headsOnly)
	f.Add(head + "    full: true\n  additionalImages:\n  - name: a\n  blockedImages: [{name: b}]")
	f.Add(head + "    packages:\n    - &p {name: hub, channels: [{name: release-1.6}]}\n    - <<: *p\n      name: valt\n")
	f.Add(head + "    packages:\n    - name: vault\n      minVersion: 3.2.4\n      maxVersion: '3.2.1'\n---\nkind: Other\n")
	f.Add(`{"kind": "ImageSetConfiguration", "mirror": {"operators": [{"catalog": "other:v1", "packages": [{"name": "hub"}]}]}}`)
	source := sample(f)
	f.Fuzz(func(t *testing.T, text string) {
		config, err := imageset.Read("imageset.yaml", []byte(text))
		if err != nil {
			return
		}
		config.Bind(source)
		if _, err := config.Mend(t.Context(), 0); err != nil {
			t.Fatal(err)
		}
		kept := config.Keep(source, "vault", "stable", "vault.v3.2.0")
		written, err := config.Bytes()
		if err != nil {
			return
		}
		again, err := imageset.Read("imageset.yaml", written)
		if err != nil {
			t.Fatalf("%v in\n%s", err, written)
		}
		again.Bind(source)
		for _, content := range again.Contents() {
			if p := content.Of(source.View).Package("vault"); kept && (p == nil || p.Bundle("vault.v3.2.0") == nil) {
				t.Errorf("%s loses the bundle from\n%s", content.By, written)
			}
		}
	})
}

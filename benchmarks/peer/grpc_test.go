package peer

import (
	"bytes"
	"slices"
	"testing"
	"testing/fstest"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	"github.com/operator-framework/operator-lifecycle-manager/pkg/controller/registry"
	"github.com/operator-framework/operator-registry/alpha/declcfg"
	"github.com/operator-framework/operator-registry/alpha/property"
	"github.com/operator-framework/operator-registry/pkg/client"

	"github.com/bulkhead/bulkhead/benchmarks/internal/measure"
	"github.com/bulkhead/bulkhead/benchmarks/internal/workload"
	"github.com/bulkhead/bulkhead/catalog"
	ourregistry "github.com/bulkhead/bulkhead/catalog/registry"
	"github.com/bulkhead/bulkhead/internal/test/registrytest"
	"github.com/bulkhead/bulkhead/internal/test/sourcetest"
)

// loadOverGRPC times the way from an address to the first answer, for a new
// subscription to the smallest package, so that loading is what differs. The server
// runs in this process, and its work counts on both sides.
// Only bulkhead's answer includes the install modes of what it would install.
func loadOverGRPC(b *testing.B) {
	w := workload.Community(b).Only("install")
	views := w.Views(b)
	w.Namespaces = []workload.Namespace{slices.MinFunc(w.Namespaces, func(x, y workload.Namespace) int {
		size := func(ns workload.Namespace) int {
			return len(views[0].Snapshot.Package(ns.Subscriptions[0].Spec.Package).Bundles())
		}
		return size(x) - size(y)
	})}
	c := w.Catalogs[0]
	address := registrytest.Serve(b, withInstallModes(b, c)).Address
	fromFiles := w.Requests(views)[0]
	want := measure.Changed(measure.Answer(b, fromFiles))
	if len(want) == 0 {
		b.Fatal("the request installs nothing")
	}
	fromFiles.Catalogs = nil

	b.Run("bulkhead", func(b *testing.B) {
		measure.Load(b, func() {
			snapshot := sourcetest.Read(b, ourregistry.Source{Address: address})
			result := measure.Answer(b, w.Requests([]catalog.View{{ID: c.ID, Snapshot: snapshot}})[0])
			var chosen []*catalog.Bundle
			for _, change := range result.Changes {
				chosen = append(chosen, change.Bundle)
			}
			if _, err := snapshot.Describe(b.Context(), chosen...); err != nil {
				b.Fatal(err)
			}
			if got := measure.Changed(result); !slices.Equal(got, want) || slices.ContainsFunc(chosen, lacksInstallModes) {
				b.Fatalf("got %q, want %q with their install modes", got, want)
			}
		})
	})
	b.Run("olm", func(b *testing.B) {
		measure.Load(b, func() {
			conn, err := client.NewClient(address)
			if err != nil {
				b.Fatal(err)
			}
			defer func() { _ = conn.Close() }()
			servers := &registries{clients: map[registry.CatalogKey]client.Interface{{Namespace: c.ID.Namespace, Name: c.ID.Name}: conn}}
			answer := newOLM(b, w, servers).resolve(w.Namespaces[0])
			if got := answer.changed(fromFiles); !slices.Equal(got, want) {
				b.Fatalf("got %q and the error %v, want %q", got, answer.err, want)
			}
		})
	})
}

func lacksInstallModes(b *catalog.Bundle) bool {
	_, known := b.InstallModes()
	return !known
}

// withInstallModes returns the catalog with CSV metadata that lists modes, for any bundle that has none.
func withInstallModes(tb testing.TB, c workload.Catalog) fstest.MapFS {
	config, err := declcfg.LoadFS(tb.Context(), c.FS)
	if err != nil {
		tb.Fatal(err)
	}
	for i := range config.Bundles {
		bundle := &config.Bundles[i]
		parsed, err := property.Parse(bundle.Properties)
		if err != nil {
			tb.Fatal(err)
		}
		metadata := append(parsed.CSVMetadatas, property.CSVMetadata{})[0]
		if len(metadata.InstallModes) == 0 {
			metadata.InstallModes = []v1alpha1.InstallMode{{Type: v1alpha1.InstallModeTypeAllNamespaces, Supported: true}}
		}
		bundle.Properties = slices.DeleteFunc(bundle.Properties, func(p property.Property) bool { return p.Type == property.TypeCSVMetadata })
		bundle.Properties = append(bundle.Properties, property.MustBuild(&metadata))
	}
	var file bytes.Buffer
	if err := declcfg.WriteJSON(*config, &file); err != nil {
		tb.Fatal(err)
	}
	return fstest.MapFS{"catalog.json": {Data: file.Bytes()}}
}

package benchmarks

import (
	"fmt"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/bulkhead/bulkhead/benchmarks/internal/measure"
	"github.com/bulkhead/bulkhead/benchmarks/internal/workload"
	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/resolver/extension"
	"github.com/bulkhead/bulkhead/resolver/kube"
)

// BenchmarkExtension times an upgrade from its objects to its verdict: under OLM v0, as the
// ClusterExtension with the same channel and bundle, and as that on ten times the catalog.
func BenchmarkExtension(b *testing.B) {
	w := workload.Community(b).Only("upgrade")
	b.Run("v0", func(b *testing.B) { measure.ResolveObjects(b, w) })
	b.Run("v1", func(b *testing.B) { resolveExtensions(b, w, w.Catalogs[0]) })
	b.Run("v1-larger", func(b *testing.B) { resolveExtensions(b, w, w.Catalogs[0].Times(b, 10)) })
}

func resolveExtensions(b *testing.B, w workload.Workload, c workload.Catalog) {
	views := []catalog.View{{ID: catalog.ID{Name: "main"}, Snapshot: c.Load(b).Snapshot}}
	clusters := make([]kube.Objects, len(w.Namespaces))
	for i, ns := range w.Namespaces {
		spec, csv := ns.Subscriptions[0].Spec, ns.CSVs[0]
		object := new(unstructured.Unstructured)
		if err := object.UnmarshalJSON(fmt.Appendf(nil, `{"apiVersion": "olm.operatorframework.io/v1", "kind": "ClusterExtension", "metadata": {"name": "e"},
			"spec": {"namespace": "e", "source": {"sourceType": "Catalog", "catalog": {"packageName": %q, "channels": [%q]}}},
			"status": {"install": {"bundle": {"name": %q, "version": %q}}}}`, spec.Package, spec.Channel, csv.Name, csv.Spec.Version)); err != nil {
			b.Fatal(err)
		}
		clusters[i].Add(object)
	}
	upgrades := 0
	pass := func() {
		upgrades = 0
		for i := range clusters {
			result, err := extension.Resolve(b.Context(), clusters[i].ExtensionRequest(views))
			if err != nil {
				b.Fatal(err)
			}
			if result.Extensions[0].Changes() {
				upgrades++
			}
		}
	}
	measure.Passes(b, len(clusters), pass, pass)
	if upgrades < len(clusters)/2 {
		b.Errorf("only %d of %d extensions upgrade", upgrades, len(clusters))
	}
}

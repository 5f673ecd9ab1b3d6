package peer

import (
	"testing"

	"github.com/operator-framework/operator-registry/alpha/declcfg"

	"github.com/bulkhead/bulkhead/benchmarks/internal/measure"
	"github.com/bulkhead/bulkhead/benchmarks/internal/workload"
	"github.com/bulkhead/bulkhead/catalog"
)

// BenchmarkLoad times reading and validating a catalog's files, and reading it from a server.
func BenchmarkLoad(b *testing.B) {
	b.Run("json", func(b *testing.B) { loadFiles(b, workload.Community(b).Catalogs[0]) })
	b.Run("yaml", func(b *testing.B) { loadFiles(b, workload.Published(b)) })
	b.Run("published", func(b *testing.B) { loadFiles(b, workload.Image(b)) })
	b.Run("grpc", loadOverGRPC)
}

func loadFiles(b *testing.B, c workload.Catalog) {
	b.Run("bulkhead", func(b *testing.B) {
		measure.Load(b, func() { c.Load(b) })
	})
	b.Run("opm", func(b *testing.B) {
		var theirs, ours int
		measure.Load(b, func() {
			config, err := declcfg.LoadFS(b.Context(), c.FS)
			if err != nil {
				b.Fatal(err)
			}
			if _, err := declcfg.ConvertToModel(*config); err != nil {
				b.Fatal(err)
			}
			theirs = len(config.Bundles)
		})
		for _, p := range c.Load(b).Snapshot.Packages() {
			ours += len(p.Bundles())
		}
		if ours != theirs || ours == 0 {
			b.Errorf("bulkhead read %d bundles, and opm %d", ours, theirs)
		}
	})
}

// BenchmarkMemory reports what each side keeps in order to resolve on the community catalog.
func BenchmarkMemory(b *testing.B) {
	w := workload.Community(b)
	b.Run("community/bulkhead", func(b *testing.B) {
		measure.Kept(b, func() []catalog.View {
			views := w.Views(b)
			for _, request := range w.Requests(views) { // so that anything built on demand counts
				measure.Answer(b, request)
			}
			return views
		})
	})
	b.Run("community/olm", func(b *testing.B) {
		w := w.Only("install").Sample(1)
		servers := serve(b, w.Catalogs)
		measure.Kept(b, func() olm {
			o := newOLM(b, w, servers)
			if answer := o.resolve(w.Namespaces[0]); answer.err != nil {
				b.Fatal(answer.err)
			}
			return o
		})
	})
}

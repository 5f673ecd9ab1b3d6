package peer

import (
	"testing"

	"github.com/operator-framework/operator-registry/alpha/declcfg"

	"github.com/bulkhead/bulkhead/benchmarks/internal/measure"
	"github.com/bulkhead/bulkhead/benchmarks/internal/workload"
	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/catalog/image"
	"github.com/bulkhead/bulkhead/internal/test/sourcetest"
)

// BenchmarkLoad times reading and validating a catalog's files, and reading it from the disk cache and from a server.
func BenchmarkLoad(b *testing.B) {
	b.Run("json", func(b *testing.B) { loadFiles(b, workload.Community(b).Catalogs[0]) })
	b.Run("yaml", func(b *testing.B) { loadFiles(b, workload.Published(b)) })
	b.Run("published", func(b *testing.B) { loadFiles(b, workload.Image(b)) })
	b.Run("warm", loadWarm)
	b.Run("grpc", loadOverGRPC)
}

func loadFiles(b *testing.B, c workload.Catalog) {
	b.Run("bulkhead", func(b *testing.B) {
		measure.Load(b, func() { c.Load(b) })
	})
	loadWithOPM(b, c)
}

// loadWarm times a later run on the image of the published catalog: a new source asks
// the registry for the manifest, and finds the rest in its cache. opm has the files.
func loadWarm(b *testing.B) {
	c := workload.Image(b)
	b.Run("bulkhead", func(b *testing.B) {
		reference, downloads := c.Publish(b)
		cache := b.TempDir()
		var snapshot *catalog.Snapshot
		measure.Load(b, func() {
			snapshot = sourcetest.Read(b, &image.Source{Reference: reference, Folder: "/", OnlyPullSecrets: true, CacheDir: cache})
		})
		if downloads.Load() != 1 || snapshot.Digest() != c.Load(b).Snapshot.Digest() {
			b.Errorf("after %d downloads, want one and the content of the files", downloads.Load())
		}
	})
	loadWithOPM(b, c)
}

func loadWithOPM(b *testing.B, c workload.Catalog) {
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

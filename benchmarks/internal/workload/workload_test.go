package workload_test

import (
	"io/fs"
	"math"
	"slices"
	"testing"

	"github.com/operator-framework/operator-registry/alpha/declcfg"

	"github.com/bulkhead/bulkhead/benchmarks/internal/workload"
)

func TestCatalogsAreValidAndOfRealSize(t *testing.T) {
	t.Setenv("BULKHEAD_CORPUS", "")
	tight := workload.Tight(t).Catalogs[0]
	for _, c := range []struct {
		name    string
		catalog workload.Catalog
		// These are measured on the catalogs that the generated ones stand for.
		bundles, entries, properties, bytes int
	}{
		{"community", workload.Community(t).Catalogs[0], 6446, 8026, 42_204, 6_002_318},
		{"published", workload.Published(t), 347, 400, 2090, 3_559_431},
		{"dense", workload.Dense(t).Catalogs[0], 84, 117, 282, 39_201},
		{"tight", tight, 59, 89, 222, 30_034},
		{"ten times tight", tight.Times(t, 10), 590, 890, 2220, 300_340},
	} {
		t.Run(c.name, func(t *testing.T) {
			config, err := declcfg.LoadFS(t.Context(), c.catalog.FS)
			if err != nil {
				t.Fatal(err)
			}
			if _, err := declcfg.ConvertToModel(*config); err != nil {
				t.Fatal(err)
			}
			var entries, properties int
			for _, channel := range config.Channels {
				entries += len(channel.Entries)
			}
			for _, bundle := range config.Bundles {
				properties += len(bundle.Properties)
			}
			near := func(what string, got, want int) {
				if math.Abs(float64(got-want)) > 0.15*float64(want) {
					t.Errorf("%d %s, want about %d", got, what, want)
				}
			}
			near("bundles", len(config.Bundles), c.bundles)
			near("entries", entries, c.entries)
			near("properties", properties, c.properties)
			near("bytes", size(t, c.catalog.FS), c.bytes)
		})
	}
}

func size(t *testing.T, fsys fs.FS) (bytes int) {
	files, err := fs.Glob(fsys, "*/*")
	if err != nil {
		t.Fatal(err)
	}
	for _, file := range files {
		info, err := fs.Stat(fsys, file)
		if err != nil {
			t.Fatal(err)
		}
		bytes += int(info.Size())
	}
	return bytes
}

func TestSampleIsEvenlySpread(t *testing.T) {
	t.Setenv("BULKHEAD_CORPUS", "")
	var names []string
	for _, ns := range workload.Community(t).Only("upgrade").Sample(4).Namespaces {
		names = append(names, ns.Name)
	}
	if want := []string{"upgrade-0001", "upgrade-0076", "upgrade-0151", "upgrade-0226"}; !slices.Equal(names, want) {
		t.Errorf("got %q, want %q", names, want)
	}
}

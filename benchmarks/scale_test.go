package benchmarks

import (
	"fmt"
	"slices"
	"strconv"
	"testing"

	"github.com/bulkhead/bulkhead/benchmarks/internal/measure"
	"github.com/bulkhead/bulkhead/benchmarks/internal/workload"
	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/resolver"
)

// BenchmarkCatalogSize compares the community catalog with one ten times its size.
func BenchmarkCatalogSize(b *testing.B) {
	w := workload.Community(b)
	small := w.Catalogs[0].Times(b, 1) // a copy, so that both are on the same file system
	large := small.Times(b, 10)
	compare := func(name string, run func(*testing.B, workload.Catalog)) {
		b.Run(name+"/1x", func(b *testing.B) { run(b, small) })
		b.Run(name+"/10x", func(b *testing.B) { run(b, large) })
	}
	compare("resolve", func(b *testing.B, c workload.Catalog) {
		requests := w.Requests([]catalog.View{c.Load(b)})
		measure.Resolve(b, requests)
		sameChanges(b, requests, w.Requests(w.Views(b)))
	})
	compare("load", load)
	compare("memory", func(b *testing.B, c workload.Catalog) {
		measure.Kept(b, func() catalog.View { return c.Load(b) })
	})
}

// sameChanges fails b unless the requests lead to the same changes as their baselines.
func sameChanges(b *testing.B, requests, baselines []resolver.Request) {
	for i, request := range requests {
		got, want := measure.Changed(measure.Answer(b, request)), measure.Changed(measure.Answer(b, baselines[i]))
		if !slices.Equal(got, want) {
			b.Fatalf("%s: the changes are %q, want %q", request.Namespace, got, want)
		}
	}
}

// BenchmarkSubscriptions resolves the same 150 subscriptions as ten namespaces of
// 15, and as one. Of every five, three upgrade an operator of the community
// catalog, one installs an operator with its dependency, and one is blocked.
func BenchmarkSubscriptions(b *testing.B) {
	const total, group = 150, 5
	w := workload.Community(b).Only("upgrade")
	views := w.Views(b)
	var upgrades []resolver.Request
	seen := map[string]bool{}
	for _, request := range w.Requests(views) {
		if name := request.Subscriptions[0].Package; !seen[name] && len(measure.Answer(b, request).Changes) == 1 {
			upgrades, seen[name] = append(upgrades, request), true
		}
	}

	for _, c := range []struct {
		name   string
		reason resolver.Reason
		needs  func(library string) catalog.Property
	}{
		{"missing", resolver.ReasonMissingDependency, func(l string) catalog.Property { return catalog.RequiresPackage(l+"-extras", ">=1.0.0") }},
		{"conflict", resolver.ReasonConflict, func(l string) catalog.Property { return catalog.RequiresPackage(l, "<1.5.0") }},
	} {
		var builder catalog.Builder
		for i := range total / group {
			library := fmt.Sprint("library", i)
			addPackage(&builder, library, 10, func(int) []catalog.Property { return nil })
			addPackage(&builder, fmt.Sprint("admitted", i), 10, func(int) []catalog.Property {
				return []catalog.Property{catalog.RequiresPackage(library, ">=1.5.0")}
			})
			addPackage(&builder, fmt.Sprint("blocked", i), 10, func(int) []catalog.Property { return []catalog.Property{c.needs(library)} })
		}
		views := append(slices.Clip(views), catalog.View{ID: invented, Snapshot: builder.Build()})

		for _, size := range []int{total / 10, total} {
			requests := slices.Repeat([]resolver.Request{{Namespace: "team", Catalogs: views}}, total/size)
			for i := range total / group {
				r := &requests[i*group/size]
				r.Subscriptions = append(r.Subscriptions, subscribe(fmt.Sprint("admitted", i)), subscribe(fmt.Sprint("blocked", i)))
				for _, upgrade := range upgrades[3*i : 3*i+3] {
					r.Subscriptions, r.Installed = append(r.Subscriptions, upgrade.Subscriptions...), append(r.Installed, upgrade.Installed...)
				}
			}
			b.Run(c.name+"/"+strconv.Itoa(size), func(b *testing.B) {
				measure.Resolve(b, requests)
				for _, request := range requests {
					others := func(v resolver.Verdict) bool { return v.Outcome != resolver.OutcomeBlocked || v.Reason != c.reason }
					if blocked := slices.DeleteFunc(measure.Answer(b, request).Subscriptions, others); len(blocked) != size/group {
						b.Errorf("%d of %d subscriptions are blocked by %s, want %d", len(blocked), size, c.reason, size/group)
					}
				}
			})
		}
	}
}

// invented names the catalog that a benchmark builds for itself.
var invented = catalog.ID{Namespace: workload.Global, Name: "invented"}

func subscribe(name string) resolver.Subscription {
	return resolver.Subscription{Name: name, Catalog: invented, Package: name}
}

// addPackage adds one channel of versions 1.0.0, 1.1.0 and so on.
func addPackage(builder *catalog.Builder, name string, versions int, properties func(minor int) []catalog.Property) {
	channel := catalog.ChannelSpec{Package: name, Name: "stable"}
	var previous string
	for minor := range versions {
		version := fmt.Sprintf("1.%d.0", minor)
		bundle := name + ".v" + version
		builder.AddBundle(catalog.BundleSpec{
			Package: name, Name: bundle, Version: version, Image: "registry.example/" + bundle, Properties: properties(minor),
		})
		channel.Entries, previous = append(channel.Entries, catalog.EntrySpec{Name: bundle, Replaces: previous}), bundle
	}
	builder.AddChannel(channel)
	builder.AddPackage(catalog.PackageSpec{Name: name, DefaultChannel: channel.Name})
}

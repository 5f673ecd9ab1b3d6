// Package measure takes the measurements that benchmarks have in common.
package measure

import (
	"runtime"
	"slices"
	"testing"
	"time"

	"github.com/bulkhead/bulkhead/benchmarks/internal/workload"
	"github.com/bulkhead/bulkhead/resolver"
)

// Passes times a function that answers n requests, and reports its cost for each
// request too. It first collects garbage and calls warm, untimed. A quick
// pass is repeated for half a second, so that even -benchtime 1x gives a fair figure.
func Passes(b *testing.B, n int, warm, pass func()) {
	if n == 0 {
		b.Fatal("there are no requests")
	}
	runtime.GC()
	warm()
	before, passes := memory(), 0
	for b.Loop() {
		for started := time.Now(); time.Since(started) < 500*time.Millisecond; passes++ {
			pass()
		}
	}
	after, requests := memory(), float64(passes*n)
	b.ReportMetric(float64(b.Elapsed())/float64(passes), "ns/op")
	b.ReportMetric(float64(b.Elapsed())/requests, "ns/request")
	b.ReportMetric(float64(after.Mallocs-before.Mallocs)/requests, "allocs/request")
}

// Resolve times passes over the requests.
func Resolve(b *testing.B, requests []resolver.Request) {
	ctx := b.Context()
	pass := func() {
		for _, request := range requests {
			if _, err := resolver.Resolve(ctx, request); err != nil {
				b.Fatal(err)
			}
		}
	}
	Passes(b, len(requests), pass, pass)
}

// ResolveObjects times passes that also make each request from Kubernetes objects.
func ResolveObjects(b *testing.B, w workload.Workload) {
	objects, views := w.Objects(), w.Views(b)
	pass := func() {
		for _, ns := range w.Namespaces {
			Answer(b, objects.Request(ns.Name, views, workload.Global))
		}
	}
	Passes(b, len(w.Namespaces), pass, pass)
}

// Answer resolves a request, and fails tb unless each subscription gets a verdict.
func Answer(tb testing.TB, request resolver.Request) *resolver.Result {
	result, err := resolver.Resolve(tb.Context(), request)
	if err != nil {
		tb.Fatal(err)
	}
	if got, want := len(result.Subscriptions), len(request.Subscriptions); got != want {
		tb.Fatalf("%s: %d verdicts for %d subscriptions", request.Namespace, got, want)
	}
	return result
}

// Changed returns the sorted names of the bundles to install.
func Changed(result *resolver.Result) (names []string) {
	for _, change := range result.Changes {
		names = append(names, change.Bundle.Name())
	}
	slices.Sort(names)
	return names
}

// Load times a function that loads a catalog, after one untimed call.
func Load(b *testing.B, load func()) {
	b.ReportAllocs()
	load()
	runtime.GC()
	for b.Loop() {
		load()
	}
}

// Kept reports how much of the heap the result of build keeps alive, and no time.
func Kept[T any](b *testing.B, build func() T) {
	build() // whatever is set up once for the process does not count
	var kept []int64
	for b.Loop() {
		before := liveHeap()
		value := build()
		kept = append(kept, liveHeap()-before)
		runtime.KeepAlive(value)
	}
	// The median, since what an earlier benchmark left may be freed during one sample.
	b.ReportMetric(Median(kept), "kept-B")
	b.ReportMetric(0, "ns/op")
}

// Median returns the middle sample, or the greater of the middle two.
func Median[T ~int64](samples []T) float64 {
	return float64(slices.Sorted(slices.Values(samples))[len(samples)/2])
}

func liveHeap() int64 {
	runtime.GC()
	runtime.GC() // a sync.Pool outlasts one collection
	return int64(memory().HeapAlloc)
}

func memory() (stats runtime.MemStats) {
	runtime.ReadMemStats(&stats)
	return stats
}

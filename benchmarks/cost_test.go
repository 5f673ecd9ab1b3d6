package benchmarks

import (
	"testing"

	"github.com/bulkhead/bulkhead/benchmarks/internal/measure"
	"github.com/bulkhead/bulkhead/benchmarks/internal/workload"
	"github.com/bulkhead/bulkhead/resolver"
)

func BenchmarkInstall(b *testing.B) { resolveAll(b, workload.Community(b).Only("install")) }
func BenchmarkUpgrade(b *testing.B) { resolveAll(b, workload.Community(b).Only("upgrade")) }
func BenchmarkFleet(b *testing.B)   { resolveAll(b, workload.Community(b).Only("fleet")) }
func BenchmarkDense(b *testing.B)   { resolveAll(b, workload.Dense(b)) }
func BenchmarkTight(b *testing.B)   { resolveAll(b, workload.Tight(b)) }

func resolveAll(b *testing.B, w workload.Workload) { measure.Resolve(b, w.Requests(w.Views(b))) }

// BenchmarkUpgradeFromObjects also times making each request from a Subscription and a CSV.
func BenchmarkUpgradeFromObjects(b *testing.B) {
	measure.ResolveObjects(b, workload.Community(b).Only("upgrade"))
}

// BenchmarkSATOnly puts every decision of some of those workloads to gini.
func BenchmarkSATOnly(b *testing.B) {
	run := func(name string, w workload.Workload) {
		b.Run(name, func(b *testing.B) {
			requests := w.Requests(w.Views(b))
			for i := range requests {
				requests[i].SATOnly = true
			}
			measure.Resolve(b, requests)
		})
	}
	community := workload.Community(b)
	run("upgrade", community.Only("upgrade"))
	run("fleet", community.Only("fleet"))
	run("tight", workload.Tight(b))
}

func BenchmarkLoadJSON(b *testing.B) { load(b, workload.Community(b).Catalogs[0]) }
func BenchmarkLoadYAML(b *testing.B) { load(b, workload.Published(b)) }

func load(b *testing.B, c workload.Catalog) { measure.Load(b, func() { c.Load(b) }) }

func TestUpgradeAllocatesLittle(t *testing.T) {
	const limit = 129_000 / 500 // of what OLM v0.46.0 allocates
	w := workload.Community(t).Only("upgrade")
	upgrades := 0
	for _, request := range w.Requests(w.Views(t)) {
		if measure.Answer(t, request).Subscriptions[0].Outcome != resolver.OutcomeUpgrade {
			continue
		}
		upgrades++
		if allocs := testing.AllocsPerRun(20, func() { measure.Answer(t, request) }); allocs >= limit {
			t.Errorf("%s allocates %v objects, want under %d", request.Namespace, allocs, limit)
		}
	}
	if upgrades < len(w.Namespaces)/2 {
		t.Errorf("only %d of %d requests are upgrades", upgrades, len(w.Namespaces))
	}
}

package benchmarks

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/bulkhead/bulkhead/benchmarks/internal/measure"
	"github.com/bulkhead/bulkhead/benchmarks/internal/workload"
	"github.com/bulkhead/bulkhead/cache"
	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/resolver"
)

// loadedCache returns a cache that serves the views.
func loadedCache(b *testing.B, views []catalog.View) *cache.Cache {
	c := cache.New(cache.Options{})
	b.Cleanup(c.Close)
	for _, view := range views {
		c.Set(cache.Declaration{ID: view.ID, Priority: view.Priority, Source: catalog.SourceFunc(
			func(context.Context) (*catalog.Snapshot, error) { return view.Snapshot, view.Err })})
	}
	if err := c.Wait(b.Context()); err != nil {
		b.Fatal(err)
	}
	return c
}

// viewing returns the request with the catalogs that its namespace can see now.
func viewing(c *cache.Cache, request resolver.Request) resolver.Request {
	request.Catalogs = c.Views(request.Namespace, workload.Global)
	return request
}

// BenchmarkNamespaces resolves 4,000 namespaces on one cache, with a worker for each core.
func BenchmarkNamespaces(b *testing.B) {
	const namespaces, batch = 4000, 20
	w := workload.Community(b)
	c, different := loadedCache(b, w.Views(b)), w.Requests(nil)
	requests := make([]resolver.Request, namespaces)
	for i := range requests {
		requests[i] = different[i%len(different)]
		requests[i].Namespace = fmt.Sprint("team", i)
	}
	if len(measure.Answer(b, viewing(c, requests[0])).Changes) == 0 {
		b.Fatal("the first namespace installs nothing")
	}
	for i, name := range []string{"one-core", "two-cores"} {
		b.Run(name, func(b *testing.B) {
			cores, ctx := i+1, b.Context()
			if runtime.NumCPU() < cores {
				b.Skip("there are too few cores")
			}
			defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(cores))
			pass := func() {
				var workers sync.WaitGroup
				var taken atomic.Int64
				for range cores {
					workers.Go(func() {
						for end := taken.Add(batch); end <= namespaces; end = taken.Add(batch) {
							for _, request := range requests[end-batch : end] {
								if _, err := resolver.Resolve(ctx, viewing(c, request)); err != nil {
									b.Error(err)
								}
							}
						}
					})
				}
				workers.Wait()
			}
			measure.Passes(b, namespaces, pass, pass)
		})
	}
}

// BenchmarkOutage resolves requests that have dependencies, with 30 catalogs in
// view. Three rank below those that provide them, so their health cannot matter.
func BenchmarkOutage(b *testing.B) {
	const catalogs, lowly = 30, 3
	w := workload.Community(b)
	views, small := w.Views(b), workload.Dense(b).Views(b)
	for i := len(views); i < catalogs; i++ {
		view := catalog.View{ID: catalog.ID{Namespace: workload.Global, Name: fmt.Sprint("other", i)}, Snapshot: small[i%len(small)].Snapshot}
		if i >= catalogs-lowly {
			view.Priority = -1
		}
		views = append(views, view)
	}
	baselines := slices.DeleteFunc(w.Requests(views), func(r resolver.Request) bool { return !getsBestWithDependency(measure.Answer(b, r)) })

	run := func(b *testing.B, c *cache.Cache, failures int) {
		pass := func() {
			for _, request := range baselines {
				measure.Answer(b, viewing(c, request))
			}
		}
		measure.Passes(b, len(baselines), pass, pass)
		var requests []resolver.Request
		for _, baseline := range baselines {
			request := viewing(c, baseline)
			requests = append(requests, request)
			result := measure.Answer(b, request)
			if len(request.Catalogs) != catalogs || len(result.CatalogErrors) != failures {
				b.Fatalf("%d of %d catalogs have failed, want %d of %d", len(result.CatalogErrors), len(request.Catalogs), failures, catalogs)
			}
			if slices.ContainsFunc(result.Subscriptions, func(v resolver.Verdict) bool { return len(v.Provisional) > 0 }) ||
				slices.ContainsFunc(result.Changes, func(c resolver.Change) bool { return len(c.Provisional) > 0 }) {
				b.Fatalf("%s: the answer is provisional", request.Namespace)
			}
		}
		sameChanges(b, requests, baselines)
	}
	b.Run("healthy", func(b *testing.B) { run(b, loadedCache(b, views), 0) })
	b.Run("failed", func(b *testing.B) {
		views := slices.Clone(views)
		for i := catalogs - lowly; i < catalogs; i++ {
			views[i].Snapshot, views[i].Err = nil, errors.New("connection refused")
		}
		run(b, loadedCache(b, views), lowly)
	})
	b.Run("hung", func(b *testing.B) {
		c := loadedCache(b, views[:catalogs-lowly])
		for _, view := range views[catalogs-lowly:] {
			c.Set(cache.Declaration{ID: view.ID, Priority: view.Priority, Source: catalog.SourceFunc(
				func(ctx context.Context) (*catalog.Snapshot, error) {
					<-ctx.Done()
					return nil, ctx.Err()
				})})
		}
		run(b, c, lowly)
	})
}

// getsBestWithDependency reports whether a dependency is installed, and nothing
// falls short in a way that another catalog might have helped.
func getsBestWithDependency(result *resolver.Result) bool {
	return len(result.Problems) == 0 &&
		slices.ContainsFunc(result.Changes, func(c resolver.Change) bool { return c.RequiredBy != nil }) &&
		!slices.ContainsFunc(result.Subscriptions, func(v resolver.Verdict) bool { return v.Reason != "" || v.PassedOver != nil })
}

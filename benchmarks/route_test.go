package benchmarks

import (
	"fmt"
	"testing"
	"time"

	"github.com/bulkhead/bulkhead/benchmarks/internal/measure"
	"github.com/bulkhead/bulkhead/benchmarks/internal/workload"
	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/resolver"
	"github.com/bulkhead/bulkhead/resolver/route"
)

// BenchmarkRoute plans for 100 namespaces of 15 operators over five versions,
// beside loading those versions' catalogs.
func BenchmarkRoute(b *testing.B) {
	releases, cluster := workload.Community(b).Catalogs[0].Releases(b, 5, 100, 15)
	load := func(b *testing.B) (versions []route.Version) {
		for i, c := range releases {
			versions = append(versions, route.Version{Name: fmt.Sprint("4.", 18+i), Catalogs: []catalog.View{c.Load(b)}})
		}
		return versions
	}
	b.Run("load", func(b *testing.B) { measure.Load(b, func() { load(b) }) })
	b.Run("search", func(b *testing.B) {
		versions := load(b)
		var namespaces []route.Namespace
		for _, request := range cluster.Requests(versions[0].Catalogs) {
			request.Budget = 2 * time.Second
			namespaces = append(namespaces, route.Namespace{Request: request})
		}
		var routes []*route.Route
		measure.Load(b, func() {
			var err error
			if routes, err = route.Plan(b.Context(), versions, namespaces); err != nil {
				b.Fatal(err)
			}
		})
		reportRoutes(b, routes)
	})
}

func reportRoutes(b *testing.B, routes []*route.Route) {
	switches, stops := 0, 0
	for _, r := range routes {
		for _, stage := range r.Stages {
			switches += len(stage.Switches)
		}
		for _, stop := range r.Stops {
			if stops++; stop.Reason == resolver.ReasonUndecided {
				b.Errorf("%s/%s is undecided", r.Namespace, stop.Subscription)
			}
		}
	}
	if switches == 0 {
		b.Error("nothing had to switch")
	}
	b.ReportMetric(float64(switches), "switches")
	b.ReportMetric(float64(stops), "stops")
}

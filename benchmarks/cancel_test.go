package benchmarks

import (
	"context"
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/resolver"
)

// pigeonhole returns a request for one more package than there are APIs, where
// each version provides one of them. Refuting it takes a SAT solver exponential time.
func pigeonhole(holes int) resolver.Request {
	var builder catalog.Builder
	var pigeons []catalog.Property
	for i := range holes + 1 {
		name := fmt.Sprint("pigeon", i)
		pigeons = append(pigeons, catalog.RequiresPackage(name, ">=1.0.0"))
		addPackage(&builder, name, holes, func(hole int) []catalog.Property {
			return []catalog.Property{catalog.ProvidesAPI(catalog.API{Group: "loft.example", Version: "v1", Kind: fmt.Sprint("Hole", hole)})}
		})
	}
	addPackage(&builder, "flock", 1, func(int) []catalog.Property { return pigeons })
	return resolver.Request{
		Namespace:     "loft",
		Catalogs:      []catalog.View{{ID: invented, Snapshot: builder.Build()}},
		Subscriptions: []resolver.Subscription{subscribe("flock")},
	}
}

// BenchmarkCancel reports how long Resolve takes to return once it is cancelled,
// at twenty moments from 1 ms to 0.4 s into a hard instance.
func BenchmarkCancel(b *testing.B) {
	const moments = 20
	request := pigeonhole(15)
	var total, worst time.Duration
	for b.Loop() {
		for i := 1; i <= moments; i++ {
			ctx, cancel := context.WithCancel(b.Context())
			cancelled := make(chan time.Time, 1)
			time.AfterFunc(time.Duration(i*i)*time.Millisecond, func() {
				cancelled <- time.Now()
				cancel()
			})
			if _, err := resolver.Resolve(ctx, request); !errors.Is(err, context.Canceled) {
				b.Fatalf("Resolve ended before it was cancelled, with error %v", err)
			}
			latency := time.Since(<-cancelled)
			total, worst = total+latency, max(worst, latency)
		}
	}
	b.ReportMetric(float64(total)/float64(b.N*moments), "mean-ns")
	b.ReportMetric(float64(worst), "worst-ns")
	b.ReportMetric(0, "ns/op")
}

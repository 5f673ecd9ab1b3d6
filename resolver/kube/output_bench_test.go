package kube_test

import (
	"fmt"
	"testing"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/resolver"
	"github.com/bulkhead/bulkhead/resolver/kube"
)

// settledOutput returns a call of Output for n subscriptions that each have a plan
// with a dependency, or had one before the catalog of the dependencies failed.
func settledOutput(tb testing.TB, n int, outage bool) func() {
	var packages, dependencies []func(*catalog.Builder)
	s := new(site)
	for i := range n {
		name := fmt.Sprint("p", i)
		packages, dependencies = append(packages, releases(name, 1, name+"-store")), append(dependencies, releases(name+"-store", 1))
		s.subscribe(name)
	}
	s.offer("main", packages...)
	s.offer("stores", dependencies...)
	var objects kube.Objects
	for _, subscription := range s.subscriptions {
		objects.Add(subscription)
	}
	resolve := func() func() *kube.Output {
		request := objects.Request("shop", s.views, "olm")
		request.OnOutage = resolver.OutageHold
		result, err := resolver.Resolve(tb.Context(), request)
		if err != nil {
			tb.Fatal(err)
		}
		return func() *kube.Output { return objects.Output(request, result, s.options) }
	}
	first := resolve()()
	s.options.InstallPlans = first.InstallPlans
	for _, subscription := range first.Subscriptions {
		objects.Add(subscription)
	}
	if outage {
		s.setView("stores", catalog.View{Err: errRefused})
	}
	output := resolve()
	return func() {
		if out := output(); len(first.InstallPlans) != n || out.Withdrawn != nil {
			tb.Fatalf("of %d plans, %d were withdrawn", len(first.InstallPlans), len(out.Withdrawn))
		}
	}
}

func BenchmarkOutput(b *testing.B) {
	for _, outage := range []bool{false, true} {
		for _, n := range []int{100, 1000} {
			b.Run(fmt.Sprintf("outage=%v/subscriptions=%d", outage, n), func(b *testing.B) {
				output := settledOutput(b, n, outage)
				b.ReportAllocs()
				for b.Loop() {
					output()
				}
			})
		}
	}
}

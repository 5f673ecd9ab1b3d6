package resolver_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/resolver"
)

// crowded adds enough bystanders, with paths of several lengths, for a namespace to be taken in parts.
func crowded(request resolver.Request, bystanders catalog.View) resolver.Request {
	request.Catalogs = append(slices.Clone(request.Catalogs), bystanders)
	request.Subscriptions, request.Installed = slices.Clone(request.Subscriptions), slices.Clone(request.Installed)
	for _, p := range bystanders.Snapshot.Packages() {
		request.Installed = append(request.Installed, resolver.Installed{Bundle: p.Bundles()[0]})
		request.Subscriptions = append(request.Subscriptions, resolver.Subscription{
			Name: p.Name(), Catalog: bystanders.ID, Package: p.Name(), CurrentCSV: p.Bundles()[0].Name(),
		})
	}
	return request
}

func bystanders() catalog.View {
	var b catalog.Builder
	for i, length := range []int{1, 1, 1, 1, 1, 1, 2, 2, 5} {
		addChain(&b, fmt.Sprint("bystander", i), length, nil)
	}
	return catalog.View{ID: catalog.ID{Namespace: "olm", Name: "bystanders"}, Snapshot: b.Build()}
}

func TestRemediesTriedInPartsWorkInTheWhole(t *testing.T) {
	others := bystanders()
	forRandomWorlds(t, 150, 4, func(c worldCase) {
		request := crowded(c.request, others)
		before, explanations, err := resolver.ExplainAll(c.t.Context(), request)
		c.must(err)
		for _, e := range explanations {
			for _, remedy := range e.Remedies {
				after, err := resolver.Resolve(c.t.Context(), crowded(c.in(c.remedied(remedy)).request, others))
				c.must(err)
				for _, v := range after.Subscriptions {
					was, _ := before.Verdict(v.Subscription)
					if v.Subscription == e.Verdict.Subscription && (v.Reason != "" || v.Bundle.Name() != remedy.Bundle.Name()) || v.Reason != "" && was.Reason == "" {
						c.fatalf("%q, for %s, leads to %q", remedy, e.Verdict.Subscription, v.Message)
					}
				}
				c.saw(string(remedy.Kind), true)
			}
		}
	}, "Channel", "Catalog", "Remove")
}

// counted returns how often a call puts a bundle to the request's rules, which is a measure of its work.
func counted(request resolver.Request, call func(resolver.Request)) (count int) {
	request.Rules = []resolver.Rule{func(*catalog.Bundle) error {
		count++
		return nil
	}}
	call(request)
	return count
}

func TestWorkIsInProportionToThePartsConcerned(t *testing.T) {
	// A failed catalog could affect each of n subscriptions, and another catalog offers n more a remedy.
	namespace := func(n int) resolver.Request {
		var own, other catalog.Builder
		var names []string
		for i := range n {
			names = append(names, fmt.Sprint("app", i), fmt.Sprint("stuck", i))
			addChain(&own, fmt.Sprint("app", i), 1, needing(fmt.Sprint("lib", i), ">=1.0.0"))
			addChain(&own, fmt.Sprint("stuck", i), 1, needing(fmt.Sprint("absent", i), ">=1.0.0"))
			addChain(&other, fmt.Sprint("lib", i), 1, nil)
			addChain(&other, fmt.Sprint("stuck", i), 1, nil)
		}
		request := subscribedTo(&own, names...)
		request.Budget = resolver.NoLimit
		request.Catalogs = append(request.Catalogs, catalog.View{ID: catalog.ID{Name: "other"}, Snapshot: other.Build()},
			catalog.View{ID: catalog.ID{Name: "dead"}, Priority: 1, Err: fmt.Errorf("refused")})
		return request
	}
	explain := func(request resolver.Request) {
		if _, all, err := resolver.ExplainAll(t.Context(), request); err != nil || len(all[len(all)-1].Remedies) != 1 {
			t.Fatalf("error %v, or no remedy", err)
		}
	}
	if few, more := counted(namespace(20), explain), counted(namespace(200), explain); more > 12*few {
		t.Errorf("ten times the subscriptions took %d times the work", more/few)
	}
}

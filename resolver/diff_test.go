package resolver_test

import (
	"context"
	"fmt"
	"log"
	"slices"
	"testing"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/resolver"
)

func ExampleDiff() {
	request := shopRequest("chartroom")
	before, err := resolver.Resolve(context.Background(), request)
	if err != nil {
		log.Fatal(err)
	}
	request.Subscriptions = append(request.Subscriptions, shopRequest("shopfront").Subscriptions...)
	after, err := resolver.Resolve(context.Background(), request)
	if err != nil {
		log.Fatal(err)
	}
	difference := resolver.Diff(before, after)
	for _, d := range difference.Verdicts {
		fmt.Printf("%s: %q becomes %q\n", d.Subscription, d.Before.Outcome, d.After.Outcome)
	}
	fmt.Println(len(difference.Added), "more change:", difference.Added[0].Bundle.Name())
	// Output:
	// shopfront: "" becomes "Install"
	// 1 more change: shopfront.v3.0.0
}

func TestDiff(t *testing.T) {
	bundle := func(name string) *catalog.Bundle {
		return catalog.NewBundle(catalog.BundleSpec{Name: name}, catalog.Limits{})
	}
	install := func(subscription, name string) resolver.Verdict {
		return resolver.Verdict{Subscription: subscription, Outcome: resolver.OutcomeInstall, Bundle: bundle(name)}
	}
	blocked := func(subscription string, reason resolver.Reason, message string) resolver.Verdict {
		return resolver.Verdict{Subscription: subscription, Outcome: resolver.OutcomeBlocked, Reason: reason, Message: message}
	}
	change := func(from, name string) resolver.Change {
		return resolver.Change{Catalog: catalog.ID{Name: from}, Bundle: bundle(name)}
	}
	before := &resolver.Result{
		Subscriptions: []resolver.Verdict{
			install("gone", "a.v1"), install("lower", "b.v2"), blocked("reason", resolver.ReasonConflict, ""),
			blocked("reworded", resolver.ReasonConflict, "one"), install("same", "c.v1"),
		},
		Changes:  []resolver.Change{change("main", "c.v1"), change("main", "d.v1")},
		Problems: []resolver.Problem{{Message: "old"}},
	}
	after := &resolver.Result{
		Subscriptions: []resolver.Verdict{
			install("lower", "b.v1"), install("new", "e.v1"), blocked("reason", resolver.ReasonMissingDependency, ""),
			blocked("reworded", resolver.ReasonConflict, "two"), install("same", "c.v1"),
		},
		Changes:  []resolver.Change{change("vendor", "d.v1"), change("main", "c.v1")},
		Problems: []resolver.Problem{{Message: "old"}, {Message: "new"}},
	}
	d := resolver.Diff(before, after)
	var got []string
	for _, v := range d.Verdicts {
		got = append(got, fmt.Sprint(v.Subscription, " ", v.Before.Outcome, ">", v.After.Outcome))
	}
	for _, c := range slices.Concat(d.Added, d.Dropped) {
		got = append(got, c.Catalog.Name+" "+c.Bundle.Name())
	}
	for _, p := range d.Problems {
		got = append(got, p.Message)
	}
	want := []string{"gone Install>", "lower Install>Install", "new >Install", "reason Blocked>Blocked", "vendor d.v1", "main d.v1", "new"}
	if !slices.Equal(got, want) {
		t.Errorf("got  %q\nwant %q", got, want)
	}
}

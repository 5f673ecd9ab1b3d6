package cli

import (
	"context"
	"slices"

	"github.com/bulkhead/bulkhead/resolver"
)

// effect is the difference that --install makes to its namespace.
type effect struct {
	namespace string
	proposed  []resolver.Verdict
	// Difference has only the other subscriptions among its Verdicts.
	resolver.Difference
}

func (p *proposal) effectOn(ctx context.Context, after *resolver.Result) (*effect, error) {
	before, err := resolver.Resolve(ctx, p.before)
	if err != nil {
		return nil, err
	}
	e := &effect{namespace: p.before.Namespace, Difference: resolver.Diff(before, after)}
	e.Verdicts = slices.DeleteFunc(e.Verdicts, func(d resolver.VerdictDifference) bool { return slices.Contains(p.subscriptions, d.Subscription) })
	for _, v := range after.Subscriptions {
		if slices.Contains(p.subscriptions, v.Subscription) {
			e.proposed = append(e.proposed, v)
		}
	}
	return e, nil
}

// causes reports whether a change is made only because of --install. A nil effect causes none.
func (e *effect) causes(ns resolved, change resolver.Change) bool {
	return e != nil && e.namespace == ns.request.Namespace &&
		slices.ContainsFunc(e.Added, func(added resolver.Change) bool { return added.Bundle == change.Bundle })
}

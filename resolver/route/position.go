package route

import (
	"slices"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/resolver"
	"github.com/bulkhead/bulkhead/resolver/finding"
)

// position is where a group comes to rest, and how it got there.
type position struct {
	id      stateID
	version int
	request resolver.Request
	result  *resolver.Result

	start  resolver.Request
	steps  [][]ownedChange
	faults []finding.Finding // what makes it unfit for a route

	// final is the resolution once all upgrades are done. Only on a minimal route can it differ from result.
	final    *resolver.Result
	ahead    []finding.Finding // what goes wrong on the way to final
	approval *approval         // nil if no step waits
}

// approval is the step that waits at a position.
type approval struct {
	changes []ownedChange
	faults  []finding.Finding
	to      *position
}

// ownedChange is a change, and the subscription for whose sake it is made: one
// that existed before the action, or "" for an installed bundle that has none.
type ownedChange struct {
	resolver.Change
	owner string
}

func (p *position) subscription(name string) resolver.Subscription {
	i := slices.IndexFunc(p.request.Subscriptions, func(s resolver.Subscription) bool { return s.Name == name })
	if i < 0 {
		return resolver.Subscription{}
	}
	return p.request.Subscriptions[i]
}

// bundleOf returns the bundle that a subscription rests on, or nil.
func (p *position) bundleOf(subscription string) *catalog.Bundle {
	v, _ := p.result.Verdict(subscription)
	return v.Installed
}

// upToDate reports whether a subscription is so, or approvals alone would make it so. It is true of a name that none has.
func (p *position) upToDate(subscription string) bool {
	v, found := p.final.Verdict(subscription)
	return (!found || v.Outcome == resolver.OutcomeUpToDate) && concerning(subscription, p.ahead) == nil
}

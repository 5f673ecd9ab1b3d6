package route

import (
	"slices"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/resolver"
)

// position is where a group's upgrades come to rest, and how it got there.
type position struct {
	id      stateID
	version int
	request resolver.Request
	result  *resolver.Result

	start  resolver.Request
	steps  [][]ownedChange
	faults []Obstacle // what makes those steps unfit for a route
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

// upToDate is true of a name that no subscription has.
func (p *position) upToDate(subscription string) bool {
	v, found := p.result.Verdict(subscription)
	return !found || v.Outcome == resolver.OutcomeUpToDate
}

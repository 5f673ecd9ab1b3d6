package resolver

import (
	"slices"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/resolver/internal/lookup"
)

// Groups divides the changes into groups that can be applied independently:
// applying any of them, whole, breaks no requirement and causes no conflict.
// Within a group, dependencies come first, as far as cycles allow.
func (r *Result) Groups() (groups [][]Change) {
	if len(r.Changes) == 0 {
		return nil
	}
	g := newGrouping(r)
	grouped, placed := make([]bool, len(r.Changes)), make([]bool, len(r.Changes))
	for i := range r.Changes {
		members := postOrder(nil, i, g.linked, grouped)
		slices.Sort(members)
		var order []int
		for _, member := range members {
			order = postOrder(order, member, g.after, placed)
		}
		var group []Change
		for _, member := range order {
			group = append(group, r.Changes[member])
		}
		if group != nil {
			groups = append(groups, group)
		}
	}
	return groups
}

// Needs returns, by subscription, the part of a group that is enough for it: its own change and
// those without which that is not safe, dependencies first. One whose bundle stays needs
// the dependencies that it lacks, unless they have a subscription. One that needs nothing is absent.
func (r *Result) Needs() map[string][]Change {
	if len(r.Changes) == 0 {
		return nil
	}
	g, starts := newGrouping(r), map[string][]int{}
	for i, change := range r.Changes {
		for _, name := range change.Subscriptions {
			starts[name] = []int{i}
		}
	}
	for _, v := range r.Subscriptions {
		if v.Outcome != OutcomeUpToDate && v.Outcome != OutcomeHeld {
			continue
		}
		for _, requirement := range v.Installed.Requirements() {
			i := g.added.First(requirement)
			if i != noChange && r.Changes[i].Subscriptions == nil && g.kept.First(requirement) == lookup.None && g.replaced.First(requirement) == noChange {
				starts[v.Subscription] = append(starts[v.Subscription], i)
			}
		}
	}
	needs := make(map[string][]Change, len(starts))
	for name := range starts {
		var order []int
		seen := make([]bool, len(r.Changes))
		for _, start := range starts[name] {
			order = postOrder(order, start, g.needs, seen)
		}
		for _, i := range order {
			needs[name] = append(needs[name], r.Changes[i])
		}
	}
	return needs
}

// grouping links changes, by index, that are not safe without one another.
type grouping struct {
	kept *lookup.Index
	// These two are in step with the changes.
	added, replaced *lookup.Index

	after  [][]int // the changes that should precede each
	linked [][]int // the same links, both ways
	needs  [][]int // the changes without which each is not safe
}

const noChange = lookup.None

func newGrouping(r *Result) *grouping {
	replaced := make([]*catalog.Bundle, len(r.Changes))
	for i, change := range r.Changes {
		replaced[i] = change.Replaces
	}
	g := &grouping{
		kept: lookup.New(r.Kept), added: lookup.New(r.newBundles()), replaced: lookup.New(replaced),
		after: make([][]int, len(r.Changes)), linked: make([][]int, len(r.Changes)), needs: make([][]int, len(r.Changes)),
	}
	for _, kept := range r.examined() {
		g.protect(kept, noChange)
	}
	for i, change := range r.Changes {
		for _, requirement := range change.Bundle.Requirements() {
			if !requirement.MetBy(change.Bundle) && !g.alwaysMet(requirement) {
				g.link(i, g.added.First(requirement))
			}
		}
		if change.Replaces != nil {
			g.protect(change.Replaces, i)
			g.handOver(change.Replaces, i)
		}
	}
	return g
}

// link records that a change needs a prerequisite, and should follow it.
func (g *grouping) link(change, prerequisite int) {
	if change != noChange && prerequisite != noChange {
		g.order(change, prerequisite)
		g.needs[change] = append(g.needs[change], prerequisite)
	}
}

// order puts two changes in one group, the earlier first.
func (g *grouping) order(later, earlier int) {
	g.after[later] = append(g.after[later], earlier)
	g.linked[later] = append(g.linked[later], earlier)
	g.linked[earlier] = append(g.linked[earlier], later)
}

// alwaysMet reports whether the requirement is met whichever changes are applied.
func (g *grouping) alwaysMet(requirement *catalog.Requirement) bool {
	return g.kept.First(requirement) != lookup.None || slices.ContainsFunc(g.replaced.Likely(requirement), func(i int) bool {
		return requirement.MetBy(g.replaced.Bundles[i]) && requirement.MetBy(g.added.Bundles[i])
	})
}

// protect keeps an installed bundle's requirements met until it is replaced, if
// it ever is: its present provider goes only with it, or with a new provider.
func (g *grouping) protect(installed *catalog.Bundle, replacement int) {
	for _, requirement := range installed.Requirements() {
		leaving := g.replaced.First(requirement)
		if leaving == noChange || requirement.MetBy(installed) || g.alwaysMet(requirement) {
			continue
		}
		if replacement != noChange {
			g.order(replacement, leaving)
			g.needs[leaving] = append(g.needs[leaving], replacement)
		} else {
			g.link(leaving, g.added.First(requirement))
		}
	}
}

// handOver links the changes that take over a package or API from a replaced bundle.
func (g *grouping) handOver(replaced *catalog.Bundle, replacement int) {
	for _, i := range g.added.Sharing(replaced) {
		if i != replacement {
			g.link(i, replacement)
		}
	}
}

// postOrder appends what is reachable from start and not yet seen, each after what it leads to.
func postOrder(order []int, start int, edges [][]int, seen []bool) []int {
	if seen[start] {
		return order
	}
	seen[start] = true
	for _, next := range edges[start] {
		order = postOrder(order, next, edges, seen)
	}
	return append(order, start)
}

package resolver

import (
	"slices"

	"github.com/bulkhead/bulkhead/catalog"
)

// Dependency says what meets one requirement, once the changes are made.
type Dependency struct {
	Requirer    *catalog.Bundle
	Requirement *catalog.Requirement
	// Provider is a kept bundle if one meets it, else a change's. It is nil if
	// the requirement is waived or met from outside.
	Provider *catalog.Bundle

	_ [0]func()
}

// Dependencies returns every requirement of the kept bundles, then of the changes.
func (r *Result) Dependencies() (dependencies []Dependency) {
	selected := slices.Clone(r.Kept)
	for _, change := range r.Changes {
		selected = append(selected, change.Bundle)
	}
	for _, b := range selected {
		for _, requirement := range b.Requirements() {
			d := Dependency{Requirer: b, Requirement: requirement}
			if i := slices.IndexFunc(selected, requirement.MetBy); i >= 0 {
				d.Provider = selected[i]
			}
			dependencies = append(dependencies, d)
		}
	}
	return dependencies
}

// Groups divides the changes into groups that can be applied independently:
// applying any of them, whole, breaks no requirement and causes no conflict.
// Within a group, dependencies come first, as far as cycles allow.
func (r *Result) Groups() (groups [][]Change) {
	g := grouping{Result: r, after: make([][]int, len(r.Changes)), linked: make([][]int, len(r.Changes))}
	for _, kept := range r.Kept {
		g.protect(kept, noChange)
	}
	for i, change := range r.Changes {
		for _, requirement := range change.Bundle.Requirements() {
			if provider := g.newProvider(requirement); !requirement.MetBy(change.Bundle) && !g.alwaysMet(requirement) {
				g.link(i, provider)
			}
		}
		if change.Replaces != nil {
			g.protect(change.Replaces, i)
			g.handOver(change.Replaces, i)
		}
	}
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

// grouping links changes, by index, that are not safe without one another.
type grouping struct {
	*Result
	after  [][]int // the changes that should precede each
	linked [][]int // the same links, both ways
}

const noChange = -1

func (g *grouping) link(change, prerequisite int) {
	if change != noChange && prerequisite != noChange {
		g.after[change] = append(g.after[change], prerequisite)
		g.linked[change] = append(g.linked[change], prerequisite)
		g.linked[prerequisite] = append(g.linked[prerequisite], change)
	}
}

func (g *grouping) newProvider(requirement *catalog.Requirement) int {
	return slices.IndexFunc(g.Changes, func(c Change) bool { return requirement.MetBy(c.Bundle) })
}

// alwaysMet reports whether the requirement is met whichever changes are applied.
func (g *grouping) alwaysMet(requirement *catalog.Requirement) bool {
	return slices.ContainsFunc(g.Kept, requirement.MetBy) || slices.ContainsFunc(g.Changes, func(c Change) bool {
		return c.Replaces != nil && requirement.MetBy(c.Replaces) && requirement.MetBy(c.Bundle)
	})
}

// protect keeps an installed bundle's requirements met until it is replaced, if
// it ever is: its present provider goes only with it, or with a new provider.
func (g *grouping) protect(installed *catalog.Bundle, replacement int) {
	for _, requirement := range installed.Requirements() {
		if requirement.MetBy(installed) || g.alwaysMet(requirement) {
			continue
		}
		leaving := slices.IndexFunc(g.Changes, func(c Change) bool { return c.Replaces != nil && requirement.MetBy(c.Replaces) })
		if replacement != noChange {
			g.link(replacement, leaving)
		} else {
			g.link(leaving, g.newProvider(requirement))
		}
	}
}

// handOver links the changes that take over a package or API from a replaced bundle.
func (g *grouping) handOver(replaced *catalog.Bundle, replacement int) {
	for i, c := range g.Changes {
		shared := func(api catalog.API) bool { return slices.Contains(c.Bundle.APIs(), api) }
		if i != replacement && (c.Bundle.Package() == replaced.Package() || slices.ContainsFunc(replaced.APIs(), shared)) {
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

package graph

import (
	"slices"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/resolver/internal/intake"
	"github.com/bulkhead/bulkhead/solver"
)

// Claim returns what a group stands for.
func (g *Graph) Claim(group solver.Group) intake.Claim { return g.claims[group] }

// Groups returns those of v's package and APIs, in that order. A wildcard has
// only the package that its olm.package.required names. The caller must not change them.
func (g *Graph) Groups(v solver.Var) []solver.Group {
	switch n := &g.nodes[v]; {
	case n.Bundle != nil:
		return append(g.bundleGroups(n.Bundle), g.renames[v]...)
	case n.standsFor.Package() != "":
		return g.groups.list(g.PackageGroup(n.standsFor.Package()))
	default:
		return nil
	}
}

// grouped is a bundle with the groups of its package and APIs.
type grouped struct {
	bundle *catalog.Bundle
	groups []solver.Group
}

// bundleGroups looks nothing up for a bundle that claims what the last one did, as a package's versions mostly do.
func (g *Graph) bundleGroups(b *catalog.Bundle) []solver.Group {
	if last := g.lastGrouped.bundle; last != nil && last.Package() == b.Package() && slices.Equal(last.APIs(), b.APIs()) {
		return g.lastGrouped.groups
	}
	start := len(g.groups)
	if b.Package() != "" {
		g.groups = append(g.groups, g.PackageGroup(b.Package()))
	}
	for _, api := range b.APIs() {
		g.groups = append(g.groups, g.apiGroup(api))
	}
	g.lastGrouped = grouped{b, g.groups.since(start)}
	return g.lastGrouped.groups
}

// PackageGroup returns the group of a package's bundles.
func (g *Graph) PackageGroup(pkg string) solver.Group {
	group, ok := g.groupOfPackage[pkg]
	if !ok {
		group = g.addClaim(intake.Claim{Package: pkg})
		g.groupOfPackage[pkg] = group
	}
	return group
}

func (g *Graph) apiGroup(api catalog.API) solver.Group {
	group, ok := g.groupOfAPI[api]
	if !ok {
		group = g.addClaim(intake.Claim{API: api})
		g.groupOfAPI[api] = group
	}
	return group
}

func (g *Graph) addClaim(c intake.Claim) solver.Group {
	g.claims = append(g.claims, c)
	return solver.Group(len(g.claims) - 1)
}

// linkRename keeps an installed bundle apart from its successors, which are of another package.
func (g *Graph) linkRename(r *Root) {
	if g.renames == nil {
		g.renames = map[solver.Var][]solver.Group{}
	}
	group := g.addClaim(intake.Claim{Package: r.Package})
	for _, v := range append([]solver.Var{r.Owns}, r.Offered...) {
		g.renames[v] = append(g.renames[v], group)
	}
}

// Reach is how far into the catalogs a graph has been explored.
type Reach struct {
	// Claims are the packages and APIs that it has come across, some more than once.
	Claims []intake.Claim
	// Requirements are those whose providers were looked for.
	Requirements []*catalog.Requirement
}

// Reach returns how far g has been explored. The caller owns it.
func (g *Graph) Reach() Reach {
	reach := Reach{Claims: slices.Clone(g.claims)}
	last := ""
	addPackage := func(pkg string) {
		if pkg != "" && pkg != last {
			reach.Claims, last = append(reach.Claims, intake.Claim{Package: pkg}), pkg
		}
	}
	for _, n := range g.nodes {
		if n.Bundle != nil {
			addPackage(n.Bundle.Package())
		}
	}
	for i := range g.choices {
		c := &g.choices[i]
		if c.searched {
			addPackage(c.Requirement.Package())
			reach.Requirements = append(reach.Requirements, c.Requirement)
		}
	}
	return reach
}

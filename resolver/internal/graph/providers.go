package graph

import (
	"fmt"
	"slices"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/resolver/internal/intake"
	"github.com/bulkhead/bulkhead/resolver/internal/lookup"
	"github.com/bulkhead/bulkhead/solver"
)

// Providers are the bundles that pass a requirement's test.
type Providers struct {
	// Vars are its candidates: installed bundles, then the requirer's own catalog,
	// then the others by rank. The order of the installed ones is immaterial: each
	// is picked or ruled out by its root, before any requirement is looked at.
	Vars []solver.Var
	// Ineligible are those that would be candidates but for that.
	Ineligible []solver.Var
	// Excluded says that the installed requirer rules some out by their version.
	Excluded bool
	// Err says why some catalog's are missing.
	Err error

	failed       *intake.Catalog // the best-ranked failed catalog, if any
	failedRank   int             // how many of Vars come before it
	withWildcard []solver.Var
}

// Providers returns those of a choice that is a requirement.
func (g *Graph) Providers(c solver.Choice) *Providers {
	choice := &g.choices[c]
	if !choice.searched {
		g.search(choice)
	}
	return &choice.providers
}

// WithWildcard returns a requirement's candidates and, at the rank of the best
// failed catalog, a wildcard. Those of other failed catalogs would never be chosen.
func (g *Graph) WithWildcard(c solver.Choice) []solver.Var {
	p := g.Providers(c)
	if p.failed == nil {
		return p.Vars
	}
	if p.withWildcard == nil {
		wildcard := g.addNode(Node{Catalog: p.failed, standsFor: g.choices[c].Requirement})
		p.withWildcard = slices.Insert(slices.Clone(p.Vars), p.failedRank, wildcard)
	}
	return p.withWildcard
}

// Meets reports whether b passes a requirement's test.
func (g *Graph) Meets(requirement *catalog.Requirement, b *catalog.Bundle) bool {
	met, err := requirement.Test(g.rules, b)
	g.stop(err)
	return met
}

// search fills in a choice's providers.
func (g *Graph) search(c *Choice) {
	start, p := len(g.vars), &c.providers
	g.searchInstalls(c.Requirement)
	if c.home != nil {
		g.searchCatalog(c, c.home)
	}
	for _, source := range g.Ranked {
		switch usable := source.Usable(); {
		case usable && source != c.home:
			g.searchCatalog(c, source)
		case !usable && p.failed == nil:
			p.failed, p.failedRank = source, len(g.vars)-start
		}
	}
	p.Vars, c.searched = g.vars.since(start), true
}

// searchInstalls adds the installed candidates to the arena.
func (g *Graph) searchInstalls(requirement *catalog.Requirement) {
	const mostUnindexed = 64
	try := func(i int) {
		if g.Meets(requirement, g.Installs[i].Bundle) {
			g.vars = append(g.vars, solver.Var(i))
		}
	}
	if len(g.Installs) <= mostUnindexed {
		for i := range g.Installs {
			try(i)
		}
		return
	}
	if g.installIndex == nil {
		bundles := make([]*catalog.Bundle, len(g.Installs))
		for i, in := range g.Installs {
			bundles[i] = in.Bundle
		}
		g.installIndex = lookup.New(bundles)
	}
	for _, i := range g.installIndex.Likely(requirement) {
		try(i)
	}
}

// searchCatalog adds a catalog's candidates to the arena, and the rest to the choice.
func (g *Graph) searchCatalog(c *Choice, source *intake.Catalog) {
	if !g.maySearch() {
		return
	}
	p := &c.providers
	var err error
	g.bundles, err = source.Snapshot.AppendProviders(g.rules, g.bundles[:0], c.Requirement)
	switch {
	case err != nil && g.rules.Err() != nil:
		g.stop(g.rules.Err())
	case err != nil && p.Err == nil:
		p.Err = fmt.Errorf("catalog %s was not searched: %w", source.ID, err)
	}
	g.lookedAt += len(g.bundles)
	if name, _ := c.Requirement.Target(); name != "" {
		if pkg := source.Package(name); pkg != nil {
			g.lookedAt += len(pkg.Bundles())
		}
	}
	for _, b := range g.bundles {
		v, added := g.variable(source, b)
		if added {
			g.nodes[v].Ineligible = g.Ineligible(b)
		}
		switch {
		case g.nodes[v].Ineligible != nil:
			p.Ineligible = append(p.Ineligible, v)
		case c.Install != nil && g.excludes(c, b):
			p.Excluded = true
		default:
			g.vars = append(g.vars, v)
		}
	}
}

// maySearch lets even indexed searches go on only while there is time, once they
// have taken some milliseconds. Each is quick, but a catalog can ask for thousands.
func (g *Graph) maySearch() bool {
	const untimed, untimedEach = 250_000, 500
	if g.lookedAt > untimed+untimedEach*g.Size() {
		g.stop(g.rules.Err())
	}
	return g.err == nil
}

// excludes keeps an installed bundle from bringing in, for one requirement, a
// version that its olm.package.required rules out, once that has been waived.
func (g *Graph) excludes(c *Choice, b *catalog.Bundle) bool {
	if pkg, _ := c.Requirement.Target(); pkg != "" {
		return false
	}
	rulesOut := func(r *catalog.Requirement) bool { return r.Package() == b.Package() && !r.MetBy(b) }
	return slices.ContainsFunc(c.Install.packageRanges, rulesOut) && !g.isPresent(b.Package())
}

func (g *Graph) isPresent(pkg string) bool {
	if g.present == nil {
		g.present = map[string]bool{}
		for _, in := range g.Installs {
			g.present[in.Bundle.Package()] = true
		}
		for _, s := range g.Subscriptions {
			g.present[s.Package] = true
		}
	}
	return g.present[pkg]
}

// Unsearched returns the requirements for which some catalog cost too much to search.
func (g *Graph) Unsearched() (choices []solver.Choice) {
	for i := range g.choices {
		if g.choices[i].providers.Err != nil {
			choices = append(choices, solver.Choice(i))
		}
	}
	return choices
}

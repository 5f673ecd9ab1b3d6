package resolver

import (
	"slices"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/solver"
)

// graph numbers bundles, requirements, packages and APIs for the solver, as it asks for them.
type graph struct {
	nodes   []node   // by solver.Var
	choices []choice // by solver.Choice
	claimTable

	// varOf holds, by view and Bundle.Index, a guess that is checked against
	// nodes, so it never needs clearing.
	varOf    [][]solver.Var
	choiceOf map[requirementIn]solver.Choice

	// unlisted subscriptions start at a bundle that is in no channel's order.
	// It is no requirement's candidate, but meets any whose test it passes.
	unlisted []*subscription
	renames  []rename

	vars    arena[solver.Var]
	groups  arena[solver.Group]
	needs   arena[solver.Choice]
	offers  arena[offer]
	bundles []*catalog.Bundle // scratch
}

type requirementIn struct {
	requirement *catalog.Requirement
	view        int
}

const noVar solver.Var = -1

// node is an installed bundle, a catalog's bundle, or a wildcard, which has no bundle.
type node struct {
	bundle     *catalog.Bundle
	view       int
	ineligible error
	offeredTo  *subscription        // the latest, to drop repeats across channels
	standsFor  *catalog.Requirement // if it is a wildcard
	picked     bool
	change     int // its index in Result.Changes
}

// Members of one class may share a package or an API.
const (
	classInstalled = iota + 1
	classWildcard
)

// choice is a requirement, or the root of a subscription or an unowned install.
type choice struct {
	requirement *catalog.Requirement
	home        int // the view that the requirer comes from
	sub         *subscription
	install     *install     // the requirer, or the unowned root
	listed      []solver.Var // the candidates, once known
	fixed       bool         // a root that a diagnosis made, with only some of its subscription's candidates
	searchErr   error        // why some catalog's providers are missing
}

// rename keeps an installed bundle apart from a successor of another package.
type rename struct {
	v     solver.Var
	group solver.Group
}

// arena hands out slices of one reused array.
type arena[T any] []T

func (a *arena[T]) since(start int) []T { return (*a)[start:len(*a):len(*a)] }

func (a *arena[T]) list(items ...T) []T {
	*a = append(*a, items...)
	return a.since(len(*a) - len(items))
}

func (g *graph) reset() {
	g.nodes, g.choices = emptied(g.nodes), emptied(g.choices)
	g.offers, g.bundles = emptied(g.offers), g.bundles[:0]
	g.vars, g.groups, g.needs = g.vars[:0], g.groups[:0], g.needs[:0]
	g.unlisted, g.renames = nil, nil
	g.resetClaims()
	clear(g.choiceOf)
}

func (g *graph) addNode(n node) solver.Var {
	g.nodes = append(g.nodes, n)
	return solver.Var(len(g.nodes) - 1)
}

func (g *graph) addChoice(c choice) solver.Choice {
	g.choices = append(g.choices, c)
	return solver.Choice(len(g.choices) - 1)
}

// groupsOf returns the groups of a bundle's package and APIs, in that order.
func (g *graph) groupsOf(v solver.Var) []solver.Group {
	start, b := len(g.groups), g.nodes[v].bundle
	if b.Package() != "" {
		g.groups = append(g.groups, g.groupOfPackage(b.Package()))
	}
	apis := b.APIs()
	for i := range apis {
		g.groups = append(g.groups, g.groupOfAPI(&apis[i]))
	}
	for _, link := range g.renames {
		if link.v == v {
			g.groups = append(g.groups, link.group)
		}
	}
	return g.groups.since(start)
}

func (g *graph) linkRename(s *subscription) {
	group := g.addClaim(claim{pkg: s.Package})
	g.renames = append(g.renames, rename{s.install.v, group})
	for _, o := range s.offers {
		g.renames = append(g.renames, rename{o.v, group})
	}
}

func (r *resolution) isInstalled(v solver.Var) bool { return int(v) < len(r.installs) }

func (r *resolution) variable(view int, b *catalog.Bundle) solver.Var {
	if view >= len(r.varOf) {
		r.varOf = append(r.varOf, make([][]solver.Var, view+1-len(r.varOf))...)
	}
	if missing := b.Index() + 1 - len(r.varOf[view]); missing > 0 {
		r.varOf[view] = append(r.varOf[view], make([]solver.Var, missing)...)
	}
	v := &r.varOf[view][b.Index()]
	if int(*v) >= len(r.nodes) || r.nodes[*v].bundle != b || r.nodes[*v].view != view {
		*v = r.addNode(node{bundle: b, view: view, ineligible: r.ineligible(b)})
	}
	return *v
}

func (r *resolution) metOutside(requirement *catalog.Requirement) bool {
	return slices.ContainsFunc(r.ProvidedAPIs, requirement.MetByAPI)
}

// Node implements solver.Graph.
func (r *resolution) Node(v solver.Var) solver.Node {
	switch n := r.nodes[v]; {
	case n.bundle == nil && n.standsFor.Package() == "":
		return solver.Node{}
	case n.bundle == nil:
		return solver.Node{Groups: r.groups.list(r.groupOfPackage(n.standsFor.Package())), Class: classWildcard}
	case r.isInstalled(v):
		return solver.Node{Groups: r.groupsOf(v), Needs: r.needsOf(v), Class: classInstalled}
	default:
		return solver.Node{Groups: r.groupsOf(v), Needs: r.needsOf(v)}
	}
}

// needsOf gives equal requirements of one package's bundles the same choice.
func (r *resolution) needsOf(v solver.Var) []solver.Choice {
	start, n := len(r.needs), r.nodes[v]
	if r.isInstalled(v) {
		r.needs = r.appendBinding(r.needs, r.installs[v].needs)
		return r.needs.since(start)
	}
	for _, requirement := range n.bundle.Requirements() {
		if r.metOutside(requirement) {
			continue
		}
		c, ok := r.choiceOf[requirementIn{requirement, n.view}]
		if !ok {
			c = r.addChoice(choice{requirement: requirement, home: n.view})
			r.choiceOf[requirementIn{requirement, n.view}] = c
		}
		r.needs = append(r.needs, c)
	}
	return r.needs.since(start)
}

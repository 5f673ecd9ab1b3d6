package graph

import (
	"slices"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/resolver/internal/intake"
	"github.com/bulkhead/bulkhead/resolver/internal/reason"
	"github.com/bulkhead/bulkhead/solver"
)

// Installed is an install in the graph.
type Installed struct {
	*intake.Install
	Var solver.Var
	// Root keeps it in place, if it is not owned.
	Root solver.Choice
	// Needs has a choice for each requirement, so that each can be waived alone.
	Needs []solver.Choice
	// Unexamined says that it stands still, and has no Needs whatever it requires.
	Unexamined bool

	packageRanges []*catalog.Requirement // its olm.package.required
}

// Root is a subscription in the graph.
type Root struct {
	*intake.Subscription
	// Place is its index in Roots.
	Place  int
	Choice solver.Choice
	// Owns is its installed bundle, or NoVar.
	Owns solver.Var
	// Offered is in step with Offers.
	Offered []solver.Var
	// Candidates are the open offers, then Owns.
	Candidates []solver.Var
	// Still says that it stands still, for want of time.
	Still bool
}

// Free reports whether the solver may give it a new bundle, outages apart.
func (r *Root) Free() bool { return r.CanMove() && !r.Still }

// Staying returns its candidates if it may not move.
func (r *Root) Staying() []solver.Var {
	if r.Owns == NoVar {
		return nil
	}
	return r.Candidates[len(r.Candidates)-1:]
}

func (g *Graph) addInstalls(still Still) {
	g.Installed = slices.Grow(g.Installed, len(g.Installs))[:len(g.Installs)]
	for i, install := range g.Installs {
		in := &g.Installed[i]
		*in = Installed{Install: install, Var: g.addNode(Node{Bundle: install.Bundle}), Unexamined: still.CSVs[install.Bundle.Name()]}
		if !in.Owned {
			in.Root = g.addChoice(Choice{Install: in, Only: g.vars.list(in.Var)})
		}
		if !in.Unexamined {
			g.addNeeds(in)
		}
	}
}

func (g *Graph) addNeeds(in *Installed) {
	if err := in.Bundle.CheckRules(g.rules); err != nil {
		g.stop(err)
		return
	}
	start := len(g.needs)
	for _, requirement := range in.Bundle.Requirements() {
		if requirement.Package() != "" {
			in.packageRanges = append(in.packageRanges, requirement)
		}
		if !g.metOutside(requirement) {
			g.needs = append(g.needs, g.addChoice(Choice{Install: in, Requirement: requirement}))
		}
	}
	in.Needs = g.needs.since(start)
}

func (g *Graph) addRoots(still Still) {
	g.Roots = slices.Grow(g.Roots, len(g.Subscriptions))[:len(g.Subscriptions)]
	for i, s := range g.Subscriptions {
		r := &g.Roots[i]
		*r = Root{Subscription: s, Place: i, Owns: g.varOfInstall(s.Install), Still: still.Holds(s)}
		r.Choice = g.addChoice(Choice{Root: r})
		r.Offered = g.offered(s)
		r.Candidates = g.candidates(r)
		if s.UnlistedStart() != nil {
			g.Starts = append(g.Starts, r)
		}
		if s.Install != nil && s.Install.Bundle.Package() != s.Package && s.Fault != reason.UpgradeInProgress && s.Fault != reason.NotUpgradeable {
			g.linkRename(r)
		}
	}
}

func (g *Graph) varOfInstall(in *intake.Install) solver.Var {
	if in == nil {
		return NoVar
	}
	i, _ := slices.BinarySearchFunc(g.Installs, in, func(a, b *intake.Install) int { return a.Rank - b.Rank })
	return solver.Var(i)
}

func (g *Graph) offered(s *intake.Subscription) []solver.Var {
	start := len(g.vars)
	for i := range s.Offers {
		v, _ := g.variable(s.Source, s.Offers[i].Bundle)
		g.nodes[v].Ineligible = s.Offers[i].Ineligible
		g.vars = append(g.vars, v)
	}
	return g.vars.since(start)
}

func (g *Graph) candidates(r *Root) []solver.Var {
	start := len(g.vars)
	for i, v := range r.Offered {
		if r.Offers[i].Open() {
			g.vars = append(g.vars, v)
		}
	}
	if r.Owns != NoVar {
		g.vars = append(g.vars, r.Owns)
	}
	return g.vars.since(start)
}

// Narrowed returns another root for a subscription, with only some candidates.
func (g *Graph) Narrowed(r *Root, only ...solver.Var) solver.Choice {
	return g.addChoice(Choice{Root: r, Only: g.vars.list(only...)})
}

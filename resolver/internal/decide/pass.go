// Package decide is the third phase. It has the solver admit and choose: once if
// all catalogs are up, and otherwise until it knows what an outage could change.
package decide

import (
	"context"
	"slices"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/resolver/internal/graph"
	"github.com/bulkhead/bulkhead/solver"
)

// Pass is one run of admission and choice. It implements solver.Graph.
type Pass struct {
	*graph.Graph
	Problem  solver.Problem
	Solution solver.Solution

	wildcards bool
	honoured  *Outage // whose set-asides and waivers apply, if any
	picked    []bool  // by variable
	taken     []int   // by root: the offer that it ends with, or len(Offers)
	// described keeps the nodes, by variable, of a pass with wildcards, which may be run many times.
	described []*solver.Node
}

// Members of one class may share a package or an API.
const (
	classInstalled = iota + 1
	classWildcard
)

// run solves, which ends the use of any earlier pass's Solution.
func (p *Pass) run(ctx context.Context) error {
	p.Problem = p.problem()
	p.Solver.Reset(p)
	solution, err := p.Solver.Solve(ctx, p.Problem)
	if p.Err() != nil {
		return p.Err()
	}
	if err != nil {
		return err
	}
	p.Solution, p.picked = solution, make([]bool, p.VarCount())
	for _, pick := range solution.Picks {
		p.picked[pick.Var] = true
	}
	p.taken = p.offersTaken()
	return nil
}

func (p *Pass) problem() (problem solver.Problem) {
	roots := make([]solver.Choice, 0, len(p.Installed)+len(p.Roots))
	for i := range p.Installed {
		in := &p.Installed[i]
		if !in.Owned {
			roots = append(roots, in.Root)
		}
		problem.Waivable = append(problem.Waivable, p.Needs(in.Var)...)
	}
	required := len(roots)
	for i := range p.Roots { // those that own something come first
		r := &p.Roots[i]
		if r.Owns != graph.NoVar {
			required++
		}
		if r.Owns != graph.NoVar || p.MayMove(r) {
			roots = append(roots, r.Choice)
		}
	}
	problem.Required, problem.Optional = slices.Clip(roots[:required]), roots[required:]
	return problem
}

func (p *Pass) offersTaken() []int {
	taken := make([]int, len(p.Roots))
	for i := range p.Roots {
		r := &p.Roots[i]
		taken[i] = len(r.Offers)
		if p.MayMove(r) && (r.Owns == graph.NoVar || !p.picked[r.Owns]) {
			for j, v := range r.Offered {
				if p.picked[v] {
					taken[i] = j
					break
				}
			}
		}
	}
	for _, dropped := range p.Solution.Dropped {
		if r := p.Choice(dropped).Root; r != nil {
			taken[r.Place] = len(r.Offers)
		}
	}
	return taken
}

// Node implements solver.Graph.
func (p *Pass) Node(v solver.Var) solver.Node {
	if !p.wildcards {
		return p.describe(v)
	}
	p.described = append(p.described, make([]*solver.Node, p.VarCount()-len(p.described))...)
	if p.described[v] == nil {
		p.described[v] = new(p.describe(v))
	}
	return *p.described[v]
}

func (p *Pass) describe(v solver.Var) solver.Node {
	node := solver.Node{Groups: p.Groups(v), Needs: p.Needs(v)}
	if p.IsInstalled(v) {
		node.Class = classInstalled
	} else if p.At(v).Bundle == nil {
		node.Class = classWildcard
	}
	return node
}

// Needs returns the requirements of v that an outage has not waived.
func (p *Pass) Needs(v solver.Var) []solver.Choice {
	needs := p.Graph.Needs(v)
	if p.honoured == nil || len(p.honoured.Waivers) == 0 || !p.IsInstalled(v) {
		return needs
	}
	return slices.DeleteFunc(slices.Clone(needs), func(need solver.Choice) bool { return p.honoured.Waivers[need] != nil })
}

// Candidates implements solver.Graph.
func (p *Pass) Candidates(c solver.Choice) []solver.Var {
	switch choice := p.Choice(c); {
	case choice.Only != nil:
		return choice.Only
	case choice.Root != nil && p.MayMove(choice.Root):
		return choice.Root.Candidates
	case choice.Root != nil:
		return choice.Root.Staying()
	case p.wildcards:
		return p.withStarts(p.WithWildcard(c), choice.Requirement)
	default:
		return p.withStarts(p.Providers(c).Vars, choice.Requirement)
	}
}

func (p *Pass) withStarts(providers []solver.Var, requirement *catalog.Requirement) []solver.Var {
	for _, r := range p.Starts {
		if p.MayMove(r) && p.Meets(requirement, r.UnlistedStart()) && !slices.Contains(providers, r.Offered[0]) {
			providers = append(slices.Clip(providers), r.Offered[0])
		}
	}
	return providers
}

// MayMove reports whether the solver could give r a new bundle in this pass.
func (p *Pass) MayMove(r *graph.Root) bool {
	return r.Free() && (p.honoured == nil || p.honoured.SetAside[r] == nil)
}

// Holding reports whether the pass honours what an outage set aside and waived.
func (p *Pass) Holding() bool { return p.honoured != nil }

// Picked reports whether the solution has v.
func (p *Pass) Picked(v solver.Var) bool { return int(v) < len(p.picked) && p.picked[v] }

// Taken returns the index of the offer that r ends with, or len(r.Offers).
func (p *Pass) Taken(r *graph.Root) int { return p.taken[r.Place] }

// Moves reports whether r ends with a new bundle.
func (p *Pass) Moves(r *graph.Root) bool { return p.Taken(r) < len(r.Offers) }

// Ending returns the bundle that r ends with, or graph.NoVar.
func (p *Pass) Ending(r *graph.Root) solver.Var {
	if p.Moves(r) {
		return r.Offered[p.Taken(r)]
	}
	return r.Owns
}

// Channel returns the one through which a new bundle was picked.
func (p *Pass) Channel(pick solver.Pick) *catalog.Channel {
	if r := p.Choice(pick.Choice).Root; r != nil {
		return r.Offers[p.Taken(r)].Channel
	}
	return p.At(pick.Var).Bundle.Channel()
}

func (p *Pass) refusedAny() bool {
	for i := range p.Roots {
		r := &p.Roots[i]
		if p.MayMove(r) && p.Ending(r) != r.Candidates[0] {
			return true
		}
	}
	return len(p.Solution.Dropped) > 0
}

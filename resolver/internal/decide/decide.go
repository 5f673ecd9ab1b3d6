package decide

import (
	"context"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/resolver/internal/graph"
	"github.com/bulkhead/bulkhead/solver"
)

// Effort says how the solver is to work. The zero Effort has no bound.
type Effort struct {
	SATOnly bool
	// Steps, if positive, bounds each pass, and Passes those that have wildcards.
	Steps, Passes int
}

// Answer is the policy's answer. If it refuses anything, it comes from a pass
// without wildcards, which would confuse a diagnosis.
type Answer struct {
	Pass
	Outage Outage

	// The hold answer, kept if this is another, to mark what differs from it.
	heldChanges map[solver.Var]*catalog.Channel
	heldEndings []solver.Var // by root
}

// Decide solves a graph. Its error is solver.ErrUndecided, or that of a context.
func Decide(ctx context.Context, g *graph.Graph, effort Effort) (*Answer, error) {
	if g.Err() != nil {
		return nil, g.Err()
	}
	g.Solver.SATOnly, g.Solver.MaxSteps = effort.SATOnly, effort.Steps
	a := &Answer{Pass: Pass{Graph: g}}
	if !g.AnyFailed {
		return a, a.run(ctx)
	}
	a.Pass = Pass{Graph: g, wildcards: true, honoured: &a.Outage}
	if err := a.Outage.explore(ctx, &a.Pass, effort.Passes); err != nil {
		return nil, err
	}
	certain := len(a.Outage.Culprits) == 0
	if certain && !a.refusedAny() {
		return a, nil // another pass would give the same answer, and there is nothing to diagnose
	}
	final := Pass{Graph: g}
	if g.Hold {
		final.honoured = &a.Outage
	} else if !certain {
		a.rememberHoldAnswer()
	}
	a.Pass = final
	return a, a.run(ctx)
}

func (a *Answer) rememberHoldAnswer() {
	a.heldChanges = map[solver.Var]*catalog.Channel{}
	for _, pick := range a.Solution.Picks {
		if !a.IsInstalled(pick.Var) {
			a.heldChanges[pick.Var] = a.Channel(pick)
		}
	}
	for i := range a.Roots {
		a.heldEndings = append(a.heldEndings, a.Ending(&a.Roots[i]))
	}
}

// Provisional reports whether a failed catalog could change the verdict on r.
func (a *Answer) Provisional(r *graph.Root) bool {
	return a.heldChanges != nil && (a.Outage.SetAside[r] != nil || a.heldEndings[r.Place] != a.Ending(r))
}

// ProvisionalPick reports whether a failed catalog could alter the pick of a new bundle.
func (a *Answer) ProvisionalPick(pick solver.Pick) bool {
	return a.heldChanges != nil && a.heldChanges[pick.Var] != a.Channel(pick)
}

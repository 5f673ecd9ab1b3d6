package resolver

import (
	"context"
	"slices"
	"time"

	"github.com/bulkhead/bulkhead/resolver/internal/cause"
	"github.com/bulkhead/bulkhead/resolver/internal/parts"
	"github.com/bulkhead/bulkhead/resolver/internal/simulate"
)

// The simulation's types, for the phases' own form of a namespace and its answer.
type (
	simulation = simulate.Simulation[state, *parts.Resolution]
	step       = simulate.Step[state, *parts.Resolution]
	stateEdit  = simulate.Edit[state, *parts.Resolution]
)

// phases puts the pipeline behind the simulation, for one run. What runs out of
// budget in one step stands still in all that follow.
type phases struct {
	call
	// touched collects the parts of options.Beside that any step has reached.
	touched []*parts.Part
}

func (p *phases) Resolve(ctx context.Context, s state, budget time.Duration) (*parts.Resolution, error) {
	p.options.Deadline = deadline(budget)
	resolution, err := p.resolve(ctx, s, p.options)
	if err != nil {
		return nil, err
	}
	p.options.Still, p.touched = resolution.Still, append(p.touched, resolution.Touched...)
	return resolution, nil
}

func (*phases) Chosen(s step) []simulate.Choice {
	chosen := make([]simulate.Choice, len(s.Answer.Changes))
	for i, change := range s.Answer.Changes {
		chosen[i] = simulate.Choice{Catalog: *change.Catalog.View, Bundle: change.Bundle}
	}
	return chosen
}

func (p *phases) After(s step) state { return s.State.after(resultOf(s.Answer, p.options.Beside)) }

func (*phases) Same(a, b step) bool {
	return slices.EqualFunc(a.Answer.Kept, b.Answer.Kept, simulate.SameBundle) &&
		slices.EqualFunc(a.Answer.Verdicts, b.Answer.Verdicts, func(a, b cause.Verdict) bool {
			return a.Name == b.Name && simulate.SameBundle(a.Installed(), b.Installed())
		})
}

// Undescribed is never called, since this package fetches nothing.
func (*phases) Undescribed(s state, _ simulate.Failure) (state, bool) { return s, false }

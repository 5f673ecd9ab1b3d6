package diagnose

import (
	"context"
	"slices"

	"github.com/bulkhead/bulkhead/resolver/internal/decide"
	"github.com/bulkhead/bulkhead/resolver/internal/graph"
	"github.com/bulkhead/bulkhead/solver"
)

// prover asks why an answer refuses what it does.
type prover struct {
	*decide.Answer
	missing missing
	dropped map[solver.Choice]bool     // filled on first use
	best    map[*graph.Root]refutation // of each one's best candidate, once found
}

// refutation shows that a subscription can have none of some candidates.
type refutation struct {
	solver.Core
	root       *graph.Root
	candidates []solver.Var
}

func (f refutation) has(c solver.Choice) bool {
	_, found := slices.BinarySearch(f.Choices, c)
	return found
}

func (p *prover) refuteBest(ctx context.Context, r *graph.Root, best solver.Var) (refutation, error) {
	if known, ok := p.best[r]; ok {
		return known, nil
	}
	found, err := p.refute(ctx, r, []solver.Var{best})
	if p.best == nil {
		p.best = map[*graph.Root]refutation{}
	}
	p.best[r] = found
	return found, err
}

// refute finds why r got none of the candidates, all better than what it ends
// with. An error may come with a core that is not minimal.
func (p *prover) refute(ctx context.Context, r *graph.Root, candidates []solver.Var) (refutation, error) {
	found := refutation{root: r, candidates: candidates}
	var err error
	if slices.ContainsFunc(candidates, func(v solver.Var) bool { return !p.lacks(v) }) {
		found.Core, err = p.conflictCore(ctx, r, candidates)
	} else {
		found.Core = p.missingCore(candidates)
	}
	if p.Err() != nil {
		return refutation{}, p.Err()
	}
	return found, err
}

// conflictCore blames what earlier subscriptions chose only if they could have
// chosen otherwise and let r through.
func (p *prover) conflictCore(ctx context.Context, r *graph.Root, candidates []solver.Var) (solver.Core, error) {
	subject := p.Narrowed(r, candidates...)
	others := slices.Clone(p.Problem.Required)
	for _, root := range p.Problem.Optional {
		if root == r.Choice && !p.Moves(r) {
			break // later subscriptions had no part in it
		}
		if p.Moves(p.Choice(root).Root) {
			others = append(others, root)
		}
	}
	own := slices.Index(others, r.Choice)
	if own >= 0 {
		others = slices.Delete(others, own, own+1)
	}
	core, err := p.Solver.Core(ctx, subject, others)
	if err == nil && len(core.Choices) == 0 {
		for i, root := range others[:max(own, 0)] {
			earlier := p.Choice(root).Root
			if earlier != nil && len(p.Candidates(root)) > 1 {
				others[i] = p.Narrowed(earlier, p.Ending(earlier))
			}
		}
		core, err = p.Solver.Core(ctx, subject, others)
	}
	return core, err
}

// binding returns the requirements of v that were not waived.
func (p *prover) binding(v solver.Var) []solver.Choice {
	if !p.IsInstalled(v) || len(p.Solution.Dropped) == 0 {
		return p.Needs(v)
	}
	if p.dropped == nil {
		p.dropped = map[solver.Choice]bool{}
		for _, c := range p.Solution.Dropped {
			p.dropped[c] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(p.Needs(v)), func(c solver.Choice) bool { return p.dropped[c] })
}

// coreNeeds returns the requirements of v that the refutation rests on.
func (p *prover) coreNeeds(f refutation, v solver.Var) []solver.Choice {
	return slices.DeleteFunc(slices.Clone(p.Needs(v)), func(c solver.Choice) bool { return !f.has(c) })
}

func (p *prover) coreClaims(f refutation, v solver.Var) []solver.Group {
	if len(f.Groups) == 0 {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(p.Groups(v)), func(g solver.Group) bool { return !slices.Contains(f.Groups, g) })
}

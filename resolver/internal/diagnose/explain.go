package diagnose

import (
	"context"
	"slices"

	"github.com/bulkhead/bulkhead/resolver/internal/cause"
	"github.com/bulkhead/bulkhead/resolver/internal/graph"
	"github.com/bulkhead/bulkhead/solver"
)

// room is how many lines of proof a long form has beside its other facts and remedies.
const room = 9

// explainAll adds what only an explanation shows.
func (p *prover) explainAll(ctx context.Context, verdicts []cause.Verdict, wanted func(name string) bool) error {
	for i := range verdicts {
		v, r := &verdicts[i], &p.Roots[i]
		if v.Cause == nil || !wanted(v.Name) {
			continue
		}
		if v.Cause.DeadEnd != nil && v.Cause.DeadEnd.Exit != nil {
			v.Cause.Way = wayBack(ctx, p.Setting, v.Subscription)
		}
		var refused []solver.Var
		for j := range v.Cause.Passed {
			if p.MayMove(r) && v.Cause.Passed[j].Open() {
				refused = append(refused, r.Offered[j])
			}
		}
		if refused == nil {
			continue
		}
		if err := p.explainRefusal(ctx, v.Cause, r, refused); err != nil {
			return err
		}
	}
	return nil
}

// explainRefusal covers all the candidates with one proof if that is short and
// bears out the verdict's reason. Otherwise the best candidate gets its own.
// After an error, c has what was found until then.
func (p *prover) explainRefusal(ctx context.Context, c *cause.Cause, r *graph.Root, candidates []solver.Var) error {
	best, err := p.refuteBest(ctx, r, candidates[0])
	if err != nil {
		return err
	}
	// Candidates that have the very requirements and claims that fail the best fail alike.
	var rest []solver.Var
	needs, claims := p.coreNeeds(best, candidates[0]), p.coreClaims(best, candidates[0])
	for _, v := range candidates[1:] {
		if slices.Equal(needs, p.coreNeeds(best, v)) && slices.Equal(claims, p.coreClaims(best, v)) && !p.meetsAny(best, v) {
			best.candidates = append(slices.Clip(best.candidates), v)
		} else {
			rest = append(rest, v)
		}
	}
	c.Proofs, c.OthersFail = []*cause.Proof{p.proof(best)}, p.locateAll(rest)
	// Shrinking a core takes time quadratic in its size, and a large one would not be shown.
	if rest == nil || p.distinctNeeds(candidates) > 10*room {
		return nil
	}
	all, err := p.refute(ctx, r, candidates)
	if err != nil {
		return err
	}
	whole := p.proof(all)
	if (len(all.Groups) == 0) == (len(best.Groups) == 0) && whole.Size() <= room {
		c.Proofs, c.OthersFail = []*cause.Proof{whole}, nil
		return nil
	}
	if len(best.Groups) > 0 {
		return nil
	}
	others, err := p.refute(ctx, r, rest)
	if err != nil {
		return err
	}
	second := p.proof(others)
	if c.Proofs[0].Size()+second.Size() <= room {
		c.Proofs, c.OthersFail = append(c.Proofs, second), nil
	}
	return nil
}

func (p *prover) distinctNeeds(vars []solver.Var) int {
	distinct := map[solver.Choice]bool{}
	for _, v := range vars {
		for _, need := range p.Needs(v) {
			distinct[need] = true
		}
	}
	return len(distinct)
}

func (p *prover) meetsAny(f refutation, v solver.Var) bool {
	return slices.ContainsFunc(f.Choices, func(c solver.Choice) bool { return slices.Contains(p.Candidates(c), v) })
}

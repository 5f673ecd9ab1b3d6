// Package diagnose is the fourth phase. It reads an answer off the graph, and
// finds the one cause of each verdict that is less than the best.
package diagnose

import (
	"context"

	"github.com/bulkhead/bulkhead/resolver/internal/cause"
	"github.com/bulkhead/bulkhead/resolver/internal/decide"
	"github.com/bulkhead/bulkhead/resolver/internal/graph"
	"github.com/bulkhead/bulkhead/resolver/internal/reason"
)

// Diagnosis is a report, and whether there was time for all its proofs.
type Diagnosis struct {
	cause.Report
	Complete bool
}

// Diagnose finds every reason first, and the proofs afterwards, so that no verdict
// is lost for want of time to word it. It finds what only an explanation shows for
// the subscriptions that explain, unless nil, accepts. Its error is a context's.
func Diagnose(ctx context.Context, a *decide.Answer, explain func(name string) bool) (Diagnosis, error) {
	d := Diagnosis{Report: cause.Report{Verdicts: make([]cause.Verdict, len(a.Roots)), Culprits: a.Outage.Culprits}}
	p := &prover{Answer: a}
	for i := range a.Roots {
		d.Verdicts[i] = p.verdict(&a.Roots[i])
	}
	d.Changes, d.Kept, d.Problems = changes(a), kept(a), problems(a)
	if a.Err() != nil {
		return Diagnosis{}, a.Err()
	}
	d.Complete = p.proveAll(ctx, d.Verdicts) == nil && (explain == nil || p.explainAll(ctx, d.Verdicts, explain) == nil)
	d.Problems = append(d.Problems, unsearched(a)...)
	return d, nil
}

func (p *prover) verdict(r *graph.Root) cause.Verdict {
	v := cause.Verdict{Subscription: r.Subscription, Provisional: p.Provisional(r)}
	if p.Moves(r) {
		v.Taken = &r.Offers[p.Taken(r)]
	}
	why := p.reason(r)
	if why == "" && !v.Provisional && v.PassedOver() == nil {
		return v
	}
	v.Cause = &cause.Cause{Reason: why, Passed: r.Offers[:p.Taken(r)], Doubt: p.doubt(r), Near: near(p.Setting, r.Subscription)}
	switch why {
	case reason.NoUpgradePath:
		v.Cause.DeadEnd = deadEnd(p.Setting, r.Subscription)
	case reason.ChannelInvalid:
		v.Cause.DeadEnd = gapIn(r.InvalidChannel())
	case reason.OutOfRange:
		v.Cause.Skipped = skippedInRange(r.Subscription)
	}
	return v
}

func (p *prover) reason(r *graph.Root) reason.Reason {
	switch {
	case p.Moves(r) || !p.MayMove(r):
		return p.standing(r)
	case p.lacks(r.Candidates[0]):
		return reason.MissingDependency
	default:
		return reason.Conflict
	}
}

// standing returns why the solver was not asked to move r, if it was not.
func (p *prover) standing(r *graph.Root) reason.Reason {
	switch {
	case !r.CanMove():
		return r.Fault
	case r.Still:
		return reason.Undecided
	case !p.MayMove(r):
		return reason.AwaitingCatalog
	default:
		return ""
	}
}

func (p *prover) proveAll(ctx context.Context, verdicts []cause.Verdict) error {
	for i := range verdicts {
		r, why := &p.Roots[i], verdicts[i].Reason()
		if why != reason.MissingDependency && why != reason.Conflict {
			continue
		}
		best, err := p.refuteBest(ctx, r, r.Candidates[0])
		if err != nil && len(best.Choices) == 0 {
			return err
		}
		verdicts[i].Cause.Proof = p.proof(best)
		if err != nil {
			return err
		}
	}
	return nil
}

func (p *prover) doubt(r *graph.Root) *cause.Doubt {
	found := p.Outage.SetAside[r]
	if found == nil {
		return nil
	}
	doubt := &cause.Doubt{Catalog: found.Catalog, Claim: found.Claim, FromInstalled: p.IsInstalled(found.Chain[0].Var)}
	for i, pick := range found.Chain[1:] {
		doubt.Chain = append(doubt.Chain, cause.Link{Requirer: p.locate(found.Chain[i].Var), Requirement: p.Choice(pick.Choice).Requirement})
	}
	if found.Reserver != nil {
		doubt.Reserver = found.Reserver.Subscription
	}
	return doubt
}

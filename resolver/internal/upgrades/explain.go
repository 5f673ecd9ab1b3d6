package upgrades

import (
	"context"
	"time"

	"github.com/bulkhead/bulkhead/resolver"
	"github.com/bulkhead/bulkhead/resolver/internal/simulate"
)

// Explained is what [resolver.ExplainAll] returns.
type Explained struct {
	Result       *resolver.Result
	Explanations []*resolver.Explanation
}

type explainedStep = simulate.Step[resolver.Request, Explained]

// Explain is [Next] with explanations. If the request has rules, it fetches the metadata that they
// read, also for the bundles that remedies lead to. The request that comes back has the budget that is left.
func Explain(ctx context.Context, request resolver.Request) (resolver.Request, Explained, error) {
	budget := simulate.NewBudget(request.Budget)
	way, err := simulate.Simulation[resolver.Request, Explained]{
		Rules: explaining{}, Budget: budget, Fetch: len(request.Rules) > 0, Stop: func(explainedStep) bool { return true },
	}.Follow(ctx, request)
	way.End.State.Budget = budget.Left()
	return way.End.State, way.End.Answer, err
}

type explaining struct{ rules }

func (explaining) Resolve(ctx context.Context, request resolver.Request, budget time.Duration) (e Explained, err error) {
	request.Budget = budget
	e.Result, e.Explanations, err = resolver.ExplainAll(ctx, request)
	return e, err
}

func (r explaining) Chosen(step explainedStep) []simulate.Choice {
	chosen := r.rules.Chosen(plain(step))
	for _, e := range step.Answer.Explanations {
		for _, remedy := range e.Remedies {
			if remedy.Bundle != nil {
				chosen = append(chosen, simulate.Choice{Catalog: View(step.State.Catalogs, remedy.Subscription.Catalog), Bundle: remedy.Bundle})
			}
		}
	}
	return chosen
}

func (r explaining) After(step explainedStep) resolver.Request { return r.rules.After(plain(step)) }

func (r explaining) Same(a, b explainedStep) bool { return r.rules.Same(plain(a), plain(b)) }

func plain(step explainedStep) Step { return Step{State: step.State, Answer: step.Answer.Result} }

package extension

import (
	"context"
	"time"

	"github.com/bulkhead/bulkhead/resolver"
	"github.com/bulkhead/bulkhead/resolver/internal/simulate"
)

// Path is what an extension goes through if nothing else happens.
type Path struct {
	// Steps are the verdicts that install something, in turn.
	Steps []Verdict
	// Final is the verdict after the last step. There always is one: what a step installs
	// passes the filters again, so each later step takes a bundle that is preferred to it.
	Final Verdict
}

// First returns the verdict that the path begins with.
func (p *Path) First() Verdict {
	if len(p.Steps) == 0 {
		return p.Final
	}
	return p.Steps[0]
}

// UpgradePath installs e's bundle in simulation, and resolves again until nothing
// changes. It assumes that each bundle installs: see [Refusals]. The request's
// own extensions play no part. Its errors are those of [Resolve].
func UpgradePath(ctx context.Context, request Request, e Extension) (*Path, error) {
	if err := request.prepare(); err != nil {
		return nil, err
	}
	way, err := request.follow(ctx, simulate.NewBudget(request.Budget), e)
	if err != nil {
		return nil, err
	}
	worded := func(s step) Verdict {
		s.Answer.Message = request.word(s.State, s.Answer)
		return s.Answer
	}
	path := &Path{Final: worded(way.End)}
	for _, s := range way.Steps {
		path.Steps = append(path.Steps, worded(s))
	}
	return path, nil
}

// The simulation's types, for an extension.
type (
	step = simulate.Step[Extension, Verdict]
	way  = simulate.Way[Extension, Verdict]
)

// follow always takes the first step. If the budget then runs out, the way ends Undecided.
func (r *Request) follow(ctx context.Context, budget *simulate.Budget, e Extension) (way, error) {
	w, err := simulate.Simulation[Extension, Verdict]{
		Rules: rules{r}, Budget: budget,
		Stop: func(s step) bool { return budget.Spent() && s.State.Installed != e.Installed },
	}.Follow(ctx, e)
	if w.End.Answer.Changes() {
		w.End.Answer = Verdict{Extension: e.Name, Installed: w.End.State.Installed}.refused(resolver.ReasonUndecided)
	}
	return w, err
}

// rules put OLM v1 behind the simulation.
type rules struct{ request *Request }

func (r rules) Resolve(_ context.Context, e Extension, _ time.Duration) (Verdict, error) {
	return r.request.decide(e), nil
}

func (r rules) Chosen(s step) []simulate.Choice {
	for _, c := range r.request.Catalogs {
		if s.Answer.Changes() && c.ID == s.Answer.Catalog {
			return []simulate.Choice{{Catalog: c.View, Bundle: s.Answer.Bundle}}
		}
	}
	return nil
}

func (rules) After(s step) Extension { return s.State.With(s.Answer.Bundle) }

func (rules) Same(a, b step) bool { return a.State.Installed == b.State.Installed }

// Undescribed changes nothing, since no choice depends on a bundle's metadata.
func (rules) Undescribed(e Extension, _ simulate.Failure) (Extension, bool) { return e, false }

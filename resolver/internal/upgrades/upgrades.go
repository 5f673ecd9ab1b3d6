// Package upgrades puts the rules of OLM v0 behind the simulation, for all that
// follows a namespace's upgrades or tries an edit to it.
package upgrades

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/resolver"
	"github.com/bulkhead/bulkhead/resolver/internal/simulate"
)

// Step is a namespace's request and its result.
type Step = simulate.Step[resolver.Request, *resolver.Result]

// Way is what a namespace goes through.
type Way = simulate.Way[resolver.Request, *resolver.Result]

// Edit is a change that a user makes to a namespace on the way.
type Edit = simulate.Edit[resolver.Request, *resolver.Result]

// ErrUndescribed fails a catalog that withholds what a request's rules must read. It leaves
// out the cause, which may differ at each attempt and so would keep changing statuses.
var ErrUndescribed = errors.New("its server did not give the metadata of a bundle")

// Options are those of [simulate.Simulation].
type Options struct {
	// Budget, if nil, is the request's.
	Budget *simulate.Budget
	Fetch  bool
	Edits  []Edit
	Stop   func(Step) bool
	// Known, if set, is the request's answer, which is then not worked out again. It takes no Edits.
	Known *resolver.Result
}

// Follow takes a namespace to the end of its upgrades.
func Follow(ctx context.Context, request resolver.Request, options Options) (Way, error) {
	if options.Budget == nil {
		options.Budget = simulate.NewBudget(request.Budget)
	}
	return simulate.Simulation[resolver.Request, *resolver.Result]{
		Rules: &resuming{known: options.Known}, Budget: options.Budget, Fetch: options.Fetch, Edits: options.Edits, Stop: options.Stop,
	}.Follow(ctx, request)
}

// Next returns the first step of the way. Its request has, as failed, any catalog
// that withheld what the rules must read.
func Next(ctx context.Context, request resolver.Request, options Options) (Step, error) {
	options.Stop = func(Step) bool { return true }
	way, err := Follow(ctx, request, options)
	return way.End, err
}

// Changes returns those of each step that a way takes.
func Changes(way Way) (steps [][]resolver.Change) {
	for _, step := range way.Steps {
		steps = append(steps, step.Answer.Changes)
	}
	return steps
}

// resuming gives an answer that is known, once.
type resuming struct {
	rules
	known *resolver.Result
}

func (r *resuming) Resolve(ctx context.Context, request resolver.Request, budget time.Duration) (*resolver.Result, error) {
	if known := r.known; known != nil {
		r.known = nil
		return known, nil
	}
	return r.rules.Resolve(ctx, request, budget)
}

type rules struct{}

func (rules) Resolve(ctx context.Context, request resolver.Request, budget time.Duration) (*resolver.Result, error) {
	request.Budget = budget
	return resolver.Resolve(ctx, request)
}

func (rules) Chosen(step Step) []simulate.Choice {
	chosen := make([]simulate.Choice, len(step.Answer.Changes))
	for i, change := range step.Answer.Changes {
		chosen[i] = simulate.Choice{Catalog: View(step.State.Catalogs, change.Catalog), Bundle: change.Bundle}
	}
	return chosen
}

func (rules) After(step Step) resolver.Request { return step.State.After(step.Answer) }

func (rules) Same(a, b Step) bool {
	return slices.EqualFunc(a.Answer.Kept, b.Answer.Kept, simulate.SameBundle) &&
		slices.EqualFunc(a.Answer.Subscriptions, b.Answer.Subscriptions, func(a, b resolver.Verdict) bool {
			return a.Subscription == b.Subscription && simulate.SameBundle(a.Installed, b.Installed)
		})
}

func (rules) Undescribed(request resolver.Request, failure simulate.Failure) (resolver.Request, bool) {
	request.Catalogs = slices.Clone(request.Catalogs)
	for i, view := range request.Catalogs {
		if view.ID == failure.Catalog {
			request.Catalogs[i] = catalog.View{ID: view.ID, Priority: view.Priority, Err: &catalog.Error{Reason: catalog.ReasonUnreachable, Err: ErrUndescribed}}
		}
	}
	return request, len(request.Rules) > 0
}

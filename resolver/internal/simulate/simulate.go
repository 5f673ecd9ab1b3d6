// Package simulate is the one loop that applies edits, fetches missing metadata
// and follows upgrades to their end. It knows neither version of OLM: their rules
// stand behind [Rules].
package simulate

import (
	"context"
	"slices"
	"time"

	"github.com/bulkhead/bulkhead/catalog"
)

// Rules say how one version of OLM moves from state to state. They modify no state.
type Rules[State, Answer any] interface {
	// Resolve answers a state within the budget.
	Resolve(ctx context.Context, state State, budget time.Duration) (Answer, error)
	// Chosen returns the bundles that the answer installs. With none, the way ends.
	Chosen(Step[State, Answer]) []Choice
	// After returns the state once they are installed.
	After(Step[State, Answer]) State
	// Same reports whether two steps start from states that behave alike.
	Same(a, b Step[State, Answer]) bool
	// Undescribed is told that a catalog did not give a chosen bundle's metadata. If the
	// answer rests on that, it returns the state in which the catalog has failed, and true.
	Undescribed(State, Failure) (State, bool)
}

// SameBundle serves [Rules.Same]. It compares properties too, since a CSV can differ
// from the catalog's bundle of that name. Either may be nil.
func SameBundle(a, b *catalog.Bundle) bool {
	return a == b || a != nil && b != nil && a.Name() == b.Name() && slices.EqualFunc(a.Properties(), b.Properties(), func(a, b catalog.Property) bool {
		return a.Type == b.Type && string(a.Value) == string(b.Value)
	})
}

// Step is a state and its answer.
type Step[State, Answer any] struct {
	State  State
	Answer Answer
}

// Choice is a bundle, and the catalog that it comes from.
type Choice struct {
	Catalog catalog.View
	Bundle  *catalog.Bundle
}

// Failure is a catalog that did not give the metadata of a bundle.
type Failure struct {
	Catalog catalog.ID
	Err     error
}

// Edit is a change that a user makes on the way.
type Edit[State, Answer any] struct {
	// Due reports whether the time for it has come. If it is nil, the edit is made at once.
	Due   func(Step[State, Answer]) bool
	Apply func(State) State
}

// Simulation is one run of the loop.
type Simulation[State, Answer any] struct {
	Rules  Rules[State, Answer]
	Budget *Budget
	// Fetch allows the only I/O: [catalog.Snapshot.Describe], for each chosen bundle.
	Fetch bool
	// Edits are made in order.
	Edits []Edit[State, Answer]
	// Stop, if set, is shown each step that would be taken, and can end the way before it.
	Stop func(Step[State, Answer]) bool
}

// Way is what a state goes through.
type Way[State, Answer any] struct {
	// Steps are those taken. Each installs something.
	Steps []Step[State, Answer]
	// End is where they lead. It installs something only if the way loops or was stopped.
	End Step[State, Answer]
	// Loops says that End is a state that the way has left before.
	Loops bool
	// Unmade counts the edits whose time never came.
	Unmade int
	// Undescribed lists, once each, the catalogs that withheld metadata.
	Undescribed []Failure
}

// First returns the step that the way begins with, taken or not.
func (w Way[State, Answer]) First() Step[State, Answer] {
	if len(w.Steps) == 0 {
		return w.End
	}
	return w.Steps[0]
}

// Follow resolves and installs until nothing changes. It fails if ctx ends, or the rules do.
func (s Simulation[State, Answer]) Follow(ctx context.Context, state State) (way Way[State, Answer], err error) {
	// A way can return to a state only by choosing a bundle again, so few steps are compared.
	began := map[*catalog.Bundle][]int{}
	for edits := s.Edits; ; {
		for ; len(edits) > 0 && edits[0].Due == nil; edits = edits[1:] {
			state = edits[0].Apply(state)
		}
		chosen, err := s.settle(ctx, state, &way)
		if err != nil {
			return way, err
		}
		if len(edits) > 0 && edits[0].Due(way.End) {
			state, edits = edits[0].Apply(way.End.State), edits[1:]
			clear(began)
			continue
		}
		way.Unmade = len(edits)
		if len(chosen) == 0 {
			return way, nil
		}
		first := chosen[0].Bundle
		way.Loops = slices.ContainsFunc(began[first], func(i int) bool { return s.Rules.Same(way.Steps[i], way.End) })
		if way.Loops || s.Stop != nil && s.Stop(way.End) {
			return way, nil
		}
		began[first], way.Steps = append(began[first], len(way.Steps)), append(way.Steps, way.End)
		state = s.Rules.After(way.End)
	}
}

// settle sets the way's end. It resolves again for as long as catalogs say more about the chosen bundles.
func (s Simulation[State, Answer]) settle(ctx context.Context, state State, way *Way[State, Answer]) (chosen []Choice, err error) {
	for again := true; again; {
		way.End.State = state
		s.Budget.Spend(func(left time.Duration) { way.End.Answer, err = s.Rules.Resolve(ctx, state, left) })
		if err != nil {
			return nil, err
		}
		chosen = s.Rules.Chosen(way.End)
		if !s.Fetch {
			break
		}
		var failures []Failure
		again, failures = Describe(ctx, chosen)
		for _, failure := range failures {
			if !slices.ContainsFunc(way.Undescribed, func(known Failure) bool { return known.Catalog == failure.Catalog }) {
				way.Undescribed = append(way.Undescribed, failure)
			}
			if without, matters := s.Rules.Undescribed(state, failure); matters {
				state, again = without, true
			}
		}
	}
	return chosen, ctx.Err()
}

// Describe fetches what catalogs have left out about some bundles, and reports whether
// any had more to say. A stale catalog is known to be down, and is not asked.
func Describe(ctx context.Context, choices []Choice) (learned bool, failures []Failure) {
	var asked []catalog.ID
	for _, choice := range choices {
		view := choice.Catalog
		if !view.Usable() || view.Stale || slices.Contains(asked, view.ID) {
			continue
		}
		var bundles []*catalog.Bundle
		for _, other := range choices {
			if other.Catalog.ID == view.ID {
				bundles = append(bundles, other.Bundle)
			}
		}
		more, err := view.Snapshot.Describe(ctx, bundles...)
		if err != nil {
			failures = append(failures, Failure{view.ID, err})
		}
		asked, learned = append(asked, view.ID), learned || more
	}
	return learned, failures
}

// Package solver finds the most preferred selection that meets a set of ordered
// choices and at-most-one groups, and minimal cores when there is none.
//
// The caller describes a [Graph], which is explored only as far as needed. Most
// problems are settled by a plain descent through the choices; the gini SAT
// solver decides those parts on which descent gives up, or all of them if asked.
// Equal calls give equal results.
package solver

import (
	"context"
	"errors"
)

// Var is something that can be selected. Like groups and choices, variables are
// numbered by the caller, from zero and without large gaps.
type Var int32

// Group is a set of variables of which at most one may be selected.
type Group int32

// Choice is a list of candidates of which at least one must be selected.
type Choice int32

// Node says what selecting a variable entails.
type Node struct {
	// Groups are those that it belongs to, each listed once.
	Groups []Group
	// Needs are the choices that must then be met, in the order to make them.
	Needs []Choice
	// Class, unless zero, lets it share its groups with others of that class.
	Class uint8
}

// Graph describes a problem. Each method is called at most once for each
// argument, and what it returns must stay unchanged until the next Reset.
type Graph interface {
	Node(Var) Node
	// Candidates returns distinct variables, best first.
	Candidates(Choice) []Var
}

// Problem says which choices to meet. Roots are choices that must be met
// whatever is selected; a root is no variable's need.
type Problem struct {
	// Required roots are always met.
	Required []Choice
	// Waivable needs are admitted in turn, each if a solution still exists.
	Waivable []Choice
	// Optional roots are admitted likewise, after those.
	Optional []Choice
}

// Pick is the selection of a variable for a choice that nothing had yet met.
type Pick struct {
	Var    Var
	Choice Choice
	// Owner is the index of the pick whose need the choice is, or -1 for a root.
	Owner int
}

// Solution is the most preferred selection.
type Solution struct {
	// Picks are in the order made: the required roots, the admitted optional
	// ones, then the needs of each pick in turn. Each is the first candidate
	// with which a full solution exists.
	Picks []Pick
	// Dropped are the waivable and optional choices that were not admitted, in order.
	Dropped []Choice
}

// ErrUnsatisfiable says that the required roots cannot all be met.
var ErrUnsatisfiable = errors.New("the required choices cannot all be met")

// ErrUndecided says that a problem needs more than Solver.MaxSteps allows.
var ErrUndecided = errors.New("the problem was not decided within the steps allowed")

// Solver solves problems over one graph at a time, reusing its memory. Call
// Reset first. It is not safe for concurrent use.
type Solver struct {
	// SATOnly leaves out the descent, so that gini makes every decision.
	SATOnly bool
	// MaxSteps, if positive, leaves out gini and bounds the candidates that are
	// looked at after each Reset. Unlike a deadline, it always ends at the same point.
	MaxSteps int

	tables
	descent descent
	witness witness

	picks        []Pick // of the last Solve
	steps        int
	patience     int // dead ends that a descent may meet before it gives up
	giniFormulas int // how many were built
}

// A failed descent should cost about as much as loading gini, which grows with
// the problem. So one pass down a long list of candidates never exhausts it.
const defaultPatience, varsPerPatience = 1000, 500

// Reset forgets everything but its settings, and makes the solver work on graph.
func (s *Solver) Reset(graph Graph) {
	s.emptyTables(graph)
	s.descent.frames, s.descent.epoch = s.descent.frames[:0], 0
	s.witness = witness{groups: s.witness.groups[:0]}
	s.picks, s.steps, s.patience = s.picks[:0], 0, defaultPatience
}

// Solve admits what it can of p, and returns the most preferred solution, which is
// valid until the next Solve or Reset. Its error is ErrUnsatisfiable, ErrUndecided or ctx's.
func (s *Solver) Solve(ctx context.Context, p Problem) (Solution, error) {
	if err := ctx.Err(); err != nil {
		return Solution{}, err
	}
	for i := range s.choices {
		s.choices[i].waived = false
	}
	s.witness.current = false

	var dropped []Choice
	found := outcome{answer: undecided}
	if !s.SATOnly {
		found = s.descend(ctx, query{roots: joined(p.Required, p.Optional)})
	}
	if found.answer != met {
		admitted, err := s.admit(ctx, p)
		if err != nil {
			return Solution{}, err
		}
		dropped = admitted.dropped
		found = s.search(ctx, query{roots: admitted.roots, preferred: true})
	}
	if found.answer != met {
		return Solution{}, failure(ctx, found.answer)
	}
	s.picks = append(s.picks[:0], found.picks...)
	return Solution{Picks: s.picks, Dropped: dropped}, nil
}

// failure returns the error for an answer other than met.
func failure(ctx context.Context, a answer) error {
	switch {
	case a == unmet:
		return ErrUnsatisfiable
	case ctx.Err() != nil:
		return ctx.Err()
	default:
		return ErrUndecided
	}
}

// step counts some work, and reports whether it may go on. It is cheap enough for an inner loop.
func (s *Solver) step(ctx context.Context) bool {
	s.steps++
	if s.MaxSteps > 0 && s.steps > s.MaxSteps {
		return false
	}
	return s.steps%64 != 0 || ctx.Err() == nil
}

// joined returns the choices of both lists, and may return either one itself.
func joined(first, second []Choice) []Choice {
	if len(first) == 0 {
		return second
	}
	return append(first[:len(first):len(first)], second...)
}

package solver

import (
	"context"
	"runtime"
	"time"

	"github.com/go-air/gini/z"
)

// decide answers a query about one component with gini.
func (s *Solver) decide(ctx context.Context, q query, part component) outcome {
	f := s.encode(ctx, part, q.scope)
	if f == nil {
		return outcome{answer: undecided}
	}
	// Solving once with nothing selected sets gini's phases, and makes the first
	// real call a hundred times faster on large formulas.
	nothing := make([]z.Lit, len(part.vars))
	for i, v := range part.vars {
		nothing[i] = f.lits[v].Not()
	}
	if f.solve(ctx, nothing...) != met {
		return outcome{answer: undecided}
	}
	switch f.solve(ctx, f.switches...) {
	case undecided:
		return outcome{answer: undecided}
	case unmet:
		return outcome{answer: unmet, used: f.blamed()}
	}
	model := make([]bool, len(s.vars))
	f.readModel(model, part.vars)
	if !q.preferred {
		return s.follow(q, among(model))
	}
	for _, on := range f.switches {
		f.clause(on)
	}
	return s.follow(q, func(v Var) answer {
		if !model[v] {
			if a := f.solve(ctx, f.lits[v]); a != met {
				return a
			}
			f.readModel(model, part.vars)
		}
		f.clause(f.lits[v])
		return met
	})
}

func (f *formula) readModel(model []bool, vars []Var) {
	for _, v := range vars {
		model[v] = f.sat.Value(f.lits[v])
	}
}

// blamed returns the constraints whose switches the last refutation used.
func (f *formula) blamed() (used Core) {
	for _, on := range f.sat.Why(nil) {
		if c, ok := f.choices[on]; ok {
			used.Choices = append(used.Choices, c)
		} else {
			used.Groups = append(used.Groups, f.groups[on])
		}
	}
	return used
}

// solve answers whether the assumptions can hold. gini's own deadline, Try,
// persists into later calls, so a search is stopped through its handle instead.
func (f *formula) solve(ctx context.Context, assumptions ...z.Lit) answer {
	if ctx.Err() != nil {
		return undecided
	}
	f.sat.Assume(assumptions...)
	const tooFewToBeHard = 64 // variables
	if ctx.Done() == nil || len(f.lits) <= tooFewToBeHard {
		return answerOf(f.sat.Solve())
	}
	const poll = time.Millisecond
	handle := f.sat.GoSolve()
	for started := time.Now(); ctx.Err() == nil; {
		if result, done := handle.Test(); done {
			return answerOf(result)
		}
		if time.Since(started) < poll {
			runtime.Gosched()
		} else {
			time.Sleep(poll)
		}
	}
	handle.Stop()
	return undecided
}

func answerOf(giniResult int) answer {
	switch giniResult {
	case 1:
		return met
	case -1:
		return unmet
	default:
		return undecided
	}
}

package solver

import (
	"context"
	"slices"
)

// witness is some solution for the roots admitted so far. It tells which of them
// a further root could be in conflict with, so that admitting or refuting it
// costs no more for there being many others.
type witness struct {
	groups  []Group // those with a witnessed variable
	current bool    // it is the last Solve's solution
}

func (s *Solver) clearWitness() {
	for _, g := range s.witness.groups {
		s.groups[g].witnessed = 0
	}
	s.witness.groups = s.witness.groups[:0]
}

func (s *Solver) replaceWitness(picks []Pick) {
	s.clearWitness()
	s.extendWitness(picks)
}

func (s *Solver) extendWitness(picks []Pick) {
	for _, p := range picks {
		state := &s.vars[p.Var]
		state.root = p.Choice
		if p.Owner >= 0 {
			state.root = s.vars[picks[p.Owner].Var].root
		}
		for _, g := range state.Groups {
			if s.groups[g].witnessed == 0 {
				s.groups[g].witnessed, s.witness.groups = p.Var+1, append(s.witness.groups, g)
			}
		}
	}
}

// localOutcome is the outcome for some roots, which settles it for more.
type localOutcome struct {
	outcome
	roots []Choice
}

// searchBeside answers whether the subject can be met together with the others.
// It searches with a growing set of them: those that the subject clashes with in
// the witness, and all of them if that set stops growing before the clashes end.
func (s *Solver) searchBeside(ctx context.Context, subject Choice, others []Choice) localOutcome {
	roots := []Choice{subject}
	for {
		found := localOutcome{s.search(ctx, query{roots: roots}), roots}
		if found.answer != met || len(roots) > len(others) {
			return found
		}
		rivals := s.rivals(found.picks)
		if len(rivals) == 0 {
			return found
		}
		roots = appendNew(roots, slices.DeleteFunc(rivals, func(root Choice) bool { return !slices.Contains(others, root) }))
		if len(roots) == len(found.roots) {
			roots = appendNew(roots, others)
			return localOutcome{s.search(ctx, query{roots: roots}), roots}
		}
	}
}

// rivals returns the roots whose variables in the witness clash with the picks.
func (s *Solver) rivals(picks []Pick) (roots []Choice) {
	for _, pick := range picks {
		for _, g := range s.vars[pick.Var].Groups {
			rival := s.groups[g].witnessed - 1
			if rival >= 0 && s.exclusive(pick.Var, rival) && !slices.Contains(roots, s.vars[rival].root) {
				roots = append(roots, s.vars[rival].root)
			}
		}
	}
	return roots
}

// appendNew appends those of some distinct roots that the list lacks.
func appendNew(list, roots []Choice) []Choice {
	known := list
	for _, root := range roots {
		if !slices.Contains(known, root) {
			list = append(list, root)
		}
	}
	return list
}

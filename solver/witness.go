package solver

import "slices"

// witness is some solution for the roots admitted so far. It tells which of them
// a further root could be in conflict with, so that admitting or refuting it
// costs no more for there being many others.
type witness struct {
	groups  []Group // those with a witnessed variable
	current bool    // it is the last Solve's solution
	picks   []Pick  // scratch
}

func (s *Solver) clearWitness() {
	for _, g := range s.witness.groups {
		s.groups[g].witnessed = 0
	}
	s.witness.groups = s.witness.groups[:0]
}

func (s *Solver) replaceWitness() {
	s.clearWitness()
	s.extendWitness()
}

// extendWitness adds the descent's picks.
func (s *Solver) extendWitness() {
	s.witness.picks = s.descent.appendPicks(s.witness.picks[:0])
	s.record(s.witness.picks)
}

func (s *Solver) record(picks []Pick) {
	for _, p := range picks {
		state := &s.vars[p.Var]
		if state.root = p.Choice; p.Owner >= 0 {
			state.root = s.vars[picks[p.Owner].Var].root
		}
		for _, g := range state.Groups {
			if s.groups[g].witnessed == 0 {
				s.groups[g].witnessed, s.witness.groups = p.Var+1, append(s.witness.groups, g)
			}
		}
	}
}

// fits reports whether root can join s.roots, and if so makes the witness meet it.
func (s *Solver) fits(root Choice) bool {
	switch s.searchNear(root, s.roots) {
	case met:
		s.extendWitness()
		return true
	case stuck:
		if s.searchAll(s.roots) {
			s.replaceWitness()
			return true
		}
	}
	return false
}

// searchNear solves the subject together with a growing set of the others,
// s.near: those that it clashes with in the witness. The verdict is met if the
// picks can join the witness, and stuck if the set stops growing first.
func (s *Solver) searchNear(subject Choice, others []Choice) verdict {
	s.near = append(s.near[:0], subject)
	for s.search(s.near, anySolution) {
		clash, size := false, len(s.near)
		for _, f := range s.descent.frames {
			for _, g := range s.vars[f.picked].Groups {
				rival := s.groups[g].witnessed - 1
				if rival < 0 || !s.exclusive(f.picked, rival) {
					continue
				}
				clash = true
				if root := s.vars[rival].root; !slices.Contains(s.near, root) && slices.Contains(others, root) {
					s.near = append(s.near, root)
				}
			}
		}
		if !clash {
			return met
		}
		if len(s.near) == size {
			return stuck
		}
	}
	return unmet
}

// searchAll follows searchNear with a search that has all of the others.
func (s *Solver) searchAll(others []Choice) bool {
	near := s.near
	for _, root := range others {
		if !slices.Contains(near, root) {
			s.near = append(s.near, root)
		}
	}
	return s.search(s.near, anySolution)
}

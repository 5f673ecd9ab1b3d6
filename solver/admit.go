package solver

import (
	"context"
	"slices"
)

// admission is what is kept of a problem, and what is not.
type admission struct {
	roots   []Choice
	dropped []Choice
}

// admit takes the waivable needs and then the optional roots, each in turn.
func (s *Solver) admit(ctx context.Context, p Problem) (admission, error) {
	a := admission{roots: slices.Clone(p.Required)}
	required := query{roots: p.Required}
	found := s.search(ctx, required)
	if found.answer == unmet && len(p.Waivable) > 0 {
		s.waive(p.Waivable, true)
		var err error
		a.dropped, err = s.admitNeeds(ctx, required, p.Waivable)
		if err != nil {
			return admission{}, err
		}
		found = s.search(ctx, required)
	}
	if found.answer != met {
		return admission{}, failure(ctx, found.answer)
	}
	s.replaceWitness(found.picks)
	for _, root := range p.Optional {
		switch s.fit(ctx, root, a.roots) {
		case met:
			a.roots = append(a.roots, root)
		case unmet:
			a.dropped = append(a.dropped, root)
		case undecided:
			return admission{}, failure(ctx, undecided)
		}
	}
	return a, nil
}

// admitNeeds makes waived needs bind, in order, and returns those that cannot.
// A run of them that fits as a whole costs one search.
func (s *Solver) admitNeeds(ctx context.Context, required query, needs []Choice) (dropped []Choice, err error) {
	s.waive(needs, false)
	switch s.search(ctx, required).answer {
	case met:
		return nil, nil
	case undecided:
		return nil, failure(ctx, undecided)
	}
	s.waive(needs, true)
	if len(needs) == 1 {
		return slices.Clone(needs), nil
	}
	earlier, err := s.admitNeeds(ctx, required, needs[:len(needs)/2])
	if err != nil {
		return nil, err
	}
	later, err := s.admitNeeds(ctx, required, needs[len(needs)/2:])
	return append(earlier, later...), err
}

func (s *Solver) waive(needs []Choice, waived bool) {
	for _, need := range needs {
		s.choice(need).waived = waived
	}
}

// fit answers whether root can join the admitted ones, and if so makes the witness meet it.
func (s *Solver) fit(ctx context.Context, root Choice, admitted []Choice) answer {
	found := s.searchBeside(ctx, root, admitted)
	if found.answer == met {
		if len(found.roots) > len(admitted) {
			s.clearWitness()
		}
		s.extendWitness(found.picks)
	}
	return found.answer
}

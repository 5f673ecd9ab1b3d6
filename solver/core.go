package solver

import (
	"context"
	"slices"
)

// Core is a set of constraints that cannot all hold. A need stands for all the
// variables that have it.
type Core struct {
	Choices []Choice
	Groups  []Group
}

// Shrinking a core may take mostSearches. One on which a descent gives up counts as hardSearch.
const mostSearches, hardSearch = 256, 16

// Core returns a core of the subject and the other roots, in ascending order, or
// an empty one if they can all be met. Needs that the last Solve waived stay
// waived. If no candidate of the subject could be selected even without groups,
// the core shows that, and so has no groups.
//
// The core is minimal unless making it so takes more than 256 searches, or 16
// hard ones. Its error is ErrUndecided or ctx's, and comes with the core found
// by then, if any.
func (s *Solver) Core(ctx context.Context, subject Choice, others []Choice) (Core, error) {
	if err := ctx.Err(); err != nil {
		return Core{}, err
	}
	if !s.witness.current {
		s.replaceWitness(s.picks)
		s.witness.current = true
	}
	alone := query{roots: []Choice{subject}, scope: scope{noGroups: true}}
	found := localOutcome{s.search(ctx, alone), alone.roots}
	if found.answer == met {
		found = s.searchBeside(ctx, subject, others)
	}
	switch found.answer {
	case met:
		return Core{}, nil
	case undecided:
		return Core{}, failure(ctx, undecided)
	}
	return s.shrink(ctx, found.roots, found.used.sorted())
}

// shrink tries the core without each of its constraints in turn, last first.
func (s *Solver) shrink(ctx context.Context, roots []Choice, core Core) (Core, error) {
	whole, searches := core, 0
	for i := len(whole.Choices) + len(whole.Groups) - 1; i >= 0 && searches < mostSearches; i-- {
		var smaller Core
		if i >= len(whole.Groups) {
			smaller = Core{without(core.Choices, whole.Choices[i-len(whole.Groups)]), core.Groups}
		} else {
			smaller = Core{core.Choices, without(core.Groups, whole.Groups[i])}
		}
		if len(smaller.Choices) == len(core.Choices) && len(smaller.Groups) == len(core.Groups) {
			continue // it went with an earlier one
		}
		in := scope{only: &smaller}
		kept := slices.DeleteFunc(slices.Clone(roots), func(root Choice) bool { return !in.hasChoice(root) })
		found := s.search(ctx, query{roots: kept, scope: in})
		switch found.answer {
		case undecided:
			return core, failure(ctx, undecided)
		case unmet:
			core = found.used.sorted()
		}
		searches++
		if found.hard {
			searches += hardSearch - 1
		}
	}
	return core, nil
}

// sorted returns a copy in ascending order.
func (c Core) sorted() Core {
	c = Core{slices.Clone(c.Choices), slices.Clone(c.Groups)}
	slices.Sort(c.Choices)
	slices.Sort(c.Groups)
	return Core{slices.Compact(c.Choices), slices.Compact(c.Groups)}
}

func without[T Choice | Group](sorted []T, item T) []T {
	i, found := slices.BinarySearch(sorted, item)
	if !found {
		return sorted
	}
	return slices.Concat(sorted[:i], sorted[i+1:])
}

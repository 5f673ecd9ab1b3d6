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

// scope says which constraints bind.
type scope uint8

const (
	everything scope = iota
	needsOnly
	coreOnly
)

func (s *Solver) needBinds(c Choice) bool {
	return !s.choices[c].waived && (s.scope != coreOnly || s.choices[c].inCore)
}

func (s *Solver) groupBinds(g Group) bool {
	return s.scope == everything || s.scope == coreOnly && s.groups[g].inCore
}

// Core returns a minimal core of the subject and the other roots, in ascending
// order, or an empty one if they can all be met. Needs that the last Solve
// waived stay waived. If no candidate of the subject could be selected even
// without groups, the core shows that, and so has no groups.
func (s *Solver) Core(ctx context.Context, subject Choice, others []Choice) (Core, error) {
	s.ctx, s.err = ctx, ctx.Err()
	defer func() { s.scope = everything }()
	if !s.witness.current {
		s.clearWitness()
		s.record(s.solution.Picks)
		s.witness.current = true
	}
	s.near, s.scope = append(s.near[:0], subject), needsOnly
	if s.search(s.near, anySolution) {
		s.scope = everything
		if s.searchNear(subject, others) != unmet && s.searchAll(others) {
			return Core{}, s.err
		}
	}
	core := s.shrink()
	if s.err != nil {
		return Core{}, s.err
	}
	return core, nil
}

// shrink makes the constraints that refuted s.near minimal, by trying without each in turn.
func (s *Solver) shrink() Core {
	core := Core{slices.Clone(s.descent.used.Choices), slices.Clone(s.descent.used.Groups)}
	slices.Sort(core.Choices)
	slices.Sort(core.Groups)
	s.scope = coreOnly
	s.markCore(core, true)
	for _, c := range slices.Backward(core.Choices) {
		s.tryWithout(core, func() *bool { return &s.choices[c].inCore })
	}
	for _, g := range slices.Backward(core.Groups) {
		s.tryWithout(core, func() *bool { return &s.groups[g].inCore })
	}
	core.Choices = slices.DeleteFunc(core.Choices, func(c Choice) bool { return !s.choices[c].inCore })
	core.Groups = slices.DeleteFunc(core.Groups, func(g Group) bool { return !s.groups[g].inCore })
	s.markCore(core, false)
	return core
}

// tryWithout drops one constraint if the rest are still unsatisfiable, and with
// it whatever else the new refutation does not use.
func (s *Solver) tryWithout(core Core, inCore func() *bool) {
	if !*inCore() || s.err != nil {
		return
	}
	*inCore() = false
	s.roots = s.roots[:0]
	for _, root := range s.near {
		if s.choice(root).inCore {
			s.roots = append(s.roots, root)
		}
	}
	if s.search(s.roots, anySolution) {
		*inCore() = true
		return
	}
	s.markCore(core, false)
	s.markCore(s.descent.used, true)
}

func (s *Solver) markCore(core Core, in bool) {
	for _, c := range core.Choices {
		s.choices[c].inCore = in
	}
	for _, g := range core.Groups {
		s.groups[g].inCore = in
	}
}

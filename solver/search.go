package solver

import (
	"context"
	"slices"
)

// answer says whether some roots can be met.
type answer uint8

const (
	undecided answer = iota // the search was stopped, or gave up
	met
	unmet
)

// query asks whether the roots can be met together.
type query struct {
	roots []Choice
	scope scope
	// preferred asks for the most preferred solution, where any would prove the answer.
	preferred bool
}

// outcome answers a query. Its slices last until the next one.
type outcome struct {
	answer answer
	picks  []Pick // if met: a solution, in queue order
	used   Core   // if unmet: every constraint that the refutation rests on, and maybe more
	hard   bool   // a descent gave up on it
}

// scope says which constraints bind. In the zero scope all do.
type scope struct {
	noGroups bool
	only     *Core // sorted
}

func (in scope) hasChoice(c Choice) bool { return in.only == nil || inSorted(in.only.Choices, c) }

func (in scope) hasGroup(g Group) bool {
	return !in.noGroups && (in.only == nil || inSorted(in.only.Groups, g))
}

func inSorted[T Choice | Group](sorted []T, item T) bool {
	_, found := slices.BinarySearch(sorted, item)
	return found
}

// search descends and, if that gives up, goes on one component at a time.
func (s *Solver) search(ctx context.Context, q query) outcome {
	if !s.SATOnly {
		found := s.descend(ctx, q)
		if found.answer != undecided {
			return found
		}
	}
	if s.MaxSteps > 0 || ctx.Err() != nil {
		return outcome{answer: undecided}
	}
	found := s.searchComponents(ctx, q)
	found.hard = !s.SATOnly
	return found
}

func (s *Solver) searchComponents(ctx context.Context, q query) outcome {
	all, ok := s.reach(ctx, q)
	if !ok {
		return outcome{answer: undecided}
	}
	parts := s.split(all, q.scope)
	selected := make([]bool, len(s.vars))
	for _, part := range parts {
		narrowed := query{roots: part.roots, scope: q.scope, preferred: q.preferred}
		found := outcome{answer: undecided}
		if len(parts) > 1 && !s.SATOnly {
			found = s.descend(ctx, narrowed)
		}
		if found.answer == undecided {
			found = s.decide(ctx, narrowed, part)
		}
		if found.answer != met {
			return found
		}
		for _, pick := range found.picks {
			selected[pick.Var] = true
		}
	}
	return s.follow(q, among(selected))
}

// follow works through the queue and never goes back: each choice that is not
// yet met takes its first candidate for which possible answers met.
func (s *Solver) follow(q query, possible func(Var) answer) outcome {
	var queue, picks []Pick
	for _, root := range q.roots {
		queue = append(queue, Pick{Choice: root, Owner: -1})
	}
	picked := make([]bool, len(s.vars))
	for ; len(queue) > 0; queue = queue[1:] {
		pick, candidates := queue[0], s.choices[queue[0].Choice].candidates
		if slices.ContainsFunc(candidates, func(v Var) bool { return picked[v] }) {
			continue
		}
		last := unmet
		for i := 0; i < len(candidates) && last == unmet; i++ {
			pick.Var, last = candidates[i], possible(candidates[i])
		}
		if last != met {
			return outcome{answer: undecided}
		}
		for _, need := range s.vars[pick.Var].Needs {
			if s.binds(q.scope, need) {
				queue = append(queue, Pick{Choice: need, Owner: len(picks)})
			}
		}
		picked[pick.Var], picks = true, append(picks, pick)
	}
	return outcome{answer: met, picks: picks}
}

// among makes follow keep to a known solution.
func among(solution []bool) func(Var) answer {
	return func(v Var) answer {
		if solution[v] {
			return met
		}
		return unmet
	}
}

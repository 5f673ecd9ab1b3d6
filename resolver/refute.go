package resolver

import (
	"cmp"
	"slices"

	"github.com/bulkhead/bulkhead/solver"
)

// refutation proves that a subscription can have none of some candidates.
type refutation struct {
	solver.Core
	subject solver.Choice
}

func (p refutation) reason() Reason {
	if len(p.Groups) == 0 {
		return ReasonMissingDependency
	}
	return ReasonConflict
}

func (p refutation) has(c solver.Choice) bool {
	_, found := slices.BinarySearch(p.Choices, c)
	return found
}

// refute finds why s got none of the candidates, all better than what it ends
// with. It blames what earlier subscriptions chose only if they could have
// chosen otherwise and let it through.
func (r *resolution) refute(s *subscription, candidates []solver.Var) (proof refutation, err error) {
	proof.subject = r.addChoice(choice{sub: s, listed: candidates, fixed: true})
	start := len(r.needs)
	r.needs = append(r.needs, r.problem.Required...)
	for _, root := range r.problem.Optional {
		if root == s.root && s.outcome() == OutcomeBlocked {
			break // later subscriptions had no part in it
		}
		if r.choices[root].sub.moves() {
			r.needs = append(r.needs, root)
		}
	}
	others := r.needs.since(start)
	own := slices.Index(others, s.root)
	if own >= 0 {
		others = slices.Delete(others, own, own+1)
	}
	if proof.Core, err = r.solver.Core(r.ctx, proof.subject, others); err == nil && len(proof.Choices) == 0 {
		for i, root := range others[:max(own, 0)] {
			if earlier := r.choices[root].sub; earlier != nil && len(r.choices[root].listed) > 1 {
				others[i] = r.addChoice(choice{sub: earlier, listed: r.vars.list(earlier.ending()), fixed: true})
			}
		}
		proof.Core, err = r.solver.Core(r.ctx, proof.subject, others)
	}
	return proof, cmp.Or(r.ctx.Err(), err)
}

// coreNeeds returns the requirements of v that the proof rests on.
func (r *resolution) coreNeeds(proof refutation, v solver.Var) []solver.Choice {
	return slices.DeleteFunc(r.needsOf(v), func(c solver.Choice) bool { return !proof.has(c) })
}

// rivals returns the proof's roots, other than its subject.
func (r *resolution) rivals(proof refutation) []solver.Choice {
	start := len(r.needs)
	for _, c := range proof.Choices {
		if c != proof.subject && r.choices[c].requirement == nil {
			r.needs = append(r.needs, c)
		}
	}
	return r.needs.since(start)
}

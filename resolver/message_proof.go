package resolver

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/bulkhead/bulkhead/internal/text"
	"github.com/bulkhead/bulkhead/solver"
)

func (r *resolution) wordRefutation(proof refutation) string {
	best := r.choices[proof.subject].listed[0]
	if proof.reason() == ReasonMissingDependency {
		return r.wordMissing(proof, best)
	}
	return r.wordConflict(proof, best)
}

// wordMissing follows the best providers down to a requirement that has none.
func (r *resolution) wordMissing(proof refutation, best solver.Var) string {
	first := r.coreNeeds(proof, best)[0]
	last, requirer := r.deadEnd(proof, first, best, map[solver.Choice]bool{})
	missing := &r.choices[last]
	message := r.wordRequires(best, r.choices[first].requirement)
	if last != first {
		message += "; " + r.wordRequires(requirer, missing.requirement)
	}
	switch excluded := r.excludedProviders(missing); {
	case missing.searchErr != nil:
		message += ", but " + missing.searchErr.Error()
	case len(excluded) > 0:
		message += ", but its provider " + r.wordVar(excluded[0]) + " is ineligible: " + r.nodes[excluded[0]].ineligible.Error()
	default:
		message += ", which no available catalog provides"
	}
	advice := "; add a catalog with a usable provider"
	if cause := r.choices[proof.subject].sub.setAside; cause != nil {
		advice = "; restore catalog " + r.views[cause.view].ID.String() + ", which may provide it"
	}
	return message + cmp.Or(wordAdvice(missing.requirement), wordAdvice(r.choices[first].requirement), advice)
}

// deadEnd returns a choice of the proof that has no candidates, with a variable that needs it.
func (r *resolution) deadEnd(proof refutation, c solver.Choice, requirer solver.Var, seen map[solver.Choice]bool) (solver.Choice, solver.Var) {
	if len(r.choices[c].listed) == 0 {
		return c, requirer
	}
	seen[c] = true
	for _, v := range r.choices[c].listed {
		for _, need := range r.coreNeeds(proof, v) {
			if !seen[need] {
				if end, by := r.deadEnd(proof, need, v, seen); by != noVar {
					return end, by
				}
			}
		}
	}
	return c, noVar
}

func (r *resolution) wordConflict(proof refutation, best solver.Var) string {
	message, own, rivals := r.wordVar(best), r.coreNeeds(proof, best), r.rivals(proof)
	if subject := r.choices[proof.subject].sub; len(own) == 0 && len(rivals) == 1 {
		if twin := r.choices[rivals[0]].sub; twin != nil && twin.Package == subject.Package {
			return "subscription " + strconv.Quote(twin.Name) + " already has this package, as " + r.wordVar(twin.ending()) + "; delete one of the two subscriptions"
		}
	}
	if len(own) > 0 {
		message += " requires " + r.wordNeeds(own) + ", which"
	}
	switch {
	case len(rivals) > 0:
		message += " conflicts with " + r.wordRival(proof, rivals[0])
		if len(rivals) > 1 {
			message += " (and " + strconv.Itoa(len(rivals)-1) + " more)"
		}
	case len(own) > 1:
		message += " cannot be installed together"
	default:
		message += " leads to requirements that contradict each other"
	}
	if len(own) > 0 && r.choices[own[0]].requirement.FailureMessage() != "" {
		return message + wordAdvice(r.choices[own[0]].requirement)
	}
	rule := r.claims[proof.Groups[0]].rule()
	if len(proof.Groups) > 1 {
		var packages []string
		for _, group := range proof.Groups {
			if pkg := r.claims[group].pkg; pkg != "" {
				packages = append(packages, pkg)
			}
		}
		if len(packages) > 1 {
			rule = onlyOneEach(packages)
		}
	}
	return message + "; " + rule
}

func (r *resolution) wordNeeds(needs []solver.Choice) string {
	words := make([]string, len(needs))
	for i, need := range needs {
		words[i] = wordRequirement(r.choices[need].requirement)
	}
	return text.List(words, "and", 2)
}

// wordRival names the other side of a conflict, with its requirement if it has just one.
func (r *resolution) wordRival(proof refutation, root solver.Choice) string {
	c := r.choices[root]
	var name string
	switch {
	case len(c.listed) > 1:
		name = "subscription " + strconv.Quote(c.sub.Name)
	case r.isInstalled(c.listed[0]):
		name = r.wordVar(c.listed[0])
	default:
		name = r.wordVar(c.listed[0]) + " of subscription " + strconv.Quote(c.sub.Name)
	}
	needs := r.coreNeeds(proof, c.listed[0])
	for _, v := range c.listed[1:] {
		if !slices.Equal(needs, r.coreNeeds(proof, v)) {
			return "every option of " + name
		}
	}
	if len(needs) > 0 {
		name += ", which requires " + r.wordNeeds(needs)
	} else if len(c.listed) > 1 {
		name += ", which can have only " + wordSpans(r.spans(c.listed), c.sub.Catalog, "or")
	}
	return name
}

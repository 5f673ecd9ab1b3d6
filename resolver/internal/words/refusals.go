package words

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/internal/text"
	"github.com/bulkhead/bulkhead/resolver/internal/cause"
)

// These say why the solver refused a subscription's best candidate.

// missingDependency follows the best providers down to requirements that have none.
func missingDependency(v *cause.Verdict) string {
	const mostMissing = 12
	advice := "; add a catalog with a usable provider"
	if v.Cause.Doubt != nil {
		advice = "; restore catalog " + v.Cause.Doubt.Catalog.ID.String() + ", which may provide it"
	}
	proof := v.Cause.Proof
	if proof == nil {
		return "it needs, directly or not, something that no available catalog provides" + advice
	}
	best, first, absent := proof.Candidates[0], proof.Needs[0], proof.Absent()
	requirer := absent[0].Requirers[0]
	var alike, others []cause.Need
	for i, need := range absent {
		switch {
		case i == 0 || isPlain(absent[0].Absence) && isPlain(need.Absence) && need.Requirers[0] == requirer:
			alike = append(alike, need)
		case need.Requirers[0] == requirer || need.Requirers[0].Package() != requirer.Package():
			others = append(others, need)
		}
	}
	var lead, message string
	if requirer != best {
		lead = requires(best, first.Requirement) + "; "
	}
	for most := mostMissing; most > 0; most-- { // as many as fit
		message = lead + located(requirer) + " requires " + needs(alike, most) + whyAbsent(absent[0].Absence)
		if others != nil {
			message += "; also missing: " + needs(others, most)
		}
		if len(refusal(v)+message) <= messageSize {
			break
		}
	}
	return message + cmp.Or(authorSays(absent[0].Requirement), authorSays(first.Requirement), advice)
}

func isPlain(a *cause.Absence) bool { return a.Err == nil && a.Ineligible == nil && a.Skipped == nil }

func whyAbsent(a *cause.Absence) string {
	switch {
	case a.Err != nil:
		return ", but " + a.Err.Error()
	case a.Ineligible != nil:
		return ", but its provider " + isIneligible(a.Ineligible[0].Bundle, a.Ineligible[0].Err)
	case a.Skipped != nil:
		last := a.Skipped[len(a.Skipped)-1]
		return ", but " + text.Bundle(last.Bundle) + " " + skippedBy(last.By)
	default:
		return ", which no available catalog provides"
	}
}

func needs(list []cause.Need, most int) string {
	requirements := make([]*catalog.Requirement, len(list))
	for i, need := range list {
		requirements[i] = need.Requirement
	}
	return text.List(distinct(requirements), "and", most)
}

func conflict(v *cause.Verdict) string {
	proof := v.Cause.Proof
	if proof == nil || len(proof.Clashes) == 0 {
		return "its requirements conflict with each other or with other operators; there was no time left to find which"
	}
	message, own, rivals := located(proof.Candidates[0]), proof.Needs, proof.Rivals
	if len(own) == 0 && len(rivals) == 1 && rivals[0].Subscription != nil && rivals[0].Subscription.Package == v.Package {
		return "subscription " + strconv.Quote(rivals[0].Subscription.Name) + " already has this package, as " + located(rivals[0].Ending) +
			"; delete one of the two subscriptions"
	}
	if len(own) > 0 {
		message += " requires " + needs(own, 2) + ", which"
	}
	switch {
	case len(rivals) > 1:
		message += " conflicts with " + rival(rivals[0]) + " (and " + strconv.Itoa(len(rivals)-1) + " more)"
	case len(rivals) == 1:
		message += " conflicts with " + rival(rivals[0])
	case len(own) > 1:
		message += " cannot be installed together"
	default:
		message += " leads to requirements that contradict each other"
	}
	if len(own) > 0 && own[0].Requirement.FailureMessage() != "" {
		return message + authorSays(own[0].Requirement)
	}
	var packages []string
	for _, clash := range proof.Clashes {
		if clash.Claim.Package != "" {
			packages = append(packages, clash.Claim.Package)
		}
	}
	if len(packages) > 1 {
		return message + "; " + onlyOneEach(packages)
	}
	return message + "; " + onlyOne(proof.Clashes[0].Claim)
}

// rival names the other side of a conflict, with its requirements if all its options have the same.
func rival(r cause.Rival) string {
	var name string
	switch {
	case len(r.Candidates) > 1:
		name = "subscription " + strconv.Quote(r.Subscription.Name)
	case r.Candidates[0].Catalog == nil:
		name = located(r.Candidates[0])
	default:
		name = located(r.Candidates[0]) + " of subscription " + strconv.Quote(r.Subscription.Name)
	}
	switch {
	case slices.ContainsFunc(r.Needs, func(need cause.Need) bool { return len(need.Requirers) < len(r.Candidates) }):
		return "every option of " + name
	case len(r.Needs) > 0:
		return name + ", which requires " + needs(r.Needs, 2)
	case len(r.Candidates) > 1:
		return name + ", which can have only " + spans(spansOf(r.Candidates...), r.Subscription.Catalog, "or")
	default:
		return name
	}
}

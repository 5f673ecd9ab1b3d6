package words

import (
	"github.com/bulkhead/bulkhead/resolver/internal/cause"
	"github.com/bulkhead/bulkhead/resolver/internal/reason"
)

func appendProof(facts []Fact, proof *cause.Proof) []Fact {
	facts = appendNeeds(facts, proof.Needs, 1)
	for _, rival := range proof.Rivals {
		facts = appendNeeds(append(facts, rivalFact(rival)), rival.Needs, 1)
	}
	for _, clash := range proof.Clashes {
		fact := claimFact(exclusive, clash.Claim)
		fact.Bundles = spansOf(clash.Members...)
		facts = append(facts, fact)
	}
	return facts
}

// rivalFact says why one of its candidates has to be there.
func rivalFact(r cause.Rival) Fact {
	if r.Standing == cause.Follows {
		return followsFact(r.Subscription, r.Candidates)
	}
	fact := Fact{Kind: stays, Bundles: spansOf(r.Candidates...), Reason: r.Reason}
	if r.Standing == cause.HasChosen {
		fact.Kind = chosen
	}
	if r.Subscription != nil {
		fact.Subscription = r.Subscription.Name
	}
	return fact
}

func appendNeeds(facts []Fact, needs []cause.Need, depth int) []Fact {
	for _, need := range needs {
		facts = append(facts, Fact{Kind: needed, Depth: depth, Bundles: spansOf(need.Requirers...), Requirement: need.Requirement})
		switch {
		case need.Absence != nil:
			facts = appendAbsence(facts, need, depth+1)
		case !need.Repeated && need.Requirement.Package() == "":
			facts = append(facts, Fact{Kind: providers, Depth: depth + 1, Bundles: spansOf(need.Candidates...), Requirement: need.Requirement})
		}
		facts = appendNeeds(facts, need.Needs, depth+1)
	}
	return facts
}

func appendAbsence(facts []Fact, need cause.Need, depth int) []Fact {
	absence := need.Absence
	none := Fact{Kind: noProvider, Depth: depth, Requirement: need.Requirement, Catalogs: IDs(absence.Searched), Err: absence.Err}
	if absence.Ineligible == nil && absence.Skipped == nil {
		none.Bundles = spansOf(absence.OtherVersions...)
	} else {
		none.Reason = reason.Ineligible
	}
	facts = append(facts, exclusionFacts(absence.Ineligible, depth)...)
	facts = append(facts, skipFacts(absence.Skipped, depth)...)
	facts = append(facts, none)
	for _, c := range absence.Unknown {
		facts = append(facts, unavailableFact(c, depth))
	}
	return facts
}

package words

import (
	"slices"

	"github.com/bulkhead/bulkhead/resolver/internal/reason"
)

// nextStep says what to do: it introduces the remedies, or else gives the reason's advice.
func nextStep(why reason.Reason, facts []Fact, remedies int) string {
	edits := "make this change, which resolves it:"
	if remedies > 1 {
		edits = "make any one of these changes, each of which resolves it:"
	}
	failed, advise := failedCatalogs(facts), rows[why].next
	switch {
	case remedies > 0 && failed != nil:
		return "restore " + catalogs(failed, "and") + ", or " + edits
	case remedies > 0:
		return edits
	case advise != nil:
		return advise(facts)
	default:
		return ""
	}
}

// adviseOnFacts serves the reasons whose cure depends on where the chain ends.
func adviseOnFacts(facts []Fact) string {
	stated, rivalled := map[Kind]bool{}, false
	for i, fact := range facts {
		stated[fact.Kind] = true
		rivalled = rivalled || i > 0 && slices.Contains([]Kind{follows, stays, chosen}, fact.Kind)
	}
	switch failed := failedCatalogs(facts); {
	case stated[noProvider] && failed != nil:
		return "restore " + catalogs(failed, "and") + ", or add a catalog with a usable provider"
	case failed != nil:
		return "restore " + catalogs(failed, "and") + "; the subscription needs no change"
	case stated[exclusive] && rivalled:
		return "no single edit was found to help; remove some of the operators above, or wait for versions that agree"
	case stated[exclusive]:
		return "the catalog's own requirements conflict; tell its maintainers, or add a catalog with versions that agree"
	case stated[noProvider] && stated[skipped]:
		return "subscribe to the skipped version by its startingCSV, or add a catalog with a usable provider"
	case stated[noProvider]:
		return "add a catalog with a usable provider, or install one in this namespace"
	case stated[excluded]:
		return "remove the cause given above, or wait for a bundle that is not ruled out"
	default:
		return ""
	}
}

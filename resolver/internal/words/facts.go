package words

import (
	"fmt"
	"slices"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/internal/group"
	"github.com/bulkhead/bulkhead/resolver/internal/cause"
	"github.com/bulkhead/bulkhead/resolver/internal/intake"
	"github.com/bulkhead/bulkhead/resolver/internal/reason"
)

// Fact is one step of an explanation. Package resolver documents its fields and kinds.
type Fact struct {
	Kind         Kind
	Depth        int
	Subscription string
	Package      string
	Channel      string
	StartingCSV  string
	API          catalog.API
	Catalogs     []catalog.ID
	Bundles      []Span
	Requirement  *catalog.Requirement
	Reason       reason.Reason
	Err          error
	By           *catalog.Bundle
	Missing      string
}

// Kind says what a Fact states.
type Kind string

const (
	follows       Kind = "Follows"
	stays         Kind = "Stays"
	chosen        Kind = "Chosen"
	needed        Kind = "Requires"
	providers     Kind = "Providers"
	noProvider    Kind = "NoProvider"
	unavailable   Kind = "Unavailable"
	excluded      Kind = "Excluded"
	exclusive     Kind = "Exclusive"
	reserved      Kind = "Reserved"
	othersFail    Kind = "OthersFail"
	skipped       Kind = "Skipped"
	missingLink   Kind = "MissingLink"
	newerThanHead Kind = "NewerThanHead"
)

// Facts start from the subscription and follow the chain to the cause. Awaiting
// are the catalogs that make the verdict provisional.
func Facts(v *cause.Verdict, awaiting []*intake.Catalog) []Fact {
	c := v.Cause
	if c == nil || v.Invalid != nil {
		return nil
	}
	facts := []Fact{followsFact(v.Subscription, offered(v.Subscription, v.Offers))}
	switch {
	case v.Source != nil && !v.Source.Usable():
		return append(facts, unavailableFact(v.Source, 1))
	case c.Reason == reason.UnownedInstall:
		return append(facts, Fact{Kind: stays, Bundles: spansOf(cause.Located{Bundle: v.Stranger.Bundle})})
	}
	facts = slices.Concat(facts, deadEndFacts(v), filterFacts(v), skipFacts(c.Skipped, 1))
	proofs := c.Proofs
	if proofs == nil && c.Proof != nil {
		proofs = []*cause.Proof{c.Proof}
	}
	for _, proof := range proofs {
		facts = appendProof(facts, proof)
	}
	if len(c.OthersFail) > 0 {
		facts = append(facts, Fact{Kind: othersFail, Bundles: spansOf(c.OthersFail...)})
	}
	return appendOutage(facts, c.Doubt, awaiting)
}

func followsFact(s *intake.Subscription, bundles []cause.Located) Fact {
	fact := Fact{Kind: follows, Subscription: s.Name, Package: s.Package, Channel: s.Channel, Catalogs: []catalog.ID{s.Catalog}, Bundles: spansOf(bundles...)}
	if s.Install == nil {
		fact.StartingCSV = s.StartingCSV
	}
	return fact
}

func unavailableFact(c *intake.Catalog, depth int) Fact {
	return Fact{Kind: unavailable, Depth: depth, Catalogs: []catalog.ID{c.ID}, Err: c.Err}
}

func claimFact(kind Kind, c intake.Claim) Fact {
	return Fact{Kind: kind, Package: c.Package, API: c.API}
}

func deadEndFacts(v *cause.Verdict) []Fact {
	switch end := v.Cause.DeadEnd; {
	case end == nil:
		return nil
	case end.Head != nil:
		return []Fact{{Kind: newerThanHead, Depth: 1, Bundles: spansOf(cause.Located{Bundle: end.Head, Catalog: v.Source})}}
	case end.Gap:
		return []Fact{{Kind: missingLink, Depth: 1, Bundles: spansOf(cause.Located{Bundle: end.Next, Catalog: v.Source}), Missing: end.Edges.Replaces}}
	default:
		return skipFacts(end.Skipped, 1)
	}
}

// skipFacts merges the bundles that one entry skips.
func skipFacts(skips []cause.Skip, depth int) (facts []Fact) {
	for _, alike := range group.By(skips, func(s cause.Skip) *catalog.Bundle { return s.By }) {
		bundles := make([]cause.Located, len(alike))
		for i := range alike {
			bundles[i] = alike[i].Located
		}
		facts = append(facts, Fact{Kind: skipped, Depth: depth, Bundles: spansOf(bundles...), By: alike[0].By})
	}
	return facts
}

// filterFacts says which better offers never reached the solver.
func filterFacts(v *cause.Verdict) (facts []Fact) {
	var outside []cause.Located
	var unfit []cause.Exclusion
	for i, b := range offered(v.Subscription, v.Cause.Passed) {
		switch offer := v.Cause.Passed[i]; {
		case offer.OutOfRange:
			outside = append(outside, b)
		case offer.Ineligible != nil:
			unfit = append(unfit, cause.Exclusion{Located: b, Err: offer.Ineligible})
		}
	}
	if outside != nil {
		err := fmt.Errorf("outside the version range %s", v.VersionRange)
		facts = append(facts, Fact{Kind: excluded, Depth: 1, Bundles: spansOf(outside...), Reason: reason.OutOfRange, Err: err})
	}
	return append(facts, exclusionFacts(unfit, 1)...)
}

// exclusionFacts merges the bundles that are ineligible for the same cause.
func exclusionFacts(exclusions []cause.Exclusion, depth int) (facts []Fact) {
	for _, alike := range group.By(exclusions, func(e cause.Exclusion) string { return e.Err.Error() }) {
		bundles := make([]cause.Located, len(alike))
		for i := range alike {
			bundles[i] = alike[i].Located
		}
		facts = append(facts, Fact{Kind: excluded, Depth: depth, Bundles: spansOf(bundles...), Reason: reason.Ineligible, Err: alike[0].Err})
	}
	return facts
}

// appendOutage shows how a failed catalog bears on the verdict, unless the facts already do.
func appendOutage(facts []Fact, doubt *cause.Doubt, awaiting []*intake.Catalog) []Fact {
	shown := failedCatalogs(facts)
	if doubt == nil {
		for _, c := range awaiting {
			if !slices.Contains(shown, c.ID) {
				facts = append(facts, unavailableFact(c, 0))
			}
		}
		return facts
	}
	if slices.Contains(shown, doubt.Catalog.ID) {
		return facts
	}
	// The chain hangs from the subscription's own line only if nothing came between.
	depth := 0
	if len(facts) == 1 && !doubt.FromInstalled {
		depth = 1
	}
	for _, link := range doubt.Chain {
		facts = append(facts, Fact{Kind: needed, Depth: depth, Bundles: spansOf(link.Requirer), Requirement: link.Requirement})
		depth++
	}
	if doubt.Reserver != nil {
		fact := claimFact(reserved, doubt.Claim)
		fact.Depth, fact.Subscription = depth, doubt.Reserver.Name
		facts, depth = append(facts, fact), depth+1
	}
	return append(facts, unavailableFact(doubt.Catalog, depth))
}

func failedCatalogs(facts []Fact) (failed []catalog.ID) {
	for _, fact := range facts {
		if fact.Kind == unavailable && !slices.Contains(failed, fact.Catalogs[0]) {
			failed = append(failed, fact.Catalogs[0])
		}
	}
	return failed
}

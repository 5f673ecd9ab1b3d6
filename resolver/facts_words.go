package resolver

import (
	"fmt"
	"strings"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/internal/text"
)

// String words the fact on one line.
func (f Fact) String() string { return text.Plain(f.words(catalog.ID{})) }

func (f Fact) words(home catalog.ID) string {
	bundles := wordSpans(f.Bundles, home, "and")
	switch f.Kind {
	case FactFollows:
		return f.wordFollows()
	case FactStays:
		return bundles + " stays: " + f.whyItStays()
	case FactChosen:
		return fmt.Sprintf("subscription %q is resolved first, to %s", f.Subscription, bundles)
	case FactRequires:
		return bundles + f.agreeing(" requires ", " require ") + f.Requirement.String() + wordAdvice(f.Requirement)
	case FactProviders:
		return "provided only by " + bundles
	case FactNoProvider:
		return f.wordNoProvider()
	case FactUnavailable:
		return fmt.Sprintf("what %s holds is unknown (%s): %v", f.Catalogs[0], catalog.ReasonOf(f.Err), f.Err)
	case FactExcluded:
		if f.Reason == ReasonOutOfRange {
			return fmt.Sprintf("%s %s %v", bundles, f.agreeing("is", "are"), f.Err)
		}
		return fmt.Sprintf("%s %s ineligible: %v", bundles, f.agreeing("is", "are each"), f.Err)
	case FactExclusive:
		return f.wordExclusive(bundles)
	case FactReserved:
		return fmt.Sprintf("%s is kept for subscription %q, which waits for a catalog", f.claim(), f.Subscription)
	case FactOthersFail:
		return bundles + " cannot be installed either, for other reasons"
	}
	return string(f.Kind)
}

func (f Fact) wordFollows() string {
	line := fmt.Sprintf("subscription %q follows %s in %s", f.Subscription, strings.TrimSuffix(f.Package+"/"+f.Channel, "/"), f.Catalogs[0])
	offers, staying := f.Bundles, ""
	if last := len(offers) - 1; last > 0 && offers[last].Catalog == (catalog.ID{}) {
		offers, staying = offers[:last], "; it could also stay at "+wordVersion(offers[last].Bundles[0])
	}
	switch {
	case f.StartingCSV != "":
		return line + ", and must start at " + f.StartingCSV
	case len(offers) > 0:
		return line + ", which offers " + wordSpans(offers, f.Catalogs[0], "and") + staying
	}
	return line
}

func (f Fact) wordNoProvider() string {
	switch {
	case f.Err != nil:
		return "no provider was found, but " + f.Err.Error()
	case f.Reason == ReasonIneligible:
		return "nothing else provides it"
	case len(f.Bundles) > 0:
		return "no version fits: there is only " + wordSpans(f.Bundles, catalog.ID{}, "and")
	case len(f.Catalogs) == 0:
		return "nothing installed provides it"
	}
	return "nothing installed provides it, nor anything in " + wordCatalogs(f.Catalogs, "or")
}

func (f Fact) agreeing(singular, plural string) string {
	if len(f.Bundles) == 1 && len(f.Bundles[0].Bundles) == 1 {
		return singular
	}
	return plural
}

func (f Fact) claim() claim {
	if f.Package == "" {
		return claim{api: &f.API}
	}
	return claim{pkg: f.Package}
}

func (f Fact) whyItStays() string {
	switch {
	case f.Subscription == "":
		return "no subscription manages it"
	case f.Reason == "":
		return fmt.Sprintf("subscription %q is at the head of its channel", f.Subscription)
	default:
		return fmt.Sprintf("subscription %q is held (%s)", f.Subscription, f.Reason)
	}
}

func (f Fact) wordExclusive(bundles string) string {
	if f.Package == "" {
		return f.claim().rule() + ", which " + bundles + " provide"
	}
	for _, span := range f.Bundles {
		if span.Catalog == (catalog.ID{}) {
			return f.claim().rule() + "; " + wordVersion(span.Bundles[0]) + " is installed"
		}
	}
	return f.claim().rule()
}

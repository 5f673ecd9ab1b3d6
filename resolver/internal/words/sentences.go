package words

import (
	"fmt"
	"strings"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/internal/text"
	"github.com/bulkhead/bulkhead/resolver/internal/intake"
	"github.com/bulkhead/bulkhead/resolver/internal/reason"
)

// String words the fact on one line.
func (f Fact) String() string { return text.Plain(f.words(catalog.ID{})) }

func (f Fact) words(home catalog.ID) string {
	bundles := spans(f.Bundles, home, "and")
	switch f.Kind {
	case follows:
		return f.wordFollows()
	case stays:
		return bundles + " stays: " + f.whyItStays()
	case chosen:
		return fmt.Sprintf("subscription %q is resolved first, to %s", f.Subscription, bundles)
	case needed:
		return bundles + f.agreeing(" requires ", " require ") + f.Requirement.String() + authorSays(f.Requirement)
	case providers:
		return "provided only by " + bundles
	case noProvider:
		return f.wordNoProvider()
	case unavailable:
		return fmt.Sprintf("what %s holds is unknown (%s): %v", f.Catalogs[0], catalog.ReasonOf(f.Err), f.Err)
	case excluded:
		if f.Reason == reason.OutOfRange {
			return fmt.Sprintf("%s %s %v", bundles, f.agreeing("is", "are"), f.Err)
		}
		return fmt.Sprintf("%s %s ineligible: %v", bundles, f.agreeing("is", "are each"), f.Err)
	case exclusive:
		return f.wordExclusive(bundles)
	case reserved:
		return fmt.Sprintf("%s is kept for subscription %q, which waits for a catalog", claim(f.claim()), f.Subscription)
	case othersFail:
		return bundles + " cannot be installed either, for other reasons"
	case skipped:
		return f.wordSkipped(bundles)
	case missingLink:
		return bundles + " replaces " + f.Missing + ", which the channel lacks"
	case newerThanHead:
		return "its head is " + bundles + ", and no upgrade leads to a lower version"
	}
	return string(f.Kind)
}

func (f Fact) wordFollows() string {
	line := fmt.Sprintf("subscription %q follows %s in %s", f.Subscription, strings.TrimSuffix(f.Package+"/"+f.Channel, "/"), f.Catalogs[0])
	offers, staying := f.Bundles, ""
	if last := len(offers) - 1; last > 0 && offers[last].installed() {
		offers, staying = offers[:last], "; it could also stay at "+text.Version(offers[last].Bundles[0])
	}
	switch {
	case f.StartingCSV != "":
		return line + ", and must start at " + f.StartingCSV
	case len(offers) > 0:
		return line + ", which offers " + spans(offers, f.Catalogs[0], "and") + staying
	}
	return line
}

func (f Fact) wordNoProvider() string {
	switch {
	case f.Err != nil:
		return "no provider was found, but " + f.Err.Error()
	case f.Reason == reason.Ineligible:
		return "nothing else provides it"
	case len(f.Bundles) > 0:
		return "no version fits: there is only " + spans(f.Bundles, catalog.ID{}, "and")
	}
	return f.wordNowhere("it")
}

func (f Fact) wordNowhere(pronoun string) string {
	if len(f.Catalogs) == 0 {
		return "nothing installed provides " + pronoun
	}
	return "nothing installed provides " + pronoun + ", nor anything in " + catalogs(f.Catalogs, "or")
}

func (f Fact) wordSkipped(bundles string) string {
	if f.By == nil {
		return bundles + " would do, but no chain of replaces leads there from the head of the channel"
	}
	return bundles + " would do, but " + text.Version(f.By) + " skips " + f.agreeing("it", "them") + ", and what is skipped is never offered"
}

func (f Fact) agreeing(singular, plural string) string {
	if len(f.Bundles) == 1 && len(f.Bundles[0].Bundles) == 1 {
		return singular
	}
	return plural
}

func (f Fact) claim() intake.Claim { return intake.Claim{Package: f.Package, API: f.API} }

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
		return onlyOne(f.claim()) + ", which " + bundles + " provide"
	}
	for _, span := range f.Bundles {
		if span.installed() {
			return onlyOne(f.claim()) + "; " + text.Version(span.Bundles[0]) + " is installed"
		}
	}
	return onlyOne(f.claim())
}

package resolver

import (
	"fmt"
	"slices"
	"strings"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/internal/text"
)

// String gives the verdict's message, the facts and what to do, in at most 15
// lines. Where the facts do not fit, the middle of the longest chain is left out.
func (e *Explanation) String() string {
	const lineSize = 400
	lines := append([]string{e.Verdict.Message}, fit(e.wordFacts(), factLines)...)
	switch len(e.Remedies) {
	case 0:
		if advice := e.advice(); advice != "" {
			lines = append(lines, "next: "+advice)
		}
	case 1:
		lines = append(lines, "this change resolves it:")
	default:
		lines = append(lines, "any one of these changes resolves it:")
	}
	for _, remedy := range e.Remedies {
		lines = append(lines, "  - "+remedy.String())
	}
	for i, line := range lines {
		lines[i] = text.Clip(text.Plain(line), lineSize)
	}
	return strings.Join(lines, "\n")
}

// section is a fact of depth zero, with the lines under it.
type section struct {
	lines   []string
	omitted int // how many were cut from the middle
}

func (e *Explanation) wordFacts() (sections []section) {
	const deepestIndent = 5
	var home catalog.ID // the catalog that goes without saying
	for _, fact := range e.Facts {
		if fact.Depth == 0 || sections == nil {
			sections = append(sections, section{})
		}
		if fact.Kind == FactFollows {
			home = fact.Catalogs[0]
		}
		last := &sections[len(sections)-1]
		last.lines = append(last.lines, strings.Repeat("  ", 1+min(fact.Depth, deepestIndent))+fact.words(home))
	}
	return sections
}

// fit shortens the longest sections, and failing that the whole, to the given number of lines.
func fit(sections []section, room int) (lines []string) {
	const shortestSection = 4 // its head, a step, the gap and its end
	size := func(s section) int { return len(s.lines) - max(s.omitted-1, 0) }
	for {
		total, longest := 0, 0
		for i, s := range sections {
			if total += size(s); size(s) > size(sections[longest]) {
				longest = i
			}
		}
		if total <= room || size(sections[longest]) <= shortestSection {
			break
		}
		s := &sections[longest]
		s.omitted = max(s.omitted, 1) + max(1, min(total-room, size(*s)-room))
	}
	for _, s := range sections {
		lines = append(lines, elide(s.lines, s.omitted)...)
	}
	if len(lines) > room {
		return elide(lines, len(lines)-room+1)
	}
	return lines
}

func elide(lines []string, count int) []string {
	if count == 0 {
		return lines
	}
	start := (len(lines) - count + 1) / 2
	indent := lines[start][:len(lines[start])-len(strings.TrimLeft(lines[start], " "))]
	return slices.Concat(lines[:start], []string{fmt.Sprintf("%s(%d more lines of this kind)", indent, count)}, lines[start+count:])
}

// String words the fact on one line.
func (f Fact) String() string { return text.Plain(f.words(catalog.ID{})) }

func (f Fact) words(home catalog.ID) string {
	bundles := wordSpans(f.Bundles, home)
	switch f.Kind {
	case FactFollows:
		line := fmt.Sprintf("subscription %q follows %s in %s", f.Subscription, strings.TrimSuffix(f.Package+"/"+f.Channel, "/"), wordCatalogs(f.Catalogs))
		if bundles != "" {
			line += ", and needs " + f.agreeing("", "one of ") + bundles
		}
		return line
	case FactStays:
		return bundles + " stays: " + f.whyItStays()
	case FactChosen:
		return fmt.Sprintf("subscription %q is resolved first, to %s", f.Subscription, bundles)
	case FactRequires:
		return bundles + f.agreeing(" requires ", " require ") + f.Requirement.String() + wordAdvice(f.Requirement)
	case FactProviders:
		return "provided only by " + bundles
	case FactNoProvider:
		if f.Err != nil {
			return "no provider was found, but " + f.Err.Error()
		}
		if bundles != "" {
			return "the only versions on offer are " + wordSpans(f.Bundles, catalog.ID{})
		}
		return "no usable provider is installed, or in " + wordCatalogs(f.Catalogs)
	case FactUnavailable:
		return fmt.Sprintf("what %s holds is unknown (%s): %v", wordCatalogs(f.Catalogs), catalog.ReasonOf(f.Err), f.Err)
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

func wordVersion(b *catalog.Bundle) string {
	if version, ok := b.Version(); ok {
		return version.String()
	}
	return b.Name()
}

// wordSpans gives "ledger 2.3.0 to 2.5.1 (4 bundles)", with each catalog other than home.
func wordSpans(spans []Span, home catalog.ID) string {
	words := make([]string, len(spans))
	for i, span := range spans {
		words[i] = wordBundle(span.Bundles[0])
		if count := len(span.Bundles); count == 2 {
			words[i] += " and " + wordVersion(span.Bundles[1])
		} else if count > 2 {
			words[i] += fmt.Sprintf(" to %s (%d bundles)", wordVersion(span.Bundles[count-1]), count)
		}
		if span.Catalog == (catalog.ID{}) {
			words[i] = "installed " + words[i]
		} else if span.Catalog != home {
			words[i] += " in " + span.Catalog.String()
		}
	}
	return text.List(words, "and", 3)
}

// String words the remedy as an instruction.
func (r Remedy) String() string {
	s := r.Subscription
	var action string
	switch r.Kind {
	case RemedyChannel:
		action = fmt.Sprintf("move subscription %q to channel %s", s.Name, s.Channel)
	case RemedyCatalog:
		if action = fmt.Sprintf("move subscription %q to catalog %s", s.Name, s.Catalog); s.Channel != "" {
			action += ", channel " + s.Channel
		}
	case RemedyPackage:
		action = fmt.Sprintf("change the package of subscription %q to %s", s.Name, s.Package)
	case RemedyVersionRange:
		action = fmt.Sprintf("widen the version range of subscription %q to %q", s.Name, s.VersionRange)
	case RemedyStartingCSV:
		action = fmt.Sprintf("remove the startingCSV of subscription %q", s.Name)
	case RemedyRemove:
		if action = fmt.Sprintf("delete subscription %q", s.Name); r.Uninstalls != nil {
			action += " and its CSV " + r.Uninstalls.Name()
		}
	}
	if r.Bundle != nil {
		action += ", to get " + wordBundle(r.Bundle)
	}
	return text.Plain(action)
}

// advice is the way forward when no edit to a subscription was found to work.
func (e *Explanation) advice() string {
	var failed []catalog.ID
	stated := map[FactKind]bool{}
	for _, fact := range e.Facts {
		if stated[fact.Kind] = true; fact.Kind == FactUnavailable && !slices.Contains(failed, fact.Catalogs[0]) {
			failed = append(failed, fact.Catalogs[0])
		}
	}
	switch reason := e.Verdict.Reason; {
	case reason == ReasonInvalidSubscription:
		return "correct the subscription"
	case reason == ReasonNotUpgradeable:
		return "wait until the operator reports Upgradeable, or override that in its OperatorCondition"
	case reason == ReasonUpgradeInProgress || reason == ReasonUnownedInstall || reason == ReasonNoUpgradePath:
		return "" // the message says what to do
	case stated[FactNoProvider] && failed != nil:
		return "restore " + wordCatalogs(failed) + ", or add a catalog with a usable provider"
	case failed != nil:
		return "restore " + wordCatalogs(failed) + "; the subscription needs no change"
	case stated[FactExclusive]:
		return "no other channel or catalog helps; remove one of the operators above, or wait for versions that agree"
	case stated[FactNoProvider]:
		return "add a catalog with a usable provider, or install one in this namespace"
	case stated[FactExcluded] && reason != ReasonOutOfRange:
		return "remove the cause given above, or wait for a bundle that is not ruled out"
	}
	return ""
}

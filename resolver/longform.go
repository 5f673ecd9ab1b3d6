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
	const mostLines, lineSize = 15, 400
	lines := append([]string{e.Verdict.Message}, fit(e.wordFacts(), mostLines-2-min(len(e.Remedies), mostRemedies))...)
	if next := e.next(); next != "" {
		lines = append(lines, "next: "+next)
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
	for facts := e.Facts; len(facts) > 0; {
		fact := facts[0]
		if fact.Depth == 0 || sections == nil {
			sections = append(sections, section{})
		}
		if fact.Kind == FactFollows {
			home = fact.Catalogs[0]
		}
		var line string
		line, facts = wordNext(facts, home)
		last := &sections[len(sections)-1]
		last.lines = append(last.lines, strings.Repeat("  ", 1+min(fact.Depth, deepestIndent))+line)
	}
	return sections
}

// wordNext words the first fact, with any after it that fit in the same sentence.
func wordNext(facts []Fact, home catalog.ID) (line string, rest []Fact) {
	first, count := facts[0], 1
	line, packages := first.words(home), []string{first.Package}
	for ; count < len(facts); count++ {
		next, hasDetail := facts[count], count+1 < len(facts) && facts[count+1].Depth > first.Depth
		switch {
		case next.Kind != first.Kind || next.Depth != first.Depth || hasDetail:
		case next.Kind == FactExclusive && first.Package != "" && next.Package != "":
			packages = append(packages, next.Package)
			line = onlyOneEach(packages)
			continue
		case next.Kind == FactRequires && sameSpans(first.Bundles, next.Bundles) && facts[count-1].Requirement.FailureMessage() == "":
			line += ", and " + next.Requirement.String() + wordAdvice(next.Requirement)
			continue
		}
		break
	}
	return line, facts[count:]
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
	return slices.Concat(lines[:start], []string{fmt.Sprintf("%s... (%d more lines)", indent, count)}, lines[start+count:])
}

// next says what to do: it introduces the remedies, or else gives advice.
func (e *Explanation) next() string {
	var failed []catalog.ID
	stated, rivalled := map[FactKind]bool{}, false
	for i, fact := range e.Facts {
		rivalled = rivalled || i > 0 && (fact.Kind == FactFollows || fact.Kind == FactStays || fact.Kind == FactChosen)
		if stated[fact.Kind] = true; fact.Kind == FactUnavailable && !slices.Contains(failed, fact.Catalogs[0]) {
			failed = append(failed, fact.Catalogs[0])
		}
	}
	edits := "make this change, which resolves it:"
	if len(e.Remedies) > 1 {
		edits = "make any one of these changes, each of which resolves it:"
	}
	switch reason := e.Verdict.Reason; {
	case len(e.Remedies) > 0 && failed != nil:
		return "restore " + wordCatalogs(failed, "and") + ", or " + edits
	case len(e.Remedies) > 0:
		return edits
	case reason == ReasonInvalidSubscription:
		return "correct the subscription"
	case reason == ReasonNotUpgradeable:
		return "wait until the operator reports Upgradeable, or override that in its OperatorCondition"
	case reason == ReasonUpgradeInProgress || reason == ReasonUnownedInstall || reason == ReasonNoUpgradePath:
		return "" // the message says what to do
	case stated[FactNoProvider] && failed != nil:
		return "restore " + wordCatalogs(failed, "and") + ", or add a catalog with a usable provider"
	case failed != nil:
		return "restore " + wordCatalogs(failed, "and") + "; the subscription needs no change"
	case stated[FactExclusive] && rivalled:
		return "no single edit was found to help; remove some of the operators above, or wait for versions that agree"
	case stated[FactExclusive]:
		return "the catalog's own requirements conflict; tell its maintainers, or add a catalog with versions that agree"
	case stated[FactNoProvider]:
		return "add a catalog with a usable provider, or install one in this namespace"
	case stated[FactExcluded] && reason != ReasonOutOfRange:
		return "remove the cause given above, or wait for a bundle that is not ruled out"
	}
	return ""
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

package words

import (
	"fmt"
	"slices"
	"strings"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/internal/text"
	"github.com/bulkhead/bulkhead/resolver/internal/reason"
)

// LongForm gives a verdict's message, its facts and what to do, in at most 15
// lines. Where the facts do not fit, the middle of the longest chain is left out,
// and all that is missing is summed up.
func LongForm(message string, why reason.Reason, facts []Fact, remedies []string) string {
	const mostLines, mostRemedies, mostSummarized, lineSize = 15, 3, 20, 400
	room, all := mostLines-2-min(len(remedies), mostRemedies), sections(facts)
	var summary []string
	if absent := absentRequirements(facts); len(absent) > 1 && lineCount(all) > room {
		summary = []string{"  missing in all: " + text.List(absent, "and", mostSummarized)}
	}
	lines := slices.Concat([]string{message}, fit(all, room-len(summary)), summary)
	if next := nextStep(why, facts, len(remedies)); next != "" {
		lines = append(lines, "next: "+next)
	}
	for _, remedy := range remedies {
		lines = append(lines, "  - "+remedy)
	}
	for i, line := range lines {
		lines[i] = text.Clip(text.Plain(line), lineSize)
	}
	return strings.Join(lines, "\n")
}

func absentRequirements(facts []Fact) []string {
	var absent []*catalog.Requirement
	for _, fact := range facts {
		if fact.Kind == noProvider && fact.Requirement != nil {
			absent = append(absent, fact.Requirement)
		}
	}
	return distinct(absent)
}

func lineCount(all []section) (count int) {
	for _, s := range all {
		count += len(s.lines)
	}
	return count
}

// section is a fact of depth zero, with the lines under it.
type section struct {
	lines   []string
	omitted int // how many were cut from the middle
}

func sections(facts []Fact) (all []section) {
	const deepestIndent = 5
	var home catalog.ID // the catalog that goes without saying
	for len(facts) > 0 {
		fact := facts[0]
		if fact.Depth == 0 || all == nil {
			all = append(all, section{})
		}
		if fact.Kind == follows {
			home = fact.Catalogs[0]
		}
		lines, count := allAbsent(facts, home)
		if count == 0 {
			lines, count = oneSentence(facts, home)
		}
		last := &all[len(all)-1]
		for i, line := range lines {
			last.lines = append(last.lines, strings.Repeat("  ", 1+min(fact.Depth+i, deepestIndent))+line)
		}
		facts = facts[count:]
	}
	return all
}

// oneSentence words the first fact, with any after it that fit in the same sentence.
func oneSentence(facts []Fact, home catalog.ID) (lines []string, count int) {
	first := facts[0]
	line, packages := first.words(home), []string{first.Package}
	for count = 1; count < len(facts); count++ {
		next, hasDetail := facts[count], count+1 < len(facts) && facts[count+1].Depth > first.Depth
		switch {
		case next.Kind != first.Kind || next.Depth != first.Depth || hasDetail:
			return []string{line}, count
		case next.Kind == exclusive && first.Package != "" && next.Package != "":
			packages = append(packages, next.Package)
			line = onlyOneEach(packages)
		case next.Kind == needed && sameSpans(first.Bundles, next.Bundles) && facts[count-1].Requirement.FailureMessage() == "":
			line += ", and " + next.Requirement.String() + authorSays(next.Requirement)
		default:
			return []string{line}, count
		}
	}
	return []string{line}, count
}

// allAbsent words, in two lines, several requirements of the same bundles of which
// nothing at all was found. It counts no facts if the list does not start with such.
func allAbsent(facts []Fact, home catalog.ID) (lines []string, count int) {
	const mostInALine = 6
	first := facts[0]
	var wanted []string
	for ; count+1 < len(facts) && len(wanted) < mostInALine; count += 2 {
		need, none := facts[count], facts[count+1]
		if need.Kind != needed || need.Depth != first.Depth || !sameSpans(need.Bundles, first.Bundles) || need.Requirement.FailureMessage() != "" ||
			none.Kind != noProvider || none.Err != nil || none.Bundles != nil {
			break
		}
		wanted = append(wanted, requirement(need.Requirement))
	}
	if len(wanted) < 2 {
		return nil, 0
	}
	all := spans(first.Bundles, home, "and") + first.agreeing(" requires ", " require ") + text.List(wanted, "and", mostInALine)
	return []string{all, facts[1].wordNowhere("any of these")}, count
}

// fit shortens the longest sections, and failing that the whole, to the given number of lines.
func fit(sections []section, room int) (lines []string) {
	const shortestSection = 4 // its head, a step, the gap and its end
	size := func(s section) int { return len(s.lines) - max(s.omitted-1, 0) }
	for {
		total, longest := 0, 0
		for i, s := range sections {
			total += size(s)
			if size(s) > size(sections[longest]) {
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

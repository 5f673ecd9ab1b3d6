package words

import (
	"slices"
	"strconv"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/internal/text"
	"github.com/bulkhead/bulkhead/resolver/internal/cause"
)

const fillGap = "add the versions in between to that catalog or mirror"

func noUpgradePath(v *cause.Verdict) string {
	end, where := v.Cause.DeadEnd, channels(v.Subscription)
	message, advice := "no entry in "+where+" upgrades from it", "ask the catalog's maintainers for an edge from it, or reinstall"
	switch {
	case end.Head != nil:
		message = "it is newer than " + text.Version(end.Head) + ", the head of " + where
		advice = "wait for that to catch up, or use a channel or catalog that has it"
	case end.Skipped != nil:
		last := end.Skipped[len(end.Skipped)-1]
		message = "its only successor in " + where + ", " + text.Version(last.Bundle) + ", " + skippedBy(last.By)
		if len(end.Skipped) > 1 {
			message = "none of its " + strconv.Itoa(len(end.Skipped)) + " successors in " + where + " is on offer: " + text.Version(last.Bundle) + " " + skippedBy(last.By)
		}
	case end.Faulty != nil:
		message += ", and that of " + end.Faulty.Bundle + " is faulty: " + end.Faulty.Message
		advice = "tell the catalog's maintainers"
	case end.Twin != nil:
		message = where + " knows that version as " + end.Twin.Name() + ", not " + v.Install.Bundle.Name()
		advice = "use the catalog that it came from, or reinstall"
	case end.Gap:
		message, advice = where+" "+lacks(end), fillGap
	case end.Next != nil:
		message = "the next version in " + where + ", " + text.Version(end.Next) + ", " + upgradesFrom(end.Edges)
	}
	if end.Exit != nil {
		advice = "channel " + end.Exit.Name() + " does upgrade from it"
	}
	return message + "; " + advice
}

func lacks(end *cause.DeadEnd) string {
	return "lacks " + end.Edges.Replaces + ", which " + text.Version(end.Next) + " replaces"
}

func upgradesFrom(e catalog.EntrySpec) string {
	var sources []string
	for _, source := range append([]string{e.SkipRange, e.Replaces}, e.Skips...) {
		if source != "" && !slices.Contains(sources, source) {
			sources = append(sources, source)
		}
	}
	if sources == nil {
		return "has no replaces, skips or skipRange"
	}
	return "upgrades only from " + text.List(sources, "or", 2)
}

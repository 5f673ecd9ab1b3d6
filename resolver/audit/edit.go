package audit

import (
	"context"
	"fmt"
	"slices"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/internal/text"
	"github.com/bulkhead/bulkhead/internal/versions"
	"github.com/bulkhead/bulkhead/resolver"
)

// stranding is the users of a channel who are stranded alike.
type stranding struct {
	channel string
	reason  resolver.Reason
	users   []string          // lowest version first
	ends    []*catalog.Bundle // where they stop, likewise
	isEnd   map[string]bool
}

func (r *reporter) newStranding(alike []harm) stranding {
	s := stranding{channel: alike[0].channel, reason: alike[0].refusal.verdict.Reason, isEnd: map[string]bool{}}
	for _, h := range alike {
		s.users = append(s.users, h.bundle)
		if end := h.refusal.verdict.Installed; !s.isEnd[end.Name()] {
			s.ends, s.isEnd[end.Name()] = append(s.ends, end), true
		}
	}
	s.users = r.scale(s.channel).Sorted(s.users)
	slices.SortFunc(s.ends, versions.Compare)
	return s
}

// edit is a Finding's Edit, and its Next.
type edit struct {
	entries []catalog.EntrySpec
	words   string
}

// mostTried bounds the users that are followed to try one package's edits. Without it,
// a long channel with a fault of its own at every step would cost the square of its length.
const mostTried = 100_000

// findEdit returns the first proposal that passes its trial, or else advice with no entries.
func (r *reporter) findEdit(ctx context.Context, s stranding) (edit, error) {
	switch {
	case s.reason == resolver.ReasonUndecided || s.reason == ReasonEndlessUpgrades:
		return edit{words: advice(s.reason)}, nil
	case r.tried >= mostTried:
		return edit{words: adviceUntried}, nil
	}
	r.tried += r.survey.users // proposing is a pass over the channel too
	now, before := r.channel(r.pkg, s.channel), channelIn(r.older, r.pkg, s.channel)
	var proposals []edit
	switch {
	case r.audited.Package(r.pkg) == nil:
		proposals = []edit{{before.Entries(), "keep the package"}}
	case now == nil:
		proposals = []edit{{before.Entries(), "keep the channel"}}
	case before == nil || before.Err() != nil:
		proposals = r.leaps(s, now)
	default:
		proposals = slices.Concat(r.leaps(s, now), link(before, now), r.restorations(s, before, now))
	}
	for _, proposal := range proposals {
		works, err := r.try(ctx, s, proposal.entries)
		if err != nil || works {
			return proposal, err
		}
	}
	return edit{words: advice(s.reason)}, nil
}

const caveat = "; only its authors know whether that upgrade is safe"

// leaps proposes new edges from the dead ends to a later version: the nearest that
// is sound, and failing that the farthest. None leads to a lower version.
func (r *reporter) leaps(s stranding, c *catalog.Channel) (proposals []edit) {
	entries := c.Entries()
	var targets []int
	for i, b := range slices.Backward(c.Order()) {
		harmed := func(code Code) bool { return r.survey.suffered[victim{code, s.channel, b.Name()}] }
		if versions.Above(b, s.ends[len(s.ends)-1]) && !harmed(CodeStranded) && !harmed(CodeUninstallable) {
			targets = append(targets[:min(len(targets), 1)], i)
		}
	}
	// A dependency that came on the way may be what holds users back, so they may have to leap from the start.
	starts := slices.Compact([]string{text.Version(s.ends[0]), r.scale(s.channel).Label(s.users[0])})
	for _, i := range targets {
		skips := skipping(entries[i], s.ends)
		if len(s.ends) == 1 {
			proposals = append(proposals, skips)
		}
		for _, start := range starts {
			proposals = append(proposals, ranging(entries[i], ">="+start+" <"+text.Version(c.Order()[i])))
		}
		if len(s.ends) > 1 {
			proposals = append(proposals, skips)
		}
	}
	return proposals
}

func skipping(entry catalog.EntrySpec, skipped []*catalog.Bundle) edit {
	var names []string
	for _, b := range skipped {
		names = append(names, b.Name())
	}
	entry.Skips = slices.Concat(entry.Skips, names)
	return edit{[]catalog.EntrySpec{entry}, "add " + text.List(names, "and", len(names)) + " to the skips of " + entry.Name + caveat}
}

func ranging(entry catalog.EntrySpec, span string) edit {
	if entry.SkipRange != "" {
		span += " || " + entry.SkipRange
	}
	entry.SkipRange = span
	return edit{[]catalog.EntrySpec{entry}, fmt.Sprintf("give %s the skipRange %q", entry.Name, span) + caveat}
}

// link proposes that a new entry which replaces nothing, and so is a second head, replace the former head.
func link(before, now *catalog.Channel) []edit {
	if now.Err() == nil {
		return nil
	}
	for _, entry := range now.Entries() {
		if entry.Replaces == "" && before.Bundle(entry.Name) == nil && versions.Above(now.Bundle(entry.Name), before.Head()) {
			entry.Replaces = before.Head().Name()
			return []edit{{[]catalog.EntrySpec{entry}, "have " + entry.Name + " replace " + entry.Replaces + caveat}}
		}
	}
	return nil
}

// restorations proposes to take back more and more of what was done to a channel.
func (r *reporter) restorations(s stranding, before, now *catalog.Channel) (proposals []edit) {
	current := map[string]catalog.EntrySpec{}
	for _, entry := range now.Entries() {
		current[entry.Name] = entry
	}
	var ends, removed, altered []catalog.EntrySpec
	for _, was := range before.Entries() {
		is, kept := current[was.Name]
		if !kept && s.isEnd[was.Name] {
			ends = append(ends, was)
		}
		if !kept {
			removed = append(removed, was)
		}
		if !kept || is.Replaces != was.Replaces || is.SkipRange != was.SkipRange || !slices.Equal(is.Skips, was.Skips) {
			altered = append(altered, was)
		}
	}
	span := func(entries []catalog.EntrySpec) string {
		var names []string
		for _, entry := range entries {
			names = append(names, entry.Name)
		}
		return r.scale(s.channel).Words(names)
	}
	if len(ends) > 0 {
		proposals = append(proposals, edit{ends, "keep " + span(ends) + " in the channel"})
	}
	if len(removed) > len(ends) {
		proposals = append(proposals, edit{removed, "keep " + span(removed) + " in the channel"})
	}
	if len(altered) > len(removed) {
		proposals = append(proposals, edit{altered, "keep the channel as it was for " + span(altered)})
	}
	return proposals
}

package audit

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/internal/slice"
	"github.com/bulkhead/bulkhead/internal/text"
	"github.com/bulkhead/bulkhead/internal/versions"
	"github.com/bulkhead/bulkhead/resolver"
)

// stranding is the users of a channel who are stranded alike.
type stranding struct {
	channel string
	reason  resolver.Reason
	users   []user            // lowest version first
	ends    []*catalog.Bundle // where they stop, likewise
}

func (r *reporter) newStranding(g failureGroup) stranding {
	s := stranding{channel: g.channel, reason: g.reason}
	for _, f := range g.failures {
		s.users, s.ends = append(s.users, f.user), append(s.ends, f.refusal.installed)
	}
	slices.SortFunc(s.users, func(a, b user) int { return versions.Compare(a.bundle, b.bundle) })
	slices.SortFunc(s.ends, versions.Compare)
	s.ends = slices.CompactFunc(s.ends, func(a, b *catalog.Bundle) bool { return a.Name() == b.Name() })
	return s
}

func (s stranding) endNames() map[string]bool {
	names := map[string]bool{}
	for _, end := range s.ends {
		names[end.Name()] = true
	}
	return names
}

// edit has the entries to put in a channel, and says so in words.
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
	case s.reason == reasonEndless:
		return edit{words: advice(s.reason)}, nil
	case r.tried >= mostTried:
		return edit{words: adviceUntried}, nil
	}
	r.tried += len(r.now.users) // proposing is a pass over the channel too
	now, before := channelIn(r.Catalog, r.pkg, s.channel), channelIn(r.Since, r.pkg, s.channel)
	var proposals []edit
	switch {
	case r.Catalog.Package(r.pkg) == nil:
		proposals = []edit{{before.Entries(), "keep the package"}}
	case now == nil:
		proposals = []edit{{before.Entries(), "keep the channel"}}
	case before == nil || before.Err() != nil:
		proposals = slices.Concat(r.missedReleases(s, now), r.newEdges(s, now))
	default:
		proposals = slices.Concat(r.missedReleases(s, now), r.newEdges(s, now), replaceFormerHead(before, now), r.restorations(s, before, now))
	}
	fix, err := r.firstThatWorks(ctx, s, proposals)
	fix.words = cmp.Or(fix.words, advice(s.reason))
	return fix, err
}

// firstThatWorks returns the zero edit if none does.
func (r *reporter) firstThatWorks(ctx context.Context, s stranding, proposals []edit) (edit, error) {
	for _, proposal := range proposals {
		if works, err := r.try(ctx, s, proposal.entries); err != nil || works {
			return proposal, err
		}
	}
	return edit{}, nil
}

// missedReleases proposes to close the gaps in a chain of replaces with the entries that other channels have for them.
func (r *reporter) missedReleases(s stranding, c *catalog.Channel) []edit {
	elsewhere, source := map[string]catalog.EntrySpec{}, map[string]string{}
	for _, other := range r.Catalog.Package(r.pkg).Channels() {
		for _, entry := range other.Entries() {
			// An entry that leads on from this channel is better than one that starts another.
			if known, found := elsewhere[entry.Name]; c.Bundle(entry.Name) == nil && (!found || known.Replaces == "" || c.Bundle(entry.Replaces) != nil) {
				elsewhere[entry.Name], source[entry.Name] = entry, other.Name()
			}
		}
	}
	delete(elsewhere, "")
	isEnd := s.endNames()
	var added []catalog.EntrySpec
	for _, entry := range c.Entries() {
		var chain []catalog.EntrySpec
		name := entry.Replaces
		for link, found := elsewhere[name]; found && !isEnd[name]; link, found = elsewhere[name] {
			delete(elsewhere, name)
			chain, name = append(chain, link), link.Replaces
		}
		if c.Bundle(name) != nil || isEnd[name] { // otherwise the channel just starts here
			added = append(added, chain...)
		}
	}
	if added == nil {
		return nil
	}
	names := slice.Map(added, func(entry catalog.EntrySpec) string { return entry.Name })
	return []edit{{added, "add " + r.scale("").Words(names) + " to the channel, as in channel " + source[names[0]]}}
}

const caveat = "; only its authors know whether that upgrade is safe"

// newEdges proposes edges from the dead ends to a later version: the nearest that
// is sound, and failing that the farthest. None leads to a lower version.
func (r *reporter) newEdges(s stranding, c *catalog.Channel) (proposals []edit) {
	entries := c.Entries()
	var targets []int
	for i, b := range slices.Backward(c.Order()) {
		sound := !r.unsound[entryKey{s.channel, b.Name()}] && (!r.AsV1 || b.Deprecation() == "")
		if sound && versions.Above(b, s.ends[len(s.ends)-1]) {
			targets = append(targets[:min(len(targets), 1)], i)
		}
	}
	// A dependency that came on the way may be what holds users back, so the edge may have to start where they do.
	starts := slices.Compact([]*catalog.Bundle{s.ends[0], s.users[0].bundle})
	for _, i := range targets {
		skips := skipping(entries[i], s.ends)
		if len(s.ends) == 1 {
			proposals = append(proposals, skips)
		}
		for _, start := range starts {
			proposals = append(proposals, ranging(entries[i], start, c.Order()[i]))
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

func ranging(entry catalog.EntrySpec, from, to *catalog.Bundle) edit {
	low, _ := from.Version()
	high, _ := to.Version()
	entry.SkipRange = widen(entry.SkipRange, interval{low: low, high: high, highIsOpen: true})
	return edit{[]catalog.EntrySpec{entry}, fmt.Sprintf("give %s the skipRange %q", entry.Name, entry.SkipRange) + caveat}
}

// replaceFormerHead proposes that a new entry which replaces nothing, and so is a second head, replace the former head.
func replaceFormerHead(before, now *catalog.Channel) []edit {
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
	current, isEnd := map[string]catalog.EntrySpec{}, s.endNames()
	for _, entry := range now.Entries() {
		current[entry.Name] = entry
	}
	var ends, removed, altered []catalog.EntrySpec
	for _, was := range before.Entries() {
		is, kept := current[was.Name]
		if !kept && isEnd[was.Name] {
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

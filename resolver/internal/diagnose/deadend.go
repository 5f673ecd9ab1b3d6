package diagnose

import (
	"slices"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/internal/versions"
	"github.com/bulkhead/bulkhead/resolver/internal/cause"
	"github.com/bulkhead/bulkhead/resolver/internal/intake"
)

// deadEnd finds why none of the channels that s follows upgrades its bundle.
func deadEnd(setting *intake.Setting, s *intake.Subscription) *cause.DeadEnd {
	installed, end := s.Install.Bundle, new(cause.DeadEnd)
	for _, c := range slices.Concat(s.Alternatives(setting)) {
		if end.Exit == nil && c.BestSuccessor(installed) != nil {
			end.Exit = c
		}
	}
	var newest *catalog.Bundle
	for _, c := range s.Channels {
		if c.Head() != nil && (newest == nil || isOlder(newest, c.Head())) {
			newest = c.Head()
		}
	}
	if isOlder(newest, installed) {
		end.Head = newest
		return end
	}
	end.Skipped = unoffered(s.Source, s.Channels, func(e catalog.EntrySpec, b *catalog.Bundle) bool { return covers(e, b, installed) })
	if end.Skipped != nil {
		return end
	}
	if version, known := installed.Version(); known {
		end.Twin = withVersion(s.Channels, version, installed.Name())
	}
	if end.Twin != nil {
		return end
	}
	for _, c := range s.Channels {
		linkTo(end, c, c.Entries()[:len(c.Order())], installed)
	}
	if !end.Gap {
		end.Faulty = faultyEdge(s)
	}
	return end
}

// gapIn finds the missing link that gives an invalid channel a second head, or returns nil.
func gapIn(c *catalog.Channel) *cause.DeadEnd {
	entries, named := c.Entries(), map[string]bool{}
	for _, e := range entries {
		for _, name := range append(e.Skips, e.Replaces) {
			named[name] = true
		}
	}
	var heads []*catalog.Bundle
	for _, e := range entries {
		if !named[e.Name] {
			heads = append(heads, c.Bundle(e.Name))
		}
	}
	end := new(cause.DeadEnd)
	if len(heads) > 1 {
		linkTo(end, c, entries, slices.MinFunc(heads, versions.Compare))
	}
	if !end.Gap {
		return nil
	}
	return end
}

// linkTo makes the oldest of the entries that are newer than from the next one, unless end has an older.
func linkTo(end *cause.DeadEnd, c *catalog.Channel, entries []catalog.EntrySpec, from *catalog.Bundle) {
	version, _ := from.Version()
	for _, e := range entries {
		b := c.Bundle(e.Name)
		if !isOlder(from, b) || end.Next != nil && !isOlder(b, end.Next) {
			continue
		}
		replaced, known := versionInName(e.Replaces)
		end.Next, end.Edges = b, e
		end.Gap = e.Replaces != "" && c.Bundle(e.Replaces) == nil && (!known || replaced.GT(version))
	}
}

// faultyEdge returns the problem with an entry that is newer than what s has, and is left with no skipRange.
func faultyEdge(s *intake.Subscription) *catalog.Problem {
	for _, p := range s.Source.Snapshot.Problems() {
		if p.Reason != catalog.ProblemInvalidEdge || p.Package != s.Package {
			continue
		}
		c := s.Offering.Channel(p.Channel)
		if slices.Contains(s.Channels, c) && slices.ContainsFunc(c.Entries()[:len(c.Order())], func(e catalog.EntrySpec) bool {
			return e.Name == p.Bundle && e.SkipRange == "" && isOlder(s.Install.Bundle, c.Bundle(e.Name))
		}) {
			return &p
		}
	}
	return nil
}

// isOlder reports whether both versions are known, and a's is the lower.
func isOlder(a, b *catalog.Bundle) bool {
	first, firstKnown := a.Version()
	second, secondKnown := b.Version()
	return firstKnown && secondKnown && first.LT(second)
}

// covers reports whether the entry of b would upgrade the installed bundle, if it were on offer.
func covers(e catalog.EntrySpec, b, installed *catalog.Bundle) bool {
	if e.Replaces == installed.Name() || slices.Contains(e.Skips, installed.Name()) {
		return true
	}
	if e.SkipRange == "" || !isOlder(installed, b) {
		return false
	}
	covered, err := catalog.ParseRange(e.SkipRange)
	version, _ := installed.Version()
	return err == nil && covered.Contains(version)
}

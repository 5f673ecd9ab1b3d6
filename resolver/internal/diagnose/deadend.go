package diagnose

import (
	"context"
	"slices"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/internal/versions"
	"github.com/bulkhead/bulkhead/resolver/internal/cause"
	"github.com/bulkhead/bulkhead/resolver/internal/intake"
)

// deadEnd finds why none of the channels that s follows upgrades its bundle.
func deadEnd(s *intake.Subscription) *cause.DeadEnd {
	installed, end := s.Install.Bundle, new(cause.DeadEnd)
	for _, c := range s.Offering.Channels() {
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
	if end.Skipped == nil {
		end.Oldest, end.Missing = missingLink(s.Channels, installed)
	}
	return end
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

// unoffered returns the entries that match but are not in their valid channel's order, lowest version first.
func unoffered(source *intake.Catalog, channels []*catalog.Channel, match func(catalog.EntrySpec, *catalog.Bundle) bool) (skips []cause.Skip) {
	seen := map[*catalog.Bundle]bool{}
	for _, c := range channels {
		if c.Err() != nil {
			continue
		}
		entries := c.Entries()
		skipper := map[string]string{}
		for _, e := range slices.Backward(entries) {
			for _, name := range e.Skips {
				skipper[name] = e.Name
			}
		}
		for _, e := range entries[len(c.Order()):] {
			b := c.Bundle(e.Name)
			if !seen[b] && match(e, b) {
				seen[b], skips = true, append(skips, cause.Skip{Located: cause.Located{Bundle: b, Catalog: source}, By: c.Bundle(skipper[e.Name])})
			}
		}
	}
	slices.SortStableFunc(skips, func(a, b cause.Skip) int { return versions.Compare(a.Bundle, b.Bundle) })
	return skips
}

// missingLink returns the oldest entry after the installed bundle that replaces
// something that its channel lacks, with the name of that.
func missingLink(channels []*catalog.Channel, installed *catalog.Bundle) (oldest *catalog.Bundle, missing string) {
	for _, c := range channels {
		if c.Err() != nil {
			continue
		}
		for _, e := range c.Entries() {
			b := c.Bundle(e.Name)
			if e.Replaces != "" && c.Bundle(e.Replaces) == nil && isOlder(installed, b) && (oldest == nil || isOlder(b, oldest)) {
				oldest, missing = b, e.Replaces
			}
		}
	}
	return oldest, missing
}

func skippedInRange(s *intake.Subscription) []cause.Skip {
	if s.Install == nil && s.StartingCSV != "" {
		return nil
	}
	return unoffered(s.Source, s.Channels, func(_ catalog.EntrySpec, b *catalog.Bundle) bool {
		return s.InRange(b) && (s.Install == nil || isOlder(s.Install.Bundle, b))
	})
}

// skippedProviders returns the versions of a required package that would do, but are in no order.
func skippedProviders(source *intake.Catalog, pkg *catalog.Package, requirement *catalog.Requirement) []cause.Skip {
	fits := func(b *catalog.Bundle) bool { return b.Channel() == nil && requirement.MetBy(b) }
	if !slices.ContainsFunc(pkg.Bundles(), fits) {
		return nil
	}
	return unoffered(source, pkg.Channels(), func(_ catalog.EntrySpec, b *catalog.Bundle) bool { return fits(b) })
}

// wayBack finds the fewest switches that take s out of a dead end and back to its
// own channel, if it follows each other channel for as long as that upgrades it.
func wayBack(ctx context.Context, s *intake.Subscription) []cause.Leg {
	type state struct {
		bundle *catalog.Bundle
		legs   []cause.Leg
	}
	home, seen := s.Channels[0], map[string]bool{s.Install.Bundle.Name(): true}
	for queue := []state{{bundle: s.Install.Bundle}}; len(queue) > 0; queue = queue[1:] {
		for _, c := range s.Offering.Channels() {
			end := follow(ctx, c, queue[0].bundle)
			if seen[end.Name()] {
				continue
			}
			legs := append(slices.Clip(queue[0].legs), cause.Leg{At: queue[0].bundle, Channel: c})
			if home.Head() != nil && follow(ctx, home, end) == home.Head() {
				return append(legs, cause.Leg{At: end, Channel: home})
			}
			seen[end.Name()], queue = true, append(queue, state{end, legs})
		}
	}
	return nil
}

// follow returns where a channel's upgrades lead from b, or had led when ctx ended.
func follow(ctx context.Context, c *catalog.Channel, b *catalog.Bundle) *catalog.Bundle {
	for next := c.BestSuccessor(b); next != nil && ctx.Err() == nil; next = c.BestSuccessor(b) {
		b = next
	}
	return b
}

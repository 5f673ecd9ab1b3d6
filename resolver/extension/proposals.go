package extension

import (
	"cmp"
	"context"
	"iter"
	"slices"
	"time"

	"github.com/blang/semver/v4"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/internal/text"
	"github.com/bulkhead/bulkhead/resolver"
)

// proposals yields series of specs that could cure the first trouble on a way, best first.
func (s *search) proposals(ctx context.Context, w way) iter.Seq[[]Extension] {
	var kinds []iter.Seq[[]Extension]
	end := w.End.Answer
	switch refused := slices.ContainsFunc(w.Steps, func(taken step) bool { return s.refused(taken.Answer.Bundle) }); {
	case refused || end.Refused != nil:
		kinds = append(kinds, s.otherVersion(ctx), s.otherChannels)
	case end.Reason == ReasonAmbiguousCatalog || end.Reason == resolver.ReasonCatalogNotFound || end.Awaiting != nil:
		kinds = append(kinds, s.otherCatalogs)
	case end.Reason == resolver.ReasonPackageNotFound:
		kinds = append(kinds, s.otherCatalogs, s.otherPackages)
	case end.Reason == resolver.ReasonChannelNotFound:
		kinds = append(kinds, s.otherChannels, s.otherCatalogs)
	case end.Reason == resolver.ReasonOutOfRange:
		kinds = append(kinds, s.otherChannels, s.otherCatalogs, s.otherVersion(ctx))
	case end.OutOfReach != nil:
		s.least = end.OutOfReach
		kinds = append(kinds, s.hops(ctx), s.otherCatalogs)
	case end.Reason == resolver.ReasonNoUpgradePath:
		kinds = append(kinds, s.hops(ctx), s.otherCatalogs, s.otherChannels, s.otherVersion(ctx), s.selfCertified)
	}
	return func(yield func([]Extension) bool) {
		for _, kind := range kinds {
			for specs := range kind {
				if !yield(specs) {
					return
				}
			}
		}
	}
}

func (s *search) otherCatalogs(yield func([]Extension) bool) {
	catalogs := slices.Clone(s.request.Catalogs)
	slices.SortStableFunc(catalogs, func(a, b Catalog) int { return cmp.Compare(b.Priority, a.Priority) })
	for _, c := range catalogs {
		e := s.from
		if e.Selector = Only(c.ID.Name); !yield([]Extension{e}) {
			return
		}
	}
}

func (s *search) otherPackages(yield func([]Extension) bool) {
	if s.from.Installed != (Installed{}) {
		return // what is installed was not mistyped
	}
	var names []string
	for _, c := range s.request.Selected(s.from) {
		if c.Usable() {
			for _, p := range c.Snapshot.Packages() {
				names = append(names, p.Name())
			}
		}
	}
	slices.Sort(names)
	for _, name := range text.Near(s.from.Package, slices.Compact(names)) {
		e := s.from
		if e.Package = name; !yield([]Extension{e}) {
			return
		}
	}
}

// otherChannels proposes likely spellings first, unless something is installed, which was not mistyped.
func (s *search) otherChannels(yield func([]Extension) bool) {
	channels := slices.Concat(s.request.OtherChannels(s.from))
	var first []string
	for _, named := range s.from.Channels {
		if s.from.Installed == (Installed{}) {
			first = append(first, text.Near(named, channels)...)
		}
	}
	seen := map[string]bool{}
	for _, name := range append(first, channels...) {
		e := s.from
		if e.Channels = []string{name}; !seen[name] && !yield([]Extension{e}) {
			return
		}
		seen[name] = true
	}
}

// otherVersion proposes the highest version that works, as a pin or else as a ceiling.
func (s *search) otherVersion(ctx context.Context) iter.Seq[[]Extension] {
	return func(yield func([]Extension) bool) {
		f := filters{channels: s.from.Channels}
		installed, err := semver.Parse(s.from.Installed.Version)
		for _, d := range s.best(&s.from, func(d *catalog.Declared) bool { return f.passesChannels(d) && versionOf(d.Bundle).GTE(installed) }) {
			pin := Pin(versionOf(d.Bundle))
			ranges := []string{pin}
			if err == nil {
				ranges = append(ranges, ">="+Pin(installed)+" <="+pin)
			}
			for _, version := range ranges {
				e := s.from
				e.Version = version
				if _, works := s.try(ctx, []Extension{e}); works {
					yield([]Extension{e})
					return
				}
			}
			if s.budget.Spent() || ctx.Err() != nil {
				return
			}
		}
	}
}

func (s *search) selfCertified(yield func([]Extension) bool) {
	e := s.from
	e.SelfCertified = true
	yield([]Extension{e})
}

// best returns the bundles on offer that pass a test and can be installed, best first.
func (s *search) best(e *Extension, passes func(*catalog.Declared) bool) (found []*catalog.Declared) {
	for d := range s.request.offers(e) {
		if d.Versioned && passes(d) && !s.refused(d.Bundle) {
			found = append(found, d)
		}
	}
	slices.SortStableFunc(found, func(a, b *catalog.Declared) int { return compare(b, a) })
	return found
}

// hops proposes the fewest edits after which the extension's own spec gets it what it
// asks for: in its own channels if that can be done, and else through others.
func (s *search) hops(ctx context.Context) iter.Seq[[]Extension] {
	return func(yield func([]Extension) bool) {
		var pins []Extension
		s.budget.Spend(func(left time.Duration) {
			ctx, cancel := context.WithTimeout(ctx, left)
			defer cancel()
			pins = s.shortestPins(ctx, s.from.Channels)
			stable, unstable := s.request.OtherChannels(s.from)
			for _, others := range [][]string{stable, slices.Concat(stable, unstable)} {
				if pins == nil && len(others) > 0 {
					pins = s.shortestPins(ctx, slices.Concat(s.from.Channels, others))
				}
			}
		})
		// The search took one edge at a time, and the extension's own spec may take the last few by itself.
		for n := 1; n <= len(pins) && !s.budget.Spent(); n++ {
			rest := *s
			rest.from.Installed = pins[n-1].Installed
			if _, works := rest.try(ctx, []Extension{pins[n-1], s.from}); works {
				yield(s.shortened(ctx, append(pins[:n:n], s.from)))
				return
			}
		}
	}
}

// shortestPins searches breadth first along the edges in some channels, or in all.
// Each spec that it returns has, as installed, the bundle that it starts from.
func (s *search) shortestPins(ctx context.Context, channels []string) []Extension {
	type node struct {
		pin       Extension
		installed Installed
		parent    int
	}
	queue := []node{{installed: s.from.Installed}}
	seen := map[string]bool{s.from.Installed.Name: true}
	if s.from.Installed == (Installed{}) {
		return nil
	}
	for i := 0; i < len(queue) && ctx.Err() == nil; i++ {
		at := s.from
		at.Installed = queue[i].installed
		if v := s.request.decide(at); i > 0 && v.Bundle != nil && s.suffices(v.Bundle) {
			var pins []Extension
			for ; i > 0; i = queue[i].parent {
				pins = append(pins, queue[i].pin)
			}
			slices.Reverse(pins)
			return pins
		}
		at.Version = ""
		own, _ := at.filters() // the way that led here had no invalid spec
		wide := own
		wide.channels = channels
		for _, d := range s.best(&at, func(d *catalog.Declared) bool { return !seen[d.Bundle.Name()] && wide.edgeTo(d) != nil }) {
			pin := at
			pin.Version = Pin(versionOf(d.Bundle))
			if own.edgeTo(d) == nil {
				pin.Channels = []string{wide.edgeTo(d).Channel}
			}
			if v := s.request.decide(pin); v.Changes() && !seen[v.Bundle.Name()] && !s.refused(v.Bundle) {
				seen[v.Bundle.Name()] = true
				queue = append(queue, node{pin, at.With(v.Bundle).Installed, i})
			}
		}
	}
	return nil
}

// shortened replaces a long series of pins with one range, if that works as well.
func (s *search) shortened(ctx context.Context, specs []Extension) []Extension {
	const mostPins = 3
	installed, err := semver.Parse(s.from.Installed.Version)
	if len(specs) <= mostPins+1 || err != nil {
		return specs
	}
	ranged := specs[len(specs)-2]
	ranged.Version = ">=" + Pin(installed) + " <=" + ranged.Version
	if _, works := s.try(ctx, []Extension{ranged, s.from}); works {
		return []Extension{ranged, s.from}
	}
	return specs
}

package imageset

import (
	"cmp"
	"maps"
	"slices"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/internal/rebuild"
	"github.com/bulkhead/bulkhead/internal/versions"
)

// generation is a series of oc-mirror's releases that filter alike.
type generation int

const (
	// recent is 4.20 and later. A range admits pre-releases if either bound is one.
	recent generation = iota
	// early is 4.18 and 4.19, in which every bound must be.
	early
)

func generations() []generation { return []generation{recent, early} }

// String can be the subject of a sentence. The early generation is named only for what it alone does.
func (g generation) String() string {
	if g == early {
		return "oc-mirror 4.18 and 4.19"
	}
	return "oc-mirror"
}

// Content is what one generation of oc-mirror would leave of the catalogs.
type Content struct {
	// By names that generation: "oc-mirror", or "oc-mirror 4.18 and 4.19".
	By        string
	config    *Config
	snapshots map[filtered]*catalog.Snapshot
}

type filtered struct {
	by   *operator
	full *catalog.Snapshot
}

// Of returns what is left of a catalog, which is all of it if the file does not name it.
func (c Content) Of(view catalog.View) *catalog.Snapshot {
	return cmp.Or(c.snapshots[filtered{c.config.operatorOf(view), view.Snapshot}], view.Snapshot)
}

// Contents returns what oc-mirror would leave, followed by what its releases 4.18 and 4.19 would
// if that differs. Where it would fail, they have the most that the file could be taken to mean.
func (c *Config) Contents() []Content {
	contents := []Content{c.content(recent, nil)}
	for f := range contents[0].snapshots {
		for _, s := range f.by.packages {
			if p := f.full.Package(s.name); p != nil && !maps.EqualFunc(s.filter(p, f.by.full, recent).kept, s.filter(p, f.by.full, early).kept, slices.Equal) {
				return append(contents, c.content(early, nil))
			}
		}
	}
	return contents
}

// Ceiling returns the most that edits can keep without raising a maxVersion.
func (c *Config) Ceiling() Content {
	return c.content(recent, func(o *operator, p *catalog.Package) kept {
		k := kept{}
		for _, channel := range p.Channels() {
			k[channel] = bundlesOf(channel)
			if s := o.selection(p.Name()); s != nil && !o.full {
				if b, _ := s.boundsOf(channel.Name()); b.max != "" && b.valid() {
					k[channel] = bounds{"0.0.0-0", b.max}.stretch(channel, recent)
				}
			}
		}
		return k
	})
}

// content filters every bound catalog. Instead, if set, says what to keep of each of their packages.
func (c *Config) content(g generation, instead func(*operator, *catalog.Package) kept) Content {
	content := Content{By: g.String(), config: c, snapshots: map[filtered]*catalog.Snapshot{}}
	for _, o := range c.operators {
		shared, _ := c.source(o)
		for _, source := range append([]Source{shared}, o.sources...) {
			key := filtered{o, source.Snapshot}
			switch capped := slices.ContainsFunc(o.packages, selection.hasMax); {
			case !source.Usable() || content.snapshots[key] != nil:
			case o.full && len(o.packages) == 0 || instead != nil && !capped:
				content.snapshots[key] = source.Snapshot
			default:
				content.snapshots[key] = o.build(source.Snapshot, g, instead)
			}
		}
	}
	return content
}

func (o *operator) build(full *catalog.Snapshot, g generation, instead func(*operator, *catalog.Package) kept) *catalog.Snapshot {
	var builder catalog.Builder
	for _, p := range full.Packages() {
		s := cmp.Or(o.selection(p.Name()), &selection{})
		var k kept
		if instead != nil {
			k = instead(o, p)
		} else if s.name != "" || len(o.packages) == 0 {
			k = s.filter(p, o.full, g).kept
		}
		entries := map[*catalog.Channel][]catalog.EntrySpec{}
		for channel, bundles := range k {
			if len(bundles) > 0 {
				entries[channel] = slices.DeleteFunc(slices.Clone(channel.Entries()), func(e catalog.EntrySpec) bool { return !slices.Contains(bundles, channel.Bundle(e.Name)) })
			}
		}
		if len(entries) > 0 {
			rebuild.Package(&builder, full, p.Name(), s.soundDefault(p, k), entries)
		}
	}
	return builder.Build()
}

// kept has the bundles that are left in each channel, by version.
type kept map[*catalog.Channel][]*catalog.Bundle

func (k kept) add(channel *catalog.Channel, bundles ...*catalog.Bundle) {
	all := slices.Concat(k[channel], bundles)
	if slices.SortFunc(all, versions.Compare); len(all) > 0 {
		k[channel] = slices.Compact(all)
	}
}

func (k kept) includes(other kept) bool {
	for channel, bundles := range other {
		if slices.ContainsFunc(bundles, func(b *catalog.Bundle) bool { return !slices.Contains(k[channel], b) }) {
			return false
		}
	}
	return true
}

func (k kept) count() (n int) {
	for _, bundles := range k {
		n += len(bundles)
	}
	return n
}

// outcome is what becomes of a package.
type outcome struct {
	kept   kept
	faults []fault
}

// fault is something for which oc-mirror fails, or leaves out in silence what was asked for.
type fault struct {
	kind faultKind
	// channel is the one at fault, or "" for the package or its own range.
	channel string
}

type faultKind int

const (
	malformedBound faultKind = iota
	twoRanges                // on the package and on a channel
	rangeInFull
	unknownChannel
	brokenChannel // it has no single head
	ambiguous
	emptyRange
	emptyChannel   // the package's equal bounds match a bundle that some channel lacks
	emptiedDefault // the package's range empties the catalog's default channel, which defaultChannel does not excuse
	droppedDefault
)

// filter does to a package what oc-mirror does.
func (s selection) filter(p *catalog.Package, full bool, g generation) outcome {
	o := outcome{kept: kept{}, faults: s.rangeFaults(full)}
	for _, c := range s.channels {
		if p.Channel(c.name) == nil {
			o.faults = append(o.faults, fault{unknownChannel, c.name})
		}
	}
	var unmatched []*catalog.Channel // by the package's range
	for _, c := range p.Channels() {
		if len(s.channels) > 0 && s.channel(c.Name()) == nil {
			continue
		}
		b, owner := s.boundsOf(c.Name())
		switch {
		case full:
			o.kept.add(c, bundlesOf(c)...)
		case c.Err() != nil && !b.equal():
			o.faults = append(o.faults, fault{brokenChannel, c.Name()})
		case b.isZero() || !b.valid():
			o.kept.add(c, c.Head())
		case b.equal():
			matches := b.equalTo(p.Bundles())
			if o.kept.add(c, b.equalTo(bundlesOf(c))...); len(matches) > 1 {
				o.faults = append(o.faults, fault{ambiguous, owner})
			}
		default:
			o.kept.add(c, b.stretch(c, g)...)
		}
		switch {
		case o.kept[c] != nil || b.isZero() || c.Err() != nil && !b.equal():
		case owner != "":
			o.faults = append(o.faults, fault{emptyRange, owner})
		default:
			unmatched = append(unmatched, c)
		}
	}
	switch {
	case len(unmatched) == 0:
	case len(o.kept) == 0:
		o.faults = append(o.faults, fault{kind: emptyRange})
	case s.equal():
		o.faults = append(o.faults, fault{emptyChannel, unmatched[0].Name()})
	case unmatched[0] == p.DefaultChannel():
		o.faults = append(o.faults, fault{emptiedDefault, unmatched[0].Name()})
	}
	if name := s.defaultIn(p); o.kept[p.Channel(name)] == nil {
		o.faults = append(o.faults, fault{droppedDefault, name})
	}
	return o
}

func (s selection) rangeFaults(full bool) (faults []fault) {
	for _, c := range slices.Concat([]channel{{bounds: s.bounds}}, s.channels) {
		switch {
		case c.isZero():
		case !c.valid():
			faults = append(faults, fault{malformedBound, c.name})
		case full:
			faults = append(faults, fault{rangeInFull, c.name})
		case c.name != "" && !s.isZero():
			faults = append(faults, fault{twoRanges, c.name})
		}
	}
	return faults
}

// boundsOf returns the range that applies to a channel, and the channel's name unless that is the package's range.
func (s selection) boundsOf(name string) (b bounds, owner string) {
	if c := s.channel(name); c != nil && !c.isZero() {
		return c.bounds, name
	}
	return s.bounds, ""
}

func (s selection) hasMax() bool {
	return s.max != "" || slices.ContainsFunc(s.channels, func(c channel) bool { return c.max != "" })
}

func (s selection) defaultIn(p *catalog.Package) string {
	if s.defaultChannel != "" || p.DefaultChannel() == nil {
		return s.defaultChannel
	}
	return p.DefaultChannel().Name()
}

// soundDefault returns the default channel if that is kept, and otherwise the best that is: a stable one with the latest bundle.
func (s selection) soundDefault(p *catalog.Package, k kept) string {
	for _, c := range []*catalog.Channel{p.Channel(s.defaultIn(p)), p.DefaultChannel()} {
		if len(k[c]) > 0 {
			return c.Name()
		}
	}
	channels := slices.DeleteFunc(slices.Clone(p.Channels()), func(c *catalog.Channel) bool { return len(k[c]) == 0 })
	if stable := slices.DeleteFunc(slices.Clone(channels), func(c *catalog.Channel) bool { return p.Unstable(c.Name()) }); len(stable) > 0 {
		channels = stable
	}
	if len(channels) == 0 {
		return s.defaultChannel
	}
	return slices.MaxFunc(channels, func(a, b *catalog.Channel) int { return versions.Precedence(k[a][len(k[a])-1], k[b][len(k[b])-1]) }).Name()
}

func bundlesOf(c *catalog.Channel) (bundles []*catalog.Bundle) {
	for _, e := range c.Entries() {
		bundles = append(bundles, c.Bundle(e.Name))
	}
	return bundles
}

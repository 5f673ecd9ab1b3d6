package imageset

import (
	"fmt"
	"maps"
	"slices"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/internal/slice"
	"github.com/bulkhead/bulkhead/internal/text"
	"github.com/bulkhead/bulkhead/internal/versions"
)

// Keep makes the smallest edit by which every generation of oc-mirror keeps some bundles of a
// channel, beside all that it kept before. It reports false, and edits nothing, if there is none.
//
// A catalog that the file does not name is added under the source's image, with closed ranges.
// In any other, a range stays open at the top where that takes in nothing more.
func (c *Config) Keep(source Source, pkg, channel string, bundles ...string) bool {
	p := source.Snapshot.Package(pkg)
	if p == nil || p.Channel(channel) == nil || len(bundles) == 0 {
		return false
	}
	wanted, from := kept{}, p.Channel(channel)
	for _, name := range bundles {
		if from.Bundle(name) == nil {
			return false
		}
		wanted.add(from, from.Bundle(name))
	}
	o := c.operatorFor(source)
	if !o.keep(source.Snapshot, p, wanted) {
		return false
	}
	if !slices.Contains(c.operators, o) {
		c.operators = append(c.operators, o)
	}
	if c.operatorOf(source.View) == nil {
		o.sources = append(o.sources, source)
	}
	if o.node == nil {
		o.selection(pkg).noteExtras(p, from, bundles)
	}
	return true
}

// operatorFor returns a new one if the file has none for the source. oc-mirror refuses an image that is listed twice.
func (c *Config) operatorFor(source Source) *operator {
	if o := c.operatorOf(source.View); o != nil {
		return o
	}
	if i := slices.IndexFunc(c.operators, func(o *operator) bool { return o.image == source.Image }); i >= 0 {
		return c.operators[i]
	}
	return &operator{image: source.Image}
}

func (o *operator) keep(snapshot *catalog.Snapshot, p *catalog.Package, wanted kept) bool {
	packages := o.packages
	if o.node != nil {
		packages = o.selections(snapshot)
	}
	i := slices.IndexFunc(packages, func(s selection) bool { return s.name == p.Name() })
	w := widening{p: p, full: o.full, closed: o.node == nil, wanted: wanted}
	if i < 0 {
		s, found := w.byChannel(selection{name: p.Name()})
		if found {
			o.packages = slices.Concat(packages, []selection{s})
		}
		return found
	}
	if w.satisfiedBy(packages[i]) {
		return true
	}
	for channel, bundles := range packages[i].filter(p, o.full, recent).kept {
		wanted.add(channel, bundles...)
	}
	s, found := w.best(packages[i])
	if found {
		packages[i], o.packages = s, packages
	}
	return found
}

// widening is the search for a selection that keeps some bundles of a package.
type widening struct {
	p      *catalog.Package
	wanted kept
	full   bool
	// closed asks for both bounds, and for the default channel to be named.
	closed bool
}

// best prefers a range on the package if there is one already, or if that takes in no more than ranges on channels.
func (w widening) best(s selection) (selection, bool) {
	byChannel, channelsWork := w.byChannel(s)
	if slices.ContainsFunc(s.channels, func(c channel) bool { return !c.isZero() }) || len(s.channels) > 0 && s.isZero() {
		return byChannel, channelsWork
	}
	byPackage, packageWorks := w.byPackage(s)
	if packageWorks && (!channelsWork || !s.isZero() || w.size(byPackage) <= w.size(byChannel)) {
		return byPackage, true
	}
	return byChannel, channelsWork
}

func (w widening) byPackage(s selection) (selection, bool) {
	if s = s.clone(); len(s.channels) > 0 {
		s = w.listChannels(s)
	}
	var found bool
	s.bounds, found = w.bestBounds(s.bounds, func(b bounds) selection {
		trial := s
		trial.bounds = b
		return trial
	})
	return w.withDefault(s), found
}

func (w widening) byChannel(s selection) (selection, bool) {
	s = w.listChannels(s.clone()).withRangeOnChannels()
	for i, c := range s.channels {
		from := w.p.Channel(c.name)
		if w.wanted[from] == nil {
			continue
		}
		one := w
		one.wanted = kept{from: w.wanted[from]}
		var found bool
		s.channels[i].bounds, found = one.bestBounds(c.bounds, func(b bounds) selection { return selection{channels: []channel{{name: c.name, bounds: b}}} })
		if !found {
			return s, false
		}
	}
	return w.withDefault(s), true
}

func (w widening) listChannels(s selection) selection {
	for _, c := range w.p.Channels() {
		if w.wanted[c] != nil && s.channel(c.Name()) == nil {
			s.channels = append(s.channels, channel{name: c.Name()})
		}
	}
	return s
}

// withRangeOnChannels moves the package's range to those of its channels that have none.
func (s selection) withRangeOnChannels() selection {
	for i, c := range s.channels {
		s.channels[i].bounds, _ = s.boundsOf(c.name)
	}
	s.bounds = bounds{}
	return s
}

func (w widening) withDefault(s selection) selection {
	if w.closed {
		s.defaultChannel = ""
	}
	if name := s.soundDefault(w.p, w.wanted); w.closed || name != s.defaultIn(w.p) {
		s.defaultChannel = name
	}
	return s
}

// bestBounds returns those under which a selection keeps what is wanted, and the least beside it. Of equals it takes the plainest.
func (w widening) bestBounds(present bounds, with func(bounds) selection) (best bounds, found bool) {
	var least int
	for _, b := range w.candidates(present) {
		if s := w.withDefault(with(b)); w.satisfiedBy(s) {
			if size := w.size(s); !found || size < least {
				best, least, found = b, size, true
			}
			if least == w.wanted.count() || b == present {
				break
			}
		}
	}
	return best, found
}

func (w widening) candidates(present bounds) (all []bounds) {
	if w.full || !w.closed || !present.isZero() {
		all = append(all, present)
	}
	bundles := slices.Concat(slices.Collect(maps.Values(w.wanted))...)
	least, _ := slices.MinFunc(bundles, versions.Compare).Version()
	most, _ := slices.MaxFunc(bundles, versions.Compare).Version()
	mins, maxes := []string{least.String()}, []string{most.String()}
	// The early generation passes over pre-releases, unless every bound is one.
	if len(least.Pre) == 0 {
		mins = append(mins, least.FinalizeVersion()+"-0")
	}
	if len(most.Pre) == 0 {
		maxes = append(maxes, fmt.Sprintf("%d.%d.%d-0", most.Major, most.Minor, most.Patch+1))
	}
	if !present.isZero() {
		mins = slices.Insert(mins, 0, present.min)
	}
	if !w.closed {
		maxes = slices.Insert(maxes, 0, present.max)
	}
	for _, low := range mins {
		for _, high := range maxes {
			if all = append(all, bounds{low, high}); low == high && low != "" {
				all = append(all, bounds{low, high}.respelt())
			}
		}
	}
	return all
}

func (w widening) satisfiedBy(s selection) bool {
	return !slices.ContainsFunc(generations(), func(g generation) bool {
		o := s.filter(w.p, w.full, g)
		return len(o.faults) > 0 || !o.kept.includes(w.wanted)
	})
}

func (w widening) size(s selection) int { return s.filter(w.p, w.full, recent).kept.count() }

// noteExtras says, in a comment on a channel, what it takes in beside the bundles that are needed.
func (s *selection) noteExtras(p *catalog.Package, from *catalog.Channel, needed []string) {
	c := s.channel(from.Name())
	c.needed, c.comment = slices.Concat(c.needed, needed), ""
	extra := slices.DeleteFunc(s.filter(p, false, recent).kept[from], func(b *catalog.Bundle) bool { return slices.Contains(c.needed, b.Name()) })
	if len(extra) > 0 {
		c.comment = text.Plain("# This range takes in more than is needed: " + text.List(slice.Map(extra, label), "and", 5) + ".")
	}
}

func label(b *catalog.Bundle) string { return text.Version(b) }

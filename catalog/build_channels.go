package catalog

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/bulkhead/bulkhead/internal/text"
)

// rangeTable parses each distinct skipRange once.
type rangeTable map[string]*Range

func (t rangeTable) parse(source string) (*Range, error) {
	if source == "" || t[source] != nil {
		return t[source], nil
	}
	parsed, err := ParseRange(source)
	if err != nil {
		return nil, err
	}
	t[source] = &parsed
	return &parsed, nil
}

func compareEntries(a, b EntrySpec) int {
	return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.Replaces, b.Replaces),
		slices.Compare(a.Skips, b.Skips), cmp.Compare(a.SkipRange, b.SkipRange))
}

func compareChannels(a, b ChannelSpec) int {
	if a.Name != b.Name {
		return cmp.Compare(a.Name, b.Name)
	}
	return cmp.Or(slices.CompareFunc(a.Entries, b.Entries, compareEntries), cmp.Compare(fmt.Sprint(a.Err), fmt.Sprint(b.Err)))
}

func (d *draft) buildChannels(p *Package, ranges rangeTable) {
	d.addMissingBundles(p)
	slices.SortFunc(d.channels, func(a, b ChannelSpec) int { return cmp.Or(compareChannels(a, b), a.Position.compare(b.Position)) })
	for i := 0; i < len(d.channels); i++ {
		spec := d.channels[i]
		for ; i+1 < len(d.channels) && d.channels[i+1].Name == spec.Name; i++ {
			d.report(ProblemInvalidChannel, spec.Name, "", "it is declared more than once")
			if compareChannels(spec, d.channels[i+1]) != 0 {
				spec.Err = errRedeclared
				spec.Entries = slices.SortedFunc(slices.Values(slices.Concat(spec.Entries, d.channels[i+1].Entries)), compareEntries)
				spec.Entries = slices.CompactFunc(spec.Entries, func(a, b EntrySpec) bool { return a.Name == b.Name })
			}
		}
		if spec.Name == "" {
			d.report(ProblemInvalidChannel, "", "", "it has a channel with no name")
			continue
		}
		c := d.listEntries(p, spec, ranges)
		if c.err == nil {
			c.err = d.orderEntries(c)
		}
		if c.err != nil {
			d.reportError(ProblemInvalidChannel, c.name, "", c.err)
		}
		p.channels = append(p.channels, c)
	}
}

func (d *draft) addMissingBundles(p *Package) {
	missing := map[string]*Bundle{}
	for _, c := range d.channels {
		for _, e := range c.Entries {
			if p.Bundle(e.Name) == nil {
				missing[e.Name] = d.placeholder(e.Name, errors.New("a channel lists it, but it is never declared"))
			}
		}
	}
	if len(missing) > 0 {
		p.bundles = slices.AppendSeq(p.bundles, maps.Values(missing))
		slices.SortFunc(p.bundles, compareBundleNames)
	}
}

// listEntries returns the channel with its entries by name, and no order yet.
func (d *draft) listEntries(p *Package, spec ChannelSpec, ranges rangeTable) *Channel {
	c := &Channel{name: spec.Name, err: spec.Err, place: d.place(spec.Position), entries: make([]entry, 0, len(spec.Entries))}
	for i, declared := range spec.Entries {
		if i > 0 && declared.Name == spec.Entries[i-1].Name {
			d.report(ProblemInvalidEdge, c.name, declared.Name, "the channel lists it more than once")
			if c.err == nil && compareEntries(declared, spec.Entries[i-1]) != 0 {
				c.err = fmt.Errorf("it lists %s more than once, with different edges", declared.Name)
			}
			continue
		}
		e := entry{bundle: p.Bundle(declared.Name), replaces: p.sharedName(declared.Replaces), skips: declared.Skips}
		for j, skipped := range e.skips {
			if e.skips[j] = p.sharedName(skipped); skipped == "" {
				d.report(ProblemInvalidEdge, c.name, declared.Name, "it skips an empty name")
			}
		}
		var err error
		if e.skipRange, err = ranges.parse(declared.SkipRange); err != nil {
			d.reportError(ProblemInvalidEdge, c.name, declared.Name, fmt.Errorf("its skipRange is ignored: %w", err))
		}
		c.entries = append(c.entries, e)
	}
	return c
}

// sharedName returns name, in a bundle's own copy if there is one.
func (p *Package) sharedName(name string) string {
	if b := p.Bundle(name); b != nil {
		return b.name
	}
	return name
}

// orderEntries finds the channel's head and order, or says why it has none.
func (d *draft) orderEntries(c *Channel) error {
	type node struct {
		*entry
		replaced, skipped, walked, reachable bool
	}
	nodes := make([]node, len(c.entries))
	byName := make(map[string]*node, len(nodes))
	for i := range nodes {
		nodes[i].entry = &c.entries[i]
		byName[c.entries[i].bundle.name] = &nodes[i]
	}
	delete(byName, "") // an absent edge leads nowhere, even if an entry has no name
	for _, e := range c.entries {
		if n := byName[e.replaces]; n != nil {
			n.replaced = true
		}
		for _, name := range e.skips {
			if n := byName[name]; n != nil {
				n.skipped = true
			}
		}
	}
	var heads []string
	for _, n := range nodes {
		if !n.replaced && !n.skipped && n.bundle.name != "" {
			heads = append(heads, n.bundle.name)
		}
	}
	switch {
	case len(byName) == 0:
		return errors.New("it has no entries")
	case len(heads) == 0:
		return errors.New("it has no head: every entry is replaced or skipped by one")
	case len(heads) > 1:
		return fmt.Errorf("it has %d heads: %s", len(heads), text.List(heads, "and", 3))
	}

	// The order passes through skipped entries; opm's walk, which defines "stranded", stops at one.
	ordered := make([]entry, 0, len(nodes))
	reachable := true
	for n := byName[heads[0]]; n != nil; n = byName[n.replaces] {
		if n.walked {
			return fmt.Errorf("its replaces edges form a cycle through %s", n.bundle.name)
		}
		reachable = reachable && !n.skipped
		if n.walked, n.reachable = true, reachable; !n.skipped {
			ordered = append(ordered, *n.entry)
		}
	}
	c.head, c.order = ordered[0].bundle, make([]*Bundle, len(ordered))
	for i, e := range ordered {
		c.order[i] = e.bundle
	}
	for _, n := range nodes {
		if !n.walked || n.skipped {
			ordered = append(ordered, *n.entry)
		}
		if !n.reachable && !n.skipped {
			d.report(ProblemStrandedEntry, c.name, n.bundle.name, "it is stranded: no entry skips it, and no unskipped chain of replaces leads to it from the head")
		}
	}
	c.entries = ordered
	return nil
}

package oracle

import (
	"cmp"
	"slices"
)

func (e Entry) names(bundle string) bool {
	return e.Replaces == bundle || slices.Contains(e.Skips, bundle)
}

func (c Channel) entry(name string) *Entry {
	return find(c.Entries, func(e Entry) bool { return e.Name == name })
}

// walk follows replaces from the head, skipped entries included. It is empty for an invalid channel.
func (c Channel) walk() []Entry {
	heads := slices.DeleteFunc(slices.Clone(c.Entries), func(e Entry) bool {
		return slices.ContainsFunc(c.Entries, func(other Entry) bool { return other.names(e.Name) })
	})
	if len(heads) != 1 {
		return nil
	}
	var walk []Entry
	for e := &heads[0]; e != nil; e = c.entry(e.Replaces) {
		if len(walk) == len(c.Entries) {
			return nil
		}
		walk = append(walk, *e)
	}
	return walk
}

func (c Channel) skipped(e Entry) bool {
	return slices.ContainsFunc(c.Entries, func(other Entry) bool { return slices.Contains(other.Skips, e.Name) })
}

// order names what the channel offers, best first.
func (c Channel) order() (names []string) {
	for _, e := range c.walk() {
		if !c.skipped(e) {
			names = append(names, e.Name)
		}
	}
	return names
}

// successors names the bundles to which c lets the installed one upgrade, best first.
func (p Package) successors(c Channel, installed Bundle) (names []string) {
	for _, e := range c.walk() {
		b := p.Bundle(e.Name)
		if b == nil || c.skipped(e) {
			continue
		}
		if e.Name == installed.Name {
			break
		}
		if e.names(installed.Name) || inRange(e.SkipRange, installed.Version) && !lower(b.Version, installed.Version) {
			names = append(names, e.Name)
		}
	}
	return names
}

// followed returns the named channel or, for "", the default one and then the others by name.
func (p Package) followed(name string) []Channel {
	channels := slices.DeleteFunc(slices.Clone(p.Channels), func(c Channel) bool { return name != "" && c.Name != name })
	slices.SortFunc(channels, func(a, b Channel) int {
		return cmp.Or(trueFirst(a.Name == p.DefaultChannel, b.Name == p.DefaultChannel), cmp.Compare(a.Name, b.Name))
	})
	return channels
}

func (p Package) knows(bundle string) bool {
	return p.Bundle(bundle) != nil || slices.ContainsFunc(p.Channels, func(c Channel) bool {
		return slices.ContainsFunc(c.Entries, func(e Entry) bool { return e.names(bundle) })
	})
}

func trueFirst(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return -1
	}
	return 1
}

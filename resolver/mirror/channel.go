package mirror

import (
	"maps"
	"slices"

	"github.com/bulkhead/bulkhead/catalog"
)

// pruneChannel returns entries that include the wanted ones, form a valid channel
// in the same order, and offer only upgrades that the whole channel offers. Failing
// that, it returns all the entries.
func pruneChannel(c *catalog.Channel, wanted map[string]bool) []catalog.EntrySpec {
	p := pruner{channel: c, entries: c.Entries(), kept: maps.Clone(wanted), place: map[string]int{}, skipped: map[string][]string{}}
	for i, b := range c.Order() {
		p.place[b.Name()] = i
	}
	if c.Err() != nil || !p.keepSkippers() {
		return p.entries
	}
	for size := 0; size < len(p.kept); {
		size = len(p.kept)
		p.keepShields()
		if !p.keepLinks() {
			return p.entries
		}
	}
	return p.rewrite()
}

type pruner struct {
	channel *catalog.Channel
	entries []catalog.EntrySpec // those of the order come first
	place   map[string]int      // in the order
	kept    map[string]bool
	skipped map[string][]string // by the entry that is to skip them
}

// chain returns the places of the kept entries of the order, the head's first.
func (p *pruner) chain() (places []int) {
	for i, b := range p.channel.Order() {
		if p.kept[b.Name()] {
			places = append(places, i)
		}
	}
	return places
}

// keepSkippers finds a successor to skip each kept entry that is not in the order, so that it stays out.
func (p *pruner) keepSkippers() bool {
	for _, e := range p.entries[len(p.channel.Order()):] {
		if !p.kept[e.Name] {
			continue
		}
		successors := p.channel.AppendSuccessors(nil, p.channel.Bundle(e.Name))
		if len(successors) == 0 {
			return false
		}
		skipper := successors[max(0, slices.IndexFunc(successors, func(b *catalog.Bundle) bool { return p.kept[b.Name()] }))].Name()
		p.kept[skipper], p.skipped[skipper] = true, append(p.skipped[skipper], e.Name)
	}
	return true
}

// keepShields keeps each entry that the skipRange of a kept one behind it covers.
// Only its place in the order stops that from being an upgrade.
func (p *pruner) keepShields() {
	order := p.channel.Order()
	for _, i := range p.chain() {
		covered, err := catalog.ParseRange(p.entries[i].SkipRange)
		if err != nil {
			continue // it has none
		}
		own, _ := order[i].Version()
		for _, ahead := range order[:i] {
			if version, _ := ahead.Version(); version.LTE(own) && covered.Contains(version) {
				p.kept[ahead.Name()] = true
			}
		}
	}
}

// keepLinks keeps the fewest entries by which each kept one upgrades to the next.
func (p *pruner) keepLinks() bool {
	chain := p.chain()
	for i := 1; i < len(chain); i++ {
		if !p.link(chain[i], chain[i-1]) {
			return false
		}
	}
	return true
}

// link searches breadth first for upgrades from one place in the order to another.
func (p *pruner) link(from, to int) bool {
	order := p.channel.Order()
	previous := map[int]int{}
	for queue := []int{from}; len(queue) > 0; queue = queue[1:] {
		if queue[0] == to {
			for place := to; place != from; place = previous[place] {
				p.kept[order[place].Name()] = true
			}
			return true
		}
		for _, b := range p.channel.AppendSuccessors(nil, order[queue[0]]) {
			place := p.place[b.Name()]
			if _, reached := previous[place]; !reached && place >= to {
				previous[place], queue = queue[0], append(queue, place)
			}
		}
	}
	return false
}

// rewrite makes each kept entry of the order replace the next. What it replaced
// before moves to its skips, so that it still upgrades that.
func (p *pruner) rewrite() (entries []catalog.EntrySpec) {
	chain := p.chain()
	for i, place := range chain {
		e := p.entries[place]
		skips := slices.Concat(e.Skips, p.skipped[e.Name])
		if i+1 < len(chain) && e.Replaces != p.entries[chain[i+1]].Name {
			skips, e.Replaces = append(skips, e.Replaces), p.entries[chain[i+1]].Name
		}
		slices.Sort(skips)
		e.Skips = slices.Compact(skips)
		entries = append(entries, e)
	}
	for _, e := range p.entries[len(p.channel.Order()):] {
		if p.kept[e.Replaces] {
			e.Replaces = "" // it offers nothing, and could hide the head
		}
		if p.kept[e.Name] {
			entries = append(entries, e)
		}
	}
	return entries
}

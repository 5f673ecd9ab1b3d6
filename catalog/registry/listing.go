package registry

import (
	"slices"

	"github.com/operator-framework/operator-registry/pkg/api"

	"github.com/bulkhead/bulkhead/catalog"
)

// listing is what the bundle list has said of one package. The list has a row
// for each bundle in each channel; a server backed by SQLite may have several.
type listing struct {
	bundles  map[string]bool
	channels map[string]map[string]*edges // by channel, then bundle
}

type edges struct {
	replaces, skips []string
	skipRange       string
}

func newListing() *listing {
	return &listing{bundles: map[string]bool{}, channels: map[string]map[string]*edges{}}
}

func (p *listing) addEdges(b *api.Bundle) {
	members := p.channels[b.ChannelName]
	if members == nil {
		members = map[string]*edges{}
		p.channels[b.ChannelName] = members
	}
	e := members[b.CsvName]
	if e == nil {
		e = &edges{skipRange: b.SkipRange}
		members[b.CsvName] = e
	}
	e.replaces, e.skips = append(e.replaces, b.Replaces), append(e.skips, b.Skips...)
}

// entry merges a bundle's rows. SQLite stores a skip as one more row that
// "replaces" the skipped bundle, so the true edge is the one not also skipped.
func (e *edges) entry(name string) catalog.EntrySpec {
	replaces, skips := distinctNames(e.replaces), distinctNames(e.skips)
	entry := catalog.EntrySpec{Name: name, Skips: skips, SkipRange: e.skipRange}
	if len(replaces) > 0 {
		i := max(0, slices.IndexFunc(replaces, func(name string) bool {
			_, skipped := slices.BinarySearch(skips, name)
			return !skipped
		}))
		entry.Replaces = replaces[i]
		entry.Skips = distinctNames(slices.Concat(skips, replaces[:i], replaces[i+1:]))
	}
	return entry
}

func distinctNames(names []string) []string {
	slices.Sort(names)
	return slices.DeleteFunc(slices.Compact(names), func(name string) bool { return name == "" })
}

// channelSpecs returns the channels by name. A nil listing has none.
func (p *listing) channelSpecs(pkg string) map[string]catalog.ChannelSpec {
	specs := map[string]catalog.ChannelSpec{}
	if p == nil {
		return specs
	}
	for channel, members := range p.channels {
		entries := make([]catalog.EntrySpec, 0, len(members))
		for bundle, e := range members {
			entries = append(entries, e.entry(bundle))
		}
		specs[channel] = catalog.ChannelSpec{Package: pkg, Name: channel, Entries: entries}
	}
	return specs
}

package rebuild

import "github.com/bulkhead/bulkhead/catalog"

// Package declares the part of a package that has just the given entries of each channel.
func Package(builder *catalog.Builder, from *catalog.Snapshot, name, defaultChannel string, entries map[*catalog.Channel][]catalog.EntrySpec) {
	builder.AddPackage(catalog.PackageSpec{Name: name, DefaultChannel: defaultChannel})
	added := map[string]bool{}
	for channel, entries := range entries {
		builder.AddChannel(catalog.ChannelSpec{Package: name, Name: channel.Name(), Entries: entries, Err: channel.Err()})
		for _, e := range entries {
			if !added[e.Name] {
				builder.AddBundle(Bundle(channel.Bundle(e.Name)))
			}
			added[e.Name] = true
		}
	}
	var deprecated []string // OLM v1 passes these over
	for _, d := range from.Declared(name) {
		if d.Deprecated && added[d.Bundle.Name()] {
			deprecated = append(deprecated, d.Bundle.Name())
		}
	}
	builder.AddDeprecationList(name, deprecated, catalog.Position{})
}

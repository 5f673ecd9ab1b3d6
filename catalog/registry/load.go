package registry

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/operator-framework/operator-registry/pkg/api"

	"github.com/bulkhead/bulkhead/catalog"
)

// loader hands one server's content to the builder.
type loader struct {
	client              *client
	builder             catalog.Builder
	fetchMinKubeVersion bool

	packages   map[string]*listing
	incomplete []*api.Bundle // those that wait for their minKubeVersion
}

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

func (l *loader) load(ctx context.Context) error {
	l.packages = map[string]*listing{}
	err := l.client.listPackages(ctx, func(p *api.PackageName) error {
		l.packages[p.Name] = &listing{bundles: map[string]bool{}, channels: map[string]map[string]*edges{}}
		return nil
	})
	if err != nil {
		return err
	}
	if err := l.client.listBundles(ctx, l.addRow); err != nil {
		return err
	}
	if err := callEach(ctx, slices.Sorted(maps.Keys(l.packages)), l.addPackage); err != nil {
		return err
	}
	return callEach(ctx, l.incomplete, l.completeBundle)
}

func (l *loader) addRow(b *api.Bundle) error {
	p := l.packages[b.PackageName]
	if p == nil {
		return fmt.Errorf("the list of packages is incomplete: it lacks %q", b.PackageName)
	}
	p.addEdges(b)
	if p.bundles[b.CsvName] {
		return nil
	}
	p.bundles[b.CsvName] = true
	if err := checkDepth(b, l.builder.Limits); err != nil {
		return err
	}
	if b.Deprecation != nil {
		l.builder.AddDeprecation(catalog.Deprecation{Package: b.PackageName, Bundle: b.CsvName, Message: b.Deprecation.Message})
	}
	if l.fetchMinKubeVersion && b.BundlePath != "" {
		l.incomplete = append(l.incomplete, b)
	} else {
		l.builder.AddBundle(bundleSpec(b))
	}
	return nil
}

func (l *loader) completeBundle(ctx context.Context, listed *api.Bundle) error {
	whole, err := l.client.getBundle(ctx, listed)
	if err != nil {
		return err
	}
	spec := bundleSpec(listed)
	spec.Manifests = [][]byte{[]byte(whole.CsvJson)}
	l.builder.AddBundle(spec)
	return nil
}

func (l *loader) addPackage(ctx context.Context, name string) error {
	p, err := l.client.getPackage(ctx, name)
	if err != nil {
		return err
	}
	l.builder.AddPackage(catalog.PackageSpec{Name: name, DefaultChannel: p.DefaultChannelName})
	if p.Deprecation != nil {
		l.builder.AddDeprecation(catalog.Deprecation{Package: name, Message: p.Deprecation.Message})
	}
	channels := l.packages[name].channels
	for _, c := range p.Channels {
		// A server backed by SQLite can end a short list without an error.
		if channels[c.Name][c.CsvName] == nil {
			return fmt.Errorf("the list of bundles is incomplete: it lacks %q, the head of channel %q in package %q", c.CsvName, c.Name, name)
		}
		if c.Deprecation != nil {
			l.builder.AddDeprecation(catalog.Deprecation{Package: name, Channel: c.Name, Message: c.Deprecation.Message})
		}
	}
	for channel, members := range channels {
		spec := catalog.ChannelSpec{Package: name, Name: channel}
		for bundle, e := range members {
			spec.Entries = append(spec.Entries, e.entry(bundle))
		}
		l.builder.AddChannel(spec)
	}
	return nil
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

package registry

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/operator-framework/operator-registry/pkg/api"
	"golang.org/x/sync/errgroup"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/internal/turn"
)

// loader hands one server's content to the builder.
//
// A server backed by SQLite can end a short list without an error, and also leaves
// out of a whole list the rows of a package that is odd. So where the lists
// disagree, the loader asks for what is missing: if the server has it, a list was short.
type loader struct {
	client        *client
	builder       *catalog.Builder
	fetchMetadata bool

	listings   map[string]*listing // by package
	incomplete []incompleteBundle
}

// incompleteBundle waits for its metadata.
type incompleteBundle struct {
	spec    catalog.BundleSpec
	channel string
}

// listedPackage has no details if the server lists it, and then cannot find it.
type listedPackage struct {
	name    string
	details *api.Package
}

func (l *loader) load(ctx context.Context) error {
	packages, err := l.listPackages(ctx)
	if err != nil {
		return err
	}
	if err := l.fetch(ctx, packages); err != nil {
		return err
	}
	if err := l.checkPackagesListed(ctx, packages); err != nil {
		return err
	}
	if err := callEach(ctx, packages, l.addPackage); err != nil {
		return err
	}
	return callEach(ctx, l.incomplete, l.completeBundle)
}

func (l *loader) listPackages(ctx context.Context) ([]*listedPackage, error) {
	var names []string
	err := l.client.listPackages(ctx, func(name string) { names = append(names, name) })
	slices.Sort(names)
	var packages []*listedPackage
	for _, name := range slices.Compact(names) {
		packages = append(packages, &listedPackage{name: name})
	}
	return packages, err
}

// fetch gets the packages' details while the bundles are listed. If both fail,
// the error is always that of the details.
func (l *loader) fetch(ctx context.Context, packages []*listedPackage) error {
	details, listCtx := errgroup.WithContext(ctx)
	details.Go(func() error {
		return callEach(ctx, packages, func(ctx context.Context, p *listedPackage) (err error) {
			p.details, err = l.client.getPackage(ctx, p.name)
			if absent(err) {
				return nil
			}
			return err
		})
	})
	l.listings = map[string]*listing{}
	err := l.client.listBundles(listCtx, func(r *row) error {
		return turn.Do(listCtx, func() error { return l.addRow(r) })
	})
	return cmp.Or(details.Wait(), err)
}

func (l *loader) addRow(r *row) error {
	b := &r.bundle
	p := l.listings[b.PackageName]
	if p == nil {
		p = newListing()
		l.listings[b.PackageName] = p
	}
	p.addEdges(b)
	if p.bundles[b.CsvName] {
		return nil
	}
	p.bundles[b.CsvName] = true
	if err := checkDepth(r, l.builder.Limits); err != nil {
		return err
	}
	if b.Deprecation != nil {
		l.builder.AddDeprecation(catalog.Deprecation{Package: b.PackageName, Bundle: b.CsvName, Message: b.Deprecation.Message})
	}
	spec := bundleSpec(r)
	if !l.fetchMetadata || spec.Image == "" {
		l.builder.AddBundle(spec)
		return l.builder.Err()
	}
	for i, p := range spec.Properties {
		spec.Properties[i].Value = bytes.Clone(p.Value) // the next row overwrites it
	}
	l.incomplete = append(l.incomplete, incompleteBundle{spec, b.ChannelName})
	return nil
}

func (l *loader) completeBundle(ctx context.Context, b incompleteBundle) error {
	whole, err := l.client.getBundle(ctx, b.spec.Package, b.channel, b.spec.Name)
	if err != nil && !absent(err) {
		return err
	}
	l.builder.AddBundle(withMetadata(b.spec, whole.GetCsvJson(), l.builder.Limits))
	return l.builder.Err()
}

// checkPackagesListed leaves rows of no package for the builder to report.
func (l *loader) checkPackagesListed(ctx context.Context, packages []*listedPackage) error {
	unlisted := maps.Clone(l.listings)
	for _, p := range packages {
		delete(unlisted, p.name)
	}
	for _, name := range slices.Sorted(maps.Keys(unlisted)) {
		_, err := l.client.getPackage(ctx, name)
		if err == nil {
			return fmt.Errorf("the list of packages is incomplete: it lacks %q", name)
		}
		if !absent(err) {
			return err
		}
	}
	return nil
}

func (l *loader) addPackage(ctx context.Context, p *listedPackage) error {
	l.builder.AddPackage(catalog.PackageSpec{Name: p.name, DefaultChannel: p.details.GetDefaultChannelName()})
	if notice := p.details.GetDeprecation(); notice != nil {
		l.builder.AddDeprecation(catalog.Deprecation{Package: p.name, Message: notice.Message})
	}
	channels := l.listings[p.name].channelSpecs(p.name)
	for _, c := range p.details.GetChannels() {
		spec := channels[c.Name]
		if !slices.ContainsFunc(spec.Entries, func(e catalog.EntrySpec) bool { return e.Name == c.CsvName }) {
			if err := l.checkHeadOmitted(ctx, p.name, c); err != nil {
				return err
			}
			fault := fmt.Errorf("the server does not list its head %q, which has no image or version, or does not exist", c.CsvName)
			channels[c.Name] = catalog.ChannelSpec{Package: p.name, Name: c.Name, Entries: spec.Entries, Err: fault}
		}
		if c.Deprecation != nil {
			l.builder.AddDeprecation(catalog.Deprecation{Package: p.name, Channel: c.Name, Message: c.Deprecation.Message})
		}
	}
	for _, spec := range channels {
		l.builder.AddChannel(spec)
	}
	return l.builder.Err()
}

// checkHeadOmitted returns nil if the server had cause to leave the head out of its list.
func (l *loader) checkHeadOmitted(ctx context.Context, pkg string, c *api.Channel) error {
	head, err := l.client.getBundle(ctx, pkg, c.Name, c.CsvName)
	switch {
	case absent(err):
		return nil
	case err != nil:
		return err
	case head.BundlePath == "" || head.Version == "":
		return nil
	default:
		return fmt.Errorf("the list of bundles is incomplete: it lacks %q, the head of channel %q in package %q", c.CsvName, c.Name, pkg)
	}
}

package audit_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/resolver/audit"
)

// content is a catalog that a test can edit, by package.
type content map[string]*operator

type operator struct {
	DefaultChannel string
	Channels       map[string][]catalog.EntrySpec
	Bundles        map[string]catalog.BundleSpec
}

func version(n int) string { return fmt.Sprintf("%d.0.0", n) }

func bundleName(pkg string, n int) string { return fmt.Sprint(pkg, ".v", n) }

// chain adds a channel of versions first to last, each replacing the one before. The first channel is the default.
func (c content) chain(pkg, channel string, first, last int) content {
	if c[pkg] == nil {
		c[pkg] = &operator{channel, map[string][]catalog.EntrySpec{}, map[string]catalog.BundleSpec{}}
	}
	for n := first; n <= last; n++ {
		name := bundleName(pkg, n)
		c[pkg].Channels[channel] = append(c[pkg].Channels[channel], catalog.EntrySpec{Name: name, Replaces: bundleName(pkg, n-1)})
		c[pkg].Bundles[name] = catalog.BundleSpec{Package: pkg, Name: name, Version: version(n), Image: "example.com/" + name}
	}
	return c
}

// entry returns one of the stable channel.
func (c content) entry(pkg string, n int) *catalog.EntrySpec {
	entries := c[pkg].Channels["stable"]
	return &entries[slices.IndexFunc(entries, func(e catalog.EntrySpec) bool { return e.Name == bundleName(pkg, n) })]
}

// change edits versions first to last.
func (c content) change(pkg string, first, last int, edit func(*catalog.BundleSpec)) content {
	for n := first; n <= last; n++ {
		spec := c[pkg].Bundles[bundleName(pkg, n)]
		edit(&spec)
		c[pkg].Bundles[spec.Name] = spec
	}
	return c
}

func having(properties ...catalog.Property) func(*catalog.BundleSpec) {
	return func(spec *catalog.BundleSpec) { spec.Properties = slices.Concat(spec.Properties, properties) }
}

func provides(kind, version string) catalog.Property {
	return catalog.ProvidesAPI(catalog.API{Group: "example.com", Version: version, Kind: kind})
}

func requires(kind, version string) catalog.Property {
	return catalog.RequiresAPI(catalog.API{Group: "example.com", Version: version, Kind: kind})
}

func withdrawn() catalog.Property {
	return catalog.Property{Type: "olm.deprecated", Value: []byte("{}")}
}

// remove takes a version out of a package and all its channels.
func (c content) remove(pkg string, n int) content {
	delete(c[pkg].Bundles, bundleName(pkg, n))
	for name, entries := range c[pkg].Channels {
		c[pkg].Channels[name] = slices.DeleteFunc(entries, func(e catalog.EntrySpec) bool { return e.Name == bundleName(pkg, n) })
	}
	return c
}

func (c content) clone() content {
	copied := content{}
	for name, o := range c {
		copied[name] = &operator{o.DefaultChannel, map[string][]catalog.EntrySpec{}, maps.Clone(o.Bundles)}
		for channel, entries := range o.Channels {
			copied[name].Channels[channel] = slices.Clone(entries)
		}
	}
	return copied
}

func (c content) builder() *catalog.Builder {
	builder := new(catalog.Builder)
	for name, o := range c {
		builder.AddPackage(catalog.PackageSpec{Name: name, DefaultChannel: o.DefaultChannel})
		for channel, entries := range o.Channels {
			builder.AddChannel(catalog.ChannelSpec{Package: name, Name: channel, Entries: entries})
		}
		for _, spec := range o.Bundles {
			builder.AddBundle(spec)
		}
	}
	return builder
}

func (c content) build() *catalog.Snapshot { return c.builder().Build() }

func run(t *testing.T, request audit.Request) *audit.Report {
	t.Helper()
	report, err := audit.Run(t.Context(), request)
	if err != nil {
		t.Fatal(err)
	}
	return report
}

// expect compares the findings, each as "severity code package/channel bundles", with the lines wanted.
func expect(t *testing.T, report *audit.Report, want ...string) {
	t.Helper()
	var got []string
	for _, f := range report.Findings {
		bundles := strings.ReplaceAll(strings.Join(f.Bundles, ","), f.Package+".v", "")
		got = append(got, strings.TrimSpace(fmt.Sprintf("%s %s %s/%s %s", f.Severity, f.Code, f.Package, f.Channel, bundles)))
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("findings (-want +got):\n%s", diff)
	}
}

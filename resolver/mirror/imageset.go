package mirror

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/blang/semver/v4"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/internal/text"
	"github.com/bulkhead/bulkhead/internal/versions"
)

// ImageSet returns an ImageSetConfiguration for oc-mirror v2, as YAML, given each
// catalog's image. That tool follows no dependencies, so all packages are named. It
// takes whole ranges of versions; comments say where that is more than is needed.
func (s *Set) ImageSet(image func(*Catalog) string) []byte {
	// oc-mirror refuses an image that is listed twice.
	images := map[string]map[string]packageRanges{}
	for _, c := range s.Catalogs {
		if images[image(c)] == nil {
			images[image(c)] = map[string]packageRanges{}
		}
		for _, selection := range c.selections() {
			packages, name := images[image(c)], selection.pkg.Name()
			packages[name] = packages[name].with(selection)
		}
	}
	var yaml strings.Builder
	yaml.WriteString("apiVersion: mirror.openshift.io/v2alpha1\nkind: ImageSetConfiguration\nmirror:\n  operators:")
	if len(images) == 0 {
		yaml.WriteString(" []")
	}
	yaml.WriteString("\n")
	for _, reference := range slices.Sorted(maps.Keys(images)) {
		fmt.Fprintf(&yaml, "  - catalog: %+q\n    packages:\n", reference)
		for _, name := range slices.Sorted(maps.Keys(images[reference])) {
			images[reference][name].write(&yaml)
		}
	}
	return []byte(yaml.String())
}

// packageRanges are the channels to take from one package.
type packageRanges struct {
	pkg    *catalog.Package
	wanted map[string][]*catalog.Bundle // by the channel's name
}

func (p packageRanges) with(s *selection) packageRanges {
	if p.pkg == nil {
		p = packageRanges{s.pkg, map[string][]*catalog.Bundle{}}
	}
	for channel, names := range s.wanted {
		for name := range names {
			p.wanted[channel.Name()] = append(p.wanted[channel.Name()], channel.Bundle(name))
		}
	}
	return p
}

func (p packageRanges) write(yaml *strings.Builder) {
	channels := slices.DeleteFunc(slices.Clone(p.pkg.Channels()), func(c *catalog.Channel) bool { return p.wanted[c.Name()] == nil })
	fmt.Fprintf(yaml, "    - name: %+q\n      defaultChannel: %+q\n      channels:\n", p.pkg.Name(), channels[0].Name())
	for _, c := range channels {
		wanted := p.wanted[c.Name()]
		least, _ := slices.MinFunc(wanted, versions.Compare).Version()
		most, _ := slices.MaxFunc(wanted, versions.Compare).Version()
		for _, note := range rangeNotes(c, wanted, least, most) {
			fmt.Fprintf(yaml, "      # %s\n", text.Plain(note))
		}
		fmt.Fprintf(yaml, "      - name: %+q\n        minVersion: %+q\n        maxVersion: %+q\n", c.Name(), least, most)
	}
}

// rangeNotes says how what oc-mirror takes from a channel differs from what is wanted.
func rangeNotes(c *catalog.Channel, wanted []*catalog.Bundle, least, most semver.Version) (notes []string) {
	taken := takenEntries(c, least, most)
	var extra []*catalog.Bundle
	named := map[string]bool{}
	for _, e := range taken {
		if !slices.ContainsFunc(wanted, func(b *catalog.Bundle) bool { return b.Name() == e.Name }) {
			extra = append(extra, c.Bundle(e.Name))
		}
		for _, name := range append([]string{e.Replaces}, e.Skips...) {
			named[name] = true
		}
	}
	if len(extra) > 0 {
		slices.SortFunc(extra, versions.Compare)
		labels := make([]string, len(extra))
		for i, b := range extra {
			labels[i] = text.Version(b)
		}
		notes = append(notes, "This range takes in more than is needed: "+text.List(labels, "and", 5)+".")
	}
	if heads := slices.DeleteFunc(taken, func(e catalog.EntrySpec) bool { return named[e.Name] }); len(heads) > 1 {
		notes = append(notes, fmt.Sprintf("It leaves the channel with %d heads, so oc-mirror may widen or refuse it.", len(heads)))
	}
	if len(least.Pre)+len(most.Pre) > 0 {
		notes = append(notes, "It starts or ends with a pre-release, which oc-mirror's filter may pass over.")
	}
	return notes
}

// takenEntries returns those in a range, and those that lie between them in the channel's order.
func takenEntries(c *catalog.Channel, least, most semver.Version) (taken []catalog.EntrySpec) {
	inRange := func(b *catalog.Bundle) bool {
		version, ok := b.Version()
		return ok && version.GTE(least) && version.LTE(most)
	}
	first, last := slices.IndexFunc(c.Order(), inRange), -1
	for i, b := range c.Order() {
		if inRange(b) {
			last = i
		}
	}
	for i, e := range c.Entries() {
		if first <= i && i <= last || inRange(c.Bundle(e.Name)) {
			taken = append(taken, e)
		}
	}
	return taken
}

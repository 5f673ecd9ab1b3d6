package diagnose

import (
	"regexp"
	"slices"
	"strings"

	"github.com/blang/semver/v4"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/internal/text"
	"github.com/bulkhead/bulkhead/resolver/internal/cause"
	"github.com/bulkhead/bulkhead/resolver/internal/intake"
	"github.com/bulkhead/bulkhead/resolver/internal/reason"
)

// near finds what a subscription could have meant by a name that is not there.
func near(setting *intake.Setting, s *intake.Subscription) (n cause.Near) {
	switch s.Fault {
	case reason.CatalogNotFound:
		for _, c := range setting.Catalogs {
			if c.ID.Name == s.Catalog.Name || text.Misspells(s.Catalog.Name, c.ID.Name) {
				n.Catalogs = append(n.Catalogs, c.ID)
			}
		}
	case reason.PackageNotFound:
		if !s.HasItsPackage() {
			n.Packages = nearPackages(s)
		}
		if others := s.OtherCatalogs(setting); others != nil {
			n.Elsewhere = others[0]
		}
	case reason.ChannelNotFound:
		for _, c := range s.Offering.Channels() {
			n.Channels = append(n.Channels, c.Name())
		}
		n.Channels = text.Near(s.Channel, n.Channels)
		others := s.OtherCatalogs(setting)
		i := slices.IndexFunc(others, func(c *intake.Catalog) bool { return c.Package(s.Package).Channel(s.Channel) != nil })
		if i >= 0 {
			n.Elsewhere = others[i]
		}
	case reason.BundleNotFound:
		if version, known := versionInName(s.StartingCSV); known {
			n.Start = withVersion(s.Channels, version, s.StartingCSV)
		}
	case reason.OutOfRange:
		for _, c := range slices.Concat(s.Alternatives(setting)) {
			if s.CouldMoveIn(c) {
				n.Channels = append(n.Channels, c.Name())
			}
		}
	case reason.UnownedInstall:
		n.NoAdoption = setting.NoAdoption
	}
	return n
}

// nearPackages returns the packages that s itself is named after, longest name
// first, then those that its spec misspells, then those whose names contain it.
func nearPackages(s *intake.Subscription) []string {
	var namesakes, similar, longer []string
	for _, p := range s.Source.Snapshot.Packages() {
		switch name := p.Name(); {
		case strings.Contains("-"+s.Name+"-", "-"+name+"-") && !strings.Contains("-"+s.Package+"-", "-"+name+"-"), name == s.Name:
			namesakes = append(namesakes, name)
		case text.Misspells(s.Package, name):
			similar = append(similar, name)
		case strings.Contains(name, s.Package):
			longer = append(longer, name)
		}
	}
	slices.SortStableFunc(namesakes, func(a, b string) int { return len(b) - len(a) })
	return slices.Concat(namesakes, text.Near(s.Package, similar), longer)
}

var trailingVersion = regexp.MustCompile(`\d+\.\d+\.\d+([-+].*)?$`)

// versionInName reads the version that a bundle's name ends with, by custom.
func versionInName(name string) (version semver.Version, known bool) {
	version, err := semver.Parse(trailingVersion.FindString(name))
	return version, err == nil
}

// withVersion returns an entry that has the version but not the name, or nil.
func withVersion(channels []*catalog.Channel, version semver.Version, name string) *catalog.Bundle {
	for _, c := range channels {
		for _, e := range c.Entries() {
			if own, known := c.Bundle(e.Name).Version(); known && own.EQ(version) && e.Name != name {
				return c.Bundle(e.Name)
			}
		}
	}
	return nil
}

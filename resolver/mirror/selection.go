package mirror

import (
	"slices"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/internal/versions"
)

// selection is what a pruned catalog holds of one package.
type selection struct {
	pkg     *catalog.Package
	wanted  map[*catalog.Channel]map[string]bool
	entries map[*catalog.Channel][]catalog.EntrySpec // those wanted, once they are connected
}

func (s *selection) want(channel *catalog.Channel, bundle string) {
	if s.wanted[channel] == nil {
		s.wanted[channel] = map[string]bool{}
	}
	s.wanted[channel][bundle] = true
}

// wantDefault keeps the default channel, so that no other takes its rank.
func (s *selection) wantDefault() {
	if c := s.pkg.DefaultChannel(); c != nil && c.Head() != nil && s.wanted[c] == nil {
		s.want(c, c.Head().Name())
	}
}

func (s *selection) wantAll() {
	for _, c := range s.pkg.Channels() {
		for _, e := range c.Entries() {
			s.want(c, e.Name)
		}
	}
}

func (s *selection) connect() {
	s.entries = map[*catalog.Channel][]catalog.EntrySpec{}
	for channel, wanted := range s.wanted {
		s.entries[channel] = pruneChannel(channel, wanted)
	}
}

// channels returns those kept. The first is the pruned package's default.
func (s *selection) channels() []*catalog.Channel {
	return slices.DeleteFunc(slices.Clone(s.pkg.Channels()), func(c *catalog.Channel) bool { return s.entries[c] == nil })
}

// bundles returns those kept, by version.
func (s *selection) bundles() (bundles []*catalog.Bundle) {
	for _, entries := range s.entries {
		for _, e := range entries {
			bundles = append(bundles, s.pkg.Bundle(e.Name))
		}
	}
	slices.SortFunc(bundles, versions.Compare)
	return slices.Compact(bundles)
}

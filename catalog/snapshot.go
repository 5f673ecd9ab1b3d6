package catalog

import (
	"cmp"
	"slices"
	"sync"
)

// Snapshot is the content of a catalog at one time. The zero Snapshot is empty.
type Snapshot struct {
	packages []*Package // by name
	byName   map[string]*Package
	problems []Problem
	// undeclared has the packages that only [Snapshot.Declared] shows.
	undeclared map[string]*Package
	index      providerIndex

	fetcher *fetcher // nil in the zero Snapshot

	digestOnce sync.Once
	digest     string
}

// Packages returns every package, by name.
func (s *Snapshot) Packages() []*Package { return s.packages }

// Package returns the named package, or nil.
func (s *Snapshot) Package(name string) *Package { return s.byName[name] }

// Problems returns the faults in the content, by package, channel and bundle.
// A catalog is degraded if it has any that is not Harmless.
func (s *Snapshot) Problems() []Problem { return s.problems }

// Package is an operator, with all of its versions in one catalog.
type Package struct {
	name           string
	defaultChannel *Channel
	channels       []*Channel // the default, then the others by name
	bundles        []*Bundle  // by name
	candidates     []*Bundle  // those in a channel's order, best first
	deprecation    string
	declared       *declarations
	place          place
	files          []string // those that places refer to
}

// Name returns the package's name.
func (p *Package) Name() string { return p.name }

// DefaultChannel returns its default channel, or nil if it names none that exists.
func (p *Package) DefaultChannel() *Channel { return p.defaultChannel }

// Channels returns its default channel, then the others by name.
func (p *Package) Channels() []*Channel { return p.channels }

// Channel returns the named channel, or nil.
func (p *Package) Channel(name string) *Channel {
	for _, c := range p.channels {
		if c.name == name {
			return c
		}
	}
	return nil
}

// Bundles returns all of its bundles, spoiled ones included, by name.
func (p *Package) Bundles() []*Bundle { return p.bundles }

// Bundle returns the named bundle, or nil.
func (p *Package) Bundle(name string) *Bundle {
	i, found := slices.BinarySearchFunc(p.bundles, name, func(b *Bundle, name string) int { return cmp.Compare(b.name, name) })
	if !found {
		return nil
	}
	return p.bundles[i]
}

// Knows reports whether the name is that of one of its bundles, or of one that
// an entry replaces or skips.
func (p *Package) Knows(bundle string) bool {
	return p.Bundle(bundle) != nil || slices.ContainsFunc(p.channels, func(c *Channel) bool {
		return slices.ContainsFunc(c.entries, func(e entry) bool { return e.names(bundle) })
	})
}

// Deprecation returns the catalog's notice about the package, or "".
func (p *Package) Deprecation() string { return p.deprecation }

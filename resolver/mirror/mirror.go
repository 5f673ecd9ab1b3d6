// Package mirror works out what a disconnected cluster needs: the bundles and
// images of every upgrade and dependency, and a catalog that holds just those.
//
// Only [Set.Write] touches files. Planning and [Images] may ask a catalog's source for
// what its listing left out.
package mirror

import (
	"slices"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/resolver"
)

// Set is what a mirror must hold.
type Set struct {
	// Catalogs are those that anything is needed from, by ID and then by first use.
	Catalogs []*Catalog
	// Gaps say where the set falls short. It is complete if there are none.
	Gaps []Gap

	trips []trip
}

// Catalog is the part of one snapshot that is needed.
type Catalog struct {
	ID       catalog.ID
	Snapshot *catalog.Snapshot
	// Bundles are those of every step, and each subscription's last, by package and version.
	Bundles []Bundle
	// Between are those that a pruned catalog holds as well, in the same order: to
	// connect the others without a new upgrade, or so that a followed channel exists.
	Between []Bundle

	needs    map[*catalog.Bundle][]Need
	packages map[*catalog.Package]*selection
}

// Bundle is a bundle to mirror.
type Bundle struct {
	Catalog *Catalog
	Bundle  *catalog.Bundle
	// Needs is empty for one of [Catalog.Between].
	Needs []Need
}

// Need is one use of a bundle.
type Need struct {
	Namespace string
	// Subscription may be one that a dependency is yet to be given, or "".
	Subscription string
	// Channel is the one that the bundle is taken from.
	Channel *catalog.Channel
	// Outcome is Install or Upgrade for a step, and UpToDate or Held for a bundle that is installed already.
	Outcome resolver.Outcome
	// RequiredBy is the bundle that brings in a dependency.
	RequiredBy *catalog.Bundle
}

// Gap is a subscription whose needs are not all known, or cannot be met.
type Gap struct {
	Namespace    string
	Subscription string
	// Message is one line.
	Message string
}

// Lacking returns those of the bundles that a present mirror's catalog does not offer:
// they are absent, in none but other channels, or were built anew under the same name.
func Lacking(bundles []Bundle, have *catalog.Snapshot) []Bundle {
	return slices.DeleteFunc(slices.Clone(bundles), func(b Bundle) bool { return b.offeredBy(have) })
}

func (b Bundle) offeredBy(have *catalog.Snapshot) bool {
	p := have.Package(b.Bundle.Package())
	if p == nil {
		return false
	}
	copied := p.Bundle(b.Bundle.Name())
	if copied == nil || copied.Err() != nil && b.Bundle.Err() == nil || digestsDiffer(copied.Image(), b.Bundle.Image()) {
		return false
	}
	return !slices.ContainsFunc(b.Needs, func(n Need) bool {
		return p.Channel(n.Channel.Name()) == nil || p.Channel(n.Channel.Name()).Bundle(copied.Name()) == nil
	})
}

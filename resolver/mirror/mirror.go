// Package mirror works out what a disconnected cluster needs: the bundles and
// images of every upgrade and dependency, and a catalog that holds just those.
//
// Only [Set.Write] touches files. The other functions may ask a catalog's source for
// what its listing left out.
package mirror

import (
	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/resolver"
	"github.com/bulkhead/bulkhead/resolver/finding"
)

// Set is what a mirror must hold.
type Set struct {
	// Catalogs are those that anything is needed from, by ID and then by first use.
	Catalogs []*Catalog
	// Gaps are errors that say where the set falls short. It is complete if there are none.
	Gaps []finding.Finding

	users []user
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
	// Subject is who uses it. Its Subscription may be one that a dependency is yet to be given, or "".
	finding.Subject
	// Channel is the one that the bundle is taken from. It is nil if an extension takes a bundle that is in none.
	Channel *catalog.Channel
	// Outcome is Install or Upgrade for a step, and UpToDate or Held for a bundle that is installed already.
	Outcome resolver.Outcome
	// RequiredBy is the bundle that brings in a dependency.
	RequiredBy *catalog.Bundle
}

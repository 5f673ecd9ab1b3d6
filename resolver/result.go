package resolver

import (
	"cmp"
	"slices"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/resolver/internal/reason"
	"github.com/bulkhead/bulkhead/resolver/internal/words"
)

// Result says what should happen in a namespace. Reasons and choices are stable
// across releases; the text of messages is not.
type Result struct {
	// Subscriptions has one verdict for every subscription, by name.
	Subscriptions []Verdict
	// Changes are the bundles to install, in the order in which they were chosen.
	Changes []Change
	// Kept are the installed bundles that stay, by name.
	Kept []*catalog.Bundle
	// CatalogErrors lists the catalogs that could not be read, by ID.
	CatalogErrors []*CatalogError
	// Problems are faults that belong to no subscription.
	Problems []Problem
}

// Verdict returns the named subscription's verdict, and whether there is one.
func (r *Result) Verdict(subscription string) (Verdict, bool) {
	i, found := slices.BinarySearchFunc(r.Subscriptions, subscription, func(v Verdict, name string) int {
		return cmp.Compare(v.Subscription, name)
	})
	if !found {
		return Verdict{}, false
	}
	return r.Subscriptions[i], true
}

// Outcome is what happens to a subscription.
type Outcome string

// The outcomes.
const (
	OutcomeInstall  Outcome = "Install"  // it gets its first bundle
	OutcomeUpgrade  Outcome = "Upgrade"  // its bundle is replaced
	OutcomeUpToDate Outcome = "UpToDate" // it is at the head, with no successor on offer
	OutcomeHeld     Outcome = "Held"     // its bundle stays, for a reason
	OutcomeBlocked  Outcome = "Blocked"  // it has no bundle and cannot get one, for a reason
)

// Reason says why a subscription is Held or Blocked, or what a Problem is.
// More may be added.
type Reason string

// The reasons for a verdict. The first that applies is the one given.
const (
	ReasonInvalidSubscription Reason = "InvalidSubscription" // unreadable, no package, or a bad version range
	ReasonCatalogNotFound     Reason = "CatalogNotFound"     // its catalog is not visible
	ReasonCatalogUnavailable  Reason = "CatalogUnavailable"  // its catalog has failed
	ReasonPackageNotFound     Reason = "PackageNotFound"     // its catalog has no such package
	ReasonChannelNotFound     Reason = "ChannelNotFound"     // its package has no such channel
	ReasonUnownedInstall      Reason = "UnownedInstall"      // its package is installed, and cannot be adopted
	ReasonBundleNotFound      Reason = "BundleNotFound"      // its StartingCSV is not in the channel
	ReasonChannelInvalid      Reason = "ChannelInvalid"      // its channel has no order
	ReasonUpgradeInProgress   Reason = "UpgradeInProgress"   // the CSV that its own replaces still exists
	ReasonNoUpgradePath       Reason = "NoUpgradePath"       // no entry covers its bundle
	ReasonNotUpgradeable      Reason = "NotUpgradeable"      // its OperatorCondition forbids it
	ReasonOutOfRange          Reason = "OutOfRange"          // its version range removed every candidate
	ReasonIneligible          Reason = "Ineligible"          // every candidate in range is ineligible
	ReasonUndecided           Reason = "Undecided"           // the request's budget ran out
	ReasonAwaitingCatalog     Reason = "AwaitingCatalog"     // a failed catalog could change its answer
	ReasonMissingDependency   Reason = "MissingDependency"   // its best candidate needs what nothing provides
	ReasonConflict            Reason = "Conflict"            // providers exist, but cannot all be installed
)

// Transient reports whether the reason can pass with no edit to a subscription
// or to a catalog's content, so that waiting or trying again may be enough.
func (r Reason) Transient() bool {
	return words.Transient(reason.Reason(r))
}

// Reasons that only a Problem has. One can also have ReasonMissingDependency or
// ReasonAwaitingCatalog, for a waived requirement; ReasonConflict, for two
// installed bundles; or ReasonUndecided, for one whose requirements cost too much.
const (
	ReasonInvalidInstall Reason = "InvalidInstall" // an installed bundle was parsed only in part, or its replaces run in a circle
	ReasonTooLarge       Reason = "TooLarge"       // a CEL rule cost too much to try on a catalog
)

// Verdict is the answer for one subscription. [Explain] gives the facts behind it.
type Verdict struct {
	Subscription string
	Outcome      Outcome
	// Reason is set if the outcome is Held or Blocked.
	Reason Reason
	// Message stands alone in a status condition: one line of at most 256 bytes.
	Message string
	// Installed is the bundle that it has now, or nil.
	Installed *catalog.Bundle
	// Bundle is the one that it ends with, or nil if it is Blocked.
	Bundle *catalog.Bundle
	// PassedOver is the best bundle on offer, if an Install or Upgrade takes another.
	PassedOver *catalog.Bundle
	// Adopted says that it took over Installed, which no subscription owned.
	Adopted bool
	// Provisional lists, under OutageOmit, failed catalogs that could change the verdict.
	Provisional []catalog.ID
	// Awaiting is the failed catalog behind ReasonAwaitingCatalog or ReasonCatalogUnavailable.
	Awaiting catalog.ID
	// Deprecations are the notices about its package, its channel and Bundle.
	Deprecations []catalog.Deprecation
	// Obstacle is set for ReasonMissingDependency and ReasonConflict, unless the budget ran out before it was found.
	Obstacle *Obstacle
}

// Obstacle is what stops a subscription's best candidate.
type Obstacle struct {
	// Missing are the requirements, its own or its dependencies', that nothing eligible meets.
	Missing []*catalog.Requirement
	// Package or else API is, in a conflict, what two bundles would share.
	Package string
	API     catalog.API
}

// Change is a bundle to install.
type Change struct {
	Bundle  *catalog.Bundle
	Catalog catalog.ID
	Channel *catalog.Channel
	// Replaces is the installed bundle that it supersedes, or nil.
	Replaces *catalog.Bundle
	// Subscriptions names those that end with it. A mere dependency has none.
	Subscriptions []string
	// RequiredBy is the bundle whose Requirement brought in a dependency.
	// [Result.Dependencies] has every such link.
	RequiredBy  *catalog.Bundle
	Requirement *catalog.Requirement
	// NewSubscription is a valid, unused name for the subscription that a
	// dependency should be given, or "" if its package has one already.
	NewSubscription string
	// Provisional lists, under OutageOmit, failed catalogs that could alter the change.
	Provisional []catalog.ID
	// Deprecations are the notices about its package, Channel and Bundle.
	Deprecations []catalog.Deprecation
}

// CatalogError says that a catalog could not be read.
type CatalogError struct {
	Catalog catalog.ID
	Reason  catalog.Reason
	// Stale says that its last good snapshot was used, so it did not count as failed.
	Stale bool
	// Err is the view's error.
	Err error
}

// Error names the catalog and the cause.
func (e *CatalogError) Error() string { return "catalog " + e.Catalog.String() + ": " + e.Err.Error() }

// Unwrap returns the cause.
func (e *CatalogError) Unwrap() error { return e.Err }

// Problem is a fault that the resolution worked around.
type Problem struct {
	Reason Reason
	// Message is one line of at most 256 bytes.
	Message string
	// Bundles are the installed bundles concerned, if any.
	Bundles []*catalog.Bundle
	// Requirement is the one concerned, if any.
	Requirement *catalog.Requirement
}

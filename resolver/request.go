package resolver

import (
	"time"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/resolver/internal/simulate"
)

// Request is the state of one namespace. The order of its slices, Rules apart,
// has no effect, and nothing in this package modifies it.
type Request struct {
	// Namespace ranks its own catalogs above global ones of the same priority.
	Namespace string
	// Catalogs are those that the namespace can see, failed ones included.
	Catalogs      []catalog.View
	Subscriptions []Subscription
	// Installed are the namespace's CSVs, less copied ones.
	Installed []Installed

	// OnOutage says what to do with changes that a failed catalog could alter.
	OnOutage OutagePolicy
	// Rules must all pass for a catalog's bundle to be installed.
	Rules []Rule
	// ProvidedAPIs are served by something other than an operator. They meet
	// requirements, and a bundle that provides one is ineligible.
	ProvidedAPIs []catalog.API
	// NoAdoption stops a subscription from taking over a CSV that it does not own.
	NoAdoption bool
	// FailForward lets a Failed CSV upgrade while the one it replaces still exists.
	FailForward bool
	// AvoidChannels has patterns, as for [catalog.Channel.Matches], of the channels
	// to which no remedy may lead. It changes no verdict.
	AvoidChannels []string

	// Budget is the time that a call may spend on those parts of the namespace that
	// need a long search or a CEL rule; they share it. What runs out stands still, with
	// ReasonUndecided. All else is decided whatever the budget. Zero means two seconds.
	Budget time.Duration
	// SATOnly puts every decision to the SAT solver. It is slower, and gives the
	// same verdicts and changes.
	SATOnly bool
}

// NoLimit is the Budget that never runs out.
const NoLimit = simulate.NoLimit

// OutagePolicy says how to answer while a catalog has failed. While any is on
// its first load, OutageHold applies whatever the policy.
type OutagePolicy string

// The outage policies. The zero value means OutageOmit.
const (
	// OutageOmit answers without the failed catalogs, and marks as provisional
	// whatever their content could have changed.
	OutageOmit OutagePolicy = "omit"
	// OutageHold makes only those changes that no such content could alter.
	OutageHold OutagePolicy = "hold"
)

// Subscription asks for a package to be installed and kept up to date.
type Subscription struct {
	// Name is unique in the request.
	Name string
	// Created orders competing subscriptions: older ones go first. One with the
	// zero time is a proposal, and goes after all that have another.
	Created time.Time
	Catalog catalog.ID
	Package string
	// Channel may be empty, for the default channel and then the others.
	Channel string
	// StartingCSV, if set, is the only bundle that a first install may choose.
	StartingCSV string
	// VersionRange, if set, limits what may be installed. It never forces a move.
	VersionRange string
	// CurrentCSV names the CSV that it owns; failing that, InstalledCSV does.
	CurrentCSV   string
	InstalledCSV string
	// Err, if set, says why its object cannot be trusted. It then stays where it is.
	Err error
}

// Installed is a CSV in the namespace.
type Installed struct {
	// Bundle comes from catalog.NewBundle or from a snapshot. It has a name that is
	// unique in the request. If its package is unknown, results hold a copy of it in
	// the package of its subscription.
	Bundle *catalog.Bundle
	// Replaces names a CSV that then no longer counts as installed, unless
	// they replace one another in a circle.
	Replaces string
	// Failed says that its phase is Failed.
	Failed bool
	// NotUpgradeable, if set, is why its OperatorCondition forbids upgrading it.
	NotUpgradeable error
}

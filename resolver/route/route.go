// Package route plans the channel switches that take a cluster's operators
// through a series of OpenShift versions, each with its own catalogs.
//
// Upgrades run until nothing changes, at the start and after each action. An
// action switches one subscription to another channel, or upgrades the cluster.
package route

import (
	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/resolver"
)

// Version is a version of the cluster.
type Version struct {
	// Name is an OpenShift version, such as "4.18".
	Name string
	// Catalogs stand in, on this version, for a namespace's catalogs of the same
	// IDs. Its other catalogs serve every version.
	Catalogs []catalog.View
}

// Namespace is a namespace as it is now.
type Namespace struct {
	// Request's Rules hold on every version, so leave out those about the cluster's
	// version. Its Budget bounds the search for each group of entangled operators.
	Request resolver.Request
	// Fails, if set, says why a new bundle would fail once it is installed. Unlike
	// a rule of the request, it does not make the resolver choose another: the
	// route must avoid the step. A minKubeVersion is checked without it.
	Fails resolver.Rule
}

// Route is what to do in one namespace.
type Route struct {
	Namespace string
	// Stages has one item for each version. Past a subscription's stop, they are
	// planned as if it stood still, and neither required anything nor held the cluster back.
	Stages []Stage
	// Stops name, by subscription, what cannot get through. If there are none,
	// every subscription ends up to date on the last version.
	Stops []Obstacle
	// Reach is the last version before the earliest stop, or "" if that is on the first.
	Reach string
	// Provisional lists the failed catalogs that could alter the route.
	Provisional []catalog.ID
	// Histories has, for each group of entangled operators, its state at the start
	// and just after each action: the requests from which the upgrades follow.
	// A group that is Undecided has none.
	Histories [][]resolver.Request
}

// Stage is the cluster's stay on one version.
type Stage struct {
	Version string
	// Arrival is what follows the cluster's upgrade to it or, on the first
	// version, what happens anyway.
	Arrival Effect
	// Switches are to be made in order, each once the upgrades before it are done.
	Switches []Switch
}

// Switch moves a subscription to another channel.
type Switch struct {
	// Subscription may be one that an earlier step gives to a dependency.
	Subscription string
	Package      string
	Channel      *catalog.Channel
	Effect       Effect
	// Latest is the last version until which it could wait, all else being as planned.
	Latest string
	// Why says, in one line, why it cannot wait beyond Latest.
	Why string
}

// Effect is what follows an action.
type Effect struct {
	// Steps are the changes of each resolution in turn, as in [resolver.Path].
	Steps [][]resolver.Change
	// Held are the subscriptions that are then not up to date. After a switch, only
	// those entangled with the one switched are listed.
	Held []Obstacle
}

// Obstacle is why a subscription is not, or cannot be, up to date on a version.
type Obstacle struct {
	// Subscription is "" if the cause is an installed bundle that has none.
	Subscription string
	Version      string
	// Reason is that of a verdict, or one of this package's.
	Reason resolver.Reason
	// Message is one line.
	Message string
}

// The reasons for an Obstacle that no verdict has.
const (
	ReasonBlocksClusterUpgrade resolver.Reason = "BlocksClusterUpgrade" // an installed bundle's olm.maxOpenShiftVersion is lower
	ReasonStepFails            resolver.Reason = "StepFails"            // a bundle would be installed, and fail
	ReasonEndlessUpgrades      resolver.Reason = "EndlessUpgrades"      // its upgrades go round in a circle
)

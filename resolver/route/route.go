// Package route plans the channel switches and approvals that take a cluster's
// operators through a series of OpenShift versions, each with its own catalogs.
//
// Upgrades run until nothing changes, at the start and after each action. An
// action switches one subscription to another channel, or upgrades the cluster.
// On a minimal route nothing moves by itself, and a third action approves one step.
package route

import (
	"slices"
	"time"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/resolver"
	"github.com/bulkhead/bulkhead/resolver/extension"
	"github.com/bulkhead/bulkhead/resolver/finding"
)

// Version is a version of the cluster.
type Version struct {
	// Name is an OpenShift version, such as "4.18".
	Name string
	// Catalogs stand in, on this version, for a namespace's catalogs of the same
	// IDs. Its other catalogs serve every version.
	Catalogs []catalog.View
	// Dropped names the catalogs that the cluster no longer has on it.
	Dropped []catalog.ID
}

// Namespace is a namespace as it is now, and what its route must respect.
type Namespace struct {
	// Request's Rules hold on every version, so leave out those about the cluster's
	// version. Its Budget is shared fairly by the groups of entangled operators,
	// and no switch goes to one of its AvoidChannels.
	Request resolver.Request
	// Fails, if set, says why a new bundle would fail once it is installed. Unlike
	// a rule of the request, it does not make the resolver choose another: the
	// route must avoid the step. A minKubeVersion is checked without it.
	Fails resolver.Rule
	// Minimal takes only the upgrades that the cluster's upgrade forces. It is for
	// a namespace whose InstallPlans need approval.
	Minimal bool
	// Pinned names the subscriptions that are meant to stay where their version ranges hold them, and so count as up to date there.
	Pinned []string
}

// Route is what to do in one namespace, or with one ClusterExtension.
type Route struct {
	Namespace string
	Extension string
	// Stages has one item for each version. Past a subscription's stop, they are
	// planned as if it stood still, and neither required anything nor held the cluster back.
	Stages []Stage
	// Stops are errors that name what cannot get through, and the Version that it cannot
	// follow to. One with no Subscription is about an installed bundle that has none. If there
	// are no stops, every subscription ends up to date, or approvals alone would make it so.
	Stops []finding.Finding
	// Reach is the last version before the earliest stop, or "" if that is on the first.
	Reach string
	// Provisional lists the failed catalogs that could alter the route.
	Provisional []catalog.ID
	// Histories has, for each group of entangled operators, its state at the start
	// and at each action. A group that is Undecided has none.
	Histories [][]State
	// Budget is what is left of the request's.
	Budget time.Duration
}

// State is a group of operators at the start of a route, or just as an action is taken.
type State struct {
	Version string
	// Request is a namespace's. An extension's route sets Extension instead, with just that extension.
	Request   resolver.Request
	Extension extension.Request
	// Steps are the upgrades that then follow.
	Steps [][]resolver.Change
	// Waits says that the route is minimal, so that any further step awaits approval.
	Waits bool
}

// Stage is the cluster's stay on one version.
type Stage struct {
	Version string
	// Arrival is what follows the cluster's upgrade to it or, on the first
	// version, what happens anyway.
	Arrival Effect
	// Switches are to be made in order, each once the upgrades before it are done.
	Switches []Switch
	// Approvals are those of a minimal route or a pinned extension, in order.
	Approvals []Approval
}

// Switch moves a subscription to another channel, or makes that an extension's only one.
type Switch struct {
	// Subscription may be one that an earlier step gives to a dependency.
	Subscription string
	Package      string
	Channel      *catalog.Channel
	// Unstable marks a switch to an unstable channel, of a subscription that started on a stable one.
	Unstable bool
	// After counts the stage's approvals that come before it.
	After  int
	Effect Effect
	// Latest is the last version until which it could wait, all else being as planned.
	Latest string
	// Why says, in one line, why it cannot wait beyond Latest.
	Why string
}

// Approval approves one InstallPlan, which takes one step for the whole namespace. For an
// extension that is pinned to a version, it moves the pin to that of the step's bundle.
type Approval struct {
	// Effect has that one step.
	Effect Effect
	// Why says, in one line, what would go wrong without it. It is empty unless the route is minimal.
	Why string
}

// Effect is what follows an action.
type Effect struct {
	// Steps are the changes of each resolution in turn, as in [resolver.Path].
	Steps [][]resolver.Change
	// Held are warnings about the subscriptions that are then held or blocked. After a
	// switch, only those entangled with the one switched are listed.
	Held []finding.Finding
}

// StopsNamespace reports whether stock OLM upgrades nothing in a namespace while one of its subscriptions is so held.
func StopsNamespace(held finding.Finding) bool {
	missing := []resolver.Reason{resolver.ReasonCatalogNotFound, resolver.ReasonPackageNotFound, resolver.ReasonChannelNotFound, resolver.ReasonChannelInvalid}
	blocked := len(held.Bundles) == 0 && !resolver.Reason(held.Code).Transient()
	return held.Subscription != "" && (blocked || slices.Contains(missing, resolver.Reason(held.Code)))
}

// Steps returns the changes of each InstallPlan on the route, in order of their stages.
func (r *Route) Steps() (steps [][]resolver.Change) {
	for _, stage := range r.Stages {
		steps = append(steps, stage.Arrival.Steps...)
		for _, s := range stage.Switches {
			steps = append(steps, s.Effect.Steps...)
		}
		for _, a := range stage.Approvals {
			steps = append(steps, a.Effect.Steps...)
		}
	}
	return steps
}

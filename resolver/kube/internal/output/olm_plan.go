package output

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"

	"github.com/bulkhead/bulkhead/internal/text"
	"github.com/bulkhead/bulkhead/resolver"
	"github.com/bulkhead/bulkhead/resolver/internal/upgrades"
	"github.com/bulkhead/bulkhead/resolver/kube/internal/store"
)

// plansKept is how many InstallPlans OLM keeps in a namespace. It deletes the oldest, whatever its phase.
const plansKept = 5

// The reasons for which a subscription gets no plan, beside reasonSeriesExhausted.
const (
	reasonInvalidManifests = "InvalidManifests"
	reasonTooManyPlans     = "TooManyPlans"
)

// olmPlanner decides which plan OLM should make next.
type olmPlanner struct {
	*report
	subscriptions []*v1alpha1.Subscription
	needs         map[string][]resolver.Change // by subscription
	plans         []*v1alpha1.InstallPlan      // oldest first
	// manual says that OLM will have any new plan await approval.
	manual bool
}

func (r *report) newOLMPlanner() *olmPlanner {
	p := &olmPlanner{report: r, subscriptions: store.ByName(r.ns.Subscriptions), needs: r.result.Needs(), plans: store.ByName(r.ns.Plans)}
	slices.SortStableFunc(p.plans, func(a, b *v1alpha1.InstallPlan) int { return cmp.Compare(a.Spec.Generation, b.Spec.Generation) })
	p.manual = slices.ContainsFunc(p.subscriptions, func(s *v1alpha1.Subscription) bool {
		return s.Spec != nil && s.Spec.InstallPlanApproval == v1alpha1.ApprovalManual
	})
	return p
}

// olmPlan is the contents of a plan, and the subscriptions to point at it.
type olmPlan struct {
	steps         []*v1alpha1.Step
	lookups       []v1alpha1.BundleLookup
	subscriptions map[string]bool
	// obstacles says, by subscription, why one that needs a plan has none.
	obstacles map[string]failure
}

// nextPlan gives a plan that will await approval only what one subscription needs, so that to
// approve it is to approve nothing else. Any other plan takes all that there is to do.
func (p *olmPlanner) nextPlan() olmPlan {
	next := olmPlan{subscriptions: map[string]bool{}, obstacles: map[string]failure{}}
	unplanned := p.unplanned()
	room := p.room(unplanned)
	var changes []resolver.Change
	take := func(s *v1alpha1.Subscription) {
		next.subscriptions[s.Name], changes = true, append(changes, without(p.needs[s.Name], changes)...)
	}
	for _, s := range unplanned {
		needs := p.needs[s.Name]
		if next.obstacles[s.Name] = p.obstacle(needs); next.obstacles[s.Name].reason != "" {
			continue
		}
		// A subscription keeps this reason until it has a plan, and with it its place in the queue.
		if room <= 0 || queued(s) {
			next.obstacles[s.Name] = failure{reason: reasonTooManyPlans, message: fmt.Sprintf(
				"OLM keeps %d InstallPlans in a namespace, and another would displace one that is unfinished; approve or delete one", plansKept)}
		}
		same := len(needs) == len(changes) && len(without(needs, changes)) == 0
		if room > 0 && (!p.manual || changes == nil || same) {
			take(s)
		}
	}
	if !p.manual && changes != nil {
		// As in OLM, what awaited approval goes with the next plan once no subscription is Manual.
		for _, s := range p.subscriptions {
			if p.awaitsApproval(s) && !p.awaitsRunningPlan(s) && p.obstacle(p.needs[s.Name]).reason == "" {
				take(s)
			}
		}
		changes = append(changes, without(p.unclaimed(), changes)...)
	}
	next.steps, next.lookups, _ = p.contentsOf(changes) // obstacle has tried each
	return next
}

func (p *olmPlanner) contentsOf(changes []resolver.Change) ([]*v1alpha1.Step, []v1alpha1.BundleLookup, error) {
	return contentsOf(p.request.Namespace, changes, func(c resolver.Change) *v1alpha1.Subscription {
		return dependencySubscription(p.request.Namespace, c)
	})
}

// unplanned returns the subscriptions that need a plan, in the order in which they get one. First are those that
// OLM takes to have one, since it stops asking once all do. Then come those that have waited for room.
func (p *olmPlanner) unplanned() []*v1alpha1.Subscription {
	var replanned, waiting, others []*v1alpha1.Subscription
	for _, s := range p.subscriptions {
		switch {
		case p.needs[s.Name] == nil || p.planStands(s) || p.awaitsRunningPlan(s):
		case s.Status.InstallPlanRef != nil && s.Status.State == v1alpha1.SubscriptionStateUpgradePending && p.planOf(s) != nil:
			replanned = append(replanned, s)
		case queued(s):
			waiting = append(waiting, s)
		default:
			others = append(others, s)
		}
	}
	slices.SortStableFunc(waiting, func(a, b *v1alpha1.Subscription) int {
		return a.Status.GetCondition(ConditionBlocked).LastTransitionTime.Compare(b.Status.GetCondition(ConditionBlocked).LastTransitionTime.Time)
	})
	return slices.Concat(replanned, waiting, others)
}

// queued reports whether a subscription has been told that there is no room for its plan.
func queued(s *v1alpha1.Subscription) bool {
	blocked := s.Status.GetCondition(ConditionBlocked)
	return blocked.Reason == reasonTooManyPlans && blocked.LastTransitionTime != nil
}

// room returns how many more plans may be made. With more than plansKept waiting, each new one would displace
// another, for ever. Nor may one displace a plan that is being applied, which would leave an operator half installed.
func (p *olmPlanner) room(unplanned []*v1alpha1.Subscription) int {
	if slices.ContainsFunc(p.plans[:max(0, len(p.plans)+1-plansKept)], running) {
		return 0
	}
	waiting := map[string]bool{}
	for _, s := range p.subscriptions {
		if p.manual && p.awaitsApproval(s) && !slices.Contains(unplanned, s) {
			waiting[s.Status.InstallPlanRef.Name] = true
		}
	}
	return plansKept - len(waiting)
}

// obstacle says why no plan can be made of some changes, if none can.
func (p *olmPlanner) obstacle(needs []resolver.Change) failure {
	if _, _, err := p.contentsOf(needs); err != nil {
		return failure{reason: reasonInvalidManifests, message: err.Error()}
	}
	for _, change := range needs {
		series := slices.DeleteFunc(slices.Clone(p.plans), func(plan *v1alpha1.InstallPlan) bool { return !complete(plan) || !lists(plan, csvName(change)) })
		if len(series) >= longestSeries {
			return failure{reason: reasonSeriesExhausted, message: seriesExhausted(csvName(change), series[len(series)-1].Name)}
		}
	}
	return failure{}
}

// unclaimed returns the changes that no subscription needs and no plan is applying: the dependencies of CSVs
// that have no subscription. OLM makes a plan only for a subscription, so they go with another's.
func (p *olmPlanner) unclaimed() (changes []resolver.Change) {
	for _, group := range p.result.Groups() {
		claimed := slices.ContainsFunc(p.subscriptions, func(s *v1alpha1.Subscription) bool { return len(without(group, p.needs[s.Name])) < len(group) })
		if !claimed && !p.beingApplied(group) && p.obstacle(group).reason == "" {
			changes = append(changes, group...)
		}
	}
	return changes
}

// planOf returns the plan that a subscription refers to, or nil if there is none or it has gone.
func (p *olmPlanner) planOf(s *v1alpha1.Subscription) *v1alpha1.InstallPlan {
	if s.Status.InstallPlanRef == nil {
		return nil
	}
	return p.ns.Plans[s.Status.InstallPlanRef.Name].Object
}

func (p *olmPlanner) awaitsApproval(s *v1alpha1.Subscription) bool {
	plan := p.planOf(s)
	return plan != nil && !plan.Spec.Approved && p.needs[s.Name] != nil
}

// planStands reports whether a subscription's plan has yet to install all that it needs. One that has failed
// stands until it is deleted. One that awaits approval must hold nothing more.
func (p *olmPlanner) planStands(s *v1alpha1.Subscription) bool {
	plan := p.planOf(s)
	verdict, _ := p.result.Verdict(s.Name)
	switch {
	case plan == nil || complete(plan) || plan.Status.Phase == v1alpha1.InstallPlanPhaseNone:
		return false
	case s.Status.CurrentCSV != text.Status(verdict.Bundle.Name()):
		return false
	case slices.ContainsFunc(p.needs[s.Name], func(c resolver.Change) bool { return !lists(plan, csvName(c)) }):
		return false
	default:
		return plan.Spec.Approved || !p.holdsMoreThanNeeded(plan)
	}
}

// holdsMoreThanNeeded reports whether a plan would install something that none of its subscriptions needs, such as
// a dependency that has since been upgraded. It counts, since the CSV in an image may not have its bundle's name.
func (p *olmPlanner) holdsMoreThanNeeded(plan *v1alpha1.InstallPlan) bool {
	needed := map[string]bool{}
	for _, s := range p.subscriptions {
		if p.planOf(s) != plan {
			continue
		}
		// An outage or a lack of time is no evidence against a plan.
		if v, _ := p.result.Verdict(s.Name); upgrades.Waits(v) || v.Reason == resolver.ReasonUndecided {
			return false
		}
		for _, change := range p.needs[s.Name] {
			if lists(plan, csvName(change)) {
				needed[csvName(change)] = true
			}
		}
	}
	return len(slices.DeleteFunc(slices.Clone(plan.Spec.ClusterServiceVersionNames), p.hasCSV)) > len(needed)
}

// awaitsRunningPlan reports whether a subscription's last plan, or one with something that it needs,
// is being applied. Two plans that write the same objects at once can undo each other's work.
func (p *olmPlanner) awaitsRunningPlan(s *v1alpha1.Subscription) bool {
	own := p.planOf(s)
	return own != nil && running(own) || p.beingApplied(p.needs[s.Name])
}

func (p *olmPlanner) beingApplied(changes []resolver.Change) bool {
	return slices.ContainsFunc(p.plans, func(plan *v1alpha1.InstallPlan) bool {
		return running(plan) && slices.ContainsFunc(changes, func(c resolver.Change) bool { return lists(plan, csvName(c)) })
	})
}

// running reports whether OLM is applying a plan. It may retry one that has met an error for ever, so that does not count.
func running(plan *v1alpha1.InstallPlan) bool {
	return plan.Spec.Approved && plan.Status.Phase != v1alpha1.InstallPlanPhaseNone && !ended(plan) && plan.Status.Message == ""
}

// lists reports whether a plan of OLM's installs a bundle.
func lists(plan *v1alpha1.InstallPlan, bundle string) bool {
	return slices.Contains(plan.Spec.ClusterServiceVersionNames, bundle) ||
		slices.ContainsFunc(plan.Status.BundleLookups, func(l v1alpha1.BundleLookup) bool { return l.Identifier == bundle })
}

func csvName(change resolver.Change) string { return text.Status(change.Bundle.Name()) }

// without returns the changes that are not among the others.
func without(changes, others []resolver.Change) []resolver.Change {
	return slices.DeleteFunc(slices.Clone(changes), func(c resolver.Change) bool {
		return slices.ContainsFunc(others, func(other resolver.Change) bool { return other.Bundle == c.Bundle })
	})
}

package output

import (
	"maps"
	"slices"
	"strings"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/resolver"
	"github.com/bulkhead/bulkhead/resolver/internal/upgrades"
)

// planner decides which plans a namespace should have. Its indexes keep the cost
// of a group in proportion to that group.
type planner struct {
	*report
	// existing are the plans that were made here, by name.
	existing []*v1alpha1.InstallPlan
	named    map[string]*v1alpha1.InstallPlan
	// underWay has, for a change's digest, the committed plans that list it and are not complete.
	underWay    map[string][]*v1alpha1.InstallPlan
	subscribers map[string][]*v1alpha1.Subscription // by package

	// wanted has the names of the plans to keep, and planOf the plan of each subscription that moves.
	wanted map[string]bool
	planOf map[string]*v1alpha1.InstallPlan
	// pinned has the name of the plan that a subscription must keep, whatever its verdict.
	pinned map[string]string
	// postponed has the subscriptions of the groups that were given no plan.
	postponed map[string]bool
}

func (r *report) newPlanner(subscriptions []*v1alpha1.Subscription) *planner {
	p := &planner{
		report: r, named: map[string]*v1alpha1.InstallPlan{}, underWay: map[string][]*v1alpha1.InstallPlan{},
		subscribers: map[string][]*v1alpha1.Subscription{}, wanted: map[string]bool{}, planOf: map[string]*v1alpha1.InstallPlan{},
		postponed: map[string]bool{},
	}
	p.existing = slices.DeleteFunc(slices.Clone(r.options.InstallPlans), func(plan *v1alpha1.InstallPlan) bool { return plan.Labels[ManagedLabel] != "true" })
	slices.SortFunc(p.existing, func(a, b *v1alpha1.InstallPlan) int { return strings.Compare(a.Name, b.Name) })
	for _, plan := range p.existing {
		p.named[plan.Name] = plan
		if r.committed(plan) && plan.Status.Phase != v1alpha1.InstallPlanPhaseNone && !complete(plan) {
			for _, d := range listedChanges(plan) {
				p.underWay[d] = append(p.underWay[d], plan)
			}
		}
	}
	p.pinned = p.pins()
	for _, s := range subscriptions {
		if s.Spec != nil {
			p.subscribers[s.Spec.Package] = append(p.subscribers[s.Spec.Package], s)
		}
		// An outage, a restart or a lack of time is no evidence against a plan.
		verdict, _ := r.result.Verdict(s.Name)
		if s.Status.InstallPlanRef != nil && (upgrades.Waits(verdict) || p.pinned[s.Name] != "") {
			p.wanted[s.Status.InstallPlanRef.Name] = true
		}
	}
	return p
}

// pins keeps the pending plans while the subscription of one is undecided. The others
// were resolved as if it stood still, so their verdicts may be due to that alone. That
// cannot be so for a plan with a bundle that its subscription no longer asks for.
func (p *planner) pins() map[string]string {
	pending, obsolete := map[string]string{}, map[string]bool{}
	for _, s := range p.request.Subscriptions {
		object := p.ns.Subscriptions[s.Name].Object
		if object == nil || object.Status.InstallPlanRef == nil {
			continue
		}
		if plan := object.Status.InstallPlanRef.Name; p.named[plan] != nil && p.awaitsPlan(&object.Status) {
			pending[s.Name], obsolete[plan] = plan, obsolete[plan] || !p.mayOffer(s, s.CurrentCSV)
		}
	}
	maps.DeleteFunc(pending, func(_, plan string) bool { return obsolete[plan] })
	for name := range pending {
		if verdict, _ := p.result.Verdict(name); verdict.Reason == resolver.ReasonUndecided {
			return pending
		}
	}
	return nil
}

// mayOffer reports whether a subscription's channel has the bundle, or cannot be read.
func (p *planner) mayOffer(s resolver.Subscription, bundle string) bool {
	view := upgrades.View(p.request.Catalogs, s.Catalog)
	return !view.Usable() || slices.ContainsFunc(upgrades.Followed(view.Snapshot.Package(s.Package), s), func(c *catalog.Channel) bool { return c.Bundle(bundle) != nil })
}

// assign gives a group its plan, or none if that would take a pinned subscription from another.
func (p *planner) assign(group []resolver.Change) *v1alpha1.InstallPlan {
	var moving []string
	for _, change := range group {
		moving = append(moving, change.Subscriptions...)
	}
	plan := p.installPlan(group, moving)
	if slices.ContainsFunc(moving, func(name string) bool { return p.pinned[name] != "" && p.pinned[name] != plan.Name }) {
		for _, name := range moving {
			p.postponed[name] = true
		}
		return nil
	}
	p.wanted[plan.Name] = true
	for _, name := range moving {
		p.planOf[name] = plan
	}
	return plan
}

// untouched reports whether a subscription's progress is to stay as it is recorded.
func (p *planner) untouched(subscription string) bool {
	return p.postponed[subscription] || p.pinned[subscription] != "" && p.planOf[subscription] == nil
}

// withdraws reports, once every group is assigned, whether an existing plan is to be deleted.
func (p *planner) withdraws(plan *v1alpha1.InstallPlan) bool {
	return !p.wanted[plan.Name] && !ended(plan) && !p.committed(plan)
}

// abandoned reports whether s was generated for a plan that will never be applied.
// Left in place, its startingCSV would pin a bundle that nothing asks for.
func (p *planner) abandoned(s *v1alpha1.Subscription) bool {
	plan := p.named[s.Annotations[generatedByAnnotation]]
	return s.Labels[ManagedLabel] == "true" && s.Status.InstalledCSV == "" && (plan == nil || p.withdraws(plan))
}

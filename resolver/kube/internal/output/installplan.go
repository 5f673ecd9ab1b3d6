package output

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"

	"github.com/bulkhead/bulkhead/internal/text"
	"github.com/bulkhead/bulkhead/resolver"
)

// changesAnnotation lists the digests of a plan's changes. The status cannot
// serve for that, since whoever applies the plan rewrites it.
const changesAnnotation = "bulkhead/changes"

// longestSeries is how many plans are made for the same changes. Without a bound, an
// applier that marks plans Complete and installs nothing would be given them for ever.
const longestSeries = 5

// installPlan returns the plan that stands for a group, existing or new. It is
// complete only if it ends a series that has reached its bound.
func (p *planner) installPlan(group []resolver.Change, moving []string) *v1alpha1.InstallPlan {
	var digests []string
	for _, change := range group {
		b := change.Bundle
		digests = append(digests, digest(change.Catalog.Namespace, change.Catalog.Name, b.Name(), b.Image(),
			replaces(change), annotationOf(b), digest(b.Manifests()...)))
	}
	slices.Sort(digests)

	// As a plan is applied its group shrinks, and what is left needs no new approval.
	for _, plan := range p.underWay[digests[0]] {
		if !slices.ContainsFunc(digests, func(d string) bool { return !slices.Contains(p.underWay[d], plan) }) {
			return plan.DeepCopy()
		}
	}

	plan := p.newPlan(group, strings.Join(digests, ","))
	// A complete plan is never applied again, so a reinstall needs another.
	for first, n := plan.Name, 2; complete(p.named[plan.Name]); n++ {
		next := fmt.Sprintf("%s-%d", first, n)
		if n > longestSeries && p.named[next] == nil {
			break
		}
		plan.Name = next
	}
	plan.Spec.Generation = p.generation(plan.Name, moving)
	if existing := p.named[plan.Name]; existing != nil {
		plan = existing.DeepCopy()
	}
	if plan.Status.Phase == v1alpha1.InstallPlanPhaseNone {
		plan.Status = planStatus(plan, group)
	}
	return plan
}

// generation is above that of each subscription's previous plan, and stays the same once they refer to this one.
func (p *planner) generation(plan string, moving []string) int {
	generation := 1
	for _, name := range moving {
		s := p.ns.Subscriptions[name].Object
		switch {
		case s == nil:
		case s.Status.InstallPlanRef != nil && s.Status.InstallPlanRef.Name == plan:
			generation = max(generation, s.Status.InstallPlanGeneration)
		default:
			generation = max(generation, s.Status.InstallPlanGeneration+1)
		}
	}
	return generation
}

// newPlan leaves subscriptions out of the name, so that it stays the same when a generated one appears.
func (p *planner) newPlan(group []resolver.Change, changes string) *v1alpha1.InstallPlan {
	plan := &v1alpha1.InstallPlan{TypeMeta: typeOf(v1alpha1.InstallPlanKind), ObjectMeta: p.managed("")}
	plan.Annotations = map[string]string{changesAnnotation: changes}
	plan.Spec.Approval, plan.Spec.Approved = v1alpha1.ApprovalAutomatic, true
	var owners []*v1alpha1.Subscription
	for _, change := range group {
		plan.Spec.ClusterServiceVersionNames = append(plan.Spec.ClusterServiceVersionNames, text.Status(change.Bundle.Name()))
		// A blocked subscription, too, has a say when its package comes as a dependency.
		owners = append(owners, p.subscribers[change.Bundle.Package()]...)
	}
	slices.SortFunc(owners, func(a, b *v1alpha1.Subscription) int { return strings.Compare(a.Name, b.Name) })
	for _, s := range owners {
		addOwner(plan, v1alpha1.SubscriptionKind, s)
		if s.GetInstallPlanApproval() == v1alpha1.ApprovalManual {
			plan.Spec.Approval, plan.Spec.Approved = v1alpha1.ApprovalManual, false
		}
	}
	plan.Name = "install-" + digest(changes, string(plan.Spec.Approval))
	return plan
}

func listedChanges(plan *v1alpha1.InstallPlan) []string {
	return strings.Split(plan.Annotations[changesAnnotation], ",")
}

// digest hashes parts so that none can run into the next.
func digest[T string | []byte](parts ...T) string {
	const size = 8
	h := sha256.New()
	for _, part := range parts {
		h.Write(fmt.Appendf(nil, "%d:%s", len(part), part))
	}
	return hex.EncodeToString(h.Sum(nil)[:size])
}

func complete(plan *v1alpha1.InstallPlan) bool {
	return plan != nil && plan.Status.Phase == v1alpha1.InstallPlanPhaseComplete
}

func ended(plan *v1alpha1.InstallPlan) bool {
	return complete(plan) || plan.Status.Phase == v1alpha1.InstallPlanPhaseFailed
}

// committed reports whether a user has approved the plan, or it has begun to be applied.
func (r *report) committed(plan *v1alpha1.InstallPlan) bool {
	return plan.Spec.Approved && (plan.Spec.Approval == v1alpha1.ApprovalManual || slices.ContainsFunc(plan.Spec.ClusterServiceVersionNames, r.hasCSV))
}

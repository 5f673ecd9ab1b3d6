package kube

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"

	"github.com/bulkhead/bulkhead/resolver"
)

// changesAnnotation lists the digests of a plan's changes. The status cannot
// serve for that, since whoever applies the plan rewrites it.
const changesAnnotation = "bulkhead/changes"

// installPlan returns the plan that stands for a group, existing or new.
func (r *report) installPlan(group []resolver.Change) *v1alpha1.InstallPlan {
	var digests []string
	for _, change := range group {
		b := change.Bundle
		digests = append(digests, digest(change.Catalog.Namespace, change.Catalog.Name, b.Name(), b.Image(),
			replaces(change), annotationOf(b), digest(b.Manifests()...)))
	}
	slices.Sort(digests)

	// As a plan is applied its group shrinks, and what is left needs no new approval.
	for _, plan := range r.managedPlans() {
		listed := strings.Split(plan.Annotations[changesAnnotation], ",")
		covers := !slices.ContainsFunc(digests, func(d string) bool { return !slices.Contains(listed, d) })
		if covers && r.committed(plan) && plan.Status.Phase != v1alpha1.InstallPlanPhaseNone && plan.Status.Phase != v1alpha1.InstallPlanPhaseComplete {
			return plan.DeepCopy()
		}
	}

	plan := r.newPlan(group, strings.Join(digests, ","))
	name, existing := plan.Name, r.managedPlan(plan.Name)
	// A complete plan is never applied again, so a reinstall needs another.
	for n := 2; existing != nil && existing.Status.Phase == v1alpha1.InstallPlanPhaseComplete; n++ {
		plan.Name = fmt.Sprintf("%s-%d", name, n)
		existing = r.managedPlan(plan.Name)
	}
	if existing != nil {
		plan = existing.DeepCopy()
	}
	if plan.Status.Phase == v1alpha1.InstallPlanPhaseNone {
		plan.Status = planStatus(plan, group)
	}
	return plan
}

// newPlan leaves subscriptions out of the name, so that it stays the same when a generated one appears.
func (r *report) newPlan(group []resolver.Change, changes string) *v1alpha1.InstallPlan {
	plan := &v1alpha1.InstallPlan{TypeMeta: typeOf(v1alpha1.InstallPlanKind), ObjectMeta: r.managed("")}
	plan.Annotations = map[string]string{changesAnnotation: changes}
	plan.Spec.Approval, plan.Spec.Approved = v1alpha1.ApprovalAutomatic, true
	for _, change := range group {
		plan.Spec.ClusterServiceVersionNames = append(plan.Spec.ClusterServiceVersionNames, statusText(change.Bundle.Name()))
	}
	for _, s := range byName(r.ns.subscriptions) {
		// A blocked subscription, too, has a say when its package comes as a dependency.
		if s.Spec == nil || !slices.ContainsFunc(group, func(c resolver.Change) bool { return c.Bundle.Package() == s.Spec.Package }) {
			continue
		}
		addOwner(plan, v1alpha1.SubscriptionKind, s)
		if s.GetInstallPlanApproval() == v1alpha1.ApprovalManual {
			plan.Spec.Approval, plan.Spec.Approved = v1alpha1.ApprovalManual, false
		}
	}
	plan.Name = "install-" + digest(changes, string(plan.Spec.Approval))
	return plan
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

// managedPlans returns the existing plans that were made here, by name.
func (r *report) managedPlans() []*v1alpha1.InstallPlan {
	plans := slices.DeleteFunc(slices.Clone(r.options.InstallPlans), func(p *v1alpha1.InstallPlan) bool { return p.Labels[ManagedLabel] != "true" })
	slices.SortFunc(plans, func(a, b *v1alpha1.InstallPlan) int { return strings.Compare(a.Name, b.Name) })
	return plans
}

func (r *report) managedPlan(name string) *v1alpha1.InstallPlan {
	return planNamed(r.managedPlans(), name)
}

func planNamed(plans []*v1alpha1.InstallPlan, name string) *v1alpha1.InstallPlan {
	if i := slices.IndexFunc(plans, func(p *v1alpha1.InstallPlan) bool { return p.Name == name }); i >= 0 {
		return plans[i]
	}
	return nil
}

// committed reports whether a user has approved the plan, or it has begun to be applied.
func (r *report) committed(plan *v1alpha1.InstallPlan) bool {
	return plan.Spec.Approved && (plan.Spec.Approval == v1alpha1.ApprovalManual || slices.ContainsFunc(plan.Spec.ClusterServiceVersionNames, r.hasCSV))
}

func (r *report) withdrawn(wanted []*v1alpha1.InstallPlan) (plans []*v1alpha1.InstallPlan) {
	// An outage or a restart is no evidence against a plan.
	awaited := map[string]bool{}
	for _, s := range byName(r.ns.subscriptions) {
		if verdict, _ := r.result.Verdict(s.Name); waits(verdict) && s.Status.InstallPlanRef != nil {
			awaited[s.Status.InstallPlanRef.Name] = true
		}
	}
	for _, plan := range r.managedPlans() {
		ended := plan.Status.Phase == v1alpha1.InstallPlanPhaseComplete || plan.Status.Phase == v1alpha1.InstallPlanPhaseFailed
		if planNamed(wanted, plan.Name) == nil && !awaited[plan.Name] && !ended && !r.committed(plan) {
			plans = append(plans, plan.DeepCopy())
		}
	}
	return plans
}

// abandoned reports whether s was generated for a plan that will never be applied.
// Left in place, its startingCSV would pin a bundle that nothing asks for.
func (r *report) abandoned(s *v1alpha1.Subscription, withdrawn []*v1alpha1.InstallPlan) bool {
	plan := s.Annotations[generatedByAnnotation]
	return s.Labels[ManagedLabel] == "true" && s.Status.InstalledCSV == "" && (r.managedPlan(plan) == nil || planNamed(withdrawn, plan) != nil)
}

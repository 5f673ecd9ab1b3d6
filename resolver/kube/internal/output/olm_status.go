package output

import (
	"strings"
	"time"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"

	"github.com/bulkhead/bulkhead/internal/text"
	"github.com/bulkhead/bulkhead/resolver"
	"github.com/bulkhead/bulkhead/resolver/kube/internal/store"
)

// ConditionBlocked takes the place of ResolutionFailed where OLM writes the statuses,
// since OLM clears that from all subscriptions when any makes progress. It is True or absent.
const ConditionBlocked v1alpha1.SubscriptionConditionType = "ResolutionBlocked"

// Steps turns the result of a request, which came from [kube.Objects.Request], into what
// OLM's catalog operator expects of a resolver: the contents of one InstallPlan, and
// the Subscriptions whose status it is to write. The caller owns them.
//
// OLM points every Subscription that it is given at the plan. So while any status
// is out of date, Steps returns only statuses. Once they are written, it returns
// one plan at a time with the Subscriptions that it is for, and after that nothing.
func Steps(o *store.Store, request resolver.Request, result *resolver.Result, now time.Time) ([]*v1alpha1.Step, []v1alpha1.BundleLookup, []*v1alpha1.Subscription) {
	p := newReport(o, request, result, Options{Now: now}).newOLMPlanner()
	next := p.nextPlan()
	var outdated, moving []*v1alpha1.Subscription
	for _, before := range store.ByName(p.ns.Subscriptions) {
		verdict, ok := result.Verdict(before.Name)
		if !ok {
			continue
		}
		s := before.DeepCopy()
		recordInstalled(&s.Status, verdict)
		p.referToAppliedPlan(s)
		nameUnhealthyCatalogs(s)
		p.setBlocked(&s.Status, verdict, next.obstacles[s.Name])
		switch {
		case !equality.Semantic.DeepEqual(s.Status, before.Status):
			outdated = append(outdated, s)
		case next.subscriptions[s.Name]:
			s.Status.CurrentCSV = text.Status(verdict.Bundle.Name())
			p.setBlocked(&s.Status, verdict, failure{})
			moving = append(moving, s)
		}
	}
	if outdated != nil || moving == nil {
		return nil, nil, outdated
	}
	return v1alpha1.OrderSteps(next.steps), next.lookups, moving
}

// recordInstalled makes an adoption last. OLM derives the state from currentCSV. Setting that also
// ends a wait for any earlier plan, whose CSV would not replace the adopted one.
func recordInstalled(status *v1alpha1.SubscriptionStatus, v resolver.Verdict) {
	if v.Adopted {
		status.InstalledCSV = v.Installed.Name()
	}
	if v.Adopted || v.Installed != nil && status.CurrentCSV == "" {
		status.CurrentCSV = v.Installed.Name()
	}
}

// referToAppliedPlan ends the wait of a subscription whose CSV came with another's plan.
func (p *olmPlanner) referToAppliedPlan(s *v1alpha1.Subscription) {
	if own := p.planOf(s); own == nil || own.Spec.Approved || p.needs[s.Name] != nil || !p.hasCSV(s.Status.CurrentCSV) || !lists(own, s.Status.CurrentCSV) {
		return
	}
	for _, plan := range p.plans {
		if plan.Spec.Approved && lists(plan, s.Status.CurrentCSV) {
			s.Status.InstallPlanRef = reference(v1alpha1.InstallPlanKind, plan.Namespace, plan.Name)
			s.Status.InstallPlanRef.UID = plan.UID
			s.Status.Install = v1alpha1.NewInstallPlanReference(s.Status.InstallPlanRef)
		}
	}
}

// nameUnhealthyCatalogs words CatalogSourcesUnhealthy when the subscription's own catalog is healthy. OLM
// then keeps whatever message there is, even "all available catalogsources are healthy".
func nameUnhealthyCatalogs(s *v1alpha1.Subscription) {
	var unhealthy []string
	ownIsHealthy := false
	for _, entry := range s.Status.CatalogHealth {
		switch ref := entry.CatalogSourceRef; {
		case ref == nil:
		case !entry.Healthy:
			unhealthy = append(unhealthy, ref.Namespace+"/"+ref.Name)
		case s.Spec != nil && ref.Namespace == s.Spec.CatalogSourceNamespace && ref.Name == s.Spec.CatalogSource:
			ownIsHealthy = true
		}
	}
	condition := s.Status.GetCondition(v1alpha1.SubscriptionCatalogSourcesUnhealthy)
	if ownIsHealthy && unhealthy != nil && condition.Status == corev1.ConditionTrue {
		condition.Message = text.Status("unhealthy: " + strings.Join(unhealthy, ", "))
		s.Status.SetCondition(condition)
	}
}

// setBlocked sets a verdict's conditions. The obstacle is why it gets no plan, if it needs one.
func (r *report) setBlocked(status *v1alpha1.SubscriptionStatus, v resolver.Verdict, obstacle failure) {
	if r.awaitsFirstLoad(v) {
		return
	}
	failed := obstacle.and(r.failureOf(v))
	status.RemoveConditions(v1alpha1.SubscriptionResolutionFailed)
	r.setAlert(status, ConditionBlocked, failed.reason, failed.message)
	r.setNotices(status, v, failed)
}

package olmv0

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	corev1 "k8s.io/api/core/v1"

	"github.com/bulkhead/bulkhead/internal/text"
	"github.com/bulkhead/bulkhead/resolver"
	"github.com/bulkhead/bulkhead/resolver/finding"
	"github.com/bulkhead/bulkhead/resolver/kube/internal/store"
)

// readPlans reports each subscription's InstallPlan, from the plan itself or else from the subscription's conditions.
func (in *inspection) readPlans(l *findingList) {
	for _, s := range store.ByName(in.ns.Subscriptions) {
		v, resolved := in.first.Answer.Verdict(s.Name)
		if !resolved {
			continue
		}
		plan := in.planOf(s)
		if plan.Status.Phase == v1alpha1.InstallPlanPhaseNone && plan.Name != "" && !in.hasPlans {
			in.skipped.add(skippedCheck{lackPlans, in.namespace})
		}
		cause := finding.Reference{Kind: v1alpha1.InstallPlanKind, Namespace: in.namespace, Name: plan.Name}
		unpacking, unpackFailed := unpackFailure(s, plan)
		if unpackFailed {
			l.addFor(v, finding.Finding{
				Code: finding.UnpackFailed, Severity: resolver.SeverityError, Cause: in.subscriptionReference(s.Name), Message: unpacking,
				Next: "make sure that the bundle's image can be pulled, then delete its unpack Job and ConfigMap in the catalog's namespace",
			})
		}
		if message, failed := planFailure(s, plan); failed {
			l.addFor(v, finding.Finding{
				Code: finding.PlanFailed, Severity: resolver.SeverityError, Cause: cause, Message: message, Consequence: unpackFailed,
				Next: cmp.Or(in.diagnose(in.ns.CSVs[s.Status.CurrentCSV].Object, finding.StoredVersionDropped).next, "remove that cause") +
					"; OLM never retries a plan, so afterwards delete the Subscription and its CSVs, and subscribe again",
			})
		}
		if in.awaitsDeletedPlan(s, plan) {
			l.addFor(v, finding.Finding{
				Code: finding.PlanFailed, Severity: resolver.SeverityError, Cause: cause,
				Message: wordPlan(plan) + " was deleted before it installed " + s.Status.CurrentCSV + " (InstallPlanMissing)",
				Next:    "OLM makes no other plan for it, so delete the Subscription and its CSV, if any, and subscribe again",
			})
		} else if awaitsApproval(s, plan) {
			next, action := in.approval(l, plan)
			l.add(s.Name, finding.Finding{
				Code: finding.AwaitingApproval, Severity: resolver.SeverityWarning, Cause: cause,
				Message: in.wordWaiting(s, plan), Next: next, Action: action,
			})
		}
	}
}

// planOf returns the plan that a subscription refers to. One that is absent has at most a name.
func (in *inspection) planOf(s *v1alpha1.Subscription) *v1alpha1.InstallPlan {
	absent := new(v1alpha1.InstallPlan)
	if s.Status.InstallPlanRef != nil {
		absent.Name = s.Status.InstallPlanRef.Name
	} else if s.Status.Install != nil {
		absent.Name = s.Status.Install.Name
	}
	plan := in.ns.Plans[absent.Name].Object
	if plan == nil {
		return absent
	}
	return plan
}

// concerns reports whether a plan has anything for the subscription. OLM can point bystanders at it too.
func concerns(plan *v1alpha1.InstallPlan, s *v1alpha1.Subscription) bool {
	names, current := plan.Spec.ClusterServiceVersionNames, s.Status.CurrentCSV
	return len(names) == 0 || current == "" || current != s.Status.InstalledCSV || slices.Contains(names, current)
}

func wordPlan(plan *v1alpha1.InstallPlan) string {
	if plan.Name == "" {
		return "its InstallPlan"
	}
	return "InstallPlan " + plan.Name
}

func unpackFailure(s *v1alpha1.Subscription, plan *v1alpha1.InstallPlan) (message string, failed bool) {
	if c, ok := raised(s, v1alpha1.SubscriptionBundleUnpackFailed); ok {
		return quote("OLM could not unpack a bundle", c.Reason, c.Message), true
	}
	for _, lookup := range plan.Status.BundleLookups {
		if c := lookup.GetCondition(v1alpha1.BundleLookupFailed); c.Status == corev1.ConditionTrue && concerns(plan, s) {
			return quote("OLM could not unpack "+lookup.Identifier, c.Reason, c.Message), true
		}
	}
	return "", false
}

func planFailure(s *v1alpha1.Subscription, plan *v1alpha1.InstallPlan) (message string, failed bool) {
	statement := wordPlan(plan) + " has failed"
	recorded, failed := raised(s, v1alpha1.SubscriptionInstallPlanFailed)
	installed := plan.Status.GetCondition(v1alpha1.InstallPlanInstalled)
	return quote(statement, cmp.Or(string(installed.Reason), recorded.Reason), cmp.Or(installed.Message, plan.Status.Message, recorded.Message)),
		concerns(plan, s) && (failed || plan.Status.Phase == v1alpha1.InstallPlanPhaseFailed)
}

// awaitsDeletedPlan needs more than the condition, which OLM also sets when it clears away a plan that is complete.
func (in *inspection) awaitsDeletedPlan(s *v1alpha1.Subscription, plan *v1alpha1.InstallPlan) bool {
	_, missing := raised(s, v1alpha1.SubscriptionInstallPlanMissing)
	current := s.Status.CurrentCSV
	return missing && plan.Status.Phase == v1alpha1.InstallPlanPhaseNone && current != s.Status.InstalledCSV && in.ns.CSVs[current].Object == nil
}

func awaitsApproval(s *v1alpha1.Subscription, plan *v1alpha1.InstallPlan) bool {
	if plan.Status.Phase != v1alpha1.InstallPlanPhaseNone {
		return plan.Status.Phase == v1alpha1.InstallPlanPhaseRequiresApproval && !plan.Spec.Approved && concerns(plan, s)
	}
	c, pending := raised(s, v1alpha1.SubscriptionInstallPlanPending)
	return pending && c.Reason == string(v1alpha1.InstallPlanPhaseRequiresApproval)
}

func (in *inspection) wordWaiting(s *v1alpha1.Subscription, plan *v1alpha1.InstallPlan) string {
	message := wordPlan(plan) + " waits (RequiresApproval)"
	if names := cmp.Or(text.List(plan.Spec.ClusterServiceVersionNames, "and", 3), s.Status.CurrentCSV); names != "" {
		message += " to install " + names
	}
	if isManual(s) {
		return message
	}
	for _, other := range store.ByName(in.ns.Subscriptions) {
		if isManual(other) {
			return fmt.Sprintf("%s; this Subscription is Automatic, but %q is Manual, and OLM makes one plan for both", message, other.Name)
		}
	}
	return message + "; the Subscription has since become Automatic, which approves no existing plan"
}

func isManual(s *v1alpha1.Subscription) bool {
	return s.Spec != nil && s.GetInstallPlanApproval() == v1alpha1.ApprovalManual
}

func (in *inspection) approval(l *findingList, plan *v1alpha1.InstallPlan) (next string, action finding.Action) {
	for _, change := range in.first.Answer.Changes {
		name, planned := change.Bundle.Name(), plan.Spec.ClusterServiceVersionNames
		for _, subscription := range l.concerned(name) {
			_, fails := l.firstError(subscription, func(f finding.Finding) bool { return f.Cause == in.csvReference(name) })
			if fails && (len(planned) == 0 || slices.Contains(planned, name)) {
				return "do not approve it yet: " + name + " will fail", action
			}
		}
	}
	// A name that no API server would take could be read as a flag.
	if !validName(plan.Name) || !validName(in.namespace) {
		return "set the plan's spec.approved to true", action
	}
	return "approve the plan", finding.Action{
		Kubectl: []string{"-n", in.namespace, "patch", "installplan", plan.Name, "--type", "merge", "-p", `{"spec":{"approved":true}}`},
	}
}

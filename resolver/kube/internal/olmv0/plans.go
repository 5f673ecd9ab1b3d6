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
	waiting := map[string]finding.Finding{}
	for _, s := range store.ByName(in.ns.Subscriptions) {
		v, resolved := in.first.Answer.Verdict(s.Name)
		if !resolved {
			continue
		}
		plan := in.planOf(s)
		if plan.Status.Phase == v1alpha1.InstallPlanPhaseNone && plan.Name != "" && !in.input.hasPlans {
			in.skipped.add(skippedCheck{lackPlans, in.namespace})
		}
		cause := finding.Reference{Kind: v1alpha1.InstallPlanKind, Namespace: in.namespace, Name: plan.Name}
		if message, failed := unpackFailure(s, plan); failed {
			l.addFor(v, finding.Finding{
				Code: finding.UnpackFailed, Severity: resolver.SeverityError, Cause: in.namespaceReference(), Message: message,
				Next: "make sure that the bundle's image can be pulled, then delete its unpack Job and ConfigMap in the catalog's namespace",
			})
		}
		if message, failed := planFailure(s, plan); failed {
			f := in.failedPlan(s, plan, finding.Finding{Code: finding.PlanFailed, Severity: resolver.SeverityError, Cause: cause, Message: message})
			if root, found := l.firstError(s.Name, hasCode(finding.UnpackFailed)); found {
				f.Consequence, f.Next = true, root.Next+"; then "+in.retry(s, plan).text
			}
			l.addFor(v, f)
		}
		if in.awaitsDeletedPlan(s, plan) {
			step := in.patchSubscription("clear that plan from the Subscription's status, and OLM makes a new one", s.Name,
				patchStatus(members{"installPlanRef": nil, "installplan": nil, "currentCSV": nil, "state": nil}))
			l.addFor(v, step.in(finding.Finding{
				Code: finding.PlanFailed, Severity: resolver.SeverityError, Cause: cause,
				Message: wordPlan(plan) + " was deleted before it installed " + s.Status.CurrentCSV + ", and OLM still waits for it (InstallPlanMissing)",
			}))
		} else if awaitsApproval(s, plan) {
			if _, known := waiting[plan.Name]; !known || plan.Status.Phase == v1alpha1.InstallPlanPhaseNone {
				waiting[plan.Name] = in.waitingPlan(l, s, plan, cause)
			}
			l.add(s.Name, waiting[plan.Name])
		}
	}
}

// failedPlan gives the cure and then the way to try again, since OLM never does that by itself.
func (in *inspection) failedPlan(s *v1alpha1.Subscription, plan *v1alpha1.InstallPlan, f finding.Finding) finding.Finding {
	previous := s.Status.InstalledCSV
	csv := in.ns.CSVs[s.Status.CurrentCSV].Object
	if csv != nil {
		previous = csv.Spec.Replaces
	}
	_, message := planError(s, plan)
	cure := cmp.Or(in.cureFor(message).text, in.diagnose(csv, finding.StoredVersionDropped).next)
	step := in.retry(s, plan)
	if cure != "" {
		step.text = cure + "; then " + step.text
	} else {
		step.text = "correct the object that the message names, or wait for a passing fault to end; then " + step.text
	}
	if skipper := in.skipperOf(in.subscription(s.Name), s.Status.CurrentCSV, previous); skipper != nil {
		f.Message += "; a later release, " + text.Bundle(skipper) + ", skips " + s.Status.CurrentCSV
	}
	return step.in(f)
}

// retry runs a failed plan again, and leaves the installed operator alone. OLM replaces a
// deleted plan only while the Subscription still waits for its CSV.
func (in *inspection) retry(s *v1alpha1.Subscription, plan *v1alpha1.InstallPlan) nextStep {
	exists := func(name string) bool { return in.ns.CSVs[name].Object != nil }
	if exists(s.Status.CurrentCSV) || slices.ContainsFunc(plan.Spec.ClusterServiceVersionNames, exists) ||
		in.first.State.FailForward || !in.input.listed(v1alpha1.ClusterServiceVersionKind) {
		return kubectl("set the plan's status.phase back to Installing, which makes OLM run it again", in.namespace, "patch installplan", plan.Name,
			patchStatus(members{"phase": v1alpha1.InstallPlanPhaseInstalling})...)
	}
	return in.replacePlan(plan)
}

func (in *inspection) replacePlan(plan *v1alpha1.InstallPlan) nextStep {
	return kubectl("delete the plan, and OLM makes a new one", in.namespace, "delete installplan", plan.Name)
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
	_, failed = raised(s, v1alpha1.SubscriptionInstallPlanFailed)
	if plan.Status.Phase != v1alpha1.InstallPlanPhaseNone {
		failed = plan.Status.Phase == v1alpha1.InstallPlanPhaseFailed // the condition lags behind the plan
	}
	reason, message := planError(s, plan)
	return quote(wordPlan(plan)+" has failed", reason, message), failed && concerns(plan, s)
}

func planError(s *v1alpha1.Subscription, plan *v1alpha1.InstallPlan) (reason, message string) {
	recorded, _ := raised(s, v1alpha1.SubscriptionInstallPlanFailed)
	installed := plan.Status.GetCondition(v1alpha1.InstallPlanInstalled)
	return cmp.Or(string(installed.Reason), recorded.Reason), cmp.Or(installed.Message, plan.Status.Message, recorded.Message)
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

// waitingPlan words a plan alike for all the subscriptions that it moves.
func (in *inspection) waitingPlan(l *findingList, s *v1alpha1.Subscription, plan *v1alpha1.InstallPlan, cause finding.Reference) finding.Finding {
	planned := plan.Spec.ClusterServiceVersionNames
	if len(planned) == 0 && s.Status.CurrentCSV != "" {
		planned = []string{s.Status.CurrentCSV}
	}
	f := finding.Finding{Code: finding.AwaitingApproval, Severity: resolver.SeverityWarning, Cause: cause, Bundles: planned, Message: wordPlan(plan) + " waits (RequiresApproval)"}
	if len(planned) > 0 {
		f.Message += " to install " + text.List(planned, "and", 3)
	}
	var moved []string
	for _, other := range store.ByName(in.ns.Subscriptions) {
		if other == s || in.planOf(other).Name == plan.Name && awaitsApproval(other, plan) {
			moved = append(moved, fmt.Sprintf("%q", other.Name))
		}
	}
	if len(moved) > 1 {
		f.Message += ", which moves subscriptions " + text.List(moved, "and", 5)
	}
	if in.manual == nil {
		f.Message += "; the Subscription has since become Automatic, which approves no existing plan"
	}
	if stale := in.staleness(l, planned); stale != "" {
		f.Message += "; it is out of date: " + stale
		return in.replacePlan(plan).in(f)
	}
	for _, change := range in.first.Answer.Changes {
		name := change.Bundle.Name()
		for _, subscription := range l.users.concerned(name) {
			root, fails := l.firstError(subscription, hasCause(in.csvReference(name)))
			if fails && root.Code != finding.SelectorChanged && (len(planned) == 0 || slices.Contains(planned, name)) {
				return advice("do not approve it yet: " + name + " will fail; if the cure is another bundle, delete the plan then, and OLM makes a new one").in(f)
			}
		}
	}
	return kubectl("approve the plan", in.namespace, "patch installplan", plan.Name, patchSpec(members{"approved": true})...).in(f)
}

// staleness says how OLM would now choose otherwise than a plan did, or returns "".
func (in *inspection) staleness(l *findingList, planned []string) string {
	for _, name := range planned {
		for _, subscription := range l.users.holders[name] {
			v, _ := in.first.Answer.Verdict(subscription)
			switch {
			case slices.Contains(planned, nameOf(v.Bundle)) || v.Provisional != nil:
			case moves(v):
				return "OLM would now take " + text.Bundle(v.Bundle)
			case v.Outcome == resolver.OutcomeUpToDate:
				return "OLM would now keep " + text.Bundle(v.Bundle)
			}
		}
	}
	return ""
}

func firstManual(ns *store.Namespace) (first *v1alpha1.Subscription) {
	for _, s := range ns.Subscriptions {
		if isManual(s.Object) && (first == nil || s.Object.Name < first.Name) {
			first = s.Object
		}
	}
	return first
}

func isManual(s *v1alpha1.Subscription) bool {
	return s != nil && s.Spec != nil && s.GetInstallPlanApproval() == v1alpha1.ApprovalManual
}

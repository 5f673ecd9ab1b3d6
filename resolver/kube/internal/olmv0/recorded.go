package olmv0

import (
	"cmp"
	"context"
	"slices"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	corev1 "k8s.io/api/core/v1"

	"github.com/bulkhead/bulkhead/internal/text"
	"github.com/bulkhead/bulkhead/resolver"
	"github.com/bulkhead/bulkhead/resolver/finding"
	"github.com/bulkhead/bulkhead/resolver/kube/internal/store"
)

// quote appends OLM's own reason and message to a statement.
func quote[R ~string](statement string, reason R, message string) string {
	if reason != "" {
		statement += " (" + string(reason) + ")"
	}
	if message != "" {
		statement += ": " + text.Fold(message)
	}
	return statement
}

// raised returns a subscription's condition, and whether it is True.
func raised(s *v1alpha1.Subscription, kind v1alpha1.SubscriptionConditionType) (v1alpha1.SubscriptionCondition, bool) {
	if s == nil {
		return v1alpha1.SubscriptionCondition{}, false
	}
	condition := s.Status.GetCondition(kind)
	return condition, condition.Status == corev1.ConditionTrue
}

// readCSVs reports the CSVs that are stuck, and those that should exist and do not.
func (in *inspection) readCSVs(ctx context.Context, l *findingList) {
	if !in.listed(v1alpha1.ClusterServiceVersionKind) {
		in.skipped.add(skippedCheck{lackCSVStatus, in.namespace})
		return
	}
	for _, csv := range store.ByName(in.ns.CSVs) {
		if csv.Status.Phase != v1alpha1.CSVPhaseFailed && !lacksRequirements(csv) {
			continue
		}
		f := in.stuckCSV(ctx, csv)
		for _, subscription := range l.holders[csv.Name] {
			if plan, failed := l.firstError(subscription, hasCode(finding.PlanFailed)); failed && f.Code == finding.CSVPending {
				f.Next, f.Consequence = plan.Next, true
			}
		}
		l.addAbout(csv.Name, f)
	}
	for _, s := range in.first.State.Subscriptions {
		if v, _ := in.first.Answer.Verdict(s.Name); s.InstalledCSV != "" && in.ns.CSVs[s.InstalledCSV].Object == nil && in.ns.CSVs[s.CurrentCSV].Object == nil {
			l.addFor(v, in.missingCSV(l, s, v))
		}
	}
}

// stuckCSV quotes OLM on a CSV that has failed or is pending, and adds what the foreseen rules know of the cause.
func (in *inspection) stuckCSV(ctx context.Context, csv *v1alpha1.ClusterServiceVersion) finding.Finding {
	f := finding.Finding{Code: finding.CSVFailed, Severity: resolver.SeverityError, Cause: in.csvReference(csv.Name)}
	subject := "CSV " + csv.Name
	if csv.Spec.Replaces != csv.Name && in.ns.CSVs[csv.Spec.Replaces].Object != nil {
		subject += ", the upgrade from " + csv.Spec.Replaces + ","
	}
	f.Message = quote(subject+" has failed", csv.Status.Reason, csv.Status.Message)
	var cause failure
	switch {
	case lacksRequirements(csv):
		version := in.diagnose(csv, finding.KubeVersion)
		f.Code, f.Message = finding.CSVPending, quote(subject+" is pending", csv.Status.Reason, csv.Status.Message)+wordUnmet(csv, version.why)
		f.Next = cmp.Or(version.next, "provide what is unmet; OLM then carries on")
	case csv.Status.Reason == v1alpha1.CSVReasonUnsupportedOperatorGroup:
		cause = in.diagnose(csv, finding.UnsupportedInstallMode)
		f.Next = cmp.Or(in.findTargets(ctx), cause.next, "give the OperatorGroup targets that the CSV's installModes allow")
	case csv.Status.Reason == v1alpha1.CSVReasonInterOperatorGroupOwnerConflict:
		cause = in.diagnose(csv, finding.APIOwnedElsewhere)
		f.Next = cmp.Or(cause.next, "find the overlapping OperatorGroup whose olm.providedAPIs has its APIs, and keep only one of the two operators")
	default:
		f.Next = "remove that cause; the CSV's events and its operator's pods say more"
	}
	if cause.why != "" {
		f.Message += "; " + cause.why
	}
	return f
}

func (in *inspection) missingCSV(l *findingList, s resolver.Subscription, v resolver.Verdict) finding.Finding {
	f := finding.Finding{Code: finding.CSVMissing, Severity: resolver.SeverityError, Cause: in.csvReference(s.InstalledCSV)}
	if len(in.checks.withCSVs) == 0 {
		f.Message, f.Next = "status.installedCSV is "+s.InstalledCSV+", but the input has no CSVs at all", "supply the ClusterServiceVersions"
		f.Cause = finding.Reference{Kind: v1alpha1.ClusterServiceVersionKind}
		return f
	}
	f.Message = "status.installedCSV is " + s.InstalledCSV + ", which does not exist"
	f.Next = "if it was deleted, delete the Subscription too and create it again"
	// OLM itself deletes a CSV whose name a rival's copy takes.
	if rival, found := l.firstError(s.Name, hasCode(finding.APIOwnedElsewhere)); found && nameOf(v.Bundle) == s.InstalledCSV {
		f.Next, f.Consequence = rival.Next, true
	}
	return f
}

func lacksRequirements(csv *v1alpha1.ClusterServiceVersion) bool {
	return csv.Status.Phase == v1alpha1.CSVPhasePending && (csv.Status.Reason == v1alpha1.CSVReasonRequirementsNotMet || len(unmet(csv)) > 0)
}

func unmet(csv *v1alpha1.ClusterServiceVersion) []v1alpha1.RequirementStatus {
	return slices.DeleteFunc(slices.Clone(csv.Status.RequirementStatus), func(r v1alpha1.RequirementStatus) bool {
		return r.Status == v1alpha1.RequirementStatusReasonPresent
	})
}

// wordUnmet prefers our words for a fault in the minKubeVersion, if there are any, to OLM's.
func wordUnmet(csv *v1alpha1.ClusterServiceVersion, versionFault string) string {
	var words []string
	if versionFault != "" {
		words = append(words, "minKubeVersion ("+versionFault+")")
	}
	for _, r := range unmet(csv) {
		detail := " (" + cmp.Or(text.Fold(r.Message), string(r.Status)) + ")"
		if r.Kind != v1alpha1.ClusterServiceVersionKind {
			words = append(words, r.Kind+" "+r.Name+detail)
		} else if versionFault == "" {
			words = append(words, "minKubeVersion"+detail)
		}
	}
	if words == nil {
		return ""
	}
	return "; unmet: " + text.List(words, "and", 5)
}

// diagnose returns how a CSV breaks a foreseen rule, or the zero failure.
func (in *inspection) diagnose(csv *v1alpha1.ClusterServiceVersion, code finding.Code) failure {
	if csv == nil {
		return failure{}
	}
	for _, f := range in.checks.judge(in.group, outline(in.objects, csv)).failures {
		if f.code == code {
			return f
		}
	}
	return failure{}
}

package olmv0

import (
	"cmp"
	"slices"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	corev1 "k8s.io/api/core/v1"

	"github.com/bulkhead/bulkhead/catalog"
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

// readCSVs reports the CSVs that are not running, and those that should exist and do not.
func (in *inspection) readCSVs(l *findingList) {
	if !in.input.listed(v1alpha1.ClusterServiceVersionKind) {
		in.skipped.add(skippedCheck{lackCSVStatus, in.namespace})
		return
	}
	for _, csv := range store.ByName(in.ns.CSVs) {
		var f finding.Finding
		switch phase := csv.Status.Phase; {
		case phase == v1alpha1.CSVPhaseFailed:
			f = in.failedCSV(l, csv)
		case lacksRequirements(csv):
			f = in.pendingCSV(l, csv)
		case isInstalling(csv) || (phase == v1alpha1.CSVPhaseReplacing || phase == v1alpha1.CSVPhaseDeleting) && in.successorOf(csv.Name) == "":
			f = in.installingCSV(csv)
		default:
			continue
		}
		f.Cause, f.Bundles = in.csvReference(csv.Name), []string{csv.Name}
		l.addAbout(l.users, csv.Name, f)
	}
	for _, s := range in.first.State.Subscriptions {
		if v, _ := in.first.Answer.Verdict(s.Name); s.InstalledCSV != "" && in.ns.CSVs[s.InstalledCSV].Object == nil && in.ns.CSVs[s.CurrentCSV].Object == nil {
			l.addFor(v, in.missingCSV(l, s, v))
		}
	}
}

// wordCSV quotes OLM on the state of a CSV.
func (in *inspection) wordCSV(csv *v1alpha1.ClusterServiceVersion, state string) string {
	subject := "CSV " + csv.Name
	if csv.Spec.Replaces != csv.Name && in.ns.CSVs[csv.Spec.Replaces].Object != nil {
		subject += ", the upgrade from " + csv.Spec.Replaces + ","
	}
	return quote(subject+" "+state, csv.Status.Reason, csv.Status.Message)
}

// rootOf returns an error with one of the codes, of whoever has the CSV.
func rootOf(l *findingList, csv *v1alpha1.ClusterServiceVersion, codes ...finding.Code) (root finding.Finding, found bool) {
	for _, subscription := range append(slices.Clip(l.users.holders[csv.Name]), "") {
		if root, found = l.firstError(subscription, hasCode(codes...)); found {
			break
		}
	}
	return root, found
}

// failedCSV adds to OLM's words what the foreseen rules, the pods or the catalog show.
func (in *inspection) failedCSV(l *findingList, csv *v1alpha1.ClusterServiceVersion) finding.Finding {
	f := finding.Finding{Code: finding.CSVFailed, Severity: resolver.SeverityError, Message: in.wordCSV(csv, "has failed")}
	step, why := in.cureFor(csv.Status.Message), ""
	switch csv.Status.Reason {
	case v1alpha1.CSVReasonNoOperatorGroup, v1alpha1.CSVReasonTooManyOperatorGroups:
		if root, found := rootOf(l, csv, finding.NoOperatorGroup, finding.TooManyOperatorGroups); found {
			return following(root, f)
		}
		step = advice("give the namespace exactly one OperatorGroup")
	case v1alpha1.CSVReasonUnsupportedOperatorGroup:
		cause := in.diagnose(csv, finding.UnsupportedInstallMode)
		step, why = in.findTargets().or(advice(cmp.Or(cause.next, "give the OperatorGroup targets that the CSV's installModes allow"))), cause.why
	case v1alpha1.CSVReasonInterOperatorGroupOwnerConflict, v1alpha1.CSVReasonCannotModifyStaticOperatorGroupProvidedAPIs:
		cause := in.diagnose(csv, finding.APIOwnedElsewhere)
		step, why = advice(cmp.Or(cause.next, "find the overlapping OperatorGroup whose olm.providedAPIs has its APIs, and make the two cover different namespaces")), cause.why
	case v1alpha1.CSVReasonRequirementsNotMet:
		f.Message, step = f.Message+wordUnmet(csv, ""), in.cureUnmet(csv)
	case v1alpha1.CSVReasonInstallCheckFailed, v1alpha1.CSVReasonComponentUnhealthy:
		fault := in.podFaultOf(csv)
		step, why = step.or(fault.next).or(in.lookAtPods(csv)), fault.why
	default:
		fault := in.podFaultOf(csv)
		step, why = step.or(fault.next), fault.why
	}
	if why != "" {
		f.Message += "; " + why
	}
	if skipper := in.skipperOfCSV(l, csv); skipper != nil {
		f.Message += wordSkipper(skipper)
		step = step.or(advice("to get that one, delete the Subscription and its CSVs, and subscribe again; CRDs and their objects stay"))
	}
	return step.or(in.describeCSV(csv)).in(f)
}

func (in *inspection) skipperOfCSV(l *findingList, csv *v1alpha1.ClusterServiceVersion) *catalog.Bundle {
	if holders := l.users.holders[csv.Name]; len(holders) > 0 {
		return in.skipperOf(in.subscription(holders[0]), csv.Name, csv.Spec.Replaces)
	}
	return nil
}

func wordSkipper(b *catalog.Bundle) string {
	return "; a later release, " + text.Bundle(b) + ", skips it"
}

func (in *inspection) pendingCSV(l *findingList, csv *v1alpha1.ClusterServiceVersion) finding.Finding {
	version := in.diagnose(csv, finding.KubeVersion)
	f := finding.Finding{Code: finding.CSVPending, Severity: resolver.SeverityError, Message: in.wordCSV(csv, "is pending") + wordUnmet(csv, version.why)}
	if root, found := rootOf(l, csv, finding.PlanFailed); found {
		return following(root, f)
	}
	if skipper := in.skipperOfCSV(l, csv); skipper != nil {
		f.Message += wordSkipper(skipper)
	}
	return advice(version.next).or(in.cureUnmet(csv)).in(f)
}

func (in *inspection) installingCSV(csv *v1alpha1.ClusterServiceVersion) finding.Finding {
	f := finding.Finding{Code: finding.CSVInstalling, Severity: resolver.SeverityWarning, Message: in.wordCSV(csv, "is in phase "+string(csv.Status.Phase))}
	step := in.cureFor(csv.Status.Message)
	switch fault := in.podFaultOf(csv); {
	case csv.Status.Reason == v1alpha1.CSVReasonOperatorConditionNotUpgradeable:
		step = advice(reasonRows[resolver.ReasonNotUpgradeable].next)
	case fault.why != "":
		f.Message, step = f.Message+"; "+fault.why, step.or(fault.next)
	case !step.found():
		if step = in.describeCSV(csv); csv.Status.Phase == v1alpha1.CSVPhaseInstalling {
			step = in.lookAtPods(csv)
		}
		step.text = "if that lasts more than a few minutes, " + step.text
	}
	return step.in(f)
}

func (in *inspection) missingCSV(l *findingList, s resolver.Subscription, v resolver.Verdict) finding.Finding {
	f := finding.Finding{Code: finding.CSVMissing, Severity: resolver.SeverityError, Cause: in.csvReference(s.InstalledCSV)}
	if len(in.checks.withCSVs) == 0 {
		f.Message, f.Next = "status.installedCSV names a CSV, but the input has no CSVs at all", "supply the ClusterServiceVersions"
		f.Cause, f.Action.Supply = finding.Reference{Kind: v1alpha1.ClusterServiceVersionKind}, finding.InputObjects
		return f
	}
	f.Message = "status.installedCSV is " + s.InstalledCSV + ", which does not exist"
	f.Next = "if it was deleted, delete the Subscription too and create it again"
	// OLM itself deletes a CSV whose name a rival's copy takes.
	if rival, found := l.firstError(s.Name, hasCode(finding.APIOwnedElsewhere)); found && nameOf(v.Bundle) == s.InstalledCSV {
		return following(rival, f)
	}
	return f
}

// isStuck reports whether a CSV will not succeed unless something is done.
func isStuck(csv *v1alpha1.ClusterServiceVersion) bool {
	return csv.Status.Phase == v1alpha1.CSVPhaseFailed || lacksRequirements(csv) || csv.Status.Reason == v1alpha1.CSVReasonOperatorConditionNotUpgradeable
}

// isInstalling reports whether a CSV is in a phase before Succeeded. One that is only a manifest has none.
func isInstalling(csv *v1alpha1.ClusterServiceVersion) bool {
	return slices.Contains([]v1alpha1.ClusterServiceVersionPhase{
		v1alpha1.CSVPhasePending, v1alpha1.CSVPhaseInstallReady, v1alpha1.CSVPhaseInstalling, v1alpha1.CSVPhaseUnknown,
	}, csv.Status.Phase)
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

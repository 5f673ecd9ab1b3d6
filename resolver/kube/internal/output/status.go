package output

import (
	"strings"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/internal/text"
	"github.com/bulkhead/bulkhead/resolver"
	"github.com/bulkhead/bulkhead/resolver/internal/upgrades"
)

// Subscription conditions that OLM does not have. Each is True or absent.
const (
	// ConditionUpgradeHeld says that an operator stays where it is for a reason that is
	// no failure: resolver.ReasonUpgradeInProgress, ReasonOutOfRange or ReasonNotUpgradeable.
	ConditionUpgradeHeld v1alpha1.SubscriptionConditionType = "UpgradeHeld"
	// ConditionProvisional says that the verdict could change when a failed catalog returns.
	ConditionProvisional v1alpha1.SubscriptionConditionType = "ResolutionProvisional"
	// ConditionNamespaceProblem tells of a problem that concerns no subscription, such as a CSV that has
	// none and lacks a dependency. Every subscription in the namespace has it, and none is held up by it.
	ConditionNamespaceProblem v1alpha1.SubscriptionConditionType = "NamespaceProblem"
)

// updateStatus leaves alone the fields and conditions that it does not know.
func (r *report) updateStatus(s *v1alpha1.Subscription, v resolver.Verdict, plans *planner, catalogs []assessedCatalog) {
	status, before := &s.Status, s.Status.DeepCopy()
	if !plans.untouched(s.Name) {
		awaited := r.awaitsPlan(status)
		r.setProgress(status, v)
		plans.setPlan(status, plans.planOf[s.Name], awaited)
	}
	r.setCatalogHealth(s, v, catalogs)
	status.RemoveConditions(ConditionBlocked)
	if !r.awaitsFirstLoad(v) {
		failed := r.failureOf(v)
		r.setAlert(status, v1alpha1.SubscriptionResolutionFailed, failed.olmReason(), failed.message)
		r.setNotices(status, v, failed)
	}
	if v.Reason != resolver.ReasonCatalogUnavailable && v.Reason != resolver.ReasonUndecided {
		r.setDeprecations(status, v.Deprecations)
	}
	if status.LastUpdated.IsZero() || !equality.Semantic.DeepEqual(status, before) {
		status.LastUpdated = r.now
	}
}

// awaitsPlan reports whether a status says that a plan has yet to create its CSV.
func (r *report) awaitsPlan(status *v1alpha1.SubscriptionStatus) bool {
	planned := status.State == v1alpha1.SubscriptionStateUpgradePending || status.State == v1alpha1.SubscriptionStateFailed
	return planned && !r.hasCSV(status.CurrentCSV)
}

// setProgress sets the state and the two names, by which the next resolution finds the subscription's CSV.
func (r *report) setProgress(status *v1alpha1.SubscriptionStatus, v resolver.Verdict) {
	if v.Installed != nil {
		status.InstalledCSV = v.Installed.Name()
	} else if v.Outcome == resolver.OutcomeInstall || !r.hasCSV(status.InstalledCSV) {
		status.InstalledCSV = ""
	}
	switch {
	case v.Outcome == resolver.OutcomeInstall || v.Outcome == resolver.OutcomeUpgrade:
		status.State, status.CurrentCSV = v1alpha1.SubscriptionStateUpgradePending, text.Status(v.Bundle.Name())
	case upgrades.Waits(v) && r.awaitsPlan(status):
		// Its plan stands, and may yet be applied.
	case v.Outcome == resolver.OutcomeBlocked:
		if status.State = v1alpha1.SubscriptionStateNone; !r.hasCSV(status.CurrentCSV) {
			status.CurrentCSV = ""
		}
	default:
		status.State, status.CurrentCSV = restingState(v.Reason, status.State), v.Installed.Name()
		if csv := r.ns.CSVs[status.CurrentCSV].Object; csv != nil && csv.Spec.Replaces != csv.Name && r.hasCSV(csv.Spec.Replaces) {
			status.State, status.InstalledCSV = v1alpha1.SubscriptionStateUpgradePending, csv.Spec.Replaces
		}
	}
}

// restingState is the state of a subscription that keeps its CSV.
func restingState(reason resolver.Reason, before v1alpha1.SubscriptionState) v1alpha1.SubscriptionState {
	switch reason {
	case resolver.ReasonNotUpgradeable, resolver.ReasonIneligible, resolver.ReasonAwaitingCatalog, resolver.ReasonMissingDependency, resolver.ReasonConflict:
		return v1alpha1.SubscriptionStateUpgradeAvailable
	case resolver.ReasonCatalogUnavailable, resolver.ReasonUndecided:
		if before == v1alpha1.SubscriptionStateUpgradeAvailable {
			return before
		}
	}
	return v1alpha1.SubscriptionStateAtLatest
}

func reference(kind, namespace, name string) *corev1.ObjectReference {
	return &corev1.ObjectReference{APIVersion: typeOf(kind).APIVersion, Kind: kind, Namespace: namespace, Name: name}
}

func (r *report) setDeprecations(status *v1alpha1.SubscriptionStatus, notices []catalog.Deprecation) {
	messages := map[v1alpha1.SubscriptionConditionType]string{}
	var all []string
	for _, notice := range notices {
		kind, subject := v1alpha1.SubscriptionPackageDeprecated, "olm.package/"+notice.Package
		if notice.Bundle != "" {
			kind, subject = v1alpha1.SubscriptionBundleDeprecated, "olm.bundle/"+notice.Bundle
		} else if notice.Channel != "" {
			kind, subject = v1alpha1.SubscriptionChannelDeprecated, "olm.channel/"+notice.Channel
		}
		messages[kind] = subject + ": " + text.Fold(notice.Message)
		all = append(all, messages[kind])
	}
	messages[v1alpha1.SubscriptionDeprecated] = strings.Join(all, "; ")
	for _, kind := range []v1alpha1.SubscriptionConditionType{
		v1alpha1.SubscriptionDeprecated, v1alpha1.SubscriptionPackageDeprecated, v1alpha1.SubscriptionChannelDeprecated, v1alpha1.SubscriptionBundleDeprecated,
	} {
		recorded := status.GetCondition(kind)
		switch {
		case messages[kind] == "":
			status.RemoveConditions(kind)
		case recorded.Status == corev1.ConditionTrue && text.Fold(recorded.Message) == messages[kind]:
			// OLM may have written it, with no reason.
		default:
			r.setCondition(status, kind, corev1.ConditionTrue, "Deprecated", messages[kind])
		}
	}
}

// setAlert makes a condition True, or removes it if there is no reason.
func (r *report) setAlert(status *v1alpha1.SubscriptionStatus, kind v1alpha1.SubscriptionConditionType, reason, message string) {
	if reason == "" {
		status.RemoveConditions(kind)
	} else {
		r.setCondition(status, kind, corev1.ConditionTrue, reason, message)
	}
}

func (r *report) setCondition(status *v1alpha1.SubscriptionStatus, kind v1alpha1.SubscriptionConditionType, value corev1.ConditionStatus, reason, message string) {
	condition := status.GetCondition(kind)
	if condition.Status != value || condition.LastTransitionTime == nil {
		condition.LastTransitionTime = r.now.DeepCopy()
	}
	condition.Status, condition.Reason, condition.Message = value, reason, text.Status(message)
	status.SetCondition(condition)
}

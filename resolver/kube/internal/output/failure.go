package output

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/resolver"
	"github.com/bulkhead/bulkhead/resolver/internal/upgrades"
)

const reasonUpgradeFailed = "UpgradeFailed"

// longestPending is how long a new CSV may be Pending before its upgrade counts as failed.
// OLM has no such limit, and a CSV that will run leaves that phase in seconds.
const longestPending = time.Minute

// failure is why a subscription cannot move, or what is wrong with what it has. The zero value is none.
type failure struct {
	reason, message string
	// transient says that it can pass with no edit.
	transient bool
}

// and adds another failure's message. The reason stays that of the first.
func (f failure) and(other failure) failure {
	if f.reason == "" {
		return other
	}
	if other.reason != "" {
		f.message += "; also, " + other.message
	}
	return f
}

// olmReason returns the reason that OLM would give ResolutionFailed.
func (f failure) olmReason() string {
	switch {
	case f.reason == "":
		return ""
	case f.transient:
		return "ErrorPreventedResolution"
	default:
		return "ConstraintsNotSatisfiable"
	}
}

// failureOf returns a verdict's own failure, and the problems that concern its subscription.
func (r *report) failureOf(v resolver.Verdict) failure {
	return r.verdictFailure(v).and(failureOfProblems(r.problems[v.Subscription]))
}

func (r *report) verdictFailure(v resolver.Verdict) failure {
	switch {
	case v.Reason == resolver.ReasonUpgradeInProgress:
		return r.upgradeFailure(r.ns.CSVs[v.Installed.Name()].Object)
	case v.Reason == "" || heldByChoice(v):
		return failure{}
	default:
		return failure{string(v.Reason), v.Message, upgrades.Waits(v) || v.Reason == resolver.ReasonUndecided}
	}
}

// heldByChoice reports whether a user or the operator itself wants it to stay.
func heldByChoice(v resolver.Verdict) bool {
	return v.Outcome == resolver.OutcomeHeld && (v.Reason == resolver.ReasonOutOfRange || v.Reason == resolver.ReasonNotUpgradeable)
}

// upgradeFailure says why a CSV will not take over from the one that it replaces, if it will not.
func (r *report) upgradeFailure(csv *v1alpha1.ClusterServiceVersion) failure {
	if csv == nil {
		return failure{}
	}
	status, created := csv.Status, csv.CreationTimestamp
	stalled := status.Phase == v1alpha1.CSVPhasePending && status.Reason != v1alpha1.CSVReasonOperatorConditionNotUpgradeable &&
		!created.IsZero() && r.now.Sub(created.Time) >= longestPending
	if status.Phase != v1alpha1.CSVPhaseFailed && !stalled {
		return failure{}
	}
	return failure{reason: reasonUpgradeFailed, message: fmt.Sprintf("%s cannot take over from %s: it is %s (%s: %s)",
		csv.Name, csv.Spec.Replaces, status.Phase, status.Reason, cmp.Or(status.Message, "no message"))}
}

func failureOfProblems(problems []resolver.Problem) (all failure) {
	for _, p := range problems {
		all = all.and(failure{string(p.Reason), p.Message, p.Reason.Transient()})
	}
	return all
}

// problemsBySubscription gives each problem to the subscriptions that have or ask for the package of one
// of its bundles or, if it has none, whose bundle has its requirement. Those of no subscription are under "".
func problemsBySubscription(request resolver.Request, result *resolver.Result) map[string][]resolver.Problem {
	problems := map[string][]resolver.Problem{}
	for _, p := range result.Problems {
		concerned := false
		for _, s := range request.Subscriptions {
			if v, _ := result.Verdict(s.Name); concerns(p, s, v) {
				problems[s.Name], concerned = append(problems[s.Name], p), true
			}
		}
		if !concerned {
			problems[""] = append(problems[""], p)
		}
	}
	return problems
}

func concerns(p resolver.Problem, s resolver.Subscription, v resolver.Verdict) bool {
	if len(p.Bundles) == 0 {
		return slices.ContainsFunc([]*catalog.Bundle{v.Installed, v.Bundle, v.PassedOver}, func(b *catalog.Bundle) bool {
			return b != nil && slices.Contains(b.Requirements(), p.Requirement)
		})
	}
	return slices.ContainsFunc(p.Bundles, func(b *catalog.Bundle) bool {
		return v.Installed != nil && b.Name() == v.Installed.Name() || s.Package != "" && b.Package() == s.Package
	})
}

// awaitsFirstLoad reports whether what is said of a subscription may be due to a catalog that
// is still loading. Its conditions then stay as they are, so that a restart raises no alarm.
func (r *report) awaitsFirstLoad(v resolver.Verdict) bool {
	return r.problemAwaitsFirstLoad(v.Subscription) ||
		slices.ContainsFunc(r.request.Catalogs, func(view catalog.View) bool { return view.ID == v.Awaiting && loading(view) })
}

func (r *report) problemAwaitsFirstLoad(subscription string) bool {
	awaiting := func(p resolver.Problem) bool { return p.Reason == resolver.ReasonAwaitingCatalog }
	return slices.ContainsFunc(r.problems[subscription], awaiting) && slices.ContainsFunc(r.request.Catalogs, loading)
}

func loading(view catalog.View) bool { return catalog.ReasonOf(view.Err) == catalog.ReasonLoading }

// setNotices sets the conditions that tell of no failure of the subscription's own.
func (r *report) setNotices(status *v1alpha1.SubscriptionStatus, v resolver.Verdict, failed failure) {
	var held, provisional string // the conditions' reasons
	if heldByChoice(v) || v.Reason == resolver.ReasonUpgradeInProgress && failed.reason != reasonUpgradeFailed {
		held = string(v.Reason)
	}
	var missing []string
	for _, id := range v.Provisional {
		provisional, missing = string(resolver.ReasonCatalogUnavailable), append(missing, id.String())
	}
	r.setAlert(status, ConditionUpgradeHeld, held, v.Message)
	r.setAlert(status, ConditionProvisional, provisional, "the verdict could change on the return of "+strings.Join(missing, ", "))
	if !r.problemAwaitsFirstLoad("") {
		others := failureOfProblems(r.problems[""])
		r.setAlert(status, ConditionNamespaceProblem, others.reason, others.message)
	}
	if status.Reason = ""; v.Reason == resolver.ReasonCatalogNotFound {
		status.Reason = v1alpha1.SubscriptionReasonInvalidCatalog
	}
}

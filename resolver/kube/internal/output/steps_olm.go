package output

import (
	"fmt"
	"slices"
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
// since OLM clears that from all subscriptions when any makes progress. Its reason is
// the verdict's, or InvalidManifests. It is True or absent.
const ConditionBlocked v1alpha1.SubscriptionConditionType = "ResolutionBlocked"

const reasonInvalidManifests = "InvalidManifests"

// Steps turns the result of a request, which came from [Objects.Request], into what
// OLM's catalog operator expects of a resolver: the contents of one InstallPlan, and
// the Subscriptions whose status it is to write. The caller owns them.
//
// OLM points every Subscription that it is given at the plan. So while any status
// is out of date, Steps returns only statuses. Once they are written, it returns
// the plan and the Subscriptions that it moves, and after that nothing.
func Steps(o *store.Store, request resolver.Request, result *resolver.Result, now time.Time) ([]*v1alpha1.Step, []v1alpha1.BundleLookup, []*v1alpha1.Subscription) {
	r := &report{objects: o, ns: o.In(request.Namespace), request: request, result: result, now: timestamp(now)}
	next := r.nextPlan()
	var outdated, moving []*v1alpha1.Subscription
	for _, before := range store.ByName(r.ns.Subscriptions) {
		verdict, ok := result.Verdict(before.Name)
		if !ok {
			continue
		}
		s := before.DeepCopy()
		recordInstalled(&s.Status, verdict)
		r.setBlocked(&s.Status, verdict, next.faults[s.Name])
		switch {
		case !equality.Semantic.DeepEqual(s.Status, before.Status):
			outdated = append(outdated, s)
		case next.moves[s.Name]:
			s.Status.CurrentCSV = text.Status(verdict.Bundle.Name())
			moving = append(moving, s)
		}
	}
	if outdated != nil || moving == nil {
		return nil, nil, outdated
	}
	return v1alpha1.OrderSteps(next.steps), next.lookups, moving
}

// nextPlan is what OLM has yet to be told to install.
type nextPlan struct {
	steps   []*v1alpha1.Step
	lookups []v1alpha1.BundleLookup
	// moves has the subscriptions to point at it, and faults those whose
	// group was left out for its manifests, by name.
	moves  map[string]bool
	faults map[string]error
}

// nextPlan leaves out the groups that an earlier plan stands for. It takes in those that
// concern no subscription, though OLM makes a plan only when some subscription moves.
func (r *report) nextPlan() nextPlan {
	next := nextPlan{moves: map[string]bool{}, faults: map[string]error{}}
	for _, group := range r.result.Groups() {
		unplanned := r.unplanned(group)
		if unplanned == nil && slices.ContainsFunc(group, func(c resolver.Change) bool { return len(c.Subscriptions) > 0 }) {
			continue
		}
		steps, lookups, err := contentsOf(r.request.Namespace, group, func(c resolver.Change) *v1alpha1.Subscription {
			return dependencySubscription(r.request.Namespace, c)
		})
		next.steps, next.lookups = append(next.steps, steps...), append(next.lookups, lookups...)
		for _, name := range unplanned {
			next.moves[name], next.faults[name] = err == nil, err
		}
	}
	return next
}

// unplanned names the subscriptions of a group that have no plan for their new bundle.
func (r *report) unplanned(group []resolver.Change) (names []string) {
	for _, change := range group {
		for _, name := range change.Subscriptions {
			s := r.ns.Subscriptions[name].Object
			if s != nil && (s.Status.InstallPlanRef == nil || s.Status.CurrentCSV != text.Status(change.Bundle.Name())) {
				names = append(names, name)
			}
		}
	}
	return names
}

// recordInstalled makes an adoption last. OLM derives the state from currentCSV.
func recordInstalled(status *v1alpha1.SubscriptionStatus, v resolver.Verdict) {
	if v.Adopted {
		status.InstalledCSV = v.Installed.Name()
	}
	if v.Installed != nil && status.CurrentCSV == "" {
		status.CurrentCSV = v.Installed.Name()
	}
}

// setBlocked sets a verdict's conditions, with ConditionBlocked for ResolutionFailed.
func (r *report) setBlocked(status *v1alpha1.SubscriptionStatus, v resolver.Verdict, manifestsErr error) {
	if r.loading(v.Awaiting) {
		return // a restart raises no alarm
	}
	r.setVerdict(status, v)
	var reason, message string
	switch {
	case manifestsErr != nil:
		reason, message = reasonInvalidManifests, manifestsErr.Error()
	case v.Reason == resolver.ReasonCatalogUnavailable:
		reason, message = string(v.Reason), r.outageMessage(v, status.GetCondition(ConditionBlocked).Message)
	case status.GetCondition(v1alpha1.SubscriptionResolutionFailed).Status == corev1.ConditionTrue:
		reason, message = string(v.Reason), v.Message
	}
	status.RemoveConditions(v1alpha1.SubscriptionResolutionFailed)
	r.setAlert(status, ConditionBlocked, reason, message)
}

// outageMessage keeps the earlier message while the same catalog fails in the same way.
// A broken connection is worded anew at each retry, and each status delays a plan.
func (r *report) outageMessage(v resolver.Verdict, earlier string) string {
	var failure string
	for _, e := range r.result.CatalogErrors {
		if e.Catalog == v.Awaiting {
			failure = fmt.Sprintf(" (%s: %s)", e.Catalog, e.Reason)
		}
	}
	if failure != "" && strings.HasSuffix(earlier, failure) {
		return earlier
	}
	return v.Message + failure
}

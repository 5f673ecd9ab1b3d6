package cluster

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	corev1 "k8s.io/api/core/v1"

	"github.com/bulkhead/bulkhead/internal/text"
	"github.com/bulkhead/bulkhead/resolver"
	"github.com/bulkhead/bulkhead/resolver/check"
	"github.com/bulkhead/bulkhead/resolver/finding"
	"github.com/bulkhead/bulkhead/resolver/kube"
)

// agreement says whether a verdict is what OLM has recorded in a status.
type agreement string

const (
	agreementSame      agreement = "Same"
	agreementDifferent agreement = "Different"
	agreementUnknown   agreement = "Unknown" // one side has no answer yet
)

// advise reports a resolution's findings, and how it compares with OLM's.
func (r *reconciler) advise(ctx context.Context, n *namespaceState, resolution kube.Resolution, known versions, spent time.Duration) error {
	namespace := n.request.Namespace
	if slices.ContainsFunc(n.request.Catalogs, onFirstLoad) {
		return nil // a restart raises no alarm, and the end of the load causes another reconcile
	}
	findings, err := r.findings(ctx, n, resolution, known, spent)
	if err != nil {
		return err
	}

	observations := catalogEvents(n)
	subjects := map[string]corev1.ObjectReference{}
	var agreements []agreement
	for _, s := range n.objects.Subscriptions(namespace) {
		subjects[s.Name] = referenceTo(s)
		verdict, _ := resolution.Result.Verdict(s.Name)
		comparison := compareWithOLM(verdict, &s.Status)
		agreements = append(agreements, comparison)
		if comparison == agreementDifferent {
			observations = append(observations, observation{event: differenceEvent(s, verdict)})
		}
		// A verdict with a reason is among the findings.
		if verdict.Reason == "" {
			observations = append(observations, observation{verdictEvent(s, verdict), verdict.Outcome == resolver.OutcomeUpToDate})
		}
	}
	for _, f := range findings {
		if about, ok := subjects[f.Subscription]; ok {
			observations = append(observations, observation{event: event{about, f.Severity != resolver.SeverityNote, string(f.Code), wordFinding(f)}})
		}
	}
	r.metrics.observeAdvice(namespace, findings, agreements)
	r.events.update(namespace, observations)
	return nil
}

// surroundingsLifetime is how long one listing of the whole cluster serves the advice on every namespace.
const surroundingsLifetime = 15 * time.Second

// findings surveys a namespace on what its resolution has left of the budget.
func (r *reconciler) findings(ctx context.Context, n *namespaceState, resolution kube.Resolution, known versions, spent time.Duration) (_ []finding.Finding, err error) {
	request := resolution.Request
	if len(request.Subscriptions)+len(request.Installed) == 0 {
		return nil, nil
	}
	// Looking at the whole cluster for each settled namespace would cost the square of its size.
	var around *surroundings
	if slices.ContainsFunc(resolution.Result.Subscriptions, func(v resolver.Verdict) bool { return v.Outcome != resolver.OutcomeUpToDate }) ||
		slices.ContainsFunc(request.Installed, func(installed resolver.Installed) bool { return installed.Failed }) {
		around, err = r.catalogs.knownSurroundings.get(surroundingsLifetime, func() (*surroundings, error) { return r.catalogs.readSurroundings(ctx) })
		if err != nil {
			return nil, err
		}
	}
	request.Budget = max(cmp.Or(request.Budget, DefaultBudget)-spent, 1)
	report, err := r.catalogs.survey(ctx, n.reader, check.Cluster{
		Objects: n.objects, Catalogs: request.Catalogs, KubeVersion: known.kube, OpenShiftVersion: known.openShift, OpenShift: known.isOpenShift,
	}, around, check.Options{Namespaces: []string{request.Namespace}, Policy: func(r *resolver.Request) {
		if r.Namespace == request.Namespace {
			*r = request
		}
	}})
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(report.Findings, func(f finding.Finding) bool { return f.Namespace == "" }), nil
}

func wordFinding(f finding.Finding) string {
	words := f.Message + "; next: " + f.Next
	if len(f.Action.Kubectl) > 0 {
		words += "; run: " + text.Command(append([]string{"kubectl"}, f.Action.Kubectl...))
	}
	return words
}

func resolutionFailed(status *v1alpha1.SubscriptionStatus) bool {
	return status.GetCondition(v1alpha1.SubscriptionResolutionFailed).Status == corev1.ConditionTrue
}

func compareWithOLM(v resolver.Verdict, status *v1alpha1.SubscriptionStatus) agreement {
	failed := resolutionFailed(status)
	var same bool
	switch {
	case !failed && status.CurrentCSV == "", v.Reason == resolver.ReasonUndecided:
		return agreementUnknown
	case !failed && (v.Reason == resolver.ReasonCatalogUnavailable || v.Reason == resolver.ReasonAwaitingCatalog):
		return agreementUnknown // it may be only here that the catalog cannot be read
	case v.Bundle == nil:
		same = failed
	case v.Outcome == resolver.OutcomeHeld:
		same = status.CurrentCSV == v.Bundle.Name() // to fail is OLM's way of holding it
	default:
		same = !failed && status.CurrentCSV == v.Bundle.Name()
	}
	if same {
		return agreementSame
	}
	return agreementDifferent
}

// differenceEvent is no warning, since every upgrade differs until OLM gets to it.
func differenceEvent(s *v1alpha1.Subscription, v resolver.Verdict) event {
	theirs := "OLM has chosen " + s.Status.CurrentCSV
	if resolutionFailed(&s.Status) {
		theirs = "OLM cannot resolve it"
	}
	ours := cmp.Or(string(v.Reason), string(v.Outcome))
	return event{about: referenceTo(s), reason: "DiffersFromOLM", message: theirs + "; the verdict here is " + ours + ": " + v.Message}
}

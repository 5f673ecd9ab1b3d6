package kube

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	corev1 "k8s.io/api/core/v1"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/internal/text"
	"github.com/bulkhead/bulkhead/resolver"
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
func (in *inspection) readCSVs(ctx context.Context, l *ledger) {
	if !in.listed(v1alpha1.ClusterServiceVersionKind) {
		in.gaps.add(gap{lackCSVStatus, in.site.namespace})
		return
	}
	for _, csv := range byName(in.ns.csvs) {
		f := Finding{Severity: resolver.SeverityError, Cause: in.csvReference(csv.Name)}
		switch {
		case csv.Status.Phase == v1alpha1.CSVPhaseFailed:
			f.Code, f.Next = CodeCSVFailed, in.afterFailure(ctx, csv)
			f.Message = quote("CSV "+csv.Name+" has failed", csv.Status.Reason, csv.Status.Message)
		case lacksRequirements(csv):
			f.Code, f.Next = CodeCSVPending, in.afterPending(csv)
			f.Message = quote("CSV "+csv.Name+" is pending", csv.Status.Reason, csv.Status.Message) + wordUnmet(csv)
		default:
			continue
		}
		for _, subscription := range l.holders[csv.Name] {
			if plan, failed := l.firstError(subscription, hasCode(CodePlanFailed)); failed && f.Code == CodeCSVPending {
				f.Next, f.Consequence = plan.Next, true
			}
		}
		l.addAbout(csv.Name, f)
	}
	for _, s := range in.stock.Request.Subscriptions {
		if v, _ := in.stock.Result.Verdict(s.Name); s.InstalledCSV != "" && in.ns.csvs[s.InstalledCSV].object == nil && in.ns.csvs[s.CurrentCSV].object == nil {
			l.addFor(v, in.missingCSV(l, s, v))
		}
	}
}

func (in *inspection) missingCSV(l *ledger, s resolver.Subscription, v resolver.Verdict) Finding {
	f := Finding{Code: CodeCSVMissing, Severity: resolver.SeverityError, Cause: in.csvReference(s.InstalledCSV)}
	if !in.foresight.hasCSVs {
		f.Message, f.Next = "status.installedCSV is "+s.InstalledCSV+", but the input has no CSVs at all", "supply the ClusterServiceVersions"
		f.Cause = Reference{Kind: v1alpha1.ClusterServiceVersionKind}
		return f
	}
	f.Message = "status.installedCSV is " + s.InstalledCSV + ", which does not exist"
	f.Next = "if it was deleted, delete the Subscription too and create it again"
	// OLM itself deletes a CSV whose name a rival's copy takes.
	if rival, found := l.firstError(s.Name, hasCode(CodeAPIOwnedElsewhere)); found && nameOf(v.Bundle) == s.InstalledCSV {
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

func wordUnmet(csv *v1alpha1.ClusterServiceVersion) string {
	var words []string
	for _, r := range unmet(csv) {
		subject := r.Kind + " " + r.Name
		if r.Kind == v1alpha1.ClusterServiceVersionKind {
			subject = "minKubeVersion"
		}
		words = append(words, subject+" ("+cmp.Or(text.Fold(r.Message), string(r.Status))+")")
	}
	if words == nil {
		return ""
	}
	return "; unmet: " + text.List(words, "and", 5)
}

func (in *inspection) afterPending(csv *v1alpha1.ClusterServiceVersion) string {
	if slices.ContainsFunc(unmet(csv), func(r v1alpha1.RequirementStatus) bool { return r.Kind == v1alpha1.ClusterServiceVersionKind }) {
		return "upgrade the cluster if it is too old; otherwise " + reinstall + " a version whose minKubeVersion it meets"
	}
	return "create or repair what is unmet; OLM then carries on"
}

// reinstall is the way out of a failure that OLM never tries again.
const reinstall = "delete the Subscription and its CSVs, and subscribe to"

// afterFailure gives the next step for a failed CSV, from the foreseen rule that it breaks if there is one.
func (in *inspection) afterFailure(ctx context.Context, csv *v1alpha1.ClusterServiceVersion) string {
	var next string
	switch csv.Status.Reason {
	case v1alpha1.CSVReasonUnsupportedOperatorGroup:
		next = cmp.Or(in.findTargets(ctx), in.diagnose(csv, CodeUnsupportedInstallMode), "give the OperatorGroup targets that its installModes allow")
	case v1alpha1.CSVReasonInterOperatorGroupOwnerConflict:
		next = cmp.Or(in.diagnose(csv, CodeAPIOwnedElsewhere), "find the overlapping OperatorGroup whose olm.providedAPIs has its APIs, and keep only one of the two")
	}
	return cmp.Or(next, "remove that cause; the CSV's events and its operator's pods say more")
}

// diagnose returns the next step for a CSV that breaks that foreseen rule, or else "".
func (in *inspection) diagnose(csv *v1alpha1.ClusterServiceVersion, code Code) string {
	if csv == nil {
		return ""
	}
	for _, failure := range in.foresight.judge(in.site, in.objects.outline(csv)).failures {
		if failure.code == code {
			return failure.next
		}
	}
	return ""
}

// catalogFault is what a CatalogSource's status says is wrong.
type catalogFault struct {
	words   string // "" if nothing is
	failing bool   // and not merely connecting
}

// catalogState also reports whether the status says anything at all.
func (o *Objects) catalogState(id catalog.ID) (fault catalogFault, reported bool) {
	source := o.in(id.Namespace).catalogSources[id.Name].object
	if source == nil {
		return catalogFault{}, false
	}
	status, state := source.Status, ""
	if status.GRPCConnectionState != nil {
		state = status.GRPCConnectionState.LastObservedState
	}
	reason := status.Reason
	if reason == v1alpha1.CatalogSourceIntervalInvalidError {
		reason, status.Message = "", "" // it serves all the same
	}
	serving := state == "READY" || state == "IDLE"
	if reason == "" && (serving || state == "") {
		return catalogFault{}, serving
	}
	return catalogFault{
		words:   quote("CatalogSource "+id.String()+" is "+cmp.Or(state, "not connected"), reason, status.Message),
		failing: !serving && (reason != "" || state != "CONNECTING"),
	}, true
}

func (in *inspection) readCatalogHealth(l *ledger) {
	for _, s := range in.stock.Request.Subscriptions {
		if fault, _ := in.objects.catalogState(s.Catalog); fault.words != "" {
			l.add(s.Name, Finding{
				Code: CodeCatalogUnhealthy, Severity: resolver.SeverityWarning, Cause: catalogReference(s.Catalog),
				Message: fault.words, Next: fmt.Sprintf("look at that catalog's pod in %s, or at the server that its spec.address names", s.Catalog.Namespace),
			})
		}
	}
}

package olmv0

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/bulkhead/bulkhead/internal/text"
	"github.com/bulkhead/bulkhead/resolver"
	"github.com/bulkhead/bulkhead/resolver/finding"
	"github.com/bulkhead/bulkhead/resolver/internal/upgrades"
)

// reasonRow says what a verdict's reason means as a finding.
type reasonRow struct {
	held    resolver.Severity // Blocked is always an error; the default here is a warning
	next    string            // for when no edit helps
	culprit string            // if set, OLM refuses the namespace even if the subscription is only Held
}

var reasonRows = map[resolver.Reason]reasonRow{
	resolver.ReasonInvalidSubscription: {resolver.SeverityError, "correct the subscription", "names no package"},
	resolver.ReasonCatalogNotFound: {resolver.SeverityError,
		"supply that catalog, or correct spec.source and spec.sourceNamespace", "names catalog CATALOG, which OLM cannot find"},
	resolver.ReasonCatalogUnavailable: {resolver.SeverityError, "restore that catalog; the subscription needs no change", ""},
	resolver.ReasonPackageNotFound:    {resolver.SeverityError, "correct spec.name, or name a catalog that has the package", "names a package that CATALOG lacks"},
	resolver.ReasonChannelNotFound:    {resolver.SeverityError, "correct spec.channel", "names a channel that its package lacks in CATALOG"},
	resolver.ReasonUnownedInstall:     {next: "delete the CSV that has no subscription; its CRDs and their objects stay"},
	resolver.ReasonBundleNotFound:     {next: "correct or remove spec.startingCSV"},
	resolver.ReasonChannelInvalid:     {next: "tell the catalog's maintainers", culprit: "follows a channel that is invalid in CATALOG"},
	resolver.ReasonUpgradeInProgress:  {held: resolver.SeverityNote, next: "wait until the new CSV succeeds"},
	resolver.ReasonNoUpgradePath:      {next: "ask the catalog's maintainers for a way to upgrade from it"},
	resolver.ReasonNotUpgradeable: {held: resolver.SeverityNote,
		next: "wait until the operator reports Upgradeable, or override that in its OperatorCondition"},
	resolver.ReasonOutOfRange:        {held: resolver.SeverityNote, next: "widen the version range when the upgrade is wanted"},
	resolver.ReasonIneligible:        {next: "wait for a bundle that is not ruled out, or lift the rule or limit if it is your own"},
	resolver.ReasonAwaitingCatalog:   {next: "restore that catalog; the subscription needs no change"},
	resolver.ReasonMissingDependency: {next: "add a catalog that has a provider, or install one in this namespace"},
	resolver.ReasonConflict:          {next: "remove one of the operators in conflict, or wait for versions that agree"},
	resolver.ReasonUndecided:         {next: "try again with a larger budget"},
}

// readVerdicts makes a finding of each verdict that is Blocked or Held.
func (in *inspection) readVerdicts(ctx context.Context, l *findingList) {
	for _, s := range in.ours.Request.Subscriptions {
		v, _ := in.ours.Result.Verdict(s.Name)
		if v.Reason == "" {
			continue
		}
		row := reasonRows[v.Reason]
		f := finding.Finding{Code: finding.Code(v.Reason), Severity: resolver.SeverityError, Message: v.Message, Next: row.next, Cause: in.causeOf(s, v)}
		if v.Outcome == resolver.OutcomeHeld {
			f.Severity = cmp.Or(row.held, resolver.SeverityWarning)
		}
		stock, _ := in.first.Answer.Verdict(s.Name)
		root, follows := l.firstError(s.Name, func(f finding.Finding) bool { return f.Cause == in.csvReference(nameOf(stock.Bundle)) })
		if follows && (moves(stock) || v.Reason == resolver.ReasonUpgradeInProgress) {
			f.Next, f.Action, f.Consequence = root.Next, root.Action, true
		} else {
			f.Next, f.Action.Remedy = in.remedy(ctx, s.Name, f.Next)
		}
		// OLM heeds an OperatorCondition too, though only after creating the new CSV.
		if moves(stock) && v.Reason != resolver.ReasonNotUpgradeable {
			f.Message += "; stock OLM will take " + text.Bundle(stock.Bundle) + " regardless"
		}
		l.add(s.Name, f)
	}
}

func moves(v resolver.Verdict) bool {
	return v.Outcome == resolver.OutcomeInstall || v.Outcome == resolver.OutcomeUpgrade
}

// causeOf returns the object to blame for a verdict that is Blocked or Held.
func (in *inspection) causeOf(s resolver.Subscription, v resolver.Verdict) finding.Reference {
	switch {
	case upgrades.Waits(v):
		return catalogReference(v.Awaiting)
	case v.Reason == resolver.ReasonCatalogNotFound && s.Catalog.Name != "" && s.Catalog.Namespace != "":
		return catalogReference(s.Catalog)
	}
	return in.subscriptionReference(s.Name)
}

// remedy returns the first of the resolver's remedies that leads into no foreseen
// failure. Failing that it returns the advice, with the reason if there was a remedy.
func (in *inspection) remedy(ctx context.Context, subscription, advice string) (string, *resolver.Remedy) {
	explanation := in.explanation(ctx, subscription)
	if explanation == nil {
		return advice, nil
	}
	var caveat string
	for _, remedy := range explanation.Remedies {
		t := in.try(ctx, trial{request: withRemedy(in.ours.Request, remedy), subscription: subscription})
		if t.works {
			return remedy.String(), &remedy
		}
		if t.obstacle != "" && caveat == "" {
			remedy.Bundle = nil
			caveat = fmt.Sprintf("; it is not enough to %s, since then %s", remedy, t.obstacle)
		}
	}
	return advice + caveat, nil
}

// explanation returns nil only if ctx ends.
func (in *inspection) explanation(ctx context.Context, subscription string) *resolver.Explanation {
	if in.ours.Explanations == nil {
		in.budget.Spend(func(left time.Duration) {
			request := in.ours.Request
			request.Budget = left
			_, in.ours.Explanations, _ = resolver.ExplainAll(ctx, request)
		})
	}
	for _, e := range in.ours.Explanations {
		if e != nil && e.Verdict.Subscription == subscription {
			return e
		}
	}
	return nil
}

// withRemedy returns a copy of the request with the edit made.
func withRemedy(request resolver.Request, remedy resolver.Remedy) resolver.Request {
	request.Subscriptions = slices.DeleteFunc(slices.Clone(request.Subscriptions), func(s resolver.Subscription) bool {
		return s.Name == remedy.Subscription.Name
	})
	if remedy.Kind != resolver.RemedyRemove {
		request.Subscriptions = append(request.Subscriptions, remedy.Subscription)
	}
	request.Installed = slices.DeleteFunc(slices.Clone(request.Installed), func(installed resolver.Installed) bool {
		return installed.Bundle.Name() == nameOf(remedy.Uninstalls)
	})
	return request
}

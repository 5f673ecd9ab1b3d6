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
	resolver.ReasonUnownedInstall:     {next: "subscribe to the catalog that the installed CSV came from"},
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
	resolver.ReasonConflict:          {next: "wait for versions that agree, or keep the operators in conflict in separate namespaces"},
	resolver.ReasonUndecided:         {held: resolver.SeverityError, next: "try again with a larger budget"},
}

// readVerdicts makes a finding of each verdict that is Blocked or Held.
func (in *inspection) readVerdicts(ctx context.Context, l *findingList) {
	for _, s := range in.ours.Request.Subscriptions {
		v, _ := in.ours.Result.Verdict(s.Name)
		if v.Reason == "" {
			continue
		}
		row := reasonRows[v.Reason]
		f := finding.Finding{Code: finding.Code(v.Reason), Severity: resolver.SeverityError, Message: v.Message, Cause: in.causeOf(s, v)}
		if v.Outcome == resolver.OutcomeHeld {
			f.Severity = cmp.Or(row.held, resolver.SeverityWarning)
		}
		if isUnpublished(s, v) && v.Reason == resolver.ReasonPackageNotFound {
			f.Message = fmt.Sprintf("%s is installed, but catalog %s does not publish that package", text.Bundle(v.Installed), s.Catalog)
		}
		stock, _ := in.first.Answer.Verdict(s.Name)
		root, follows := l.firstError(s.Name, hasCause(in.csvReference(nameOf(stock.Bundle))))
		if follows && (moves(stock) || v.Reason == resolver.ReasonUpgradeInProgress) && v.Reason != resolver.ReasonUndecided {
			f = following(root, f)
		} else {
			f = in.remedy(ctx, s, v).in(f)
		}
		// OLM heeds an OperatorCondition too, though only after creating the new CSV.
		if moves(stock) && !stock.Adopted && v.Reason != resolver.ReasonNotUpgradeable {
			f.Message += "; stock OLM will take " + text.Bundle(stock.Bundle) + " regardless"
		}
		if v.Reason == resolver.ReasonUndecided {
			f.Action.Supply = finding.InputBudget
		}
		l.addFor(v, f)
	}
}

// isUnpublished reports whether the catalog lacks the package or channel of an operator that
// is installed. A name that has installed something was not mistyped.
func isUnpublished(s resolver.Subscription, v resolver.Verdict) bool {
	missing := v.Reason == resolver.ReasonPackageNotFound || v.Reason == resolver.ReasonChannelNotFound
	return missing && v.Installed != nil && v.Installed.Package() == s.Package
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
// failure. Failing that it returns advice, with the reason if there was a remedy.
func (in *inspection) remedy(ctx context.Context, s resolver.Subscription, v resolver.Verdict) nextStep {
	general := reasonRows[v.Reason].next
	if isUnpublished(s, v) {
		missing := "package " + s.Package
		if v.Reason == resolver.ReasonChannelNotFound {
			missing = "channel " + s.Channel
		}
		general = "ask the publisher to add " + missing + " to that catalog, or use a catalog that has it"
	}
	if v.Reason == resolver.ReasonConflict && in.hasTwin(s) {
		general = fmt.Sprintf("keep one subscription to %s, by deleting just the Subscription %q", s.Package, s.Name)
	}
	if v.Reason == resolver.ReasonUnownedInstall {
		if step := in.tryLink(ctx, s); step.found() {
			return step
		}
	}
	var caveat string
	for _, remedy := range in.remedies(ctx, s.Name) {
		if remedy.Kind == resolver.RemedyPackage && isUnpublished(s, v) || in.uninstallsHealthy(remedy) {
			continue
		}
		t := in.try(ctx, trial{edit: remedy, subscription: s.Name})
		if t.works {
			return remedyStep(remedy)
		}
		if t.obstacle != "" && caveat == "" {
			remedy.Bundle = nil
			caveat = fmt.Sprintf("; it is not enough to %s, since then %s", remedy, t.obstacle)
		}
	}
	return advice(general + caveat)
}

// hasTwin reports whether another subscription is to the same package.
func (in *inspection) hasTwin(s resolver.Subscription) bool {
	return slices.ContainsFunc(in.first.State.Subscriptions, func(other resolver.Subscription) bool { return other.Package == s.Package && other.Name != s.Name })
}

// uninstallsHealthy reports whether a remedy deletes an operator that works, which is never the next step.
func (in *inspection) uninstallsHealthy(remedy resolver.Remedy) bool {
	csv := in.ns.CSVs[nameOf(remedy.Uninstalls)].Object
	return remedy.Uninstalls != nil && (csv == nil || !isStuck(csv))
}

func (in *inspection) remedies(ctx context.Context, subscription string) []resolver.Remedy {
	if in.ours.Explanations == nil {
		in.budget.Spend(func(left time.Duration) {
			request := in.ours.Request
			request.Budget = left
			_, in.ours.Explanations, _ = resolver.ExplainAll(ctx, request) // it fails only if ctx ends
		})
	}
	for _, e := range in.ours.Explanations {
		if e != nil && e.Verdict.Subscription == subscription {
			return e.Remedies
		}
	}
	return nil
}

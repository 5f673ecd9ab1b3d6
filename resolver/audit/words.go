package audit

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/internal/text"
	"github.com/bulkhead/bulkhead/resolver"
)

func wordLoss(alike []harm, span string) (message, next string) {
	h := alike[0]
	message = "users of " + span + " lose " + wordLosses(alike) + " in the upgrade to " + text.Version(h.loss.to)
	if h.code == CodeDropsInstallMode {
		return message, "warn users: the upgrade fails where the OperatorGroup needs a lost mode"
	}
	return message, "warn users: the upgrade fails where a CRD still has a lost version in status.storedVersions"
}

func wordUninstallable(h harm, span, why string) string {
	if h.atHead {
		span = "the head, " + span + ","
	}
	if h.refusal.verdict.Reason == resolver.ReasonUndecided {
		return span + " may be impossible to install: " + why
	}
	return span + " cannot be installed: " + why
}

func (r *reporter) wordStranded(s stranding, span, why string) string {
	if s.reason == resolver.ReasonPackageNotFound { // said alike for every channel, so that a report can say it once
		all := r.scale("")
		return "users of " + all.Words(slices.Collect(maps.Keys(all))) + " can no longer upgrade: " + why
	}
	var ends []string
	for _, end := range s.ends {
		ends = append(ends, end.Name())
	}
	fate := "get stuck at " + r.scale(s.channel).Words(ends)
	switch {
	case s.reason == resolver.ReasonUndecided:
		fate = "may be unable to upgrade"
	case len(ends) != len(s.users) || slices.ContainsFunc(s.users, func(u string) bool { return !s.isEnd[u] }):
	case channelIn(r.older, r.pkg, s.channel) != nil:
		fate = "can no longer upgrade"
	default:
		fate = "cannot upgrade"
	}
	return "users of " + span + " " + fate + ": " + why
}

// why words the cause of a refusal.
func (r *reporter) why(ctx context.Context, h harm) (string, error) {
	switch h.refusal.verdict.Reason {
	case resolver.ReasonPackageNotFound:
		return "the package is gone", nil
	case resolver.ReasonChannelNotFound:
		return "the channel is gone", nil
	case resolver.ReasonChannelInvalid:
		return "the channel is invalid", nil
	case resolver.ReasonUndecided:
		return "the budget ran out before the dependencies were decided", nil
	}
	explanation, err := r.allowance.explain(ctx, h.refusal.request)
	if err != nil {
		return "", err
	}
	const mostClauses = 6
	var clauses []string
	for _, fact := range explanation.Facts {
		if clause := wordFact(fact); clause != "" {
			clauses = append(clauses, clause)
		}
	}
	switch verdict := h.refusal.verdict; {
	case len(clauses) == 0 && verdict.Reason == resolver.ReasonNoUpgradePath:
		return "no entry's replaces, skips or skipRange covers " + text.Version(verdict.Installed), nil
	case len(clauses) == 0:
		return string(verdict.Reason) + ", which there was no budget left to explain", nil
	case len(clauses) > mostClauses:
		clauses = append(clauses[:mostClauses-1], "...", clauses[len(clauses)-1])
	}
	return strings.Join(clauses, "; "), nil
}

// wordFact leaves out what is about the user's namespace, which the reader has never seen.
func wordFact(fact resolver.Fact) string {
	switch {
	case fact.Kind == resolver.FactFollows, fact.Kind == resolver.FactStays, fact.Kind == resolver.FactChosen:
		return ""
	case fact.Kind == resolver.FactNoProvider && fact.Err == nil && fact.Reason == "" && len(fact.Bundles) == 0:
		return "nothing provides that"
	case fact.Kind == resolver.FactExclusive && fact.Package != "":
		clause := "a namespace can hold only one " + fact.Package
		for _, span := range fact.Bundles {
			if span.Catalog == (catalog.ID{}) {
				clause += ", and by then they have " + text.Version(span.Bundles[0])
			}
		}
		return clause
	}
	return strings.ReplaceAll(fact.String(), " in "+auditedID.String(), "")
}

// advice is the next step where no edit is known to work.
func advice(reason resolver.Reason) string {
	switch reason {
	case resolver.ReasonMissingDependency:
		return "publish what is required, or audit with the catalog that has it in the background"
	case resolver.ReasonConflict:
		return "ask the operator's authors for a version whose requirements can all be met"
	case resolver.ReasonIneligible:
		return "if that is not meant, ask the operator's authors for a sound bundle"
	case resolver.ReasonUndecided:
		return "audit with a larger budget; a cluster's resolver has the same search to make"
	case resolver.ReasonChannelInvalid:
		return "repair the channel, as its Invalid finding says"
	}
	return "no one edit to the channel frees them: ask the operator's authors for a newer version that upgrades from theirs"
}

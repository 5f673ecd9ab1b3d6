package audit

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/internal/text"
	"github.com/bulkhead/bulkhead/internal/versions"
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
	var fate string
	switch {
	case s.reason == resolver.ReasonUndecided:
		fate = "may be unable to upgrade"
	case s.reason == ReasonEndlessUpgrades:
		fate = "never come to rest"
	case len(ends) != len(s.users) || slices.ContainsFunc(s.users, func(u string) bool { return !s.isEnd[u] }):
		fate = "get stuck at " + r.scale(s.channel).AnyOf(ends)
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
	case ReasonEndlessUpgrades:
		return "the upgrades in their namespace go round in a circle", nil
	case resolver.ReasonUndecided:
		return "the budget ran out before the dependencies were decided", nil
	}
	explanation, err := r.allowance.explain(ctx, h.refusal.request)
	if err != nil {
		return "", err
	}
	if verdict := h.refusal.verdict; verdict.Reason == resolver.ReasonNoUpgradePath {
		return wordDeadEnd(text.Version(verdict.Installed), explanation.Facts), nil
	}
	const mostClauses = 6
	var clauses []string
	for _, fact := range explanation.Facts {
		if clause := wordFact(fact); clause != "" {
			clauses = append(clauses, clause)
		}
	}
	if len(clauses) > mostClauses {
		clauses = append(clauses[:mostClauses-1], "...", clauses[len(clauses)-1])
	}
	return cmp.Or(strings.Join(clauses, "; "), string(h.refusal.verdict.Reason)+", which there was no budget left to explain"), nil
}

func wordDeadEnd(end string, facts []resolver.Fact) string {
	for _, fact := range slices.Backward(facts) {
		if len(fact.Bundles) == 0 {
			continue
		}
		entry := text.Version(slices.MaxFunc(fact.Bundles[0].Bundles, versions.Compare))
		switch {
		case fact.Kind == resolver.FactSkipped && fact.By != nil:
			return entry + " would upgrade " + end + ", but " + text.Version(fact.By) + " skips it"
		case fact.Kind == resolver.FactSkipped:
			return entry + " would upgrade " + end + ", but no chain of replaces leads to it from the head"
		case fact.Kind == resolver.FactMissingLink:
			return "nothing upgrades " + end + "; " + entry + " replaces " + fact.Missing + ", which the channel lacks"
		case fact.Kind == resolver.FactNewerThanHead:
			return end + " is newer than the head, " + entry
		}
	}
	return "no entry's replaces, skips or skipRange covers " + end
}

// wordFact leaves out what is about the user's namespace, which the reader has never seen.
func wordFact(fact resolver.Fact) string {
	switch {
	case fact.Kind == resolver.FactFollows, fact.Kind == resolver.FactStays, fact.Kind == resolver.FactChosen:
		return ""
	case fact.Kind == resolver.FactNoProvider && fact.Err == nil && fact.Reason == "" && len(fact.Bundles) == 0:
		return "nothing provides that"
	case fact.Kind == resolver.FactExclusive && fact.Package != "":
		rule := "a namespace can hold only one " + fact.Package
		installed := slices.IndexFunc(fact.Bundles, func(span resolver.Span) bool { return span.Catalog == catalog.ID{} })
		if installed < 0 {
			return rule
		}
		return rule + ", and by then they have " + text.Version(fact.Bundles[installed].Bundles[0])
	}
	return strings.ReplaceAll(fact.String(), " in "+auditedID.String(), "")
}

const adviceUntried = "no edit was tried for these users, since the package has so many findings: mend the others, and audit again"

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
	case ReasonEndlessUpgrades:
		return "see that no bundle has the name of one in a package that it brings in"
	case resolver.ReasonChannelInvalid:
		return "repair the channel, as its Invalid finding says"
	}
	return "no one edit to the channel frees them: ask the operator's authors for a newer version that upgrades from theirs"
}

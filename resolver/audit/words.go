package audit

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/internal/group"
	"github.com/bulkhead/bulkhead/internal/text"
	"github.com/bulkhead/bulkhead/internal/versions"
	"github.com/bulkhead/bulkhead/resolver"
	"github.com/bulkhead/bulkhead/resolver/extension"
	"github.com/bulkhead/bulkhead/resolver/finding"
)

func wordFault(failures []failure, span string) string {
	first := failures[0].fault
	if !first.fails() {
		return "users of " + span + " lose " + wordLosses(failures) + " in the upgrade to " + text.Version(first.to)
	}
	var clauses []string
	for _, same := range group.By(failures, func(f failure) *fault { return f.fault }) {
		clauses = append(clauses, same[0].fault.clauses...)
	}
	return "users of " + span + " fail in the upgrade to " + text.Version(first.to) + ": " + joinClauses(slices.Compact(slices.Sorted(slices.Values(clauses))))
}

func joinClauses(clauses []string) string {
	const most = 3
	if len(clauses) > most {
		clauses = append(clauses[:most:most], "and "+strconv.Itoa(len(clauses)-most)+" more")
	}
	return strings.Join(clauses, "; ")
}

// wordLosses gives "support for OwnNamespace", or "v1alpha1 and v1beta1 of Account
// and Entry". If the users' losses differ, it gives them all.
func wordLosses(failures []failure) string {
	var modes []string
	versionsOf := map[string][]string{} // by kind
	conjunction := "and"
	for _, f := range failures {
		for _, mode := range f.fault.lostModes {
			modes = append(modes, string(mode))
		}
		for _, api := range f.fault.lostAPIs {
			versionsOf[api.Kind] = append(versionsOf[api.Kind], api.Version)
		}
		if !slices.Equal(f.fault.lostModes, failures[0].fault.lostModes) || !slices.Equal(f.fault.lostAPIs, failures[0].fault.lostAPIs) {
			conjunction = "or"
		}
	}
	list := func(items []string) string {
		return text.List(slices.Compact(slices.Sorted(slices.Values(items))), conjunction, 5)
	}
	if modes != nil {
		return "support for " + list(modes)
	}
	var clauses []string
	for _, kinds := range group.By(slices.Sorted(maps.Keys(versionsOf)), func(kind string) string { return list(versionsOf[kind]) }) {
		clauses = append(clauses, list(versionsOf[kinds[0]])+" of "+list(kinds))
	}
	return strings.Join(clauses, ", "+conjunction+" ")
}

func adviceOnFault(code finding.Code) string {
	switch code {
	case finding.DropsInstallMode:
		return "warn users: the upgrade fails where the OperatorGroup needs a lost mode"
	case finding.DropsAPIVersion:
		return "warn users: the upgrade fails where a CRD still has a lost version in status.storedVersions"
	case finding.SelectorChanged:
		return "publish a version that keeps the selector or renames the Deployment, and skips this one; until then, users must delete that Deployment"
	case finding.UnsafeCRDChange:
		return "publish a version whose CRDs stay compatible, and skips this one; until then, users must set crdUpgradeSafety's enforcement to None"
	}
	return advice(resolver.Reason(code))
}

func wordUndecided(span string, inOlder bool) string {
	if inOlder {
		return "the budget ran out for " + span + " in the older catalog, so what is new for their users is not known"
	}
	return "the budget ran out before the dependencies of " + span + " were decided, so their users may be unable to install or upgrade"
}

func wordUninstallable(span string, atHead bool, why string) string {
	if atHead {
		span = "the head, " + span + ","
	}
	return span + " cannot be installed: " + why
}

// wordSwitch tells the users of a removed channel whether a switch rescues them. Next is the step for the catalog.
func wordSwitch(remedy *resolver.Remedy, next string) (why, nextOrSwitch string) {
	if remedy == nil {
		return "the channel is gone, and no switch to another rescues them", next
	}
	target := "channel " + remedy.Subscription.Channel
	if remedy.Unstable != nil {
		target = "the unstable " + target
	}
	return "the channel is gone, but a switch to " + target + " rescues them", "tell them to switch to " + target + ", or " + next
}

func (r *reporter) wordStranded(s stranding, span, why string) string {
	if s.reason == resolver.ReasonPackageNotFound { // said alike for every channel, so that a report can say it once
		all := r.scale("")
		return "users of " + all.Words(slices.Collect(maps.Keys(all))) + " can no longer upgrade: " + why
	}
	var fate string
	switch isEnd := s.endNames(); {
	case s.reason == reasonEndless:
		fate = "never come to rest"
	case len(s.ends) != len(s.users) || slices.ContainsFunc(s.users, func(u user) bool { return !isEnd[u.bundle.Name()] }):
		fate = "get stuck at " + r.scale(s.channel).AnyOf(slices.Collect(maps.Keys(isEnd)))
	case channelIn(r.Since, r.pkg, s.channel) != nil:
		fate = "can no longer upgrade"
	default:
		fate = "cannot upgrade"
	}
	return "users of " + span + " " + fate + ": " + why
}

// why words the cause of a refusal.
func (r *reporter) why(ctx context.Context, refused *refusal) (string, error) {
	switch refused.reason {
	case resolver.ReasonPackageNotFound:
		return "the package is gone", nil
	case resolver.ReasonChannelNotFound:
		return "the channel is gone", nil
	case resolver.ReasonChannelInvalid:
		return "the channel is invalid", nil
	case reasonEndless:
		return "the upgrades in their namespace go round in a circle", nil
	}
	if refused.request == nil {
		return refused.why, nil
	}
	explanation, err := r.explain(ctx, *refused.request)
	if err != nil {
		return "", err
	}
	if refused.reason == resolver.ReasonNoUpgradePath {
		return wordDeadEnd(text.Version(refused.installed), explanation.Facts), nil
	}
	const mostClauses = 6
	var clauses []string
	for facts := explanation.Facts; len(facts) > 0; {
		clause, told := wordAbsences(facts)
		if told == 0 {
			clause, told = wordFact(facts[0]), 1
		}
		if clause != "" {
			clauses = append(clauses, clause)
		}
		facts = facts[told:]
	}
	if len(clauses) > mostClauses {
		clauses = append(clauses[:mostClauses-1], "...", clauses[len(clauses)-1])
	}
	return cmp.Or(strings.Join(clauses, "; "), string(refused.reason)+", which there was no budget left to explain"), nil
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

// wordAbsences words the leading facts that say of the same bundles that they require
// what nothing provides, and counts those facts.
func wordAbsences(facts []resolver.Fact) (clause string, told int) {
	var also []string
	for ; told+1 < len(facts) && facts[told].Kind == resolver.FactRequires && isPlainAbsence(facts[told+1]); told += 2 {
		if !slices.EqualFunc(facts[told].Bundles, facts[0].Bundles, func(a, b resolver.Span) bool { return slices.Equal(a.Bundles, b.Bundles) }) {
			break
		}
		also = append(also, facts[told].Requirement.String())
	}
	if told == 0 {
		return "", 0
	}
	also[0] = wordFact(facts[0])
	return text.List(also, "and", 6) + ", which nothing provides", told
}

func isPlainAbsence(fact resolver.Fact) bool {
	return fact.Kind == resolver.FactNoProvider && fact.Err == nil && fact.Reason == "" && len(fact.Bundles) == 0
}

// wordFact leaves out what is about the user's namespace, which the reader has never seen.
func wordFact(fact resolver.Fact) string {
	switch {
	case fact.Kind == resolver.FactFollows, fact.Kind == resolver.FactStays, fact.Kind == resolver.FactChosen:
		return ""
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
		return "publish what is required, or audit beside the catalog that has it"
	case resolver.ReasonConflict:
		return "ask the operator's authors for a version whose requirements can all be met"
	case resolver.ReasonIneligible:
		return "if that is not meant, ask the operator's authors for a sound bundle"
	case resolver.ReasonUndecided:
		return "audit with a larger budget; a cluster's resolver has the same search to make"
	case reasonEndless:
		return "see that no bundle has the name of one in a package that it brings in"
	case extension.ReasonUnsupportedDependency:
		return "for OLM v1, publish a version that declares no dependency, and tell its users what to install beside it"
	case extension.ReasonUnsupportedInstallMode:
		return "for OLM v1, publish a version that supports AllNamespaces"
	case extension.ReasonUnsupportedBundle:
		return "for OLM v1, publish a version without that"
	case resolver.ReasonChannelInvalid:
		return "repair the channel, as its Invalid finding says"
	}
	return "no one edit to the channel frees them: ask the operator's authors for a newer version that upgrades from theirs"
}

// notChecked makes a note for each code that some upgrades could not be checked for.
func notChecked(upgrades map[finding.Code]int, request Request) (notes []finding.Finding) {
	insides := "selectors"
	if request.AsV1 {
		insides = "selectors and CRDs"
	}
	type check struct {
		code            finding.Code
		what, why, next string
		supply          finding.Input
	}
	crds := check{finding.UnsafeCRDChange, "CRDs", "the catalog holds only some of the bundles' manifests", "render the catalog with all of them, or none", ""}
	if request.CRDCheck == nil {
		crds.why, crds.next = "the request has no CRDCheck", "set it to kube.UnsafeCRDChanges"
	}
	for _, check := range []check{
		{finding.DropsInstallMode, "install modes", "the bundles have no CSV metadata that lists them", "render the catalog with olm.csv.metadata", ""},
		{finding.SelectorChanged, insides, "the catalog does not hold the bundles' manifests", "allow the bundles' images to be pulled", finding.InputManifests},
		crds,
	} {
		if count := upgrades[check.code]; count > 0 {
			notes = append(notes, finding.Finding{
				Code: finding.NotChecked, Severity: resolver.SeverityNote, Unchecked: check.code,
				Message: check.what + " were not checked for " + text.Count(count, "upgrade") + ": " + check.why, Next: check.next, Action: finding.Action{Supply: check.supply},
			})
		}
	}
	return notes
}

package resolver

import (
	"strings"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/internal/slice"
	"github.com/bulkhead/bulkhead/internal/text"
	"github.com/bulkhead/bulkhead/resolver/internal/cause"
	"github.com/bulkhead/bulkhead/resolver/internal/intake"
	"github.com/bulkhead/bulkhead/resolver/internal/parts"
	"github.com/bulkhead/bulkhead/resolver/internal/reason"
	"github.com/bulkhead/bulkhead/resolver/internal/words"
)

// resultOf words a resolution. If that is of only some of a namespace, rest has the other parts.
func resultOf(r *parts.Resolution, rest *parts.Map) *Result {
	result := &Result{Subscriptions: make([]Verdict, len(r.Verdicts)), Changes: changesOf(r, rest), Kept: r.Kept}
	for i := range r.Verdicts {
		result.Subscriptions[r.Verdicts[i].Position] = verdictOf(&r.Verdicts[i], r.Culprits)
	}
	for _, c := range r.Catalogs {
		if c.Err != nil {
			result.CatalogErrors = append(result.CatalogErrors, &CatalogError{Catalog: c.ID, Reason: catalog.ReasonOf(c.Err), Stale: c.Usable(), Err: c.Err})
		}
	}
	for _, p := range r.Problems {
		why, message := words.Problem(p)
		problem := Problem{Reason: Reason(why), Message: message, Requirement: p.Requirement}
		for _, in := range p.Installs {
			problem.Bundles = append(problem.Bundles, in.Bundle)
		}
		result.Problems = append(result.Problems, problem)
	}
	return result
}

func verdictOf(v *cause.Verdict, culprits []*intake.Catalog) Verdict {
	awaiting := v.Awaiting(culprits)
	verdict := Verdict{
		Subscription: v.Name, Outcome: outcomeOf(v), Reason: Reason(v.Reason()), Message: words.Message(v, awaiting),
		Installed: v.Installed(), Bundle: v.Ending(), PassedOver: v.PassedOver(), Adopted: v.Adopted, Provisional: words.IDs(awaiting), Deprecations: noticesFor(v),
	}
	switch v.Reason() {
	case reason.CatalogUnavailable:
		verdict.Awaiting = v.Catalog
	case reason.AwaitingCatalog:
		verdict.Awaiting = v.Cause.Doubt.Catalog.ID
	case reason.MissingDependency, reason.Conflict:
		verdict.Obstacle = obstacleOf(v.Cause.Proof)
	}
	return verdict
}

func obstacleOf(proof *cause.Proof) *Obstacle {
	if proof == nil {
		return nil
	}
	if len(proof.Clashes) > 0 {
		return &Obstacle{Package: proof.Clashes[0].Claim.Package, API: proof.Clashes[0].Claim.API}
	}
	return &Obstacle{Missing: slice.Map(proof.Absent(), func(need cause.Need) *catalog.Requirement { return need.Requirement })}
}

func outcomeOf(v *cause.Verdict) Outcome {
	switch {
	case v.Taken != nil && v.Install == nil:
		return OutcomeInstall
	case v.Taken != nil:
		return OutcomeUpgrade
	case v.Install == nil:
		return OutcomeBlocked
	case v.Reason() == "":
		return OutcomeUpToDate
	default:
		return OutcomeHeld
	}
}

func noticesFor(v *cause.Verdict) []catalog.Deprecation {
	if v.Offering == nil {
		return nil
	}
	if v.Taken != nil {
		return deprecations(v.Offering, v.Taken.Channel, v.Taken.Bundle)
	}
	channel := v.Headed()
	if len(v.Channels) == 1 {
		channel = v.Channels[0]
	}
	if v.Install == nil {
		return deprecations(v.Offering, channel, nil)
	}
	return deprecations(v.Offering, channel, v.Offering.Bundle(v.Install.Bundle.Name()))
}

func deprecations(pkg *catalog.Package, channel *catalog.Channel, b *catalog.Bundle) (notices []catalog.Deprecation) {
	if pkg.Deprecation() != "" {
		notices = append(notices, catalog.Deprecation{Package: pkg.Name(), Message: pkg.Deprecation()})
	}
	if channel != nil && channel.Deprecation() != "" {
		notices = append(notices, catalog.Deprecation{Package: pkg.Name(), Channel: channel.Name(), Message: channel.Deprecation()})
	}
	if b != nil && b.Deprecation() != "" {
		notices = append(notices, catalog.Deprecation{Package: pkg.Name(), Bundle: b.Name(), Message: b.Deprecation()})
	}
	return notices
}

func changesOf(r *parts.Resolution, rest *parts.Map) []Change {
	if len(r.Changes) == 0 {
		return nil
	}
	changes := make([]Change, len(r.Changes))
	subscribed := make(map[cause.Located]*Change, len(r.Verdicts))
	for i, c := range r.Changes {
		changes[i] = Change{
			Bundle: c.Bundle, Catalog: c.Catalog.ID, Channel: c.Channel, RequiredBy: c.RequiredBy, Requirement: c.Requirement,
			Deprecations: deprecations(c.Catalog.Package(c.Bundle.Package()), c.Channel, c.Bundle),
		}
		if c.Provisional {
			changes[i].Provisional = words.IDs(r.Culprits)
		}
		if c.RequiredBy == nil {
			subscribed[cause.Located{Bundle: c.Bundle, Catalog: c.Catalog}] = &changes[i]
		}
	}
	for i := range r.Verdicts {
		v := &r.Verdicts[i]
		if v.Taken == nil {
			continue
		}
		change := subscribed[cause.Located{Bundle: v.Taken.Bundle, Catalog: v.Source}]
		change.Subscriptions = append(change.Subscriptions, v.Name)
		if v.Install != nil && change.Replaces == nil {
			change.Replaces = v.Install.Bundle
		}
	}
	if len(subscribed) < len(changes) {
		nameSubscriptions(changes, r.Subscriptions, rest)
	}
	return changes
}

// nameSubscriptions names one for each dependency whose package has none. It
// follows OLM's pattern wherever that gives a valid, unused name.
func nameSubscriptions(changes []Change, existing []*intake.Subscription, rest *parts.Map) {
	subscribed, taken := make(map[string]bool, len(existing)), make(map[string]bool, len(existing))
	for _, s := range existing {
		subscribed[s.Package], taken[s.Name] = true, true
	}
	for i := range changes {
		c := &changes[i]
		if c.RequiredBy == nil || subscribed[c.Bundle.Package()] {
			continue
		}
		pattern := []string{c.Bundle.Package(), c.Channel.Name(), c.Catalog.Name, c.Catalog.Namespace}
		name := text.ObjectName(strings.Join(pattern, "-"))
		if taken[name] || rest != nil && rest.PartOf(name) != nil {
			name = text.ObjectName(strings.Join(pattern, "/")) // invalid as it stands, so it gains a hash
		}
		c.NewSubscription, taken[name] = name, true
	}
}

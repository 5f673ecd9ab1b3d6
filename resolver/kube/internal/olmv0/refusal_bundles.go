package olmv0

import (
	"fmt"
	"slices"
	"strings"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/resolver"
	"github.com/bulkhead/bulkhead/resolver/internal/upgrades"
)

func wordSubscription(name string) string { return fmt.Sprintf("subscription %q", name) }

// unparsableCandidate returns a bundle that the subscription could move to, and
// whose requirements are malformed. OLM parses those of all, however far from the head.
func (in *inspection) unparsableCandidate(s resolver.Subscription, v resolver.Verdict) *catalog.Bundle {
	for _, channel := range upgrades.Followed(in.packageOf(s), s) {
		candidates := channel.Order()
		if v.Installed != nil {
			candidates = channel.AppendSuccessors(nil, v.Installed)
		}
		for _, b := range candidates {
			if b.Err() != nil && (v.Installed != nil || s.StartingCSV == "") && in.hasUnparsableRequirement(b) {
				return b
			}
		}
	}
	return nil
}

func (in *inspection) hasUnparsableRequirement(b *catalog.Bundle) bool {
	requirements := slices.DeleteFunc(b.Properties(), func(p catalog.Property) bool {
		return p.Type != "olm.constraint" && !strings.HasSuffix(p.Type, ".required")
	})
	return catalog.NewBundle(catalog.BundleSpec{Name: b.Name(), Properties: requirements}, in.objects.Limits).Err() != nil
}

// changeRefusals finds the changes that OLM cannot make, since to it a bundle is
// a different one in each channel, and a skipped entry is in none.
func (in *inspection) changeRefusals(step upgrades.Step) (refusals []refusal) {
	for _, change := range step.Answer.Changes {
		if change.Replaces != nil || len(change.Subscriptions) == 0 {
			continue
		}
		first := change.Subscriptions[0]
		for _, s := range step.State.Subscriptions {
			if slices.Contains(change.Subscriptions, s.Name) && s.Channel != "" && s.Channel != change.Channel.Name() {
				refusals = append(refusals, refusal{
					in.subscriptionReference(s.Name),
					fmt.Sprintf("%s wants %s from channel %s, and another wants it from %s", wordSubscription(s.Name), s.Package, s.Channel, change.Channel.Name()),
					advice("delete " + wordSubscription(s.Name)), s.Name,
				})
			}
		}
		if slices.Contains(change.Channel.Order(), change.Bundle) {
			continue
		}
		dependencies := dependenciesOf(step.Answer)
		if i := slices.IndexFunc(dependencies, func(d resolver.Dependency) bool { return d.Provider == change.Bundle }); i >= 0 {
			refusals = append(refusals, refusal{
				in.subscriptionReference(first),
				fmt.Sprintf("%s starts from %s, which its channel skips, so OLM does not let it serve %s", wordSubscription(first), change.Bundle.Name(), dependencies[i].Requirer.Name()),
				advice("give " + wordSubscription(first) + " a startingCSV that is not skipped, or none"), first,
			})
		}
	}
	return refusals
}

// upgradeRefusals finds the upgrades that are stuck. OLM counts both the old CSV and
// the new as installed, unless under fail-forward one is Replacing and the other has Failed.
func (in *inspection) upgradeRefusals(step upgrades.Step) (refusals []refusal) {
	for _, installed := range step.State.Installed {
		csv, old := in.ns.CSVs[installed.Bundle.Name()].Object, in.ns.CSVs[installed.Replaces].Object
		if csv == nil || old == nil || old == csv {
			continue
		}
		excused := step.State.FailForward && installed.Failed && old.Status.Phase == v1alpha1.CSVPhaseReplacing
		if isStuck(csv) && !excused {
			refusals = append(refusals, refusal{
				cause: in.csvReference(csv.Name), why: quote("the upgrade from "+old.Name+" to "+csv.Name+" is stuck", csv.Status.Reason, ""),
				next: advice("get CSV " + csv.Name + " to succeed"),
			})
		}
	}
	return refusals
}

// installedRefusals finds the faults of installed bundles that we work around.
func (in *inspection) installedRefusals(step upgrades.Step) (refusals []refusal) {
	for _, b := range step.Answer.Kept {
		if b.Withdrawn() {
			refusals = append(refusals, refusal{
				cause: in.csvReference(b.Name()), why: "installed " + b.Name() + " has the olm.deprecated property",
				next: advice("subscribe it to a channel that has a successor"),
			})
		}
	}
	allRead := !slices.ContainsFunc(step.State.Catalogs, func(view catalog.View) bool { return !view.Usable() })
	next := map[resolver.Reason]string{
		resolver.ReasonMissingDependency: "add a catalog that has a provider for ",
		resolver.ReasonConflict:          "give a namespace of its own to ",
		resolver.ReasonInvalidInstall:    "correct CSV ",
	}
	for _, p := range step.Answer.Problems {
		switch {
		case next[p.Reason] == "" || len(p.Bundles) == 0:
		case p.Reason == resolver.ReasonMissingDependency && !allRead:
		case p.Reason == resolver.ReasonConflict && slices.ContainsFunc(p.Bundles, func(b *catalog.Bundle) bool { return !slices.Contains(step.Answer.Kept, b) }):
			// An upgrade ends the clash.
		default:
			refusals = append(refusals, refusal{cause: in.csvReference(p.Bundles[0].Name()), why: p.Message, next: advice(next[p.Reason] + p.Bundles[0].Name())})
		}
	}
	return refusals
}

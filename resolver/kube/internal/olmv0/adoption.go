package olmv0

import (
	"context"
	"fmt"
	"slices"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/resolver"
	"github.com/bulkhead/bulkhead/resolver/internal/upgrades"
	"github.com/bulkhead/bulkhead/resolver/kube/internal/store"
)

// toAdopt returns the CSV over which a subscription was created, or nil. Without its catalog, the CSV's package shows that.
func (in *inspection) toAdopt(step upgrades.Step, s resolver.Subscription, v resolver.Verdict) *catalog.Bundle {
	if !v.Adopted && v.Installed == nil && in.inDoubt(s, v) {
		return unownedCSV(step, s.Package)
	}
	if !v.Adopted {
		return nil
	}
	// With no properties and no APIs, OLM cannot tell that the CSV is of the package that is asked for.
	if csv := in.ns.CSVs[v.Installed.Name()].Object; csv != nil && csv.Annotations[store.PropertiesAnnotation] == "" && len(v.Installed.APIs()) == 0 {
		return nil
	}
	return v.Installed
}

// unownedCSV returns the installed bundle of a package if no subscription has it, or nil.
func unownedCSV(step upgrades.Step, pkg string) *catalog.Bundle {
	for _, b := range step.Answer.Kept {
		if pkg != "" && b.Package() == pkg && !slices.ContainsFunc(step.Answer.Subscriptions, func(v resolver.Verdict) bool { return nameOf(v.Installed) == b.Name() }) {
			return b
		}
	}
	return nil
}

// link is the step that makes OLM adopt a CSV, while its operator keeps running.
func (in *inspection) link(subscription string, csv *catalog.Bundle) nextStep {
	words := fmt.Sprintf("set status.installedCSV and status.currentCSV of subscription %q to %s; OLM then manages that CSV, and the operator keeps running", subscription, csv.Name())
	return in.patchSubscription(words, subscription, patchStatus(members{"installedCSV": csv.Name(), "currentCSV": csv.Name()}))
}

// tryLink offers that step for a CSV that was not adopted: adoption is off, or only a skipRange leads on from it.
func (in *inspection) tryLink(ctx context.Context, s resolver.Subscription) nextStep {
	if stock, _ := in.first.Answer.Verdict(s.Name); stock.Adopted {
		return in.link(s.Name, stock.Installed)
	}
	csv := unownedCSV(in.first, s.Package)
	if csv == nil {
		return nextStep{}
	}
	s.CurrentCSV, s.InstalledCSV = csv.Name(), csv.Name()
	if o := in.try(ctx, trial{edit: resolver.Remedy{Subscription: s}, subscription: s.Name}); !o.works || o.final.Reason != "" {
		return nextStep{}
	}
	return in.link(s.Name, csv)
}

package resolver_test

import (
	"reflect"
	"slices"
	"testing"

	"github.com/bulkhead/bulkhead/internal/test/oracle"
	"github.com/bulkhead/bulkhead/resolver"
)

// under resolves the same world under a policy, with no catalog on its first load.
func (c worldCase) under(policy resolver.OutagePolicy) worldCase {
	w := c.world.Clone()
	w.Hold = policy == resolver.OutageHold
	for i := range w.Catalogs {
		w.Catalogs[i].Loading = false
	}
	return c.in(w)
}

// standingStill returns the world of a hold answer in which the subscriptions
// that wait on a catalog cannot move, and the requirements that do are left out.
func (c worldCase) standingStill() oracle.World {
	w := c.world.Clone()
	w.Subscriptions = nil
	for _, s := range c.world.Subscriptions {
		v, _ := c.result.Verdict(s.Name)
		source := w.Catalog(s.Catalog)
		setAside, stranded := v.Reason == resolver.ReasonAwaitingCatalog, source != nil && source.Failed
		if s.Unreadable = s.Unreadable || stranded; setAside {
			s.Range = "<0.0.0"
		}
		if v.Installed != nil || !setAside && !stranded {
			w.Subscriptions = append(w.Subscriptions, s)
		}
	}
	for _, waiver := range c.answer().Waived {
		for i, csv := range w.Installed {
			if csv.Name == waiver.Bundle && waiver.Reason == string(resolver.ReasonAwaitingCatalog) {
				w.Installed[i].Requires = slices.DeleteFunc(csv.Requires, func(r oracle.Requirement) bool { return reflect.DeepEqual(r, waiver.Requirement) })
			}
		}
	}
	return w
}

// refilled resolves w with arbitrary content in each catalog that had failed.
func (c worldCase) refilled(w oracle.World) worldCase {
	w.Catalogs = slices.Clone(w.Catalogs)
	for i := range w.Catalogs {
		if source := &w.Catalogs[i]; source.Failed {
			source.Failed, source.Packages = false, oracle.Content(c.random)
		}
	}
	return c.in(w)
}

func (c worldCase) awaits() (subscription, requirement bool) {
	return slices.ContainsFunc(c.result.Subscriptions, func(v resolver.Verdict) bool { return v.Reason == resolver.ReasonAwaitingCatalog }),
		slices.ContainsFunc(c.result.Problems, func(p resolver.Problem) bool { return p.Reason == resolver.ReasonAwaitingCatalog })
}

func (c worldCase) marked() bool {
	return slices.ContainsFunc(c.result.Subscriptions, func(v resolver.Verdict) bool { return v.Provisional != nil }) ||
		slices.ContainsFunc(c.result.Changes, func(change resolver.Change) bool { return change.Provisional != nil })
}

func TestNoContentOfAFailedCatalogChangesTheHoldAnswer(t *testing.T) {
	forRandomWorlds(t, 300, 1, func(c worldCase) {
		held := c.under(resolver.OutageHold)
		want, still := held.answer().Plan, held.standingStill()
		want.Waived = slices.DeleteFunc(want.Waived, func(w oracle.Waiver) bool { return w.Reason == string(resolver.ReasonAwaitingCatalog) })
		for range 3 {
			filled := c.refilled(still)
			filled.same("the content changed the plan", want, filled.answer().Plan)
			for _, v := range filled.answer().Verdicts {
				before, _ := held.result.Verdict(v.Subscription)
				filled.same("the content changed the outcome of "+v.Subscription, string(before.Outcome), v.Outcome)
			}
		}
		subscription, requirement := held.awaits()
		c.saw("changes beside a set-aside", subscription && len(want.Changes) > 0)
		c.saw("changes beside a waiver", requirement && len(want.Changes) > 0)
		c.saw("certain dependency", slices.ContainsFunc(held.result.Changes, func(change resolver.Change) bool { return change.RequiredBy != nil }))
		c.saw("content matters unless they stand still", subscription && !reflect.DeepEqual(want.Changes, c.refilled(held.world).answer().Changes))
	}, "changes beside a set-aside", "changes beside a waiver", "certain dependency", "content matters unless they stand still")
}

func TestPoliciesAgreeWhenNothingAwaitsACatalog(t *testing.T) {
	forRandomWorlds(t, 250, 1, func(c worldCase) {
		held, omitted := c.under(resolver.OutageHold), c.under(resolver.OutageOmit)
		if held.marked() {
			held.fatalf("the hold answer has a provisional mark")
		}
		subscription, requirement := held.awaits()
		if subscription && !omitted.marked() {
			omitted.fatalf("a subscription was set aside, but nothing is marked")
		}
		if !subscription && !requirement {
			omitted.same("the policies differ", held.answer(), omitted.answer())
		}
		c.saw("marked", omitted.marked())
		c.saw("certain changes", !subscription && !requirement && len(omitted.result.Changes) > 0)
	}, "marked", "certain changes")
}

func TestFirstLoadForcesHold(t *testing.T) {
	forRandomWorlds(t, 100, 1, func(c worldCase) {
		omitted := c.under(resolver.OutageOmit)
		loading := omitted.world.Clone()
		loading.Catalogs[slices.IndexFunc(loading.Catalogs, func(source oracle.Catalog) bool { return source.Failed })].Loading = true
		c.same("a first load did not hold", c.under(resolver.OutageHold).answer(), c.in(loading).answer())
		c.saw("omit would differ", omitted.marked())
	}, "omit would differ")
}

package resolver_test

import (
	"cmp"
	"reflect"
	"slices"
	"testing"

	"github.com/bulkhead/bulkhead/internal/test/oracle"
	"github.com/bulkhead/bulkhead/resolver"
)

// withoutCSV deletes a CSV from the world, and those that it was replacing.
func withoutCSV(w oracle.World, name string) oracle.World {
	i := slices.IndexFunc(w.Installed, func(csv oracle.Installed) bool { return csv.Name == name })
	if i < 0 {
		return w
	}
	old := slices.IndexFunc(w.Installed, func(csv oracle.Installed) bool { return csv.Name == w.Installed[i].Replaces })
	replaces := w.Installed[i].Replaces
	if old >= 0 && w.InCircle(w.Installed[old]) {
		replaces = ""
	}
	w.Installed = slices.Delete(slices.Clone(w.Installed), i, i+1)
	return withoutCSV(w, replaces)
}

func (c worldCase) remedied(remedy resolver.Remedy) oracle.World {
	w, edit := c.world.Clone(), remedy.Subscription
	i := slices.IndexFunc(w.Subscriptions, func(s oracle.Subscription) bool { return s.Name == edit.Name })
	s := &w.Subscriptions[i]
	s.Catalog, s.Package, s.Channel, s.StartingCSV, s.Range = edit.Catalog, edit.Package, edit.Channel, edit.StartingCSV, edit.VersionRange
	if remedy.Kind == resolver.RemedyRemove {
		w.Subscriptions = slices.Delete(w.Subscriptions, i, i+1)
	}
	if remedy.Uninstalls != nil {
		w = withoutCSV(w, remedy.Uninstalls.Name())
	}
	return w
}

func TestRemediesWorkAndHarmNothing(t *testing.T) {
	forRandomWorlds(t, 500, 3, func(c worldCase) {
		waived := c.answer().Waived
		for _, explained := range c.result.Subscriptions {
			for _, remedy := range c.explain(explained.Subscription).Remedies {
				c.saw(string(remedy.Kind), true)
				after := oracle.Resolve(c.remedied(remedy))
				for _, v := range after.Verdicts {
					before, _ := c.result.Verdict(v.Subscription)
					if v.Subscription == explained.Subscription && (v.Reason != "" || v.Bundle != remedy.Bundle.Name()) ||
						v.Reason != "" && before.Reason == "" {
						c.fatalf("%q, for %s, leads to %+v", remedy, explained.Subscription, v)
					}
				}
				for _, waiver := range after.Waived {
					if !slices.ContainsFunc(waived, func(w oracle.Waiver) bool {
						return w.Bundle == waiver.Bundle && reflect.DeepEqual(w.Requirement, waiver.Requirement)
					}) {
						c.fatalf("%q, for %s, breaks %v", remedy, explained.Subscription, waiver)
					}
				}
			}
		}
	}, "Channel", "Catalog", "Package", "VersionRange", "StartingCSV", "Remove")
}

func TestAnyGroupsCanBeAppliedAlone(t *testing.T) {
	forRandomWorlds(t, 1200, 8, func(c worldCase) {
		whole, groups := c.answer(), c.result.Groups()
		brokenAnyway := slices.Concat(c.world.Unmet(), whole.Waived)
		for subset := range 1 << len(groups) {
			part := *c.result
			part.Changes = nil
			for i, group := range groups {
				if subset>>i&1 == 1 {
					part.Changes = append(part.Changes, group...)
				}
			}
			changes := oracle.AnswerOf(&part).Changes
			if err := oracle.Check(c.world, oracle.Plan{Changes: changes, Waived: brokenAnyway}); err != nil {
				c.fatalf("applying only %v of %v: %v", changes, whole.Changes, err)
			}
		}
		grouped := slices.Concat(groups...)
		c.same("the number of grouped changes", len(c.result.Changes), len(grouped))
		for _, group := range groups {
			upgrades := slices.DeleteFunc(slices.Clone(group), func(change resolver.Change) bool { return change.Replaces == nil })
			c.saw("upgrades that go together", len(upgrades) > 1)
			c.saw("one of several, with a dependency", len(groups) > 1 && len(group) > 1)
		}
	}, "upgrades that go together", "one of several, with a dependency")
}

func TestWhatASubscriptionNeedsCanBeAppliedAlone(t *testing.T) {
	forRandomWorlds(t, 1200, 8, func(c worldCase) {
		whole, needs := c.answer(), c.result.Needs()
		for _, v := range c.result.Subscriptions {
			part := *c.result
			part.Changes = needs[v.Subscription]
			changes := oracle.AnswerOf(&part).Changes
			if err := oracle.Check(c.world, oracle.Plan{Changes: changes, Waived: slices.Concat(c.world.Unmet(), whole.Waived)}); err != nil {
				c.fatalf("applying only %v of %v, for %s: %v", changes, whole.Changes, v.Subscription, err)
			}
			own := func(change resolver.Change) bool { return slices.Contains(change.Subscriptions, v.Subscription) }
			c.same("whether its own change is needed", slices.ContainsFunc(c.result.Changes, own), slices.ContainsFunc(part.Changes, own))
			c.saw("less than its group", slices.ContainsFunc(c.result.Groups(), func(group []resolver.Change) bool {
				return slices.ContainsFunc(group, own) && len(part.Changes) < len(group)
			}))
			c.saw("a dependency of one that stays", part.Changes != nil && !slices.ContainsFunc(part.Changes, own))
		}
	}, "less than its group", "a dependency of one that stays")
}

// worldAfter installs the answer's changes. The step supplies the names of new subscriptions.
func worldAfter(w oracle.World, answer oracle.Answer, step []resolver.Change) oracle.World {
	w = w.Clone()
	latest := 0
	for _, s := range w.Subscriptions {
		latest = max(latest, s.Created)
	}
	for i, s := range w.Subscriptions {
		w.Subscriptions[i].Created = cmp.Or(s.Created, latest+1)
		v := answer.Verdicts[slices.IndexFunc(answer.Verdicts, func(v oracle.Verdict) bool { return v.Subscription == s.Name })]
		if v.Bundle != "" {
			w.Subscriptions[i].CurrentCSV, w.Subscriptions[i].InstalledCSV = v.Bundle, v.Bundle
		}
	}
	for _, change := range answer.Changes {
		for _, name := range append([]string{change.Bundle}, change.Replaces...) {
			w = withoutCSV(w, name)
		}
	}
	for i, change := range answer.Changes {
		w.Installed = append(w.Installed, oracle.Installed{Bundle: *w.Package(change.Catalog, change.Package).Bundle(change.Bundle)})
		if !slices.ContainsFunc(w.Subscriptions, func(s oracle.Subscription) bool { return s.Package == change.Package }) {
			w.Subscriptions = append(w.Subscriptions, oracle.Subscription{
				Name: step[i].NewSubscription, Created: latest + 2,
				Catalog: change.Catalog, Package: change.Package, Channel: change.Channel, CurrentCSV: change.Bundle,
			})
		}
	}
	return w
}

func TestUpgradePathFollowsTheReferenceToTheEnd(t *testing.T) {
	stepOf := func(changes []resolver.Change) (step []string) {
		for _, change := range changes {
			step = append(step, change.Bundle.Image())
		}
		return step
	}
	forRandomWorlds(t, 600, 4, func(c worldCase) {
		path, err := resolver.UpgradePath(c.t.Context(), c.request)
		c.must(err)
		c.same("the first step", stepOf(c.result.Changes), stepOf(slices.Concat(path.Steps[:min(1, len(path.Steps))]...)))
		w, images := c.world, []string(nil)
		for _, step := range path.Steps {
			answer, known := oracle.Resolve(w), len(images)
			for _, change := range answer.Changes {
				images = append(images, w.Catalog(change.Catalog).Image(change.Bundle))
			}
			c.same("a step", images[known:], stepOf(step))
			w = worldAfter(w, answer, step)
		}
		slices.Sort(images)
		c.same("the images", slices.Compact(images), path.Images)
		c.same("the final answer", oracle.Resolve(w), oracle.AnswerOf(path.Final))
		c.same("whether it loops", len(path.Final.Changes) > 0, path.Loops)
		for i := 0; path.Loops && i < 20; i++ {
			next := c.in(w)
			if len(next.result.Changes) == 0 {
				c.fatalf("the loop ends %d steps later", i)
			}
			w = worldAfter(w, next.answer(), next.result.Changes)
		}
		c.saw("three steps", len(path.Steps) >= 3)
		c.saw("loop", path.Loops)
		c.saw("a dependency moves on", len(path.Steps) > 1 && len(path.Final.Subscriptions) > len(c.result.Subscriptions))
	}, "three steps", "loop", "a dependency moves on")
}

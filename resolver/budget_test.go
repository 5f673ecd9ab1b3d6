package resolver_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/internal/test/oracle"
	"github.com/bulkhead/bulkhead/resolver"
)

// addPigeons adds one package more than there are APIs for them to provide, and
// returns the requirements for them all. No solver can refute those in useful time.
func addPigeons(b *catalog.Builder) (all []catalog.Property) {
	const holes = 20
	for i := range holes + 1 {
		name := fmt.Sprint("pigeon", i)
		all = append(all, catalog.RequiresPackage(name, ">=1.0.0"))
		addChain(b, name, holes, func(hole int) []catalog.Property {
			return []catalog.Property{catalog.ProvidesAPI(catalog.API{Group: "loft.example", Version: "v1", Kind: fmt.Sprint("Hole", hole)})}
		})
	}
	return all
}

func always(properties ...catalog.Property) func(int) []catalog.Property {
	return func(int) []catalog.Property { return properties }
}

// installedAt gives a subscription of subscribedTo the first version of its package.
func installedAt(request *resolver.Request, pkg string) {
	b := request.Catalogs[0].Snapshot.Package(pkg).Bundle(pkg + ".v1.0.0")
	request.Installed = append(request.Installed, resolver.Installed{Bundle: b})
	i := slices.IndexFunc(request.Subscriptions, func(s resolver.Subscription) bool { return s.Name == pkg })
	request.Subscriptions[i].CurrentCSV = b.Name()
}

func summary(result *resolver.Result) string {
	var words []string
	for _, v := range result.Subscriptions {
		words = append(words, strings.TrimSpace(fmt.Sprint(v.Subscription, ": ", v.Outcome, " ", v.Reason)))
	}
	for _, p := range result.Problems {
		words = append(words, fmt.Sprint(p.Bundles[0].Name(), ": ", p.Reason))
	}
	return strings.Join(words, "; ")
}

// costlyRules are each within the limits, and would take many seconds to compile and try.
func costlyRules(test string) (rules []catalog.Property) {
	const loop = "[1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1]"
	for i := range 3000 {
		rule := fmt.Sprintf(`{"cel":{"rule":"%s.all(a, %s.all(b, %s.all(c, a+b+c+%d > 0)))"}}`, loop, loop, loop, i)
		rules = append(rules, catalog.Property{Type: "olm.constraint", Value: fmt.Appendf(nil, test, rule)})
	}
	return rules
}

func TestWhatRunsOutOfBudgetStandsStill(t *testing.T) {
	var b catalog.Builder
	flock := addPigeons(&b)
	addChain(&b, "hard", 1, always(flock...))
	addChain(&b, "harder", 1, always(flock...))
	addChain(&b, "later", 2, nil)
	addChain(&b, "lib", 2, nil)
	addChain(&b, "unmet", 1, needing("absent", ">=1.0.0"))
	addChain(&b, "hardens", 2, func(minor int) []catalog.Property {
		return append(needing("lib", ">=1.0.0")(0), flock[:minor*len(flock)]...)
	})
	addChain(&b, "hardened", 2, always(append(needing("lib", "1.0.0")(0), flock...)...))
	views := subscribedTo(&b).Catalogs
	csv := func(properties []catalog.Property) *catalog.Bundle {
		return catalog.NewBundle(catalog.BundleSpec{Package: "own", Name: "own.v1", Version: "1.0.0", Properties: properties}, catalog.Limits{})
	}
	for name, c := range map[string]struct {
		fresh, installed []string
		unowned          *catalog.Bundle
		want             string
	}{
		"a new subscription": {fresh: []string{"hard", "harder", "later", "unmet"},
			want: "hard: Blocked Undecided; harder: Blocked Undecided; later: Install; unmet: Blocked MissingDependency"},
		"entangled with others": {fresh: []string{"hard", "pigeon0"}, installed: []string{"pigeon1"},
			want: "hard: Blocked Undecided; pigeon0: Install; pigeon1: Upgrade"},
		"an upgrade, whose provider moves on": {installed: []string{"hardens", "lib"},
			want: "hardens: Held Undecided; lib: Upgrade"},
		"what is installed, whose provider stays": {installed: []string{"hardened", "later", "lib"},
			want: "hardened: Held Undecided; later: Upgrade; lib: Held Undecided; hardened.v1.0.0: Undecided"},
		"rules that any bundle might meet": {fresh: []string{"later"}, installed: []string{"lib"}, unowned: csv(costlyRules("%s")),
			want: "later: Install; lib: Held Undecided; own.v1: Undecided"},
		"rules about one package": {installed: []string{"later", "lib"},
			unowned: csv(costlyRules(`{"all":{"constraints":[{"package":{"packageName":"lib","versionRange":"1.0.0"}},%s]}}`)),
			want:    "later: Upgrade; lib: Held Undecided; own.v1: Undecided"},
	} {
		request := subscribedTo(new(catalog.Builder), slices.Concat(c.fresh, c.installed)...)
		request.Catalogs = views
		for _, pkg := range c.installed {
			installedAt(&request, pkg)
		}
		if c.unowned != nil {
			request.Installed = append(request.Installed, resolver.Installed{Bundle: c.unowned})
		}
		for _, request.Budget = range []time.Duration{time.Nanosecond, 20 * time.Millisecond} {
			result, explanations, err := resolver.ExplainAll(t.Context(), request)
			if err != nil {
				t.Fatal(err)
			}
			if got := summary(result); got != c.want {
				t.Errorf("%s, within %s:\n got %s\nwant %s", name, request.Budget, got, c.want)
			}
			for _, e := range explanations {
				if e.Verdict.Reason == resolver.ReasonUndecided && !strings.Contains(e.String(), "larger budget") {
					t.Errorf("%s: no next step in:\n%s", name, e)
				}
			}
			if len(slices.Concat(result.Groups()...)) != len(result.Changes) || len(result.Dependencies()) > 1 {
				t.Errorf("%s: %d groups and %d dependencies", name, len(result.Groups()), len(result.Dependencies()))
			}
			if path, err := resolver.UpgradePath(t.Context(), request); err != nil || len(path.Steps) == 0 {
				t.Errorf("%s: the path is %+v, with error %v", name, path, err)
			}
		}
	}
}

// The README's request sets no budget. Without a default, this would not return.
func TestARequestWithNoBudgetReturnsOnAHardCatalog(t *testing.T) {
	t.Parallel()
	var b catalog.Builder
	addChain(&b, "hard", 1, always(addPigeons(&b)...))
	addChain(&b, "later", 1, nil)
	result, err := resolver.Resolve(t.Context(), subscribedTo(&b, "hard", "later"))
	if err != nil || summary(result) != "hard: Blocked Undecided; later: Install" {
		t.Errorf("got %+v, with error %v", result, err)
	}
}

func TestAVerdictOutlastsTheTimeToWordIt(t *testing.T) {
	// The first requirement settles it, and listing the others would take a scan.
	var b catalog.Builder
	addChain(&b, "app", 1, always(catalog.RequiresPackage("absent", ">=1.0.0"), catalog.Property{Type: "olm.constraint", Value: []byte(`{"cel":{"rule":"false"}}`)}))
	request := subscribedTo(&b, "app")
	request.Budget = time.Nanosecond
	if v := resolveAndCheck(t, request).Subscriptions[0]; v.Reason != resolver.ReasonMissingDependency || !strings.Contains(v.Message, "no available catalog provides") {
		t.Errorf("got %s: %s", v.Reason, v.Message)
	}
}

// reachesAnything reports whether the requirement could be met by a bundle that knows nothing of it.
func reachesAnything(r oracle.Requirement) bool {
	return r.Kind == oracle.NeedsNone || slices.ContainsFunc(r.Parts, reachesAnything)
}

// tick is how long a rule takes in a test with a fake clock.
const tick = time.Millisecond

// within resolves under a fake clock, which advances by a tick for each bundle that is
// considered. So the budget runs out at the same point in every run.
func (c worldCase) within(budget time.Duration, request resolver.Request) (result *resolver.Result) {
	request.Budget = budget
	request.Rules = append(slices.Clip(request.Rules), func(*catalog.Bundle) error {
		time.Sleep(tick)
		return nil
	})
	var err error
	synctest.Test(c.t, func(t *testing.T) { result, err = resolver.Resolve(t.Context(), request) })
	c.must(err)
	return result
}

func TestAnyBudgetGivesAValidPlan(t *testing.T) {
	forRandomWorlds(t, 500, 4, func(c worldCase) {
		for _, budget := range []time.Duration{1, time.Duration(1+c.random.IntN(60)) * tick} {
			result := c.within(budget, c.request)
			plan := oracle.AnswerOf(result).Plan
			undecided := slices.ContainsFunc(result.Subscriptions, func(v resolver.Verdict) bool { return v.Reason == resolver.ReasonUndecided })
			for _, p := range result.Problems {
				if p.Reason == resolver.ReasonUndecided { // it excuses only what was broken before
					plan.Waived = append(plan.Waived, slices.DeleteFunc(c.world.Unmet(), func(w oracle.Waiver) bool { return w.Bundle != p.Bundles[0].Name() })...)
					undecided = true
					c.saw("changes beside an undecided install", len(result.Changes) > 0)
				}
			}
			c.must(oracle.Check(c.world, plan))
			if !undecided {
				c.same("a budget that did not run out changed the answer", c.answer(), oracle.AnswerOf(result))
			}
			c.saw("changes beside an undecided subscription", undecided && len(result.Changes) > 0)
			c.saw("decided", !undecided)
		}
	}, "changes beside an undecided install", "changes beside an undecided subscription", "decided")
}

func TestAHardSubscriptionChangesNoIndependentVerdict(t *testing.T) {
	var b catalog.Builder
	addChain(&b, "hard", 1, always(addPigeons(&b)...))
	loft := catalog.View{ID: catalog.ID{Namespace: "olm", Name: "loft"}, Snapshot: b.Build()}
	t.Parallel()
	// With no time, SATOnly decides nothing, so there would be nothing to compare.
	checkWorlds(t, 120, 1000, false, func(c worldCase) {
		var requirements []oracle.Requirement
		for _, csv := range c.world.Installed {
			requirements = append(requirements, csv.Requires...)
		}
		for _, source := range c.world.Catalogs {
			for _, p := range source.Packages {
				for _, bundle := range p.Bundles {
					requirements = append(requirements, bundle.Requires...)
				}
			}
		}
		if slices.ContainsFunc(requirements, reachesAnything) {
			return
		}
		alone := c.request
		alone.Catalogs = append(alone.Catalogs, loft)
		beside := alone
		beside.Subscriptions = append(slices.Clone(alone.Subscriptions), resolver.Subscription{Name: "hard", Created: time.Unix(1, 0), Catalog: loft.ID, Package: "hard"})
		// With no time at all, the clock has no say, and even what is undecided must be the same.
		want, got := oracle.AnswerOf(c.within(1, alone)), oracle.AnswerOf(c.within(1, beside))
		c.same("the hard one", "Undecided", got.Verdicts[0].Reason)
		got.Verdicts = got.Verdicts[1:]
		c.same("the others' answer", want, got)
		c.saw("changes", len(want.Changes) > 0)
		c.saw("refusals", slices.ContainsFunc(want.Verdicts, func(v oracle.Verdict) bool { return v.Reason == "Conflict" }))
	}, "changes", "refusals")
}

func TestHardSubscriptionsAmongManyEntangledOnes(t *testing.T) {
	var b catalog.Builder
	flock := addPigeons(&b)
	addChain(&b, "lib", 1, nil)
	names, hard := []string{"lib"}, 0
	for i := range 200 {
		needs := needing("lib", ">=1.0.0")(0)
		if i%16 == 0 {
			needs, hard = append(needs, flock...), hard+1
		}
		names = append(names, fmt.Sprint("app", i))
		addChain(&b, fmt.Sprint("app", i), 1, always(needs...))
	}
	request := subscribedTo(&b, names...)
	installedAt(&request, "lib")
	request.Budget = time.Nanosecond
	result := resolveAndCheck(t, request)
	if undecided := strings.Count(summary(result), "Undecided"); undecided != hard || len(result.Changes) != 200-hard {
		t.Errorf("got %d changes beside %d undecided, of which %d are hard", len(result.Changes), undecided, hard)
	}
}

func TestThousandsOfQuickSearchesCountAgainstTheBudget(t *testing.T) {
	const length = 600
	var b catalog.Builder
	addChain(&b, "base", length, needing("absent", ">=1.0.0"))
	addChain(&b, "lockstep", length, func(minor int) []catalog.Property { return needing("base", fmt.Sprintf("1.%d.0", minor))(0) })
	addChain(&b, "easy", 1, nil)
	request := subscribedTo(&b, "easy", "lockstep")
	for budget, want := range map[time.Duration]string{1: "easy: Install; lockstep: Blocked Undecided", resolver.NoLimit: "easy: Install; lockstep: Blocked MissingDependency"} {
		request.Budget = budget
		if got := summary(resolveAndCheck(t, request)); got != want {
			t.Errorf("within %s: got %s", budget, got)
		}
	}
}

func TestAPathTriesWhatRanOutOnlyOnce(t *testing.T) {
	work := func(steps int) (tries int) {
		var b catalog.Builder
		addChain(&b, "hard", 1, always(append(needing("lib", ">=1.0.0")(0), addPigeons(&b)...)...))
		addChain(&b, "lib", steps+1, nil)
		request := subscribedTo(&b, "hard", "lib")
		installedAt(&request, "lib")
		request.Budget = time.Nanosecond
		request.Rules = []resolver.Rule{func(b *catalog.Bundle) error {
			if b.Name() == "pigeon0.v1.0.0" {
				tries++
			}
			return nil
		}}
		path, err := resolver.UpgradePath(t.Context(), request)
		if err != nil || len(path.Steps) != steps || summary(path.Final) != "hard: Blocked Undecided; lib: UpToDate" {
			t.Fatalf("got %+v, with error %v", path, err)
		}
		return tries
	}
	if short, long := work(1), work(20); short == 0 || long != short {
		t.Errorf("the hard one was tried %d times in one step, and %d in twenty", short, long)
	}
}

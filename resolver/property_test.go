package resolver_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/bulkhead/bulkhead/internal/test/oracle"
	"github.com/bulkhead/bulkhead/resolver"
)

var worldScale = flag.Int("worlds", 1, "multiply the number of random worlds in each property test")

// worldCase is one random world and the resolver's result for it. Its methods
// fail the test with the seed and the world.
type worldCase struct {
	t       *testing.T
	seed    int
	random  *rand.Rand
	world   oracle.World
	request resolver.Request
	result  *resolver.Result
	seen    map[string]int
	satOnly bool
}

// forRandomWorlds checks a property on count worlds, one in every outageEvery
// with a failed catalog, and fails unless it saw each of the wanted cases. It checks them
// again with every decision put to gini: a fifth, and then more until it has seen those cases.
func forRandomWorlds(t *testing.T, count, outageEvery int, property func(worldCase), wanted ...string) {
	t.Parallel()
	t.Run("usual", func(t *testing.T) { checkWorlds(t, count, outageEvery, false, property, wanted...) })
	t.Run("SATOnly", func(t *testing.T) { checkWorlds(t, count, outageEvery, true, property, wanted...) })
}

func checkWorlds(t *testing.T, count, outageEvery int, satOnly bool, property func(worldCase), wanted ...string) {
	seen, worlds := map[string]int{}, count**worldScale
	unseen := func(name string) bool { return seen[name] == 0 }
	for seed := range worlds {
		if satOnly && seed >= worlds/5 && !slices.ContainsFunc(wanted, unseen) {
			break
		}
		c := worldCase{t: t, seed: seed, random: rand.New(rand.NewPCG(uint64(seed), uint64(count))), seen: seen, satOnly: satOnly}
		property(c.in(oracle.Generate(c.random, oracle.Options{Outage: seed%outageEvery == 0})))
	}
	t.Log(seen)
	for _, name := range wanted {
		if unseen(name) {
			t.Errorf("no world had the case %q", name)
		}
	}
}

// in resolves another world under the same seed.
func (c worldCase) in(w oracle.World) worldCase {
	c.t.Helper()
	var err error
	c.world, c.request = w, w.Request()
	c.request.SATOnly, c.request.Budget = c.satOnly, resolver.NoLimit
	c.result, err = resolver.Resolve(c.t.Context(), c.request)
	c.must(err)
	return c
}

func (c worldCase) fatalf(format string, args ...any) {
	c.t.Helper()
	c.t.Fatalf("seed %d: %s\n%s", c.seed, fmt.Sprintf(format, args...), c.world)
}

func (c worldCase) must(err error) {
	c.t.Helper()
	if err != nil {
		c.fatalf("%v", err)
	}
}

func (c worldCase) same(what string, want, got any) {
	c.t.Helper()
	if reflect.DeepEqual(want, got) {
		return // far quicker than a diff
	}
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		c.fatalf("%s (-want +got):\n%s", what, diff)
	}
}

func (c worldCase) saw(name string, occurred bool) {
	if occurred {
		c.seen[name]++
	}
}

func (c worldCase) answer() oracle.Answer { return oracle.AnswerOf(c.result) }

func (c worldCase) explain(subscription string) *resolver.Explanation {
	c.t.Helper()
	explanation, err := resolver.Explain(c.t.Context(), c.request, subscription)
	c.must(err)
	return explanation
}

// transcript has all that a caller can read from the result and its explanations.
func (c worldCase) transcript() ([]string, error) {
	result, err := resolver.Resolve(c.t.Context(), c.request)
	if err != nil {
		return nil, err
	}
	lines := []string{fmt.Sprint(oracle.AnswerOf(result)), fmt.Sprint(result.CatalogErrors)}
	for _, v := range result.Subscriptions {
		explanation, err := resolver.Explain(c.t.Context(), c.request, v.Subscription)
		if err != nil {
			return nil, err
		}
		lines = append(lines, v.Message, explanation.String())
	}
	for _, change := range result.Changes {
		lines = append(lines, fmt.Sprint(change.Subscriptions, change.NewSubscription))
		if change.RequiredBy != nil {
			lines = append(lines, change.RequiredBy.Name(), change.Requirement.String())
		}
	}
	for _, problem := range result.Problems {
		lines = append(lines, problem.Message)
	}
	return lines, nil
}

func (c worldCase) mustTranscribe() []string {
	c.t.Helper()
	lines, err := c.transcript()
	c.must(err)
	return lines
}

func (c worldCase) checkAgainstOracle() {
	c.t.Helper()
	c.must(oracle.CheckResult(c.request, c.result))
	c.must(oracle.Check(c.world, c.answer().Plan))
	c.same("the reference disagrees", oracle.Resolve(c.world), c.answer())
}

// checkWording checks the size of every message and explanation, and returns the latter.
func (c worldCase) checkWording() (explanations []*resolver.Explanation) {
	c.t.Helper()
	checkMessage := func(message string) {
		if message == "" || len(message) > 256 || !utf8.ValidString(message) || strings.ContainsFunc(message, unicode.IsControl) {
			c.fatalf("%q is not one line of at most 256 bytes", message)
		}
	}
	for _, problem := range c.result.Problems {
		checkMessage(problem.Message)
	}
	for _, v := range c.result.Subscriptions {
		checkMessage(v.Message)
		e := c.explain(v.Subscription)
		c.same("Explain has another message", v.Message, e.Verdict.Message)
		if text := strings.TrimSuffix(e.String(), "\n"); strings.Count(text, "\n") >= 15 {
			c.fatalf("more than 15 lines:\n%s", text)
		}
		explanations = append(explanations, e)
	}
	return explanations
}

func TestAnswersAreValidAndEqualTheReference(t *testing.T) {
	forRandomWorlds(t, 1500, 3, func(c worldCase) {
		c.checkAgainstOracle()
		for _, problem := range c.result.Problems {
			c.saw("problem "+string(problem.Reason), true)
			c.saw("circle", strings.Contains(problem.Message, "in a circle"))
			c.saw("excluded provider", strings.Contains(problem.Message, "versions that it rules out"))
		}
		for _, change := range c.result.Changes {
			c.noteChange(change)
		}
		for _, s := range c.request.Subscriptions {
			v, _ := c.result.Verdict(s.Name)
			c.saw(string(v.Outcome), true)
			c.saw(string(v.Reason), v.Reason != "")
			c.saw("adopted", v.Adopted)
			c.saw("passed over", v.PassedOver != nil)
			c.saw("provisional", v.Provisional != nil)
			c.saw("no channel named", s.Channel == "" && v.Outcome == resolver.OutcomeUpgrade)
			c.saw("within a range", s.VersionRange != "" && v.Outcome == resolver.OutcomeInstall)
		}
		for _, d := range c.result.Dependencies() {
			c.saw("met from outside", slices.ContainsFunc(c.world.Outside, d.Requirement.MetByAPI))
		}
	},
		"Install", "Upgrade", "UpToDate", "Held", "Blocked",
		"InvalidSubscription", "CatalogNotFound", "CatalogUnavailable", "PackageNotFound", "ChannelNotFound", "UnownedInstall",
		"BundleNotFound", "ChannelInvalid", "UpgradeInProgress", "NoUpgradePath", "NotUpgradeable", "OutOfRange", "Ineligible",
		"AwaitingCatalog", "MissingDependency", "Conflict",
		"problem MissingDependency", "problem AwaitingCatalog", "problem Conflict", "problem InvalidInstall",
		"circle", "excluded provider", "adopted", "passed over", "provisional", "no channel named", "within a range", "met from outside",
		"dependency", "constraint", "CEL", "shared change", "renamed package", "skipped start", "by skips", "by skipRange")
}

func (c worldCase) noteChange(change resolver.Change) {
	c.saw("shared change", len(change.Subscriptions) > 1)
	c.saw("skipped start", !slices.Contains(change.Channel.Order(), change.Bundle))
	if change.Requirement != nil {
		property := change.Requirement.Property()
		c.saw("dependency", true)
		c.saw("constraint", property.Type == "olm.constraint")
		c.saw("CEL", strings.Contains(string(property.Value), `"cel"`))
	}
	if change.Replaces == nil {
		return
	}
	c.saw("renamed package", change.Replaces.Package() != change.Bundle.Package())
	for _, e := range c.world.Package(change.Catalog, change.Bundle.Package()).Channel(change.Channel.Name()).Entries {
		if e.Name == change.Bundle.Name() && e.Replaces != change.Replaces.Name() {
			skips := slices.Contains(e.Skips, change.Replaces.Name())
			c.saw("by skips", skips)
			c.saw("by skipRange", !skips)
		}
	}
}

func TestInputOrderChangesNothing(t *testing.T) {
	forRandomWorlds(t, 300, 3, func(c worldCase) {
		shuffled := c.in(c.world.Shuffled(c.random))
		c.same("shuffling changed the result", c.mustTranscribe(), shuffled.mustTranscribe())
		c.saw("reordered rivals", !slices.Equal(c.world.Subscriptions, shuffled.world.Subscriptions) &&
			slices.ContainsFunc(c.result.Subscriptions, func(v resolver.Verdict) bool { return v.Reason == resolver.ReasonConflict }))
	}, "reordered rivals")
}

func TestEveryRefusalIsExplainedBriefly(t *testing.T) {
	forRandomWorlds(t, 700, 3, func(c worldCase) {
		for _, e := range c.checkWording() {
			v := e.Verdict
			has := func(kinds ...resolver.FactKind) bool {
				return slices.ContainsFunc(e.Facts, func(f resolver.Fact) bool { return slices.Contains(kinds, f.Kind) })
			}
			var explained bool
			switch {
			case v.Reason == resolver.ReasonMissingDependency:
				explained = has(resolver.FactRequires) && has(resolver.FactNoProvider)
			case v.Reason == resolver.ReasonConflict:
				explained = has(resolver.FactExclusive)
			case v.Reason == resolver.ReasonAwaitingCatalog:
				explained = has(resolver.FactUnavailable)
			case v.PassedOver != nil:
				explained = has(resolver.FactNoProvider, resolver.FactExclusive, resolver.FactExcluded)
			default:
				continue
			}
			if !explained {
				c.fatalf("the facts for %s do not reach a cause:\n%s", v.Subscription, e)
			}
			c.saw(strings.TrimSpace(string(v.Outcome)+" "+string(v.Reason)), true)
			c.saw("many facts", len(e.Facts) > 10)
		}
	}, "Install", "Upgrade", "Held MissingDependency", "Held Conflict", "Held AwaitingCatalog",
		"Blocked MissingDependency", "Blocked Conflict", "Blocked AwaitingCatalog", "many facts")
}

func TestConcurrentCallsAgree(t *testing.T) {
	forRandomWorlds(t, 60, 3, func(c worldCase) {
		want := c.mustTranscribe()
		c.request.Catalogs = c.world.Request().Catalogs // Fresh snapshots, so that the calls race to fill any lazy index.
		var calls sync.WaitGroup
		var got [4][]string
		var errs [4]error
		for i := range got {
			calls.Go(func() { got[i], errs[i] = c.transcript() })
		}
		calls.Wait()
		for i := range got {
			c.must(errs[i])
			c.same("a concurrent call differs", want, got[i])
		}
		c.saw("dependency", slices.ContainsFunc(c.result.Changes, func(change resolver.Change) bool { return change.RequiredBy != nil }))
	}, "dependency")
}

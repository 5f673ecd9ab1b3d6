package route_test

import (
	"cmp"
	"context"
	"flag"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"

	gocmp "github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/internal/test/trains"
	"github.com/bulkhead/bulkhead/resolver"
	"github.com/bulkhead/bulkhead/resolver/route"
)

// TestMain sets defaults, which -rapid.seed and -rapid.checks override.
func TestMain(m *testing.M) {
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": "250", "rapid.nofailfile": "true"} {
		_ = flag.Set(name, value)
	}
	m.Run()
}

func TestRoutesMatchBruteForceAndReplay(t *testing.T) {
	compareWithBruteForce(t, false, "0 switches", "1 switches", "3 switches", "1 groups of 2", "2 groups of 2", "a dependency's switch: true",
		"could wait: true", "unstable: true", "avoided", "BlocksClusterUpgrade", "StepFails", "PackageNotFound")
}

func TestMinimalRoutesMatchBruteForceAndReplay(t *testing.T) {
	compareWithBruteForce(t, true, "0 switches", "2 switches", "0 approvals", "1 approvals", "3 approvals", "1 groups of 2", "2 groups of 2",
		"one plan moves two groups", "a switch after an approval", "unstable: true", "BlocksClusterUpgrade")
}

// world is a generated cluster, and how it is to be planned.
type world struct {
	trains.World
	minimal bool
}

func compareWithBruteForce(t *testing.T, minimal bool, wanted ...string) {
	seen := map[string]int{}
	rapid.Check(t, func(t *rapid.T) {
		below := func(n int) int { return rapid.IntRange(0, 1<<20).Draw(t, "") * 7919 % n }
		generated, err := trains.Generate(below)
		if err != nil {
			t.Fatal(err)
		}
		w := world{generated, minimal}
		if below(6) == 5 {
			w.Request.AvoidChannels = []string{"cand*", "stable"}
			seen["avoided"]++
		}
		r := planWorld(t, w)
		best, feasible := bruteForce(t, w, len(w.Versions)-1)
		if len(r.Stops) > 0 {
			if feasible {
				t.Fatalf("brute force finds a route, past the stops %+v", r.Stops)
			}
			checkStops(t, w, r)
			seen[string(r.Stops[0].Code)]++
			return
		}
		if got := replay(t, w, r); got != best || !feasible {
			t.Fatalf("the route costs %+v, and the best %+v", got, best)
		}
		seen[fmt.Sprint(min(best.switches, 3), " switches")]++
		seen[fmt.Sprint(min(best.approvals, 3), " approvals")]++
		seen[fmt.Sprint(len(r.Histories), " groups of ", len(w.Request.Subscriptions))]++
		for _, stage := range r.Stages {
			for _, s := range stage.Switches {
				seen[fmt.Sprint("a dependency's switch: ", s.Subscription != s.Package)]++
				seen[fmt.Sprint("could wait: ", s.Latest != stage.Version)]++
				seen[fmt.Sprint("unstable: ", s.Unstable)]++
				seen["a switch after an approval"] += s.After
			}
			for _, a := range stage.Approvals {
				if len(a.Effect.Steps[0]) > 1 && len(r.Histories) > 1 {
					seen["one plan moves two groups"]++
				}
			}
		}
	})
	for _, want := range wanted {
		if seen[want] == 0 && !t.Failed() {
			t.Errorf("no world had %q: %v", want, seen)
		}
	}
}

func planWorld(t *rapid.T, w world) *route.Route {
	var versions []route.Version
	for i, name := range w.Versions {
		versions = append(versions, route.Version{Name: name, Catalogs: w.Views(i)})
	}
	routes, err := route.Plan(context.Background(), versions, []route.Namespace{{Request: w.Request, Fails: trains.Fails, Minimal: w.minimal}})
	if err != nil {
		t.Fatal(err)
	}
	return routes[0]
}

// checkStops compares the reach with brute force, where one operator makes it unambiguous.
func checkStops(t *rapid.T, w world, r *route.Route) {
	for _, stop := range r.Stops {
		if stop.Message == "" || stop.Next == "" || stop.Subscription == "" || !slices.Contains(w.Versions, stop.Version) {
			t.Fatalf("the stop %+v does not say who, where and why", stop)
		}
	}
	if len(w.Snapshots[0].Packages()) > 1 {
		return
	}
	want := ""
	for last, name := range w.Versions {
		if _, feasible := bruteForce(t, w, last); feasible {
			want = name
		}
	}
	if r.Reach != want {
		t.Fatalf("the reach is %q, and brute force gets to %q", r.Reach, want)
	}
}

type price struct{ unstable, switches, approvals, deprecated, otherThanDefault int }

func (p price) compare(q price) int {
	return cmp.Or(p.unstable-q.unstable, p.switches-q.switches, p.approvals-q.approvals, p.deprecated-q.deprecated, p.otherThanDefault-q.otherThanDefault)
}

func (p price) with(w world, subscription string, pkg *catalog.Package, c *catalog.Channel) price {
	p.switches++
	startsThere := slices.ContainsFunc(w.Request.Subscriptions, func(s resolver.Subscription) bool { return s.Name == subscription && s.Channel == "candidate" })
	if c.Name() == "candidate" && !startsThere {
		p.unstable++
	}
	if c.Deprecation() != "" {
		p.deprecated++
	}
	if c != pkg.DefaultChannel() {
		p.otherThanDefault++
	}
	return p
}

// cluster is the whole namespace on some version, after its upgrades.
type cluster struct {
	version int
	request resolver.Request
	result  *resolver.Result
	changes []string
	price   price
}

func minorOf(version string) int {
	minor, _ := strconv.Atoi(strings.Split(strings.Trim(version, `"`), ".")[1])
	return minor
}

// settled runs the upgrades that need no approval, and reports whether none of them fails.
func (c cluster) settled(t *rapid.T, w world) (cluster, bool) {
	if w.minimal {
		return c.run(t, w, 0)
	}
	return c.run(t, w, math.MaxInt)
}

func (c cluster) approved(t *rapid.T, w world) (cluster, bool) {
	c.price.approvals++
	return c.run(t, w, 1)
}

// run takes at most some steps, and reports whether none of them fails.
func (c cluster) run(t *rapid.T, w world, steps int) (cluster, bool) {
	c.request.Catalogs, c.changes = w.Views(c.version), nil
	for ; ; steps-- {
		result, err := resolver.Resolve(context.Background(), c.request)
		if err != nil {
			t.Fatal(err)
		}
		if c.result = result; len(result.Changes) == 0 || steps == 0 {
			return c, true
		}
		c.request = c.request.After(result)
		for _, change := range result.Changes {
			needs := cmp.Or(change.Bundle.MinKubeVersion(), "1.0")
			if trains.Fails(change.Bundle) != nil || minorOf(needs) > minorOf(w.Versions[c.version])+13 {
				return c, false
			}
			c.changes = append(c.changes, change.Bundle.Name())
		}
	}
}

func (c cluster) upgraded(t *rapid.T, w world) (cluster, bool) {
	c.version++
	for _, in := range c.request.Installed {
		if most, count := in.Bundle.Property("olm.maxOpenShiftVersion"); count > 0 && minorOf(most) < minorOf(w.Versions[c.version]) {
			return c, false
		}
	}
	return c.settled(t, w)
}

func (c cluster) switched(t *rapid.T, w world, i int, channel *catalog.Channel) (cluster, bool) {
	c.request.Subscriptions = slices.Clone(c.request.Subscriptions)
	c.request.Subscriptions[i].Channel = channel.Name()
	c.price = c.price.with(w, c.request.Subscriptions[i].Name, w.Snapshots[c.version].Package(c.request.Subscriptions[i].Package), channel)
	return c.settled(t, w)
}

// upToDate reports whether every subscription is so once all steps are approved.
func (c cluster) upToDate(t *rapid.T, w world) bool {
	c, ok := c.run(t, w, math.MaxInt)
	return ok && !slices.ContainsFunc(c.result.Subscriptions, func(v resolver.Verdict) bool { return v.Outcome != resolver.OutcomeUpToDate })
}

// bruteForce tries every action in every state of the whole namespace, cheapest state first.
func bruteForce(t *rapid.T, w world, last int) (best price, feasible bool) {
	var open []*cluster // cheapest last
	add := func(c cluster, ok bool) {
		if i, _ := slices.BinarySearchFunc(open, &c, func(a, b *cluster) int { return b.price.compare(a.price) }); ok {
			open = slices.Insert(open, i, &c)
		}
	}
	add(cluster{request: w.Request}.settled(t, w))
	for done := map[string]bool{}; len(open) > 0; {
		c := open[len(open)-1]
		open = open[:len(open)-1]
		key := fmt.Append(nil, c.version)
		for _, s := range c.request.Subscriptions {
			key = fmt.Appendln(key, s.Name, s.Channel, s.InstalledCSV)
		}
		if done[string(key)] {
			continue
		}
		done[string(key)] = true
		if c.version == last && c.upToDate(t, w) {
			return c.price, true
		}
		if c.version < last {
			add(c.upgraded(t, w))
		}
		if len(c.result.Changes) > 0 {
			add(c.approved(t, w))
		}
		for i, s := range c.request.Subscriptions {
			if p := w.Snapshots[c.version].Package(s.Package); p != nil {
				for _, channel := range p.Channels() {
					if channel.Name() != s.Channel && !channel.Matches(w.Request.AvoidChannels) {
						add(c.switched(t, w, i, channel))
					}
				}
			}
		}
	}
	return price{}, false
}

// replay carries out a route on the whole namespace, checks each effect, and returns the price.
func replay(t *rapid.T, w world, r *route.Route) price {
	check := func(c cluster, ok bool, effect route.Effect) {
		var promised []string
		for _, change := range slices.Concat(effect.Steps...) {
			promised = append(promised, change.Bundle.Name())
		}
		slices.Sort(promised)
		if diff := gocmp.Diff(slices.Sorted(slices.Values(c.changes)), promised); !ok || diff != "" {
			t.Fatalf("on %s: allowed: %v; changes (-replayed +promised):\n%s", w.Versions[c.version], ok, diff)
		}
		for _, held := range effect.Held {
			if v, _ := c.result.Verdict(held.Subscription); string(v.Reason) != string(held.Code) {
				t.Fatalf("%+v is listed, and the verdict is %+v", held, v)
			}
		}
	}
	c, ok := cluster{request: w.Request}.settled(t, w)
	for i, stage := range r.Stages {
		if i > 0 {
			c, ok = c.upgraded(t, w)
		}
		check(c, ok, stage.Arrival)
		if slices.ContainsFunc(c.result.Subscriptions, func(v resolver.Verdict) bool { return v.Reason != "" }) != (len(stage.Arrival.Held) > 0) {
			t.Fatalf("on %s, the held are given as %+v", stage.Version, stage.Arrival.Held)
		}
		approved := 0
		approveUpTo := func(n int) {
			for ; approved < n; approved++ {
				c, ok = c.approved(t, w)
				if check(c, ok, stage.Approvals[approved].Effect); stage.Approvals[approved].Why == "" {
					t.Fatalf("approval %d on %s has no reason", approved, stage.Version)
				}
			}
		}
		for _, s := range stage.Switches {
			if s.Why == "" || slices.Index(w.Versions, s.Latest) < i || s.Channel.Matches(w.Request.AvoidChannels) {
				t.Fatalf("the switch %+v has no deadline, or is to be avoided", s)
			}
			approveUpTo(s.After)
			unstable := c.price.unstable
			c, ok = c.switched(t, w, slices.IndexFunc(c.request.Subscriptions, func(sub resolver.Subscription) bool { return sub.Name == s.Subscription }), s.Channel)
			if check(c, ok, s.Effect); s.Unstable != (c.price.unstable > unstable) {
				t.Fatalf("the switch %+v is marked wrongly", s)
			}
		}
		approveUpTo(len(stage.Approvals))
	}
	if !c.upToDate(t, w) || r.Reach != w.Versions[len(w.Versions)-1] {
		t.Fatalf("the route reaches %q, and ends with %+v", r.Reach, c.result.Subscriptions)
	}
	return c.price
}

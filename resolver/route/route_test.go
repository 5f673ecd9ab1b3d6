package route_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/internal/test/trains"
	"github.com/bulkhead/bulkhead/resolver"
	"github.com/bulkhead/bulkhead/resolver/finding"
	"github.com/bulkhead/bulkhead/resolver/route"
)

// channel has one bundle, whose skipRange starts at from. A package's first channel is its default.
type channel struct {
	pkg, name, version, from string
	deprecated               bool
	properties               []catalog.Property
}

func build(builder *catalog.Builder, channels ...channel) []catalog.View {
	for i, c := range channels {
		if !slices.ContainsFunc(channels[:i], func(other channel) bool { return other.pkg == c.pkg }) {
			builder.AddPackage(catalog.PackageSpec{Name: c.pkg, DefaultChannel: c.name})
		}
		name := c.pkg + ".v" + c.version
		entry := catalog.EntrySpec{Name: name}
		if c.from != "" {
			entry.SkipRange = ">=" + c.from + " <" + c.version
		}
		builder.AddChannel(catalog.ChannelSpec{Package: c.pkg, Name: c.name, Entries: []catalog.EntrySpec{entry}})
		builder.AddBundle(catalog.BundleSpec{Package: c.pkg, Name: name, Version: c.version, Image: "registry.example/" + name, Properties: c.properties})
		if c.deprecated {
			builder.AddDeprecation(catalog.Deprecation{Package: c.pkg, Channel: c.name, Message: "Move on."})
		}
	}
	return []catalog.View{{ID: trains.ID(), Snapshot: builder.Build()}}
}

// versionsOf returns 4.18, 4.19 and so on, with those catalogs.
func versionsOf(catalogs ...[]channel) (versions []route.Version) {
	for i, channels := range catalogs {
		versions = append(versions, route.Version{Name: fmt.Sprint("4.", 18+i), Catalogs: build(new(catalog.Builder), channels...)})
	}
	return versions
}

// following has each channel's bundle installed, and a subscription to it.
func following(versions []route.Version, channels ...channel) resolver.Request {
	request := resolver.Request{Namespace: "team", Catalogs: versions[0].Catalogs}
	for _, c := range channels {
		name := c.pkg + ".v" + c.version
		b := catalog.NewBundle(catalog.BundleSpec{Package: c.pkg, Name: name, Version: c.version, Properties: c.properties}, catalog.Limits{})
		request.Installed = append(request.Installed, resolver.Installed{Bundle: b})
		request.Subscriptions = append(request.Subscriptions, resolver.Subscription{Name: c.pkg, Catalog: trains.ID(), Package: c.pkg, Channel: c.name, InstalledCSV: name})
	}
	return request
}

func plan(t *testing.T, versions []route.Version, request resolver.Request) *route.Route {
	t.Helper()
	routes, err := route.Plan(t.Context(), versions, []route.Namespace{{Request: request}})
	if err != nil {
		t.Fatal(err)
	}
	return routes[0]
}

func outline(r *route.Route) (lines []string) {
	for _, stage := range r.Stages {
		for _, s := range stage.Switches {
			lines = append(lines, fmt.Sprintf("%s: %s to %s", stage.Version, s.Subscription, s.Channel.Name()))
		}
	}
	for _, stop := range r.Stops {
		lines = append(lines, fmt.Sprintf("%s: %q stops: %s", stop.Version, stop.Subscription, stop.Code))
	}
	return lines
}

func check(t *testing.T, r *route.Route, want ...string) {
	t.Helper()
	if diff := cmp.Diff(want, outline(r)); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func maxOpenShift(version string) []catalog.Property {
	return []catalog.Property{{Type: "olm.maxOpenShiftVersion", Value: []byte(`"` + version + `"`)}}
}

func requires(pkg, versions string) []catalog.Property {
	return []catalog.Property{{Type: "olm.package.required", Value: fmt.Appendf(nil, `{"packageName":%q,"versionRange":%q}`, pkg, versions)}}
}

func TestPreferencesAmongEqualRoutes(t *testing.T) {
	old := channel{pkg: "hub", name: "old", version: "1.0.0"}
	near, far := channel{pkg: "hub", name: "z-near", version: "1.1.0", from: "1.0.0"}, channel{pkg: "hub", name: "a-far", version: "1.5.0", from: "1.0.0"}
	unreachable := channel{pkg: "hub", name: "unreachable", version: "9.0.0"}
	deprecatedFar := far
	deprecatedFar.deprecated = true
	for name, c := range map[string]struct {
		next []channel
		want string
	}{
		"the default before a smaller step": {[]channel{far, near}, "a-far"},
		"not deprecated before the default": {[]channel{deprecatedFar, near}, "z-near"},
		"then the smaller step":             {[]channel{unreachable, far, near}, "z-near"},
	} {
		t.Run(name, func(t *testing.T) {
			versions := versionsOf([]channel{old}, c.next)
			check(t, plan(t, versions, following(versions, old)), "4.19: hub to "+c.want)
		})
	}
}

func TestAnInstalledBundleWithNoSubscriptionCanStopTheCluster(t *testing.T) {
	hub, relic := channel{pkg: "hub", name: "stable", version: "1.0.0"}, channel{pkg: "relic", version: "1.0.0", properties: maxOpenShift("4.19")}
	versions := versionsOf([]channel{hub}, []channel{hub}, []channel{hub})
	request := following(versions, hub, relic)
	request.Subscriptions = request.Subscriptions[:1]
	r := plan(t, versions, request)
	check(t, r, `4.20: "" stops: BlocksClusterUpgrade`)
	if r.Reach != "4.19" || !strings.Contains(r.Stops[0].Message, "relic 1.0.0") {
		t.Errorf("the reach is %q, and the stop %+v", r.Reach, r.Stops[0])
	}
}

func TestAStuckOperatorDoesNotHideTheRouteOfWhatItNeeds(t *testing.T) {
	app := channel{pkg: "app", name: "stable", version: "1.0.0", properties: requires("db", ">=1.0.0")}
	db1, db2 := channel{pkg: "db", name: "v1", version: "1.0.0"}, channel{pkg: "db", name: "v2", version: "2.0.0", from: "1.0.0"}
	versions := versionsOf([]channel{app, db1}, []channel{app, db1}, []channel{db2})
	check(t, plan(t, versions, following(versions, app, db1)), "4.20: db to v2", `4.20: "app" stops: PackageNotFound`)
}

func TestAStuckOperatorsRequirementsDoNotStopTheOthers(t *testing.T) {
	app := channel{pkg: "app", name: "stable", version: "1.0.0", properties: slices.Concat(requires("db", "<2.0.0"), maxOpenShift("4.18"))}
	db1, db2 := channel{pkg: "db", name: "v1", version: "1.0.0"}, channel{pkg: "db", name: "v2", version: "2.0.0", from: "1.0.0"}
	versions := versionsOf([]channel{app, db1}, []channel{app, db2})
	check(t, plan(t, versions, following(versions, app, db1)), "4.19: db to v2", `4.19: "app" stops: BlocksClusterUpgrade`)
}

func TestAnOperatorThatPinsAnotherIsNamed(t *testing.T) {
	app := channel{pkg: "app", name: "stable", version: "1.0.0", properties: requires("db", "<2.0.0")}
	db1, db2 := channel{pkg: "db", name: "stable", version: "1.0.0"}, channel{pkg: "db", name: "stable", version: "2.0.0", from: "1.0.0"}
	versions := versionsOf([]channel{app, db1}, []channel{app, db2}, []channel{app, db2})
	r := plan(t, versions, following(versions, app, db1))
	check(t, r, `4.20: "app" stops: Conflict`)
	if want := "app 1.0.0 requires db <2.0.0"; !strings.Contains(r.Stops[0].Message, want) {
		t.Errorf("%q lacks %q", r.Stops[0].Message, want)
	}
}

func TestAFailedCatalogIsNeverPassedAsAHold(t *testing.T) {
	hub := channel{pkg: "hub", name: "stable", version: "1.0.0"}
	versions := versionsOf([]channel{hub}, nil, []channel{hub})
	versions[1].Catalogs[0] = catalog.View{ID: trains.ID(), Err: errors.New("no such tag")}
	check(t, plan(t, versions, following(versions, hub)), `4.19: "hub" stops: CatalogUnavailable`)
}

func TestAFailedCatalogThatCouldSupplyADependencyIsNamed(t *testing.T) {
	app1 := channel{pkg: "app", name: "stable", version: "1.0.0"}
	app2 := channel{pkg: "app", name: "stable", version: "2.0.0", from: "1.0.0", properties: requires("db", ">=1.0.0")}
	versions := versionsOf([]channel{app1}, []channel{app2})
	request, failed := following(versions, app1), catalog.ID{Namespace: "olm", Name: "other"}
	request.Catalogs = append(slices.Clone(request.Catalogs), catalog.View{ID: failed, Err: errors.New("refused")})
	if r := plan(t, versions, request); !slices.Equal(r.Provisional, []catalog.ID{failed}) {
		t.Errorf("provisional on %v", r.Provisional)
	}
}

func TestEndlessUpgradesAreAStop(t *testing.T) {
	var builder catalog.Builder
	builder.AddPackage(catalog.PackageSpec{Name: "hub", DefaultChannel: "a"})
	for _, names := range [][3]string{{"a", "1.0.0", "2.0.0"}, {"b", "2.0.0", "1.0.0"}} {
		builder.AddChannel(catalog.ChannelSpec{Package: "hub", Name: names[0], Entries: []catalog.EntrySpec{{Name: "hub.v" + names[1], Replaces: "hub.v" + names[2]}}})
		builder.AddBundle(catalog.BundleSpec{Package: "hub", Name: "hub.v" + names[1], Version: names[1], Image: "registry.example/hub"})
	}
	versions := []route.Version{{Name: "4.18", Catalogs: build(&builder)}}
	check(t, plan(t, versions, following(versions, channel{pkg: "hub", version: "1.0.0"})), `4.18: "hub" stops: EndlessUpgrades`)
}

func TestStepsAreDescribedBeforeTheyAreTrusted(t *testing.T) {
	old := channel{pkg: "hub", name: "old", version: "1.0.0"}
	builder := catalog.Builder{Describe: func(_ context.Context, bundles []*catalog.Bundle) (specs []catalog.BundleSpec, _ error) {
		for _, b := range bundles {
			needs := map[string]string{"hub.v3.0.0": "1.33.0", "hub.v2.0.0": "1.32.9"}[b.Name()]
			specs = append(specs, catalog.BundleSpec{Package: b.Package(), Name: b.Name(), MinKubeVersion: needs})
		}
		return specs, nil
	}}
	versions := versionsOf([]channel{old}, nil)
	versions[1].Catalogs = build(&builder, channel{pkg: "hub", name: "v3", version: "3.0.0", from: "1.0.0"}, channel{pkg: "hub", name: "v2", version: "2.0.0", from: "1.0.0"})
	check(t, plan(t, versions, following(versions, old)), "4.19: hub to v2")
}

// suite is a product of many parts that all need its base, with a channel for each of their releases.
func suite(parts, versions int, pinned bool) (catalogs [][]channel, installed []channel) {
	release := func(minor int) (channels []channel) {
		base := channel{pkg: "base", name: fmt.Sprint("v", minor), version: fmt.Sprintf("1.%d.0", minor), from: fmt.Sprintf("1.%d.0", minor-1)}
		for i := range parts {
			part := base
			part.pkg, part.properties = fmt.Sprint("part", i), requires("base", ">=1.0.0")
			if pinned {
				part.properties = requires("base", base.version)
			}
			channels = append(channels, part)
		}
		return append(channels, base)
	}
	for v := range versions {
		catalogs = append(catalogs, slices.Concat(release(v+2), release(v+1)))
	}
	return catalogs, release(1)
}

// Trying the combinations of these subscriptions' channels would never end.
func TestManyEntangledOperatorsGetARoute(t *testing.T) {
	for pinned, parts := range map[bool]int{false: 40, true: 11} {
		catalogs, installed := suite(parts, 4, pinned)
		versions := versionsOf(catalogs...)
		request := following(versions, installed...)
		request.Budget = resolver.NoLimit
		routes, err := route.Plan(t.Context(), versions, []route.Namespace{{Request: request}, {Request: request, Minimal: true}})
		if err != nil {
			t.Fatal(err)
		}
		for _, r := range routes {
			if got := len(outline(r)); got != (parts+1)*3 || len(r.Stops) > 0 || len(r.Histories) != 1 {
				t.Errorf("pinned %v: %d groups, and the route %q", pinned, len(r.Histories), outline(r))
			}
		}
		if got := len(routes[1].Steps()); got != 2 {
			t.Errorf("pinned %v: the minimal route has %d approvals", pinned, got)
		}
	}
}

func TestTheBudgetStopsOnlyTheGroupThatUsesItUp(t *testing.T) {
	catalogs, installed := suite(30, 4, false)
	// To find that nothing can move the base, the search must try every combination of the parts.
	anchor := channel{pkg: "anchor", name: "stable", version: "1.0.0", properties: requires("base", "<1.2.0")}
	lone := channel{pkg: "lone", name: "stable", version: "1.0.0"}
	for i := range catalogs {
		catalogs[i] = append(catalogs[i], anchor, lone)
	}
	catalogs[3][len(catalogs[3])-1].name = "next"
	versions := versionsOf(catalogs...)
	request := following(versions, append(installed, anchor, lone)...)
	request.Budget = 200 * time.Millisecond
	r := plan(t, versions, request)
	if len(r.Stops) != len(installed)+1 || slices.ContainsFunc(r.Stops, func(s finding.Finding) bool { return s.Code != "Undecided" || s.Subscription == "lone" }) {
		t.Errorf("the route is %q", outline(r))
	}
	if got := outline(r)[0]; got != "4.21: lone to next" {
		t.Errorf("the easy group, which comes after the hard one, has the switch %q", got)
	}
}

func TestSeriesHasEveryMinorVersion(t *testing.T) {
	for listed, want := range map[string]string{
		"4.18, v4.21":         "[{4.18 4.18} {4.19 4.19} {4.20 4.20} {4.21 4.21}]",
		"4.18,4.19=4.18,4.20": "[{4.18 4.18} {4.19 4.18} {4.20 4.20}]",
		"4.21,5.1":            "[{4.21 4.21} {4.22 4.22} {5.0 5.0} {5.1 5.1}]",
		"4.22,4.23,5.2":       "[{4.22 4.22} {4.23 4.23} {5.1 5.1} {5.2 5.2}]",
		"4.18,4.19=":          "[]",
		"4.18,4.18.3":         "[]",
		"4.18,4.9999":         "[]",
	} {
		if got, err := route.Series(strings.Split(listed, ",")...); fmt.Sprint(got) != want || (err != nil) != (want == "[]") {
			t.Errorf("%s gives %v and %v, not %s", listed, got, err, want)
		}
	}
}

func TestAVersionThatIsLeftOutIsPassedThrough(t *testing.T) {
	hub := channel{pkg: "hub", name: "stable", version: "1.0.0", properties: maxOpenShift("4.19")}
	versions := versionsOf([]channel{hub}, nil, []channel{hub})
	r := plan(t, slices.Delete(versions, 1, 2), following(versions, hub))
	if check(t, r, `4.20: "hub" stops: BlocksClusterUpgrade`); r.Reach != "4.19" {
		t.Errorf("the reach is %q", r.Reach)
	}
}

func TestMalformedInputAndCancellationAreErrors(t *testing.T) {
	hub := channel{pkg: "hub", name: "stable", version: "1.0.0"}
	versions := versionsOf([]channel{hub})
	sound := route.Namespace{Request: following(versions, hub)}
	twice, empty := sound, sound
	twice.Request.Subscriptions = slices.Repeat(sound.Request.Subscriptions, 2)
	empty.Request.Installed = make([]resolver.Installed, 1)
	for name, c := range map[string]struct {
		versions  []route.Version
		namespace route.Namespace
	}{
		"no versions":          {nil, sound},
		"not a version":        {[]route.Version{{Name: "latest"}}, sound},
		"backwards":            {[]route.Version{{Name: "4.19"}, {Name: "4.18"}}, sound},
		"one release twice":    {[]route.Version{{Name: "4.23"}, {Name: "5.0"}}, sound},
		"a subscription twice": {versions, twice},
		"a nil bundle":         {versions, empty},
	} {
		if _, err := route.Plan(t.Context(), c.versions, []route.Namespace{c.namespace}); !errors.Is(err, resolver.ErrInvalidRequest) {
			t.Errorf("%s: %v", name, err)
		}
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	sound.Request.Budget = time.Hour
	if _, err := route.Plan(ctx, versions, []route.Namespace{sound}); !errors.Is(err, context.Canceled) {
		t.Errorf("after cancellation: %v", err)
	}
}

func TestADroppedCatalogStopsItsSubscribers(t *testing.T) {
	hub := channel{pkg: "hub", name: "stable", version: "1.0.0"}
	versions := append(versionsOf([]channel{hub}), route.Version{Name: "4.20", Dropped: []catalog.ID{trains.ID()}})
	check(t, plan(t, versions, following(versions, hub)), `4.20: "hub" stops: CatalogNotFound`)
}

func TestASwitchThatLetsStockOLMResolveAgainComesFirst(t *testing.T) {
	app1, app2 := channel{pkg: "app", name: "v1", version: "1.0.0", properties: maxOpenShift("4.18")}, channel{pkg: "app", name: "v2", version: "2.0.0", from: "1.0.0"}
	db := channel{pkg: "db", name: "stable", version: "1.0.0"}
	versions := versionsOf([]channel{app1, app2, db}, []channel{app2, db})
	db.name = "stabel"
	check(t, plan(t, versions, following(versions, app1, db)), "4.18: db to stable", "4.18: app to v2")
}

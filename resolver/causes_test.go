package resolver_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/resolver"
)

// sketch builds a catalog from lines like "app/stable: 1; 2 replaces 1 skips 1.5 covers <2.0.0 needs lib".
// A package's first channel is its default, and what is needed is any version.
func sketch(name string, lines ...string) catalog.View {
	var b catalog.Builder
	added := map[string]bool{}
	for _, line := range lines {
		title, entries, _ := strings.Cut(line, ": ")
		pkg, channelName, _ := strings.Cut(title, "/")
		if !added[pkg] {
			b.AddPackage(catalog.PackageSpec{Name: pkg, DefaultChannel: channelName})
		}
		channel := catalog.ChannelSpec{Package: pkg, Name: channelName}
		for entry := range strings.SplitSeq(entries, "; ") {
			words := strings.Fields(entry)
			bundle := sketched(pkg, words[0])
			e := catalog.EntrySpec{Name: bundle.Name}
			for pair := range slices.Chunk(words[1:], 2) {
				switch pair[0] {
				case "replaces":
					e.Replaces = sketched(pkg, pair[1]).Name
				case "skips":
					e.Skips = append(e.Skips, sketched(pkg, pair[1]).Name)
				case "covers":
					e.SkipRange = strings.TrimSpace(e.SkipRange + " " + pair[1])
				case "needs":
					bundle.Properties = append(bundle.Properties, catalog.RequiresPackage(pair[1], ">=0.0.0"))
				}
			}
			if !added[bundle.Name] {
				b.AddBundle(bundle)
			}
			added[pkg], added[bundle.Name], channel.Entries = true, true, append(channel.Entries, e)
		}
		b.AddChannel(channel)
	}
	return catalog.View{ID: catalog.ID{Namespace: "olm", Name: name}, Snapshot: b.Build()}
}

func sketched(pkg, version string) catalog.BundleSpec {
	version += strings.Repeat(".0", 2-strings.Count(version, "."))
	return catalog.BundleSpec{Package: pkg, Name: pkg + ".v" + version, Version: version, Image: "registry.example/bundle"}
}

func TestEachRefusalNamesItsCauseAndTheBestRemedy(t *testing.T) {
	main := func(lines ...string) []catalog.View { return []catalog.View{sketch("main", lines...)} }
	decoys := func(lines ...string) []string { // more channels than are tried, all with newer heads
		for i := range 10 {
			lines = append(lines, fmt.Sprintf("app/later%d: 9.%d", i, i))
		}
		return lines
	}
	type edit = func(*resolver.Request, *resolver.Subscription)
	for name, c := range map[string]struct {
		catalogs  []catalog.View
		installed string
		edit      edit
		// The message has the cause, and the first remedy ends as given.
		cause, remedy string
	}{
		"a skipRange that starts too late": {catalogs: main("app/stable: 3 covers >=2.0.0 covers <3.0.0"), installed: "1",
			cause: "the next version in channel stable of olm/main, 3.0.0, upgrades only from >=2.0.0 <3.0.0"},
		"a channel that starts afresh": {catalogs: main("app/stable: 2; 3 replaces 2"), installed: "1",
			cause: "2.0.0, has no replaces, skips or skipRange"},
		"a hotfix beside the chain": {catalogs: main("app/stable: 1; 2 replaces 1"), installed: "1.0.1",
			cause: "2.0.0, upgrades only from app.v1.0.0"},
		"an absent link that is behind it": {catalogs: main("app/stable: 2 replaces 1"), installed: "1.0.1",
			cause: "2.0.0, upgrades only from app.v1.0.0"},
		"an absent link that is ahead of it": {catalogs: main("app/stable: 3 replaces 2; 4 replaces 3"), installed: "1",
			cause: "lacks app.v2.0.0, which 3.0.0 replaces"},
		"an absent link that splits the channel": {catalogs: main("app/stable: 1; 3 replaces 2; 4 replaces 3"), installed: "1",
			cause: "more than one head, and lacks app.v2.0.0, which 3.0.0 replaces"},
		"two heads with no gap": {catalogs: main("app/stable: 1 replaces 0.5; 2"), cause: "it has 2 heads"},
		"a skipRange that does not parse": {catalogs: main("app/stable: 2 covers <v2.0"), installed: "1",
			cause: "that of app.v2.0.0 is faulty: its skipRange is ignored"},
		"another name for its version": {catalogs: main("app/stable: 1; 2 replaces 1"), installed: "1",
			edit: func(r *resolver.Request, s *resolver.Subscription) {
				s.CurrentCSV = "vendor-app.1.0.0"
				r.Installed[0].Bundle = catalog.NewBundle(catalog.BundleSpec{Name: s.CurrentCSV, Version: "1.0.0"}, catalog.Limits{})
			},
			cause: "knows that version as app.v1.0.0, not vendor-app.1.0.0"},
		"newer than the head, and the head of another": {catalogs: main("app/stable: 1", "app/fast: 1; 2 replaces 1"), installed: "2",
			cause: "it is newer than 1.0.0", remedy: "channel fast, to stay at app 2.0.0"},
		"a way through a channel that goes too far": {catalogs: main("app/stable: 3 replaces 2", "app/fast: 1; 2 replaces 1; 3 replaces 2; 4 replaces 3"), installed: "1",
			cause: "lacks app.v2.0.0", remedy: "channel fast, to get app 2.0.0; approve its upgrades by hand; once it has 2.0.0, move it back to channel stable"},
		"a way that needs no care comes first": {catalogs: main("app/stable: 3 replaces 2", "app/fast: 2 replaces 1; 4 replaces 2", "app/old: 2 replaces 1"), installed: "1",
			cause: "lacks app.v2.0.0", remedy: "channel old, to get app 2.0.0; once it has 2.0.0, move it back to channel stable"},
		"a catalog with the link, before a channel that never arrives": {installed: "1",
			catalogs: append(main("app/stable: 3 replaces 2", "app/old: 1.1 replaces 1"), sketch("whole", "app/stable: 2 replaces 1; 3 replaces 2")),
			cause:    "lacks app.v2.0.0", remedy: "catalog olm/whole, channel stable, to get app 2.0.0"},
		"the one channel of many that upgrades it": {catalogs: main(decoys("app/stable: 3", "app/old: 2 replaces 1")...), installed: "1",
			cause: "channel old does upgrade from it", remedy: "channel old, to get app 2.0.0; that leaves it far behind 3.0.0"},
		"a version that another channel has": {catalogs: main(decoys("app/stable: 3", "app/old: 1; 2 replaces 1")...),
			edit:  func(_ *resolver.Request, s *resolver.Subscription) { s.VersionRange = "1.0.0" },
			cause: "move to channel old, or widen", remedy: "channel old, to get app 1.0.0"},
		"a misspelt startingCSV": {catalogs: main("app/stable: 1; 2 replaces 1"),
			edit:  func(_ *resolver.Request, s *resolver.Subscription) { s.StartingCSV = "app-1.0.0" },
			cause: "did you mean app.v1.0.0?", remedy: "to app.v1.0.0, to get app 1.0.0"},
		"a startingCSV that another catalog has": {catalogs: append(main("app/stable: 2"), sketch("whole", "app/stable: 1; 2 replaces 1")),
			edit:  func(_ *resolver.Request, s *resolver.Subscription) { s.StartingCSV = "app.v1.0.0" },
			cause: "whose head is app.v2.0.0", remedy: "catalog olm/whole, channel stable, to get app 1.0.0"},
		"a misspelt catalog, before one of higher rank": {catalogs: []catalog.View{sketch("community", "app/stable: 2"), sketch("vendor", "app/stable: 1")},
			edit:  func(_ *resolver.Request, s *resolver.Subscription) { s.Catalog.Name = "vendr" },
			cause: "did you mean olm/vendor?", remedy: "catalog olm/vendor, channel stable, to get app 1.0.0"},
		"its namesake, even in another channel": {catalogs: main("app/v1: 1", "stables/stable: 1"),
			edit:  func(_ *resolver.Request, s *resolver.Subscription) { s.Package = "stable" },
			cause: "did you mean app or stables?", remedy: "to app, channel v1, to get app 1.0.0"},
		"an installed package that the catalog lacks": {catalogs: main("apps/stable: 1; 2 replaces 1"), installed: "1",
			cause: "has no such package; ask its publisher"},
		"an installed package that another catalog has": {catalogs: append(main("apps/stable: 2"), sketch("whole", "app/stable: 1; 2 replaces 1")), installed: "1",
			cause: "but olm/whole does; use that catalog", remedy: "catalog olm/whole, channel stable, to get app 2.0.0"},
		"an installed channel that the catalog lacks": {catalogs: main("app/lts: 3", "app/stable2: 2 replaces 1"), installed: "1",
			cause: "ask its publisher, use a catalog that has it, or choose from stable2 and lts", remedy: "channel stable2, to get app 2.0.0; that leaves it far behind 3.0.0"},
		"a provider in an invalid channel": {catalogs: main("app/stable: 1 needs lib", "lib/stable: 1; 2"),
			cause: "lib 2.0.0 is ineligible: its channel stable is invalid: it has 2 heads"},
		"as many missing as fit": {catalogs: main("app/stable: 1 needs a needs b needs c needs d needs e needs f needs kit", "kit/stable: 1 needs x needs y needs z"),
			cause: "e >=0.0.0 and f >=0.0.0, which no available catalog provides; also missing: x >=0.0.0, y >=0.0.0 and z >=0.0.0"},
	} {
		request := resolver.Request{Catalogs: c.catalogs, Subscriptions: []resolver.Subscription{{Name: "app", Catalog: mainCatalog, Package: "app", Channel: "stable"}}}
		if c.installed != "" {
			b := catalog.NewBundle(sketched("app", c.installed), catalog.Limits{})
			request.Installed, request.Subscriptions[0].CurrentCSV = []resolver.Installed{{Bundle: b}}, b.Name()
		}
		if c.edit != nil {
			c.edit(&request, &request.Subscriptions[0])
		}
		e, err := resolver.Explain(t.Context(), request, "app")
		if err != nil {
			t.Fatal(err)
		}
		first := ""
		if e.Remedies != nil {
			first = e.Remedies[0].String()
		}
		if !strings.Contains(e.Verdict.Message, c.cause) || !strings.HasSuffix(first, c.remedy) || (first == "") != (c.remedy == "") {
			t.Errorf("%s: want %q and remedy %q, got:\n%s", name, c.cause, c.remedy, e)
		}
	}
}

func TestALongFormThatIsCutShortStillNamesAllThatIsMissing(t *testing.T) {
	lines := []string{"app/stable: 1"}
	for i := range 6 {
		lines[0] += fmt.Sprint(" needs kit", i)
		lines = append(lines, fmt.Sprintf("kit%d/stable: 1 needs part%d", i, i))
	}
	request := resolver.Request{Catalogs: []catalog.View{sketch("main", lines...)}, Subscriptions: []resolver.Subscription{{Name: "app", Catalog: mainCatalog, Package: "app"}}}
	wantExplanation(t, request, "app", "more lines", "part0 >=0.0.0, part1 >=0.0.0, part2 >=0.0.0, part3 >=0.0.0, part4 >=0.0.0 and part5 >=0.0.0")
}

func TestAVerdictGivesItsObstacleAsData(t *testing.T) {
	request := resolver.Request{
		Catalogs: []catalog.View{sketch("main", "kit/stable: 1; 2 replaces 1", "lone/stable: 1 needs absent")},
		Subscriptions: []resolver.Subscription{
			{Name: "first", Catalog: mainCatalog, Package: "kit", StartingCSV: "kit.v1.0.0"},
			{Name: "lone", Catalog: mainCatalog, Package: "lone"},
			{Name: "second", Catalog: mainCatalog, Package: "kit", StartingCSV: "kit.v2.0.0"},
		},
	}
	verdicts := resolveAndCheck(t, request).Subscriptions
	if verdicts[0].Obstacle != nil {
		t.Errorf("an install has the obstacle %+v", verdicts[0].Obstacle)
	}
	if got := verdicts[1].Obstacle; got == nil || len(got.Missing) != 1 || got.Missing[0].Package() != "absent" {
		t.Errorf("a missing dependency has the obstacle %+v", got)
	}
	if got := verdicts[2].Obstacle; got == nil || got.Package != "kit" {
		t.Errorf("a conflict has the obstacle %+v", got)
	}
}

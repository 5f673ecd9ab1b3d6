package audit_test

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
	"github.com/bulkhead/bulkhead/resolver"
	"github.com/bulkhead/bulkhead/resolver/audit"
	"github.com/bulkhead/bulkhead/resolver/finding"
)

func app() content { return content{}.chain("app", "stable", 1, 5) }

func TestSoundCatalogHasNoFindings(t *testing.T) {
	report := run(t, audit.Request{Catalog: app().chain("app", "fast", 4, 6).build(), Since: app().build()})
	if len(report.Findings) > 0 || report.Packages != 1 || report.Users != 8 {
		t.Errorf("got %+v", report)
	}
	// Only the upgrade from 5 to 6 is new.
	if notes := report.NotChecked; len(notes) != 2 || notes[1].Unchecked != finding.SelectorChanged || !strings.Contains(notes[1].Message, "for 1 upgrade:") {
		t.Errorf("got the notes %+v", notes)
	}
}

func TestSmallestEdit(t *testing.T) {
	for name, c := range map[string]struct {
		mistake     func(content)
		users, next string
	}{
		"the oldest is pruned with its link": {
			func(c content) { c.remove("app", 1).entry("app", 2).Replaces = "" },
			"1", "add app.v1 to the skips of app.v2; only its authors know whether that upgrade is safe",
		},
		"several are pruned": {
			func(c content) { c.remove("app", 1).remove("app", 2).remove("app", 3) },
			"1 2", `give app.v4 the skipRange ">=1.0.0 <4.0.0";`,
		},
		"a skip cuts the chain, and another would only move the cut": {
			func(c content) { c.entry("app", 5).Skips = []string{"app.v4"} },
			"1 2 3", `give app.v5 the skipRange ">=3.0.0 <5.0.0";`,
		},
		"the entry has a skipRange already": {
			func(c content) {
				*c.entry("app", 5) = catalog.EntrySpec{Name: "app.v5", Replaces: "app.v4", Skips: []string{"app.v4"}, SkipRange: "0.1.0 || >=4.0.1 <4.5.0"}
			},
			"1 2 3", `give app.v5 the skipRange ">=3.0.0 <5.0.0 || 0.1.0";`,
		},
		"a version on the way is withdrawn": {
			func(c content) { c.change("app", 3, 3, having(withdrawn())) },
			"1 2", `give app.v4 the skipRange ">=2.0.0 <4.0.0";`,
		},
		"the head is removed, and no edge may lead down": {func(c content) { c.remove("app", 5) }, "5", "keep 5.0.0 in the channel"},
		"a middle version is removed":                    {func(c content) { c.remove("app", 3) }, "1 2 3 4 5", "keep 3.0.0 in the channel"},
		"a new version replaces nothing": {
			func(c content) { c.chain("app", "stable", 6, 6).entry("app", 6).Replaces = "" },
			"1 2 3 4 5", "have app.v6 replace app.v5;",
		},
		"an edge is lost": {
			func(c content) { c.entry("app", 3).Replaces = "" },
			"1 2 3 4 5", "keep the channel as it was for 3.0.0",
		},
		"the channel is renamed": {
			func(c content) { delete(c, "app"); c.chain("app", "lts", 1, 5) },
			"1 2 3 4 5", "tell them to switch to channel lts, or keep the channel",
		},
		"the package is removed": {func(c content) { delete(c, "app") }, "1 2 3 4 5", "keep the package"},
	} {
		t.Run(name, func(t *testing.T) {
			now := app().chain("bystander", "stable", 1, 1)
			c.mistake(now)
			findings := stranded(run(t, audit.Request{Catalog: now.build(), Since: app().build()}))
			if len(findings) != 1 {
				t.Fatalf("got %+v, want one finding", findings)
			}
			f := findings[0]
			if users := strings.ReplaceAll(strings.Join(f.Bundles, " "), "app.v", ""); users != c.users || !strings.HasPrefix(f.Next, c.next) || f.Action.Entries == nil {
				t.Errorf("got %q for %s, want %q for %s", f.Next, users, c.next, c.users)
			}
		})
	}
}

func TestDeadEndsAreToldApartByCause(t *testing.T) {
	older := content{}.chain("app", "stable", 1, 9)
	now := older.clone().remove("app", 1).remove("app", 2).remove("app", 3).remove("app", 9)
	now.entry("app", 7).Skips = []string{"app.v6"}
	var got []string
	for _, f := range stranded(run(t, audit.Request{Catalog: now.build(), Since: older.build()})) {
		got = append(got, f.Message)
	}
	slices.Sort(got)
	want := []string{
		"users of 1.0.0 and 2.0.0 can no longer upgrade: nothing upgrades 2.0.0; 4.0.0 replaces app.v3, which the channel lacks",
		"users of 3.0.0 to 5.0.0 get stuck at 5.0.0: 6.0.0 would upgrade 5.0.0, but 7.0.0 skips it",
		"users of 9.0.0 can no longer upgrade: 9.0.0 is newer than the head, 8.0.0",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func stranded(report *audit.Report) []finding.Finding {
	return slices.DeleteFunc(report.Findings, func(f finding.Finding) bool { return f.Code != finding.Stranded })
}

func TestEditMustSpareDependents(t *testing.T) {
	c := content{}.chain("lib", "stable", 1, 3)
	c.entry("lib", 3).Skips = []string{"lib.v2"}
	if next := stranded(run(t, audit.Request{Catalog: c.build()}))[0].Next; !strings.HasPrefix(next, "add lib.v1 to the skips") {
		t.Errorf("with no dependent, got %q", next)
	}
	// A skipped bundle is no longer offered as a dependency.
	c.chain("app", "stable", 1, 1).change("app", 1, 1, having(catalog.RequiresPackage("lib", "1.0.0")))
	if next := stranded(run(t, audit.Request{Catalog: c.build(), Packages: []string{"lib"}}))[0].Next; !strings.HasPrefix(next, "give lib.v3 the skipRange") {
		t.Errorf("with a dependent, got %q", next)
	}
}

func TestNoEditWhereNoneWorks(t *testing.T) {
	redeclared := app().remove("app", 3).builder()
	redeclared.AddChannel(catalog.ChannelSpec{Package: "app", Name: "stable", Entries: []catalog.EntrySpec{{Name: "app.v1"}}})
	for name, snapshot := range map[string]*catalog.Snapshot{
		"the head cannot be installed":  app().change("app", 5, 5, having(requires("Missing", "v1"))).build(),
		"the channel is declared twice": redeclared.Build(),
	} {
		findings := stranded(run(t, audit.Request{Catalog: snapshot, Since: app().build()}))
		if len(findings) != 1 || findings[0].Action.Entries != nil {
			t.Errorf("%s: got %+v, want one finding with no edit", name, findings)
		}
	}
}

func TestBackgroundSuppliesDependenciesAndIsNotAudited(t *testing.T) {
	audited := app().change("app", 4, 5, having(catalog.RequiresPackage("lib", ">=1.0.0"))).build()
	expect(t, run(t, audit.Request{Catalog: audited}),
		"error Stranded app/stable 1,2,3,4", "error Uninstallable app/stable 5", "warning Uninstallable app/stable 4")
	background := content{}.chain("lib", "stable", 1, 2).change("lib", 2, 2, having(withdrawn())).build()
	expect(t, run(t, audit.Request{Catalog: audited, Background: []*catalog.Snapshot{background}}))
}

func TestLossesCountOnlyOnTheWayTaken(t *testing.T) {
	modes := func(modes ...catalog.InstallMode) func(*catalog.BundleSpec) {
		return func(spec *catalog.BundleSpec) { spec.InstallModes = modes }
	}
	c := app().change("app", 1, 5, modes(catalog.InstallModeOwnNamespace)).change("app", 3, 3, modes(catalog.InstallModeAllNamespaces))
	c.change("app", 1, 2, having(provides("Gone", "v1"), provides("Kept", "v1beta1"))).change("app", 2, 5, having(provides("Kept", "v1")))
	expect(t, run(t, audit.Request{Catalog: c.build()}),
		"warning DropsInstallMode app/stable 3", "warning DropsInstallMode app/stable 1,2", "warning DropsAPIVersion app/stable 1,2")
	c.entry("app", 4).SkipRange = "<4.0.0"
	expect(t, run(t, audit.Request{Catalog: c.build()}), "warning DropsInstallMode app/stable 3", "warning DropsAPIVersion app/stable 1,2")
}

func TestSinceReportsOnlyWhatIsNew(t *testing.T) {
	older := app().chain("app", "fast", 4, 5).change("app", 4, 4, having(provides("A", "v1"), provides("B", "v1")))
	older.entry("app", 3).Skips = []string{"app.v2"}
	expect(t, run(t, audit.Request{Catalog: older.build()}), "error Invalid app/stable 1", "error Stranded app/stable 1")
	expect(t, run(t, audit.Request{Catalog: older.build(), Since: older.build()}))

	now := older.clone().change("app", 2, 3, func(spec *catalog.BundleSpec) { spec.Image += "-rebuilt" })
	now.change("app", 4, 4, func(spec *catalog.BundleSpec) {
		spec.Properties = []catalog.Property{provides("B", "v1"), provides("A", "v1")}
	})
	now.change("app", 5, 5, having(provides("C", "v1")))
	now["app"].DefaultChannel = "fast"
	expect(t, run(t, audit.Request{Catalog: now.build(), Since: older.build()}),
		"warning Rewritten app/ 2,3", "warning Rewritten app/ 5", "note DefaultChannelChanged app/")
}

func TestAMissingProviderHidesNoNewDeadEnd(t *testing.T) {
	older := app().change("app", 1, 5, having(catalog.RequiresPackage("lib", ">=1.0.0")))
	expect(t, run(t, audit.Request{Catalog: older.build(), Since: older.build()}))
	now := older.clone().remove("app", 1).remove("app", 2)
	now.entry("app", 3).Replaces = ""
	expect(t, run(t, audit.Request{Catalog: now.build(), Since: older.build()}), "warning NotChecked app/ 1,2")
	lib := []*catalog.Snapshot{content{}.chain("lib", "stable", 1, 1).build()}
	expect(t, run(t, audit.Request{Catalog: now.build(), Since: older.build(), Background: lib}), "error Stranded app/stable 1,2")
}

func TestRewrittenBundleIsFollowedInItsOldFormToo(t *testing.T) {
	older := content{}.chain("app", "stable", 1, 2)
	now := older.clone().change("app", 1, 1, func(spec *catalog.BundleSpec) { spec.Version = "1.5.0" })
	*now.entry("app", 2) = catalog.EntrySpec{Name: "app.v2", Replaces: "app.v0", SkipRange: ">=1.5.0 <2.0.0"}
	now.chain("app", "stable", 0, 0).entry("app", 0).Skips = []string{"app.v1"}
	now.entry("app", 2).Skips = []string{"app.v0"}
	expect(t, run(t, audit.Request{Catalog: now.build()}))
	expect(t, run(t, audit.Request{Catalog: now.build(), Since: older.build()}), "error Stranded app/stable 1", "warning Rewritten app/ 1")
}

func TestProblemsHaveOpmsSeverity(t *testing.T) {
	c := app()
	c.entry("app", 2).SkipRange, c.entry("app", 3).SkipRange = "<v2.0.0", "<v3.0.0"
	builder := c.builder()
	builder.AddProblem(catalog.Problem{Reason: catalog.ProblemMisspeltField, Package: "app", Channel: "stable", Message: "skipsRange is ignored"})
	builder.AddChannel(catalog.ChannelSpec{Package: "ghost", Name: "stable"})
	expect(t, run(t, audit.Request{Catalog: builder.Build()}), "error Invalid app/stable 2,3", "error Invalid ghost/", "warning Invalid app/stable")
}

// withHard adds the package "hard". Each version needs more packages than there are APIs for them to provide.
func (c content) withHard(versions int) content {
	const pigeons = 16
	c.chain("hard", "stable", 1, versions)
	for pigeon := range pigeons {
		name := fmt.Sprint("pigeon", pigeon)
		c.chain(name, "stable", 1, pigeons-1).change("hard", 1, versions, having(catalog.RequiresPackage(name, ">=1.0.0")))
		for hole := 1; hole < pigeons; hole++ {
			c.change(name, hole, hole, having(provides(fmt.Sprint("Hole", hole), "v1")))
		}
	}
	return c
}

func TestUndecidedIsAnErrorOnEitherSideOfSince(t *testing.T) {
	hard, easy := content{}.withHard(1), content{}.chain("hard", "stable", 1, 1)
	for name, sides := range map[string][2]content{"both": {hard, hard}, "older": {easy, hard}, "newer": {hard, easy}} {
		report := run(t, audit.Request{Catalog: sides[0].build(), Since: sides[1].build(), Packages: []string{"hard"}, Budget: 10 * time.Millisecond})
		if gaps := finding.Gaps(report.Findings); len(gaps) != 1 || gaps[0].Code != "Undecided" {
			t.Errorf("%s: got %+v", name, gaps)
		}
	}
}

func TestHardPackageIsAFinding(t *testing.T) {
	const versions = 40
	c := app().withHard(versions)
	c.change("app", 5, 5, having(withdrawn()))
	report := run(t, audit.Request{Catalog: c.build(), Budget: 50 * time.Millisecond})
	undecided := 0
	for _, f := range report.Findings {
		want := map[string]resolver.Reason{"hard": resolver.ReasonUndecided, "app": resolver.ReasonIneligible}[f.Package]
		if f.Reason != want {
			t.Errorf("%s: got reason %s, want %q: %s", f.Package, f.Reason, want, f.Message)
		}
		if f.Package == "hard" && f.Code == "Undecided" && f.IsGap() {
			undecided += len(f.Bundles)
		}
	}
	if undecided != versions || len(stranded(report)) != 1 {
		t.Errorf("%d of %d versions are undecided", undecided, versions)
	}
}

func TestUpgradesThatGoRoundInACircleStrand(t *testing.T) {
	var builder catalog.Builder
	for pkg, other := range map[string]string{"ant": "bee", "bee": "ant"} {
		builder.AddPackage(catalog.PackageSpec{Name: pkg, DefaultChannel: "stable"})
		builder.AddChannel(catalog.ChannelSpec{Package: pkg, Name: "stable", Entries: []catalog.EntrySpec{{Name: "v1"}, {Name: "v2", Replaces: "v1"}}})
		for n, name := range []string{"v1", "v2"} {
			needs := []catalog.Property{catalog.RequiresPackage(other, ">0.0.0")}
			builder.AddBundle(catalog.BundleSpec{Package: pkg, Name: name, Version: version(n + 1), Image: "example.com/" + pkg, Properties: needs})
		}
	}
	report := run(t, audit.Request{Catalog: builder.Build()})
	expect(t, report, "error Stranded ant/stable v1,v2", "error Stranded bee/stable v1,v2")
	if got := report.Findings[0].Reason; got != resolver.Reason(finding.EndlessUpgrades) {
		t.Errorf("the reason is %s", got)
	}
}

func TestEditsAreNotTriedWithoutEnd(t *testing.T) {
	const length = 501
	c := content{}.chain("app", "stable", 1, length)
	for n := 2; n < length; n += 2 {
		c.change("app", n, n, having(catalog.RequiresPackage(fmt.Sprint("absent", n), ">=1.0.0")))
	}
	findings := stranded(run(t, audit.Request{Catalog: c.build()}))
	first, last := findings[0], findings[len(findings)-1]
	if len(findings) != length/2 || first.Action.Entries == nil || last.Action.Entries != nil || !strings.Contains(last.Next, "no edit was tried") {
		t.Errorf("%d findings, of which the first says %q and the last %q", len(findings), first.Next, last.Next)
	}
}

func TestCostlyRulesDoNotHoldUpAnEdit(t *testing.T) {
	c := app().chain("costly", "stable", 1, 1).chain("filler", "stable", 1, 2000)
	c.entry("app", 5).Skips = []string{"app.v4"}
	list := "[" + strings.Repeat("1,", 19) + "1]"
	for i := range 30 {
		rule := fmt.Sprintf(`{"cel": {"rule": "%[1]s.all(a, %[1]s.all(b, a+b+%[2]d > 0))"}}`, list, i)
		c.change("costly", 1, 1, having(catalog.Property{Type: "olm.constraint", Value: []byte(rule)}))
	}
	report := run(t, audit.Request{Catalog: c.build(), Budget: 20 * time.Millisecond})
	expect(t, report, "error Invalid app/stable 1,2,3", "error Stranded app/stable 1,2,3", "error Undecided costly/stable 1")
	if t.Failed() || report.Findings[1].Action.Entries == nil || report.Findings[2].Reason != resolver.ReasonUndecided {
		t.Errorf("got %+v", report.Findings)
	}
}

func TestErrors(t *testing.T) {
	snapshot := app().build()
	for name, request := range map[string]audit.Request{
		"no catalog":      {},
		"empty catalog":   {Catalog: content{}.build(), Since: snapshot},
		"nil background":  {Catalog: snapshot, Background: []*catalog.Snapshot{nil}},
		"unknown package": {Catalog: snapshot, Packages: []string{"other"}},
	} {
		if _, err := audit.Run(t.Context(), request); !errors.Is(err, resolver.ErrInvalidRequest) {
			t.Errorf("%s: got %v", name, err)
		}
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := audit.Run(ctx, audit.Request{Catalog: snapshot}); !errors.Is(err, context.Canceled) {
		t.Errorf("cancelled: got %v", err)
	}
}

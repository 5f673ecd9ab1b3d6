package audit_test

import (
	"context"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/resolver/audit"
	"github.com/bulkhead/bulkhead/resolver/extension"
	"github.com/bulkhead/bulkhead/resolver/finding"
)

func TestOnV1ADeprecatedLinkStrandsAndASkippedOneDoesNot(t *testing.T) {
	c := app()
	c.entry("app", 5).Skips = []string{"app.v4"}
	if got := stranded(run(t, audit.Request{Catalog: c.build(), AsV1: true})); len(got) > 0 {
		t.Errorf("got %+v", got)
	}
	builder := app().builder()
	builder.AddDeprecation(catalog.Deprecation{Package: "app", Bundle: "app.v3", Message: "faulty"})
	report := run(t, audit.Request{Catalog: builder.Build(), AsV1: true})
	expect(t, report, "error Stranded app/stable 1,2")
	if want := []catalog.EntrySpec{{Name: "app.v4", Replaces: "app.v3", SkipRange: ">=2.0.0 <4.0.0"}}; !t.Failed() && !cmp.Equal(report.Findings[0].Action.Entries, want) {
		t.Errorf("got %+v", report.Findings[0].Action.Entries)
	}
}

func TestOnV1AnUpgradeThatLosesAllNamespacesFails(t *testing.T) {
	c := app().change("app", 1, 5, func(spec *catalog.BundleSpec) {
		spec.InstallModes = []catalog.InstallMode{catalog.InstallModeAllNamespaces}
	})
	c.change("app", 3, 3, func(spec *catalog.BundleSpec) {
		spec.InstallModes = []catalog.InstallMode{catalog.InstallModeOwnNamespace}
	})
	expect(t, run(t, audit.Request{Catalog: c.build(), AsV1: true}), "error UnsupportedInstallMode app/stable 1,2", "warning Uninstallable app/stable 3")
}

func TestOnV1CRDsAreNotTakenAsCheckedWithoutACheck(t *testing.T) {
	notes := run(t, audit.Request{Catalog: app().change("app", 1, 5, selecting("same")).build(), AsV1: true}).NotChecked
	if !slices.ContainsFunc(notes, func(f finding.Finding) bool { return f.Unchecked == finding.UnsafeCRDChange }) {
		t.Errorf("got %+v", notes)
	}
}

func TestAuditAsV1AgreesWithFollowingEachExtension(t *testing.T) {
	reached := map[finding.Code]bool{}
	rapid.Check(t, func(t *rapid.T) {
		snapshot := drawContent(t, "ant", "bee").build()
		request := extension.Request{Catalogs: []extension.Catalog{{View: catalog.View{ID: catalog.ID{Name: "main"}, Snapshot: snapshot}}}}
		want, got := map[complaint]bool{}, map[complaint]bool{}
		for _, p := range snapshot.Packages() {
			for _, c := range slices.DeleteFunc(slices.Clone(p.Channels()), func(c *catalog.Channel) bool { return c.Err() != nil }) {
				best := slices.MaxFunc(c.Entries(), func(a, b catalog.EntrySpec) int { return slices.Compare([]byte(a.Name), []byte(b.Name)) })
				for _, entry := range c.Entries() {
					path, err := extension.UpgradePath(context.Background(), request, extension.Extension{Package: p.Name(), Channels: []string{c.Name()}}.With(p.Bundle(entry.Name)))
					if err != nil {
						t.Fatal(err)
					}
					if path.Final.Installed.Name != best.Name {
						want[complaint{finding.Stranded, p.Name(), c.Name(), entry.Name}] = true
					}
					if extension.Refusals(p.Bundle(entry.Name)) != nil {
						want[complaint{finding.Uninstallable, p.Name(), c.Name(), entry.Name}] = true
					}
				}
			}
		}
		report, err := audit.Run(context.Background(), audit.Request{Catalog: snapshot, AsV1: true})
		if err != nil {
			t.Fatal(err)
		}
		for _, f := range report.Findings {
			for _, name := range f.Bundles {
				if f.Code == finding.Stranded || f.Code == finding.Uninstallable {
					got[complaint{f.Code, f.Package, f.Channel, name}], reached[f.Code] = true, true
				}
			}
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Fatalf("(-each extension +audit):\n%s", diff)
		}
	})
	if len(reached) != 2 {
		t.Errorf("the catalogs led only to %v", reached)
	}
}

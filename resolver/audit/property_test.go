package audit_test

import (
	"context"
	"flag"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/resolver"
	"github.com/bulkhead/bulkhead/resolver/audit"
	"github.com/bulkhead/bulkhead/resolver/finding"
)

// TestMain sets defaults, which -rapid.seed and -rapid.checks override.
func TestMain(m *testing.M) {
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": "400", "rapid.nofailfile": "true"} {
		if err := flag.Set(name, value); err != nil {
			panic(err)
		}
	}
	m.Run()
}

const lastVersion = 6

func chance(t *rapid.T, oneIn int) bool {
	return rapid.IntRange(1, oneIn*8).Draw(t, "chance")%oneIn == 0
}

func drawVersion(t *rapid.T) int { return rapid.IntRange(1, lastVersion).Draw(t, "version") }

func drawContent(t *rapid.T, packages ...string) content {
	c := content{}
	for _, pkg := range packages {
		last := drawVersion(t)
		if c.chain(pkg, "stable", 1, last); chance(t, 2) {
			c.chain(pkg, "fast", rapid.IntRange(1, last).Draw(t, "first"), last)
		}
		for n := 1; n <= last; n++ {
			c.change(pkg, n, n, func(spec *catalog.BundleSpec) { drawBundle(t, spec) })
		}
		for range rapid.IntRange(0, 2).Draw(t, "edges") {
			drawEdge(t, c, pkg)
		}
	}
	return c
}

func drawBundle(t *rapid.T, spec *catalog.BundleSpec) {
	other := rapid.SampledFrom([]string{"ant", "bee", "cat", "dog"})
	apiVersion := rapid.SampledFrom([]string{"v1", "v1", "v1", "v2"})
	spec.Properties = []catalog.Property{provides(spec.Package, apiVersion.Draw(t, "provided"))}
	if chance(t, 4) {
		low := drawVersion(t)
		spec.Properties = append(spec.Properties, catalog.RequiresPackage(other.Draw(t, "package"), ">="+version(low-1)+" <="+version(low)))
	}
	if chance(t, 8) {
		spec.Properties = append(spec.Properties, requires(other.Draw(t, "kind"), apiVersion.Draw(t, "required")))
	}
	if chance(t, 15) {
		spec.Properties = append(spec.Properties, withdrawn())
	}
	own, all := catalog.InstallModeOwnNamespace, catalog.InstallModeAllNamespaces
	spec.InstallModes = rapid.SampledFrom([][]catalog.InstallMode{{own, all}, {all}, nil}).Draw(t, "modes")
}

func drawEdge(t *rapid.T, c content, pkg string) {
	entries := c[pkg].Channels[rapid.SampledFrom([]string{"stable", "fast"}).Draw(t, "channel")]
	if len(entries) == 0 {
		return
	}
	entry := &entries[len(entries)-1-rapid.IntRange(0, len(entries)-1).Draw(t, "entry")]
	switch rapid.IntRange(0, 3).Draw(t, "edge") {
	case 0:
		entry.Skips = []string{entry.Replaces}
	case 1:
		entry.SkipRange = ">=" + version(drawVersion(t))
	case 2:
		entry.Skips = []string{bundleName(pkg, drawVersion(t))}
	case 3:
		entry.Replaces = ""
	}
}

// drawSuccessor makes a few of the changes that maintainers make.
func drawSuccessor(t *rapid.T, older content) content {
	c := older.clone()
	for _, pkg := range slices.Sorted(maps.Keys(c)) {
		switch n := drawVersion(t); rapid.IntRange(0, 6).Draw(t, "change") {
		case 0:
			c.remove(pkg, n)
		case 1:
			drawEdge(t, c, pkg)
		case 2:
			delete(c[pkg].Channels, "fast")
		case 3:
			delete(c, pkg)
		case 4:
			c.chain(pkg, "stable", lastVersion+1, lastVersion+1).entry(pkg, lastVersion+1).Replaces = ""
		case 5:
			c.remove(pkg, 1).remove(pkg, 2).remove(pkg, 3)
		}
	}
	return c
}

// complaint is one user in one finding.
type complaint struct {
	Code                     finding.Code
	Package, Channel, Bundle string
}

// followEach is the audit's definition: every user on their own, through UpgradePath.
func followEach(t *rapid.T, audited, older, background content) map[complaint]bool {
	id, snapshot := catalog.ID{Name: "main"}, audited.build()
	views := []catalog.View{{ID: id, Priority: 1, Snapshot: snapshot}, {ID: catalog.ID{Name: "other"}, Snapshot: background.build()}}
	found := map[complaint]bool{}
	for _, source := range []*catalog.Snapshot{snapshot, older.build()} {
		for _, p := range source.Packages() {
			for _, c := range p.Channels() {
				for _, entry := range c.Entries() {
					if c.Err() != nil {
						continue
					}
					subscription := resolver.Subscription{Name: "s", Created: time.Unix(1, 0), Catalog: id, Package: p.Name(), Channel: c.Name()}
					for _, code := range followOne(t, views, subscription, p.Bundle(entry.Name), source == snapshot) {
						found[complaint{code, p.Name(), c.Name(), entry.Name}] = true
					}
				}
			}
		}
	}
	return found
}

func followOne(t *rapid.T, views []catalog.View, s resolver.Subscription, b *catalog.Bundle, listed bool) (codes []finding.Code) {
	s.StartingCSV = b.Name()
	fresh, err := resolver.Resolve(context.Background(), resolver.Request{Catalogs: views, Subscriptions: []resolver.Subscription{s}})
	if err != nil {
		t.Fatal(err)
	}
	if listed && fresh.Subscriptions[0].Outcome == resolver.OutcomeBlocked {
		codes = append(codes, finding.Uninstallable)
	}
	s.StartingCSV, s.InstalledCSV = "", b.Name()
	path, err := resolver.UpgradePath(context.Background(), resolver.Request{
		Catalogs: views, Subscriptions: []resolver.Subscription{s}, Installed: []resolver.Installed{{Bundle: b}},
	})
	if err != nil {
		t.Fatal(err)
	}
	if verdict, _ := path.Final.Verdict(s.Name); verdict.Outcome != resolver.OutcomeUpToDate {
		codes = append(codes, finding.Stranded)
	}
	for _, change := range slices.Concat(path.Steps...) {
		if !slices.Contains(change.Subscriptions, s.Name) {
			continue
		}
		had, _ := change.Replaces.InstallModes()
		if has, known := change.Bundle.InstallModes(); known && len(has) < len(had) {
			codes = append(codes, finding.DropsInstallMode)
		}
		if had, has := change.Replaces.APIs(), change.Bundle.APIs(); len(had) == 1 && len(has) == 1 && had[0] != has[0] {
			codes = append(codes, finding.DropsAPIVersion)
		}
	}
	return codes
}

func applyEdit(audited, older content, f finding.Finding) content {
	edited := audited.clone()
	if edited[f.Package] == nil {
		edited[f.Package] = older[f.Package]
		return edited
	}
	o := edited[f.Package]
	for _, entry := range f.Action.Entries {
		others := slices.DeleteFunc(o.Channels[f.Channel], func(e catalog.EntrySpec) bool { return e.Name == entry.Name })
		o.Channels[f.Channel] = append(others, entry)
		if _, has := o.Bundles[entry.Name]; !has {
			o.Bundles[entry.Name] = older[f.Package].Bundles[entry.Name]
		}
	}
	return edited
}

func checkEdit(t *rapid.T, f finding.Finding, before, after map[complaint]bool) {
	for c := range after {
		freed := c.Package == f.Package && c.Channel == f.Channel && slices.Contains(f.Bundles, c.Bundle)
		if c.Code == finding.Stranded && (freed || !before[c]) {
			t.Fatalf("%q leaves %v", f.Next, c)
		}
	}
}

func TestAuditAgreesWithFollowingEachUser(t *testing.T) {
	reached := map[string]int{}
	rapid.Check(t, func(t *rapid.T) {
		audited, older, background := drawContent(t, "ant", "bee", "cat"), content{}, content{}
		if chance(t, 2) {
			background = drawContent(t, "cat", "dog")
		}
		request := audit.Request{Background: []*catalog.Snapshot{background.build()}, SATOnly: chance(t, 8)}
		if chance(t, 2) {
			audited, older = drawSuccessor(t, audited), audited
			request.Since = older.build()
		}
		request.Catalog = audited.chain("eel", "stable", 1, 1).build() // so that it is never empty
		report, err := audit.Run(context.Background(), request)
		if err != nil {
			t.Fatal(err)
		}

		all, known := followEach(t, audited, older, background), followEach(t, older, content{}, background)
		want, got := maps.Clone(all), map[complaint]bool{}
		maps.DeleteFunc(want, func(c complaint, _ bool) bool { return known[c] })
		for _, f := range report.Findings {
			if f.Code == finding.Invalid || f.Unchecked == finding.Stranded {
				continue
			}
			for _, name := range f.Bundles {
				c := complaint{f.Code, f.Package, f.Channel, name}
				if got[c] {
					t.Fatalf("%v is in two findings", c)
				}
				got[c] = true
			}
			if f.Action.Entries != nil {
				checkEdit(t, f, all, followEach(t, applyEdit(audited, older, f), older, background))
			}
			if strings.Contains(f.Message, "audited/") || f.Next == "" {
				t.Fatalf("the finding %q is not fit to read", f.Message)
			}
			reached[fmt.Sprintln(f.Code, f.Reason, f.Next)]++
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Fatalf("(-each user +audit):\n%s", diff)
		}
	})
	for _, kind := range []string{
		"Stranded NoUpgradePath", "Stranded Conflict", "Stranded MissingDependency", "Stranded Ineligible", "Uninstallable Conflict",
		"DropsInstallMode", "DropsAPIVersion", "to the skips", "the skipRange", "replace", "in the channel", "as it was", "keep the package", "keep the channel\n",
	} {
		if !slices.ContainsFunc(slices.Collect(maps.Keys(reached)), func(seen string) bool { return strings.Contains(seen, kind) }) {
			t.Errorf("no catalog led to %q", kind)
		}
	}
}

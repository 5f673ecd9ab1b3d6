package check_test

import (
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/catalog/fbc"
	"github.com/bulkhead/bulkhead/internal/slice"
	"github.com/bulkhead/bulkhead/resolver"
	"github.com/bulkhead/bulkhead/resolver/check"
	"github.com/bulkhead/bulkhead/resolver/finding"
	"github.com/bulkhead/bulkhead/resolver/mirror"
	"github.com/bulkhead/bulkhead/resolver/route"
)

var worlds = flag.Int("worlds", 1, "multiplies the number of generated clusters")

// forWorlds fails unless the law applies to at least a tenth of them, as it reports.
func forWorlds(t *testing.T, count int, law func(*testing.T, *world) (applies bool)) {
	t.Helper()
	applied := 0
	for seed := range uint64(count * *worlds) {
		w := newWorld(seed)
		before := strings.Join(textsOf(w.dump(), true), "\n")
		if law(t, w) {
			applied++
		}
		if t.Failed() {
			t.Fatalf("seed %d:\n%s", seed, before)
		}
	}
	if applied*10 < count**worlds {
		t.Errorf("the law applied to only %d worlds", applied)
	}
}

func (w *world) plan(t *testing.T, cluster check.Cluster) *check.Route {
	t.Helper()
	versions := slice.Map(worldVersions, func(v string) route.Version { return route.Version{Name: v, Catalogs: w.views(t, v)} })
	planned, err := run(t, cluster, check.Options{}).Route(t.Context(), check.RouteOptions{Versions: versions})
	if err != nil {
		t.Fatal(err)
	}
	return planned
}

func mirrorOf(t *testing.T, cluster check.Cluster) *check.Mirror {
	t.Helper()
	m, err := check.MirrorFor(t.Context(), run(t, cluster, check.Options{}))
	if err != nil {
		t.Fatal(err)
	}
	return m
}

// settle takes the steps that the survey foresees, one at a time, and surveys again after each.
// The only errors allowed on the way are those of operators that wait for a switch.
func (w *world) settle(t *testing.T, version string) *check.Report {
	t.Helper()
	for {
		report, moved := run(t, w.cluster(t, version), check.Options{}), false
		for _, gap := range report.Gaps() {
			if !slices.Contains([]finding.Code{"ChannelNotFound", "NoUpgradePath", "UnsupportedDependency", finding.RefusedByOLM}, gap.Code) {
				t.Errorf("on %s: %s", version, gap)
			}
		}
		for _, ns := range report.Namespaces {
			if slices.ContainsFunc(report.Gaps(), func(f finding.Finding) bool { return f.Namespace == ns.Name && f.Code == finding.RefusedByOLM }) {
				continue
			}
			for _, change := range ns.Stock.Changes {
				if moved = true; change.NewSubscription != "" {
					w.operators = append(w.operators, &operator{ns.Name, change.NewSubscription, change.Bundle.Package(), change.Channel.Name(), change.Bundle.Name()})
				}
				for _, name := range change.Subscriptions {
					w.operator(ns.Name, name).installed = change.Bundle.Name()
				}
			}
		}
		for _, e := range report.Extensions {
			if len(e.Path.Steps) > 0 {
				w.operator("", e.Name).installed, moved = e.Path.Steps[0].Bundle.Name(), true
			}
		}
		if !moved || t.Failed() {
			return report
		}
	}
}

func TestACompleteRouteReplaysWithoutError(t *testing.T) {
	forWorlds(t, 500, func(t *testing.T, w *world) bool {
		planned := w.plan(t, w.cluster(t, worldVersions[0]))
		if !planned.Complete() {
			return false
		}
		var report *check.Report
		for i, version := range worldVersions {
			report = w.settle(t, version)
			for _, each := range planned.Routes {
				for _, s := range each.Stages[i].Switches {
					w.operator(each.Namespace, s.Subscription+each.Extension).channel = s.Channel.Name()
					report = w.settle(t, version)
				}
			}
			if i == 0 && slices.ContainsFunc(report.Findings, func(f finding.Finding) bool { return f.Code == finding.BlocksClusterUpgrade }) {
				t.Errorf("the cluster cannot leave %s: %v", version, report.Findings)
			}
		}
		wantGaps(t, "at the end", report)
		for _, ns := range report.Namespaces {
			for _, v := range ns.Result.Subscriptions {
				if v.Outcome != resolver.OutcomeUpToDate {
					t.Errorf("at the end: %s", v.Message)
				}
			}
		}
		return true
	})
}

func stepsOf(report *check.Report) (steps []string) {
	for _, ns := range report.Namespaces {
		for i, step := range ns.Path.Steps {
			for _, change := range step {
				steps = append(steps, fmt.Sprint(ns.Name, i, change.Bundle.Name()))
			}
		}
	}
	for _, e := range report.Extensions {
		for _, step := range e.Path.Steps {
			steps = append(steps, e.Name+" "+step.Bundle.Name())
		}
	}
	return steps
}

func TestACompleteMirrorGivesTheSameSteps(t *testing.T) {
	forWorlds(t, 100, func(t *testing.T, w *world) bool {
		cluster := w.cluster(t, worldVersions[0])
		m := mirrorOf(t, cluster)
		if !m.Complete() {
			return false
		}
		full := run(t, cluster, check.Options{Path: true})
		wantGaps(t, "on the full catalog", full)
		written, err := m.Write(t.Context(), t.TempDir(), func(*mirror.Catalog) (mirror.Origin, error) {
			return mirror.Origin{Objects: w.source(worldVersions[0])}, nil
		})
		if err != nil {
			t.Fatal(err)
		}
		cluster.Catalogs = slice.Map(worldCatalogs, func(id catalog.ID) catalog.View {
			view := catalog.View{ID: id, Snapshot: new(catalog.Snapshot)}
			if i := slices.IndexFunc(written, func(w mirror.Written) bool { return w.Catalog.ID == id }); i >= 0 {
				view.Snapshot, view.Err = fbc.Source{FS: os.DirFS(written[i].Folder)}.Snapshot(t.Context())
			}
			return view
		})
		pruned := run(t, cluster, check.Options{Path: true})
		wantGaps(t, "on the pruned catalog", pruned)
		if diff := cmp.Diff(stepsOf(full), stepsOf(pruned)); diff != "" {
			t.Errorf("(-full +pruned):\n%s", diff)
		}
		return true
	})
}

// failures says which of the survey, the route and the mirror have a gap.
func (w *world) failures(t *testing.T, documents []string) [3]bool {
	t.Helper()
	cluster := w.cluster(t, worldVersions[0], documents...)
	return [3]bool{len(run(t, cluster, check.Options{}).Gaps()) > 0, !w.plan(t, cluster).Complete(), !mirrorOf(t, cluster).Complete()}
}

func TestDamageNeverMakesAFailingRunPass(t *testing.T) {
	forWorlds(t, 25, func(t *testing.T, w *world) bool {
		dump := w.dump()
		whole := textsOf(dump, true)
		before := w.failures(t, whole)
		if before == [3]bool{} {
			return false
		}
		for i, o := range dump {
			damaged := map[string]string{"unreadable": strings.Replace(whole[i], "spec: {"+o.spec+"}", "spec: [3]", 1)}
			if o.kind == csvKind {
				damaged["removed"] = ""
			}
			for how, text := range damaged {
				after := w.failures(t, slices.Concat(whole[:i], []string{text}, whole[i+1:]))
				for n, command := range []string{"check", "route", "mirror"} {
					if before[n] && !after[n] {
						t.Errorf("%s passes once %s %s is %s", command, o.kind, o.name, how)
					}
				}
			}
		}
		return true
	})
}

func TestAClustersOwnManifestsChangeNothing(t *testing.T) {
	forWorlds(t, 100, func(t *testing.T, w *world) bool {
		answer := func(documents []string) []string {
			cluster := w.cluster(t, worldVersions[0], documents...)
			report := run(t, cluster, check.Options{Path: true})
			findings := slices.Concat(report.Findings, w.plan(t, cluster).Findings, mirrorOf(t, cluster).Findings)
			return append(stepsOf(report), slice.Map(findings, func(f finding.Finding) string { return fmt.Sprint(f.Severity, f.Subject, f.Code, f.Message) })...)
		}
		dump := textsOf(w.dump(), true)
		manifests := textsOf(slices.DeleteFunc(w.dump(), func(o object) bool { return o.kind == csvKind }), false)
		if diff := cmp.Diff(answer(dump), answer(slices.Concat(dump, manifests))); diff != "" {
			t.Errorf("(-alone +with its manifests):\n%s", diff)
		}
		return len(w.operators) > 0
	})
}

package audit_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/resolver/audit"
	"github.com/bulkhead/bulkhead/resolver/finding"
)

func csv(label string) [][]byte {
	const format = `{"kind": "ClusterServiceVersion", "spec": {"install": {"spec": {"deployments": [{"name": "manager", "spec": {"selector": {"matchLabels": {"app": %q}}}}]}}}}`
	return [][]byte{fmt.Appendf(nil, format, label)}
}

func selecting(label string) func(*catalog.BundleSpec) {
	return func(spec *catalog.BundleSpec) { spec.Image, spec.Manifests = "", csv(label) }
}

func TestSelectorChangedOnTheWayTaken(t *testing.T) {
	c := app().change("app", 1, 5, selecting("old")).change("app", 3, 3, selecting("new"))
	expect(t, run(t, audit.Request{Catalog: c.build()}), "error SelectorChanged app/stable 3", "error SelectorChanged app/stable 1,2")
	expect(t, run(t, audit.Request{Catalog: c.build(), Since: c.build()}))
	c.entry("app", 4).SkipRange = "<4.0.0"
	report := run(t, audit.Request{Catalog: c.build()})
	expect(t, report, "error SelectorChanged app/stable 3")
	if slices.ContainsFunc(report.NotChecked, func(f finding.Finding) bool { return f.Unchecked == finding.SelectorChanged }) {
		t.Errorf("got the notes %+v", report.NotChecked)
	}
}

func TestNoEditOrSwitchLeadsToAChangedSelector(t *testing.T) {
	c := content{}.chain("app", "stable", 1, 4).change("app", 1, 4, selecting("new")).change("app", 1, 1, selecting("old"))
	c.change("app", 2, 2, having(withdrawn()))
	if f := stranded(run(t, audit.Request{Catalog: c.build()})); len(f) != 1 || f[0].Action.Entries != nil {
		t.Errorf("got %+v, want one finding with no edit", f)
	}
	older := content{}.chain("app", "old", 1, 1).change("app", 1, 1, selecting("old"))
	now := content{}.chain("app", "stable", 2, 2).change("app", 2, 2, selecting("new"))
	if f := stranded(run(t, audit.Request{Catalog: now.build(), Since: older.build()})); len(f) != 1 || f[0].Action.Remedy != nil {
		t.Errorf("got %+v, want one finding with no switch", f)
	}
}

func TestANewEdgeLeadsPastAnUpgradeThatFails(t *testing.T) {
	older := content{}.chain("app", "stable", 1, 4).change("app", 1, 4, selecting("old")).change("app", 3, 3, selecting("new"))
	now := older.clone().remove("app", 1)
	now.entry("app", 2).Replaces = ""
	f := stranded(run(t, audit.Request{Catalog: now.build(), Since: older.build()}))
	if len(f) != 1 || len(f[0].Action.Entries) != 1 || f[0].Action.Entries[0].Name != "app.v4" {
		t.Errorf("got %+v, want an edge to app.v4", f)
	}
}

// faultyRegistry has a selector's label for each image that it can serve.
type faultyRegistry struct {
	labels map[string]string
	mutex  sync.Mutex
	pulled []string
}

func (r *faultyRegistry) PullBundle(_ context.Context, image string) ([][]byte, error) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	name := strings.TrimPrefix(image, "example.com/")
	if r.pulled = append(r.pulled, name); r.labels[name] == "" {
		return nil, errors.New("no such image")
	}
	return csv(r.labels[name]), nil
}

func TestOnlyNewUpgradesArePulledAndAFailureHarmsOnlyItsOwn(t *testing.T) {
	registry := &faultyRegistry{labels: map[string]string{"app.v5": "old", "app.v6": "new"}}
	report := run(t, audit.Request{Catalog: app().chain("app", "stable", 6, 7).build(), Since: app().build(), Puller: registry})
	expect(t, report, "error SelectorChanged app/stable 1,2,3,4,5", "warning NotChecked app/ 7")
	if slices.Sort(registry.pulled); !slices.Equal(registry.pulled, []string{"app.v5", "app.v6", "app.v7"}) {
		t.Errorf("pulled %q", registry.pulled)
	}
}

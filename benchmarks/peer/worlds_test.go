package peer

import (
	"encoding/json"
	"math/rand/v2"
	"slices"
	"testing"
	"testing/fstest"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/bulkhead/bulkhead/benchmarks/internal/workload"
	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/internal/test/oracle"
)

const wideSkipRange = ">=0.0.0"

// randomWorld returns a world that both resolvers can read. About one in four
// has something that they deliberately treat differently.
func randomWorld(seed int) oracle.World {
	r := rand.New(rand.NewPCG(uint64(seed), 0))
	var w oracle.World
	for len(w.Subscriptions) == 0 {
		w = oracle.Generate(r, oracle.Options{Portable: true})
	}
	s := &w.Subscriptions[r.IntN(len(w.Subscriptions))]
	csv := slices.IndexFunc(w.Installed, func(i oracle.Installed) bool { return i.Name == s.InstalledCSV })
	switch twist := r.IntN(14); {
	case twist == 0 && csv < 0:
		w.Catalogs[r.IntN(len(w.Catalogs))].Failed = true
	case twist == 1 && csv < 0:
		s.Channel = "stabel"
	case twist == 2 && csv < 0, twist == 3 && csv < 0:
		s.Channel, s.StartingCSV = "", ""
	case twist == 0:
		s.CurrentCSV, s.InstalledCSV = "", ""
	case twist == 1:
		w.Installed[csv].NotUpgradeable = true
	case twist == 2:
		entries := w.Package(s.Catalog, s.Package).Channel(s.Channel).Entries
		entries[r.IntN(len(entries))].SkipRange = wideSkipRange
	}
	return w
}

// askOLM serves the world's catalogs to a new OLM, and returns its answer.
func askOLM(t *testing.T, w oracle.World) olmAnswer {
	ns := workload.Namespace{Name: w.Namespace}
	for _, s := range w.Subscriptions {
		ns.Subscriptions = append(ns.Subscriptions, &v1alpha1.Subscription{
			ObjectMeta: metav1.ObjectMeta{Namespace: ns.Name, Name: s.Name},
			Spec: &v1alpha1.SubscriptionSpec{
				CatalogSourceNamespace: s.Catalog.Namespace, CatalogSource: s.Catalog.Name,
				Package: s.Package, Channel: s.Channel, StartingCSV: s.StartingCSV,
			},
			Status: v1alpha1.SubscriptionStatus{CurrentCSV: s.CurrentCSV, InstalledCSV: s.InstalledCSV},
		})
	}
	for _, installed := range w.Installed {
		properties, err := json.Marshal(installed.Properties())
		if err != nil {
			t.Fatal(err)
		}
		ns.CSVs = append(ns.CSVs, workload.CSV(ns.Name, installed.Name, installed.Version, properties))
	}
	cluster := workload.Workload{Namespaces: []workload.Namespace{ns}}
	var down []catalog.ID
	for _, c := range w.Catalogs {
		cluster.Catalogs = append(cluster.Catalogs, workload.Catalog{ID: c.ID, Priority: c.Priority, FS: fstest.MapFS{"catalog.json": {Data: c.FBC()}}})
		if c.Failed {
			down = append(down, c.ID)
		}
	}
	return newOLM(t, cluster, serve(t, cluster.Catalogs, down...)).resolve(ns)
}

// plan restates OLM's answer, giving it the benefit of any doubt: a bundle comes
// through its subscription's channel if it can, and replaces what that has installed.
func (a olmAnswer) plan(w oracle.World) (plan oracle.Plan) {
	for _, e := range a.entries {
		source := e.SourceInfo.Catalog
		c := oracle.Change{Catalog: catalog.ID{Namespace: source.Namespace, Name: source.Name}, Package: e.Package(), Channel: e.Channel(), Bundle: e.Name}
		for _, s := range w.Subscriptions {
			if s.Catalog != c.Catalog || s.Package != c.Package {
				continue
			}
			if offers(w.Package(c.Catalog, c.Package).Channel(s.Channel), c.Bundle) {
				c.Channel = s.Channel
			}
			if s.InstalledCSV != "" {
				c.Replaces = []string{s.InstalledCSV}
			}
		}
		plan.Changes = append(plan.Changes, c)
	}
	return plan
}

// hasWideSkipRange reports whether the change's entry is one that randomWorld gave a wide skipRange.
func hasWideSkipRange(w oracle.World, c oracle.Change) bool {
	return slices.ContainsFunc(w.Package(c.Catalog, c.Package).Channel(c.Channel).Entries, func(e oracle.Entry) bool {
		return e.Name == c.Bundle && e.SkipRange == wideSkipRange
	})
}

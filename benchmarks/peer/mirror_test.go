package peer

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"slices"
	"testing"
	"testing/fstest"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/bulkhead/bulkhead/benchmarks/internal/measure"
	"github.com/bulkhead/bulkhead/benchmarks/internal/workload"
	"github.com/bulkhead/bulkhead/catalog/fbc"
	"github.com/bulkhead/bulkhead/internal/slice"
	"github.com/bulkhead/bulkhead/internal/test/trains"
	"github.com/bulkhead/bulkhead/internal/text"
	"github.com/bulkhead/bulkhead/resolver"
	"github.com/bulkhead/bulkhead/resolver/mirror"
	"github.com/bulkhead/bulkhead/resolver/route"
)

// TestPrunedCatalogsGiveOLMTheSameSteps mirrors the routes of seeded worlds. It puts
// every state on the way to OLM's resolver, with the full catalog and with the pruned one.
func TestPrunedCatalogsGiveOLMTheSameSteps(t *testing.T) {
	const worlds = 30
	var tally stepTally
	for seed := range worlds {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			w, err := trains.Generate(rand.New(rand.NewPCG(uint64(seed), 0)).IntN)
			if err != nil {
				t.Fatal(err)
			}
			full := func(c *mirror.Catalog) (fs.FS, string) {
				i := slices.Index(w.Snapshots, c.Snapshot)
				return fstest.MapFS{"catalog.json": {Data: w.Catalogs[i]}}, w.Versions[i]
			}
			r := routeOf(t, w)
			set, err := mirror.PlanRoutes(t.Context(), r)
			if err != nil {
				t.Fatal(err)
			}
			written, err := set.Write(t.Context(), t.TempDir(), func(c *mirror.Catalog) (mirror.Origin, error) {
				files, version := full(c)
				return mirror.Origin{Objects: fbc.Source{FS: files}, Version: version}, nil
			})
			if err != nil {
				t.Fatal(err)
			}
			for _, pruned := range written {
				files, _ := full(pruned.Catalog)
				requests := slices.DeleteFunc(slice.Map(slices.Concat(r.Histories...), func(s route.State) resolver.Request { return s.Request }), func(q resolver.Request) bool { return q.Catalogs[0].Snapshot != pruned.Catalog.Snapshot })
				tally.compare(t, requests, files, os.DirFS(pruned.Folder))
			}
		})
	}
	t.Logf("%+v", tally)
	if tally.steps < 2*worlds || tally.rests < worlds {
		t.Errorf("too few states were compared: %+v", tally)
	}
}

func routeOf(t *testing.T, w trains.World) *route.Route {
	var versions []route.Version
	for i, name := range w.Versions {
		versions = append(versions, route.Version{Name: name, Catalogs: w.Views(i)})
	}
	routes, err := route.Plan(t.Context(), versions, []route.Namespace{{Request: w.Request}})
	if err != nil {
		t.Fatal(err)
	}
	return routes[0]
}

// stepTally counts the states compared, with changes and without, and those in
// which OLM's answer differs from ours on the full catalog already.
type stepTally struct{ steps, rests, different int }

func (tally *stepTally) compare(t *testing.T, requests []resolver.Request, full, pruned fs.FS) {
	var states []workload.Namespace
	var ours [][]string
	for _, request := range requests {
		for moving := true; moving; {
			result := measure.Answer(t, request)
			states, ours = append(states, objectsOf(t, fmt.Sprint("state-", len(states)), request)), append(ours, measure.Changed(result))
			request, moving = request.After(result), len(result.Changes) > 0
		}
	}
	start := func(files fs.FS) olm {
		cluster := workload.Workload{Catalogs: []workload.Catalog{{ID: trains.ID(), FS: files}}, Namespaces: states}
		return newOLM(t, cluster, serve(t, cluster.Catalogs))
	}
	onFull, onPruned := start(full), start(pruned)
	for i, state := range states {
		want, got := onFull.resolve(state), onPruned.resolve(state)
		switch {
		case want.err != nil || !slices.Equal(want.bundleNames(), ours[i]):
			tally.different++
		case got.err != nil || !slices.Equal(got.bundleNames(), ours[i]):
			t.Errorf("on the full catalog OLM installs %q, and on the pruned one %q, with error %v", ours[i], got.bundleNames(), got.err)
		case len(ours[i]) > 0:
			tally.steps++
		default:
			tally.rests++
		}
	}
}

func (a olmAnswer) bundleNames() (names []string) {
	for _, e := range a.entries {
		names = append(names, e.Name)
	}
	slices.Sort(names)
	return names
}

func objectsOf(t *testing.T, namespace string, request resolver.Request) workload.Namespace {
	ns := workload.Namespace{Name: namespace}
	for _, s := range request.Subscriptions {
		ns.Subscriptions = append(ns.Subscriptions, &v1alpha1.Subscription{
			ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: s.Name},
			Spec: &v1alpha1.SubscriptionSpec{
				CatalogSourceNamespace: s.Catalog.Namespace, CatalogSource: s.Catalog.Name,
				Package: s.Package, Channel: s.Channel, StartingCSV: s.StartingCSV,
			},
			Status: v1alpha1.SubscriptionStatus{CurrentCSV: s.CurrentCSV, InstalledCSV: s.InstalledCSV},
		})
	}
	for _, in := range request.Installed {
		properties, err := json.Marshal(in.Bundle.Properties())
		if err != nil {
			t.Fatal(err)
		}
		ns.CSVs = append(ns.CSVs, workload.CSV(namespace, in.Bundle.Name(), text.Version(in.Bundle), properties))
	}
	return ns
}

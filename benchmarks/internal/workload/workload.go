// Package workload supplies the catalogs and namespaces that benchmarks run on.
//
// By default they come from seeded generators, shaped like real catalogs. If
// BULKHEAD_CORPUS is the absolute path of the corpus, they come from there.
package workload

import (
	"io/fs"
	"slices"
	"strings"
	"testing"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/catalog/fbc"
	"github.com/bulkhead/bulkhead/resolver"
	"github.com/bulkhead/bulkhead/resolver/kube"
)

// Global is the namespace whose catalogs all others can see.
const Global = "olm"

// Workload is a cluster. Each of its namespaces is one request.
type Workload struct {
	Catalogs   []Catalog
	Namespaces []Namespace
}

// Catalog is a file-based catalog that opm accepts.
type Catalog struct {
	ID       catalog.ID
	Priority int
	FS       fs.FS
}

// Namespace is the objects of one namespace.
type Namespace struct {
	Name          string
	Subscriptions []*v1alpha1.Subscription
	CSVs          []*v1alpha1.ClusterServiceVersion
}

// Community returns one large JSON catalog, with namespaces of three kinds for
// [Workload.Only]: "install" and "upgrade" have one subscription, "fleet" fifteen.
func Community(tb testing.TB) Workload { return suite(tb, "community", community) }

// Dense returns three small catalogs that overlap, with every kind of requirement.
func Dense(tb testing.TB) Workload { return suite(tb, "dense", dense) }

// Tight returns a small catalog whose narrow version ranges often conflict.
func Tight(tb testing.TB) Workload { return suite(tb, "tight", tight) }

// Published returns a YAML catalog with icons, CSV metadata and inline objects.
func Published(tb testing.TB) Catalog { return suite(tb, "published", published).Catalogs[0] }

// Only keeps the namespaces of one kind.
func (w Workload) Only(kind string) Workload {
	w.Namespaces = slices.DeleteFunc(slices.Clone(w.Namespaces), func(ns Namespace) bool {
		return !strings.HasPrefix(ns.Name, kind+"-")
	})
	return w
}

// Sample keeps at most n namespaces, evenly spaced.
func (w Workload) Sample(n int) Workload {
	all := w.Namespaces
	w.Namespaces = make([]Namespace, min(n, len(all)))
	for i := range w.Namespaces {
		w.Namespaces[i] = all[i*len(all)/len(w.Namespaces)]
	}
	return w
}

// Load reads the catalog, and fails tb if it has any fault.
func (c Catalog) Load(tb testing.TB) catalog.View {
	snapshot, err := fbc.Source{FS: c.FS}.Snapshot(tb.Context())
	if err != nil {
		tb.Fatal(err)
	}
	if problems := snapshot.Problems(); len(problems) > 0 {
		tb.Fatalf("catalog %s: %s", c.ID, problems[0])
	}
	return catalog.View{ID: c.ID, Priority: c.Priority, Snapshot: snapshot}
}

// Views loads every catalog.
func (w Workload) Views(tb testing.TB) (views []catalog.View) {
	for _, c := range w.Catalogs {
		views = append(views, c.Load(tb))
	}
	return views
}

// Objects collects the objects of every namespace.
func (w Workload) Objects() *kube.Objects {
	var objects kube.Objects
	for _, ns := range w.Namespaces {
		for _, s := range ns.Subscriptions {
			objects.Add(s)
		}
		for _, csv := range ns.CSVs {
			objects.Add(csv)
		}
	}
	return &objects
}

// Requests returns the request of each namespace, in order, on those views.
func (w Workload) Requests(views []catalog.View) (requests []resolver.Request) {
	objects := w.Objects()
	for _, ns := range w.Namespaces {
		requests = append(requests, objects.Request(ns.Name, views, Global))
	}
	return requests
}

package mirror_test

import (
	"bytes"
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"reflect"
	"slices"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"
	"github.com/operator-framework/operator-registry/alpha/declcfg"
	"pgregory.net/rapid"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/catalog/fbc"
	"github.com/bulkhead/bulkhead/internal/slice"
	"github.com/bulkhead/bulkhead/internal/test/oracle"
	"github.com/bulkhead/bulkhead/internal/test/trains"
	"github.com/bulkhead/bulkhead/resolver"
	"github.com/bulkhead/bulkhead/resolver/finding"
	"github.com/bulkhead/bulkhead/resolver/mirror"
	"github.com/bulkhead/bulkhead/resolver/route"
)

// TestMain sets defaults, which -rapid.seed and -rapid.checks override.
func TestMain(m *testing.M) {
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": "80", "rapid.nofailfile": "true"} {
		_ = flag.Set(name, value)
	}
	m.Run()
}

// originals are the file-based catalogs behind some snapshots, and the versions that they are for.
type originals map[*catalog.Snapshot]original

type original struct {
	content []byte
	version string
}

func (o originals) origin(c *mirror.Catalog) (mirror.Origin, error) {
	return mirror.Origin{Objects: fbc.Source{FS: fstest.MapFS{"catalog.json": {Data: o[c.Snapshot].content}}}, Version: o[c.Snapshot].version}, nil
}

func TestPrunedCatalogsOfRoutes(t *testing.T) {
	seen := map[string]int{}
	rapid.Check(t, func(t *rapid.T) {
		w, err := trains.Generate(rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0)).IntN)
		if err != nil {
			t.Fatal(err)
		}
		var versions []route.Version
		sources := originals{}
		for i, name := range w.Versions {
			versions, sources[w.Snapshots[i]] = append(versions, route.Version{Name: name, Catalogs: w.Views(i)}), original{w.Catalogs[i], name}
		}
		routes, err := route.Plan(context.Background(), versions, []route.Namespace{{Request: w.Request}})
		if err != nil {
			t.Fatal(err)
		}
		set, err := mirror.PlanRoutes(context.Background(), routes...)
		if err != nil {
			t.Fatal(err)
		}
		for _, stop := range routes[0].Stops {
			seen["stop"]++
			if !slices.ContainsFunc(set.Gaps, func(g finding.Finding) bool { return g.Subscription == stop.Subscription }) {
				t.Fatalf("the stop %+v leaves no gap", stop)
			}
		}
		checkPruning(t, sources, set, slice.Map(slices.Concat(routes[0].Histories...), func(s route.State) resolver.Request { return s.Request }), seen)
	})
	requireSeen(t, seen, "stop", "between", "rewritten edge", "new default", "fewer bundles")
}

// These worlds have several catalogs, skipped entries and every kind of requirement.
func TestPrunedCatalogsOfNamespaces(t *testing.T) {
	seen := map[string]int{}
	rapid.Check(t, func(t *rapid.T) {
		w := oracle.Generate(rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0)), oracle.Options{Portable: rapid.Bool().Draw(t, "portable")})
		request, sources := w.Request(), originals{}
		for i, c := range w.Catalogs {
			if view := &request.Catalogs[i]; view.Usable() {
				view.Snapshot = read(t, c.FBC())
				sources[view.Snapshot] = original{content: c.FBC()}
			}
		}
		set, err := mirror.Plan(context.Background(), request)
		if err != nil {
			t.Fatal(err)
		}
		checkPruning(t, sources, set, []resolver.Request{request}, seen)
	})
	requireSeen(t, seen, "between", "new default", "fewer bundles", "valid")
}

func requireSeen(t *testing.T, seen map[string]int, cases ...string) {
	t.Helper()
	for _, want := range cases {
		if seen[want] == 0 && !t.Failed() {
			t.Errorf("no world had %q: %v", want, seen)
		}
	}
}

func read(t rapid.TB, content []byte) *catalog.Snapshot {
	snapshot, err := fbc.Read(context.Background(), bytes.NewReader(content), catalog.Limits{})
	if err != nil {
		t.Fatal(err)
	}
	return snapshot
}

func checkPruning(t *rapid.T, sources originals, set *mirror.Set, requests []resolver.Request, seen map[string]int) {
	dir, err := os.MkdirTemp("", "pruned")
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = os.RemoveAll(dir) }()
	written, err := set.Write(context.Background(), dir, sources.origin)
	if err != nil {
		t.Fatal(err)
	}
	pruned := map[*catalog.Snapshot]*catalog.Snapshot{}
	for _, w := range written {
		snapshot, err := fbc.Source{FS: os.DirFS(w.Folder)}.Snapshot(context.Background())
		if err != nil {
			t.Fatal(err)
		}
		pruned[w.Catalog.Snapshot] = snapshot
		checkWithOPM(t, sources[w.Catalog.Snapshot].content, w, seen)
		checkGraph(t, w.Catalog, snapshot, seen)
	}
	for _, request := range requests {
		want := stepsOf(t, request)
		request.Catalogs = slices.Clone(request.Catalogs)
		for i, view := range request.Catalogs {
			if view.Usable() {
				request.Catalogs[i].Snapshot = new(catalog.Snapshot) // unless it was mirrored
				if pruned[view.Snapshot] != nil {
					request.Catalogs[i].Snapshot = pruned[view.Snapshot]
				}
			}
		}
		if diff := cmp.Diff(want, stepsOf(t, request)); diff != "" {
			t.Fatalf("steps (-full +pruned):\n%s", diff)
		}
	}
}

func stepsOf(t *rapid.T, request resolver.Request) (steps []string) {
	path, err := resolver.UpgradePath(context.Background(), request)
	if err != nil {
		t.Fatal(err)
	}
	for i, step := range path.Steps {
		for _, c := range step {
			steps = append(steps, fmt.Sprint(i, " ", c.Catalog, " ", c.Channel.Name(), " ", c.Bundle.Name()))
		}
	}
	slices.Sort(steps)
	return steps
}

// checkWithOPM puts a pruned catalog to opm's own loader and validation, and compares its objects with the originals.
func checkWithOPM(t *rapid.T, content []byte, w mirror.Written, seen map[string]int) {
	full, err := declcfg.LoadReader(bytes.NewReader(content))
	if err != nil {
		t.Fatal(err)
	}
	config, err := declcfg.LoadFS(context.Background(), os.DirFS(w.Folder))
	if err != nil {
		t.Fatal(err)
	}
	for _, b := range config.Bundles {
		if !slices.ContainsFunc(full.Bundles, func(original declcfg.Bundle) bool { return sameJSON(original, b) }) {
			t.Fatalf("bundle %s is not as it was", b.Name)
		}
	}
	for _, p := range config.Packages {
		if !slices.ContainsFunc(full.Packages, func(o declcfg.Package) bool { return o.Name == p.Name && reflect.DeepEqual(o.Icon, p.Icon) }) {
			t.Fatalf("package %s has lost its icon", p.Name)
		}
	}
	if listed := len(w.Catalog.Bundles) + len(w.Catalog.Between); len(config.Bundles) > listed {
		t.Fatalf("%d bundles are listed, and %d written", listed, len(config.Bundles))
	} else if listed < len(full.Bundles) {
		seen["fewer bundles"]++
	}
	if _, err := declcfg.ConvertToModel(*full); err == nil {
		seen["valid"]++
		if _, err := declcfg.ConvertToModel(*config); err != nil || len(w.Rejected) > 0 {
			t.Fatalf("opm rejects the pruned catalog: %v %v", err, w.Rejected)
		}
	}
}

func sameJSON(a, b declcfg.Bundle) bool {
	first, _ := json.Marshal(a)
	second, _ := json.Marshal(b)
	return bytes.Equal(first, second)
}

// checkGraph fails if a pruned channel offers some bundle an upgrade that the full one does not.
func checkGraph(t *rapid.T, c *mirror.Catalog, pruned *catalog.Snapshot, seen map[string]int) {
	seen["between"] += len(c.Between)
	for _, p := range pruned.Packages() {
		full := c.Snapshot.Package(p.Name())
		if p.DefaultChannel() != nil && full.DefaultChannel() != nil && p.DefaultChannel().Name() != full.DefaultChannel().Name() {
			seen["new default"]++
		}
		for _, channel := range p.Channels() {
			whole := full.Channel(channel.Name())
			for _, b := range full.Bundles() {
				if channel.Bundle(b.Name()) != nil && channel.Replaces(b.Name()) != whole.Replaces(b.Name()) {
					seen["rewritten edge"]++
				}
				for _, next := range channel.AppendSuccessors(nil, b) {
					if !slices.Contains(whole.AppendSuccessors(nil, b), full.Bundle(next.Name())) {
						t.Fatalf("only the pruned channel %s upgrades %s to %s: %+v", channel.Name(), b.Name(), next.Name(), channel.Entries())
					}
				}
			}
		}
	}
}

package extension_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/bulkhead/bulkhead/resolver"
	"github.com/bulkhead/bulkhead/resolver/extension"
)

var versions = []string{"1.0.0", "1.0.0+2", "1.1.0", "2.0.0-rc.1", "2.0.0", "3.0.0"}

func pick[T any](r *rand.Rand, from ...T) T { return from[r.IntN(len(from))] }

func randomCatalog(r *rand.Rand, name string, priority int) extension.Catalog {
	var lines []string
	for _, version := range versions {
		if r.IntN(3) > 0 {
			lines = append(lines, fmt.Sprint(version, " <", pick(r, versions...), pick(r, "", " @fast", " @fast @stable"),
				pick(r, "", "", " =<2.0.0", " ~"+pick(r, versions...)), pick(r, "", "", "", "", " deprecated", " deprecated", " needs", " own")))
		}
	}
	return cat(name, priority, lines...)
}

func randomExtension(r *rand.Rand) ext {
	return named(ext{
		Version:       pick(r, "", "", "", "1.x", ">=2.0.0-0", "3.0.0"),
		Channels:      pick(r, nil, nil, []string{"stable"}, []string{"fast"}),
		Selector:      pick(r, extension.Selector{}, extension.Selector{}, extension.Selector{}.Without("a")),
		SelfCertified: r.IntN(6) == 0,
		Installed:     pick(r, extension.Installed{}, at(pick(r, versions...)), at(pick(r, versions...))),
	})
}

func TestNoContentOfAFailedCatalogChangesAnUnmarkedAnswer(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	unmarked, changed := map[resolver.Outcome]int{}, 0
	for range 1500 {
		catalogs := cats{down("a", r.IntN(3)), randomCatalog(r, "b", r.IntN(3)), pick(r, down("c", r.IntN(3)), randomCatalog(r, "c", r.IntN(3)))}
		e := randomExtension(r)
		v := resolve(t, extension.Request{Catalogs: catalogs}, e)
		held := resolve(t, extension.Request{Catalogs: catalogs, OnOutage: resolver.OutageHold}, e)
		marked := len(v.Provisional)+len(v.Awaiting) > 0
		if marked && (held.Bundle != nil || len(held.Awaiting) == 0) || !marked && brief(held) != brief(v) {
			t.Fatalf("%+v: under omit %s, under hold %s", e, brief(v), brief(held))
		}
		v.OutOfReach, v.Provisional = nil, nil // advice, and the mark itself
		for range 4 {
			filled := slices.Clone(catalogs)
			for i, c := range filled {
				if !c.Usable() {
					filled[i] = randomCatalog(r, c.ID.Name, c.Priority)
				}
			}
			whole := resolve(t, extension.Request{Catalogs: filled}, e)
			if whole.OutOfReach = nil; brief(whole) != brief(v) {
				if changed++; !marked {
					t.Fatalf("%+v: %s is not marked, and becomes %s", e, brief(v), brief(whole))
				}
			}
		}
		if !marked && slices.ContainsFunc(extension.Request{Catalogs: catalogs}.Selected(e), func(c extension.Catalog) bool { return !c.Usable() }) {
			unmarked[v.Outcome]++
		}
	}
	if len(unmarked) < 5 || changed < 100 {
		t.Errorf("the generator is too narrow: unmarked in an outage %v, changed %d", unmarked, changed)
	}
}

// TestRemediesWork carries each remedy out with Resolve alone.
func TestRemediesWork(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	series := 0
	for range 1500 {
		request := extension.Request{Catalogs: cats{randomCatalog(r, "a", r.IntN(3)), randomCatalog(r, "b", r.IntN(3))}}
		e := randomExtension(r)
		remedies, err := extension.Remedies(t.Context(), request, e, nil)
		if err != nil {
			t.Fatal(err)
		}
		for _, remedy := range remedies {
			installed := e.Installed
			for _, edit := range remedy.Edits {
				spec := edit.Extension
				spec.Installed = installed
				for _, want := range edit.Installs {
					if v := resolve(t, request, spec); v.Bundle != want || len(extension.Refusals(want)) > 0 {
						t.Fatalf("%s: got %s, want %s", remedy, brief(v), want.Name())
					}
					spec = spec.With(want)
				}
				if v := resolve(t, request, spec); v.Outcome != resolver.OutcomeUpToDate {
					t.Fatalf("%s: an edit ends %s", remedy, brief(v))
				}
				installed = spec.Installed
			}
			if installed.Name != remedy.Bundle.Name() {
				t.Fatalf("%s: it ends with %s", remedy, installed.Name)
			}
			if len(remedy.Edits) > 1 {
				series++
			}
		}
	}
	if series < 20 {
		t.Errorf("only %d remedies had several edits", series)
	}
}

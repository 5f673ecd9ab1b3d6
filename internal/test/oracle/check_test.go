package oracle_test

import (
	"errors"
	"testing"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/internal/test/oracle"
	"github.com/bulkhead/bulkhead/resolver"
)

var (
	shop   = catalog.ID{Namespace: "olm", Name: "shop"}
	tables = catalog.API{Group: "example.test", Version: "v1", Kind: "Table"}
)

// shopWorld has app.v1 installed. Its successor needs the API that db and rival both provide.
func shopWorld() oracle.World {
	needsTables := oracle.Requirement{Kind: oracle.NeedsAPI, API: tables}
	pkg := func(bundles ...oracle.Bundle) oracle.Package {
		stable, previous := oracle.Channel{Name: "stable"}, ""
		for _, b := range bundles {
			stable.Entries, previous = append(stable.Entries, oracle.Entry{Name: b.Name, Replaces: previous}), b.Name
		}
		return oracle.Package{Name: bundles[0].Package, DefaultChannel: "stable", Channels: []oracle.Channel{stable}, Bundles: bundles}
	}
	installed := oracle.Bundle{Package: "app", Name: "app.v1", Version: "1.0.0"}
	return oracle.World{
		Catalogs: []oracle.Catalog{{ID: shop, Packages: []oracle.Package{
			pkg(installed,
				oracle.Bundle{Package: "app", Name: "app.v2", Version: "2.0.0", Requires: []oracle.Requirement{needsTables}},
				oracle.Bundle{Package: "app", Name: "app.v3", Version: "3.0.0"}),
			pkg(oracle.Bundle{Package: "db", Name: "db.v1", Version: "1.0.0", APIs: []catalog.API{tables}}),
			pkg(oracle.Bundle{Package: "rival", Name: "rival.v1", Version: "1.0.0", APIs: []catalog.API{tables}}),
		}}},
		Installed:     []oracle.Installed{{Bundle: installed}},
		Subscriptions: []oracle.Subscription{{Name: "app", Catalog: shop, Package: "app", CurrentCSV: "app.v1"}},
	}
}

func TestCheckFindsEachFault(t *testing.T) {
	change := func(pkg, version string, replaces ...string) oracle.Change {
		return oracle.Change{Catalog: shop, Package: pkg, Channel: "stable", Bundle: pkg + version, Replaces: replaces}
	}
	upgrade, db := change("app", ".v2", "app.v1"), change("db", ".v1")
	needy := oracle.Requirement{Kind: oracle.NeedsLabel, Label: "red"}
	makeNeedy := func(w *oracle.World) { w.Installed[0].Requires = []oracle.Requirement{needy} }
	type changes = []oracle.Change
	for name, test := range map[string]struct {
		edit    func(*oracle.World)
		changes changes
		waived  []oracle.Waiver
		want    error
	}{
		"valid":            {changes: changes{upgrade, db}},
		"met from outside": {edit: func(w *oracle.World) { w.Outside = []catalog.API{tables} }, changes: changes{upgrade}},
		"waived":           {edit: makeNeedy, waived: []oracle.Waiver{{Bundle: "app.v1", Requirement: needy}}},
		"installed already clash": {edit: func(w *oracle.World) {
			w.Installed = append(w.Installed, oracle.Installed{Bundle: oracle.Bundle{Package: "app", Name: "twin"}})
		}},

		"two of a package":     {changes: changes{change("app", ".v3")}, want: oracle.ErrClash},
		"two providers":        {changes: changes{upgrade, db, change("rival", ".v1")}, want: oracle.ErrClash},
		"new bundle unmet":     {changes: changes{upgrade}, want: oracle.ErrUnmet},
		"installed unmet":      {edit: makeNeedy, want: oracle.ErrUnmet},
		"no edge":              {changes: changes{change("app", ".v3", "app.v1")}, want: oracle.ErrRemoved},
		"replaced by stranger": {changes: changes{change("db", ".v1", "app.v1")}, want: oracle.ErrRemoved},
		"unowned replaced":     {edit: func(w *oracle.World) { w.Subscriptions = nil }, changes: changes{upgrade, db}, want: oracle.ErrRemoved},
		"unknown bundle":       {changes: changes{change("db", ".v9")}, want: oracle.ErrNotOffered},
		"failed catalog":       {edit: func(w *oracle.World) { w.Catalogs[0].Failed = true }, changes: changes{db}, want: oracle.ErrNotOffered},
		"provides outside API": {edit: func(w *oracle.World) { w.Outside = []catalog.API{tables} }, changes: changes{db}, want: oracle.ErrNotOffered},
		"withdrawn": {
			edit:    func(w *oracle.World) { w.Catalogs[0].Packages[1].Bundles[0].Withdrawn = true },
			changes: changes{db}, want: oracle.ErrNotOffered,
		},
		"skipped": {
			edit:    func(w *oracle.World) { w.Catalogs[0].Packages[0].Channels[0].Entries[2].Skips = []string{"app.v2"} },
			changes: changes{upgrade, db}, want: oracle.ErrNotOffered,
		},
		"new bundle waived": {
			changes: changes{upgrade}, want: oracle.ErrUnmet,
			waived: []oracle.Waiver{{Bundle: "app.v2", Requirement: oracle.Requirement{Kind: oracle.NeedsAPI, API: tables}}},
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := shopWorld()
			if test.edit != nil {
				test.edit(&w)
			}
			if err := oracle.Check(w, oracle.Plan{Changes: test.changes, Waived: test.waived}); !errors.Is(err, test.want) {
				t.Errorf("got %v, want %v", err, test.want)
			}
		})
	}
}

func TestCheckResultFindsEachFault(t *testing.T) {
	install := func(request *resolver.Request, result *resolver.Result, spec catalog.BundleSpec) {
		b := catalog.NewBundle(spec, catalog.Limits{})
		request.Installed, result.Kept = append(request.Installed, resolver.Installed{Bundle: b}), append(result.Kept, b)
	}
	withRule := func(rule string) func(*resolver.Request, *resolver.Result) {
		return func(request *resolver.Request, result *resolver.Result) {
			constraint := catalog.Property{Type: "olm.constraint", Value: []byte(`{"cel":{"rule":"` + rule + `"}}`)}
			install(request, result, catalog.BundleSpec{Name: "picky", Properties: []catalog.Property{constraint}})
		}
	}
	for name, test := range map[string]struct {
		edit func(*resolver.Request, *resolver.Result)
		want error
	}{
		"valid":              {func(*resolver.Request, *resolver.Result) {}, nil},
		"CEL rule met":       {withRule("properties.exists(p, p.type == 'olm.gvk')"), nil},
		"CEL rule unmet":     {withRule("properties.exists(p, p.type == 'absent')"), oracle.ErrUnmet},
		"dependency dropped": {func(_ *resolver.Request, r *resolver.Result) { r.Changes = r.Changes[:1] }, oracle.ErrUnmet},
		"verdict dropped":    {func(_ *resolver.Request, r *resolver.Result) { r.Subscriptions = nil }, oracle.ErrReport},
		"upgrade dropped":    {func(_ *resolver.Request, r *resolver.Result) { r.Changes = r.Changes[1:] }, oracle.ErrReport},
		"out of range":       {func(q *resolver.Request, _ *resolver.Result) { q.Subscriptions[0].VersionRange = "<2.0.0" }, oracle.ErrReport},
		"failed catalog":     {func(q *resolver.Request, _ *resolver.Result) { q.Catalogs[0].Err = errors.New("down") }, oracle.ErrNotOffered},
		"refused by a rule": {func(q *resolver.Request, _ *resolver.Result) {
			q.Rules = []resolver.Rule{func(*catalog.Bundle) error { return errors.New("no") }}
		}, oracle.ErrNotOffered},
		"two providers": {func(q *resolver.Request, r *resolver.Result) {
			install(q, r, catalog.BundleSpec{Name: "rival", Properties: []catalog.Property{catalog.ProvidesAPI(tables)}})
		}, oracle.ErrClash},
		"installed vanishes": {func(q *resolver.Request, _ *resolver.Result) {
			install(q, new(resolver.Result), catalog.BundleSpec{Name: "bystander"})
		}, oracle.ErrRemoved},
	} {
		t.Run(name, func(t *testing.T) {
			request := shopWorld().Request()
			result, err := resolver.Resolve(t.Context(), request)
			if err != nil {
				t.Fatal(err)
			}
			test.edit(&request, result)
			if err := oracle.CheckResult(request, result); !errors.Is(err, test.want) {
				t.Errorf("got %v, want %v", err, test.want)
			}
		})
	}
}

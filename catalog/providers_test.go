package catalog_test

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"testing"

	"github.com/blang/semver/v4"

	"github.com/bulkhead/bulkhead/catalog"
)

var dial = catalog.API{Group: "example.io", Version: "v1", Kind: "Dial"}

const dialTest = `{"gvk":{"group":"example.io","version":"v1","kind":"Dial"}}`

func requirement(t *testing.T, p catalog.Property, limits catalog.Limits) *catalog.Requirement {
	t.Helper()
	b := catalog.NewBundle(catalog.BundleSpec{Properties: []catalog.Property{p, p}}, limits)
	if b.Err() != nil || len(b.Requirements()) != 1 {
		t.Fatalf("%s gives %d requirements and error %v", p.Value, len(b.Requirements()), b.Err())
	}
	return b.Requirements()[0]
}

func constraint(value string) catalog.Property { return property("olm.constraint", value) }

func TestProviders(t *testing.T) {
	c := sound()
	c.bundles = []catalog.BundleSpec{
		bundle("1.0.0", catalog.ProvidesAPI(dial), property("tier", `"1.2"`)),
		bundle("2.0.0", property("olm.label", `{"label":"x"}`), property("tier", `{"not":"a version"}`)),
		bundle("3.0.0", catalog.ProvidesAPI(dial)),
		bundle("4.0.0", catalog.ProvidesAPI(dial), property("tier", "3")),
	}
	c.channels = append(c.channels, catalog.ChannelSpec{Package: "p", Name: "alpha", Entries: []catalog.EntrySpec{{Name: "3.0.0"}, {Name: "4.0.0", Replaces: "3.0.0"}}})
	s := c.build(0)
	const tiered = `{"cel":{"rule":"properties.exists(p, p.type == 'tier' && semver_compare(p.value, '1.1.0') > 0)"}}`
	for _, c := range []struct {
		property catalog.Property
		want     string
		outside  bool
	}{
		{catalog.RequiresAPI(dial), "3.0.0 1.0.0 4.0.0", true},
		{catalog.RequiresPackage("p", ">=2.0.0"), "3.0.0 2.0.0 4.0.0", false},
		{catalog.RequiresPackage("q", ">=2.0.0"), "", false},
		{property("olm.label.required", `{"label":"x"}`), "2.0.0", false},
		{constraint(`{"not":{"constraints":[` + dialTest + `]}}`), "2.0.0", false},
		{constraint(`{"any":{"constraints":[{"package":{"packageName":"q","versionRange":"1.x"}},` + dialTest + `]}}`), "3.0.0 1.0.0 4.0.0", true},
		{constraint(`{"any":{"constraints":[]}}`), "", false},
		{constraint(`{"all":{"constraints":[` + dialTest + `,{"package":{"packageName":"p","versionRange":"<4.0.0"}}]}}`), "3.0.0 1.0.0", false},
		{constraint(tiered), "1.0.0 4.0.0", false},
		{constraint(`{"all":{"constraints":[` + dialTest + `,{"not":{"constraints":[` + tiered + `]}}]}}`), "3.0.0", true},
	} {
		r := requirement(t, c.property, catalog.Limits{})
		for range 2 { // the second search may use an index that the first built
			got, err := s.AppendProviders(t.Context(), nil, r)
			if names(got) != c.want || err != nil {
				t.Errorf("providers of %s are %q with error %v, want %q", r, names(got), err, c.want)
			}
			for _, b := range s.Package("p").Bundles() {
				if r.MetBy(b) != slices.Contains(got, b) {
					t.Errorf("%s: MetBy(%s) disagrees with the index", r, b.Name())
				}
			}
		}
		if r.MetByAPI(dial) != c.outside {
			t.Errorf("%s: MetByAPI = %t", r, !c.outside)
		}
	}
}

func TestSearchStops(t *testing.T) {
	s := sound().build(0)
	// The rule is cheap on the bundle that states it, and costly on the catalog's.
	costly := constraint(`{"cel":{"rule":"properties[0].type == 'olm.package' && [1,2,3,4,5,6,7,8,9].all(x, [1,2,3,4,5,6,7,8,9].all(y, true))"}}`)
	if got, err := s.AppendProviders(t.Context(), nil, requirement(t, costly, catalog.Limits{CELCost: 100})); len(got) > 0 || catalog.ReasonOf(err) != catalog.ReasonTooLarge {
		t.Errorf("over the limit: got %q and %v", names(got), err)
	}
	r := requirement(t, costly, catalog.Limits{})
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := s.AppendProviders(ended, nil, r); !errors.Is(err, context.Canceled) {
		t.Errorf("cancelled: got %v", err)
	}
	if got, err := s.AppendProviders(t.Context(), nil, r); len(got) != 3 || err != nil {
		t.Errorf("after both failures: got %q and %v", names(got), err)
	}
}

func TestRulesThatEvadeCELsOwnLimit(t *testing.T) {
	nested := "properties == properties"
	for range 4 {
		nested = "[l.map(x, l)].all(l, " + nested + ")"
	}
	for name, rule := range map[string]string{
		"long":            strings.Repeat("1 == 2 || ", 5000) + "true",
		"doubling types":  "[1]" + strings.Repeat(".map(x, {x: x})", 30) + ".size() > 0",
		"doubling values": "semver_compare([dyn(1)]" + strings.Repeat(".map(x, dyn([x, x]))", 40) + ", 1) > 0",
		"shared values":   "[[" + strings.Repeat("1,", 60) + "1]].all(l, " + strings.ReplaceAll(nested, "properties", "l") + ")",
	} {
		b := catalog.NewBundle(catalog.BundleSpec{Properties: []catalog.Property{constraint(`{"cel":{"rule":"` + rule + `"}}`)}}, catalog.Limits{})
		if catalog.ReasonOf(b.Err()) != catalog.ReasonTooLarge {
			t.Errorf("%s: got %v", name, b.Err())
		}
	}
	const usual = `properties.filter(p, p.type in ['olm.gvk', 'olm.label']).map(p, p.value).exists(v, v == {'label': 'x'})`
	if !requirement(t, constraint(`{"cel":{"rule":"`+usual+`"}}`), catalog.Limits{}).MetBy(catalog.NewBundle(bundle("1.0.0", property("olm.label", `{"label":"x"}`)), catalog.Limits{})) {
		t.Error("an ordinary rule over lists and maps does not match")
	}
}

func TestReasonOf(t *testing.T) {
	for err, want := range map[error]catalog.Reason{
		nil:                                 "",
		fs.ErrNotExist:                      catalog.ReasonUnreachable,
		&catalog.Error{Err: fs.ErrNotExist}: catalog.ReasonUnreachable,
		fmt.Errorf("dial: %w", context.DeadlineExceeded):                      catalog.ReasonTimeout,
		fmt.Errorf("read: %w", &catalog.Error{Reason: catalog.ReasonLoading}): catalog.ReasonLoading,
	} {
		if got := catalog.ReasonOf(err); got != want {
			t.Errorf("ReasonOf(%v) = %q, want %q", err, got, want)
		}
	}
}

func TestPlainIntervalAgreesWithTheParser(t *testing.T) {
	const source = ">=1.2.0 <1.10.0"
	r, err := catalog.ParseRange(source)
	if err != nil {
		t.Fatal(err)
	}
	for _, text := range []string{"1.1.9", "1.2.0-rc.1", "1.2.0", "1.2.0+build", "1.9.0", "1.10.0-rc.1", "1.10.0", "1.10.0+build", "2.5.0"} {
		v := semver.MustParse(text)
		if got, want := r.Contains(v), semver.MustParseRange(source)(v); got != want {
			t.Errorf("%s: got %t, want %t", v, got, want)
		}
	}
}

func FuzzRange(f *testing.F) {
	for _, seed := range []string{">=1.0.0 <2.0.0 || 3.x", "1.0.0 || || 2.0.0", "1.0.0 || < || 2.0.0", "||", "x", ">=01.0.0 <2.0.0"} {
		f.Add(seed)
	}
	version, _ := catalog.NewBundle(bundle("99.98.97"), catalog.Limits{}).Version()
	f.Fuzz(func(t *testing.T, source string) {
		r, err := catalog.ParseRange(source)
		if contains := r.Contains(version); err != nil && (contains || !strings.Contains(err.Error(), "version range")) {
			t.Errorf("%q: error %v, and contains = %t", source, err, contains)
		}
	})
}

package resolver_test

import (
	"testing"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/resolver"
)

func TestInstallModesAgreesWithTheOperatorAPI(t *testing.T) {
	all := []catalog.InstallMode{catalog.InstallModeAllNamespaces, catalog.InstallModeMultiNamespace, catalog.InstallModeOwnNamespace, catalog.InstallModeSingleNamespace}
	for subset := range 1 << len(all) {
		modes, set := []catalog.InstallMode{}, v1alpha1.InstallModeSet{}
		for i, mode := range all {
			if subset&(1<<i) != 0 {
				modes, set[v1alpha1.InstallModeType(mode)] = append(modes, mode), true
			}
		}
		b := catalog.NewBundle(catalog.BundleSpec{Name: "b", InstallModes: modes}, catalog.Limits{})
		for _, targets := range [][]string{{""}, {"shop"}, {"lab"}, {"lab", "yard"}, {"lab", "shop"}} {
			if got, want := resolver.InstallModes("shop", targets)(b), set.Supports("shop", targets); (got == nil) != (want == nil) {
				t.Errorf("%v for %q: got %v, want %v", modes, targets, got, want)
			}
		}
	}
	if err := resolver.InstallModes("shop", nil)(catalog.NewBundle(catalog.BundleSpec{Name: "unknown"}, catalog.Limits{})); err != nil {
		t.Errorf("a bundle with unknown modes was refused: %v", err)
	}
}

func TestStrictMinKubeVersion(t *testing.T) {
	for _, test := range []struct {
		cluster, wanted string
		passes          bool
	}{
		{"1.31.2", "", true}, {"1.31.2", "v1.31.2", true}, {"v1.31.2-eks.1", "1.31.0-0", true}, {"1.31", "1.31.9", true},
		{"1.31.2", "1.31.3", false}, {"1.31", "1.32.0", false}, {"1.31.2", "1.20", false}, {"1.31.2", "1.20-rc.1", false}, {"1.31.2", "soon", false},
	} {
		rule, err := resolver.StrictMinKubeVersion(test.cluster)
		if err != nil {
			t.Fatal(err)
		}
		if err := rule(catalog.NewBundle(catalog.BundleSpec{Name: "b", MinKubeVersion: test.wanted}, catalog.Limits{})); (err == nil) != test.passes {
			t.Errorf("%+v: got %v", test, err)
		}
	}
}

func TestKubeVersionOf(t *testing.T) {
	for openShift, want := range map[string]string{"4.18": "1.31", "4.10.7": "1.23", "4.23": "1.36", "5.0": "1.36", "3.11": "", "new": ""} {
		if got, err := resolver.KubeVersionOf(openShift); got != want || (err == nil) != (want != "") {
			t.Errorf("%s: got %q, %v", openShift, got, err)
		}
	}
}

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

package platform_test

import (
	"testing"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/internal/platform"
)

func TestStrictMinKubeVersion(t *testing.T) {
	for _, test := range []struct {
		cluster, wanted string
		passes          bool
	}{
		{"1.31.2", "", true}, {"1.31.2", "v1.31.2", true}, {"v1.31.2-eks.1", "1.31.0-0", true}, {"1.31", "1.31.9", true},
		{"1.31.2", "1.31.3", false}, {"1.31", "1.32.0", false}, {"1.31.2", "1.20", false}, {"1.31.2", "1.20-rc.1", false}, {"1.31.2", "soon", false},
	} {
		rule, err := platform.StrictMinKubeVersion(test.cluster)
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
		if got, err := platform.KubeVersionOf(openShift); got != want || (err == nil) != (want != "") {
			t.Errorf("%s: got %q, %v", openShift, got, err)
		}
	}
}

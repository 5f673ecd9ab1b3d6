package kube_test

import (
	"testing"

	"github.com/bulkhead/bulkhead/resolver"
)

func TestUpgradeableIsDecidedByOverrideThenSpecThenStatus(t *testing.T) {
	const yes, no = "[{type: Upgradeable, status: True}]", "[{type: Upgradeable, status: False}]"
	for condition, holds := range map[string]bool{
		"spec: {conditions: " + no + "}":                                        true,
		"spec: {conditions: " + no + "}, status: {conditions: " + yes + "}":     true,
		"spec: {conditions: " + yes + "}, status: {conditions: " + no + "}":     false,
		"spec: {conditions: " + no + ", overrides: " + yes + "}":                false,
		"spec: {conditions: " + yes + ", overrides: " + no + "}":                true,
		"spec: {conditions: [{type: Upgradeable, status: Unknown}]}":            false,
		"spec: {conditions: [{type: Other}]}, status: {conditions: " + no + "}": true,
	} {
		objects := readManifests(t, manifest("ClusterServiceVersion", "c", "spec: {}"), manifest("OperatorCondition", "c", condition))
		if err := objects.Request("shop", nil).Installed[0].NotUpgradeable; (err != nil) != holds {
			t.Errorf("%s: got %v", condition, err)
		}
	}
}

// Each of these differs from OLM on purpose, and is listed in docs/olm.md.
func TestWhereRequestsDifferFromOLM(t *testing.T) {
	const properties = `{"properties": [{"type": "olm.package", "value": {"packageName": "ledger", "version": "1.0.0"}}]}`
	subscription := func(name, status string) string {
		return manifest("Subscription", name, "spec: {name: "+name+", source: main, sourceNamespace: olm}, status: {"+status+"}")
	}
	for name, test := range map[string]struct {
		manifests []string
		check     func(resolver.Verdict) bool
	}{
		"an empty source names no catalog": {
			[]string{manifest("Subscription", "ledger", "spec: {name: ledger}")},
			func(v resolver.Verdict) bool { return v.Reason == resolver.ReasonCatalogNotFound },
		},
		"the annotation's version outranks the spec's": {
			[]string{subscription("ledger", "installedCSV: c"), "{apiVersion: operators.coreos.com/v1alpha1, kind: ClusterServiceVersion, spec: {version: 9.0.0}, " +
				"metadata: {name: c, namespace: shop, annotations: {operatorframework.io/properties: '" + properties + "'}}}\n"},
			func(v resolver.Verdict) bool { version, _ := v.Installed.Version(); return version.Major == 1 },
		},
		"a CSV that two packages claim belongs to the first": {
			[]string{subscription("ledger", "installedCSV: c"), subscription("vault", "installedCSV: c"), manifest("ClusterServiceVersion", "c", "spec: {version: 1.0.0}")},
			func(v resolver.Verdict) bool { return v.Installed.Package() == "ledger" },
		},
		"a missing version is 0.0.0": {
			[]string{subscription("ledger", "installedCSV: c"), manifest("ClusterServiceVersion", "c", "spec: {}")},
			func(v resolver.Verdict) bool {
				version, known := v.Installed.Version()
				return known && version.String() == "0.0.0"
			},
		},
	} {
		result, err := resolver.Resolve(t.Context(), readManifests(t, test.manifests...).Request("shop", stockroom(), "olm"))
		if err != nil {
			t.Fatal(err)
		}
		if v, _ := result.Verdict("ledger"); !test.check(v) {
			t.Errorf("%s: got %+v", name, v)
		}
	}
}

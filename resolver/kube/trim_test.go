package kube_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"github.com/bulkhead/bulkhead/resolver"
	"github.com/bulkhead/bulkhead/resolver/kube"
)

const bulkyCSV = `
apiVersion: operators.coreos.com/v1alpha1
kind: ClusterServiceVersion
metadata:
  name: cart.v2
  namespace: shop
  uid: uid
  labels: {bulk: bulk, %s}
  annotations: {alm-examples: bulk, %s}
spec:
  version: 2.0.0
  replaces: cart.v1
  icon: [{base64data: bulk}]
  customresourcedefinitions:
    owned: [{name: carts.example.com, version: v1, kind: Cart, description: bulk}]
  apiservicedefinitions:
    required: [{group: example.com, version: v1, kind: Store, description: bulk}]
  minKubeVersion: "1.20"
  installModes: [{type: OwnNamespace, supported: true}]
status: {phase: Failed, message: broken, conditions: [{message: bulk}], %s}
`

func TestTrimCSV(t *testing.T) {
	resolved := func(csv *unstructured.Unstructured) (facts []string) {
		var objects kube.Objects
		objects.Add(csv)
		for _, in := range objects.Request("shop", nil).Installed {
			version, _ := in.Bundle.Version()
			facts = append(facts, fmt.Sprint(objects.Output(resolver.Request{Namespace: "shop"}, new(resolver.Result), kube.OutputOptions{}).OperatorConditions[0].OwnerReferences, in.Bundle.Package(), version, in.Bundle.APIs(), in.Bundle.Requirements(), in.Replaces, in.Failed))
		}
		return facts
	}
	for _, test := range []struct {
		label, annotation, status string
		copied                    bool
	}{
		{},
		{annotation: "olm.operatorNamespace: shop"},
		{annotation: `operatorframework.io/properties: '{"properties": [{"type": "olm.package", "value": {"packageName": "cart", "version": "2.0.0"}}]}'`},
		{label: "olm.copiedFrom: other", copied: true},
		{annotation: "olm.operatorNamespace: other", copied: true},
		{status: "reason: Copied", copied: true},
	} {
		csv := new(unstructured.Unstructured)
		if err := yaml.Unmarshal(fmt.Appendf(nil, bulkyCSV, test.label, test.annotation, test.status), csv); err != nil {
			t.Fatal(err)
		}
		want := resolved(csv)
		kube.TrimCSV(csv)
		once := csv.DeepCopy()
		kube.TrimCSV(csv)
		if got := resolved(csv); !cmp.Equal(got, want) || (got == nil) != test.copied {
			t.Errorf("%+v: got %q, want %q", test, got, want)
		}
		if strings.Contains(fmt.Sprint(csv), "bulk") || (csv.Object["spec"] == nil) != test.copied || !cmp.Equal(csv, once) {
			t.Errorf("%+v: trimmed to %v, then to %v", test, once, csv)
		}
	}
}

func TestTrimCSVKeepsWhatFindingsRead(t *testing.T) {
	for status, want := range map[string]string{
		"reason: UnsupportedOperatorGroup, message: cannot watch that":                                  `supports only OwnNamespace (OperatorGroup "g" targets all namespaces) => make OperatorGroup "g" target only its own namespace`,
		"phase: Pending, requirementStatus: [{kind: ServiceAccount, name: runner, status: NotPresent}]": "and ServiceAccount runner (NotPresent)",
		"phase: Pending, reason: RequirementsNotMet, message: too bad":                                  `too bad; unmet: minKubeVersion (its minKubeVersion "1.20" is not three numbers)`,
	} {
		csv := new(unstructured.Unstructured)
		if err := yaml.Unmarshal(fmt.Appendf(nil, bulkyCSV, "", "", status), csv); err != nil {
			t.Fatal(err)
		}
		kube.TrimCSV(csv)
		objects := readManifests(t, manifest("OperatorGroup", "g", "spec: {}"))
		objects.Add(csv)
		findings, err := objects.Findings(t.Context(), []kube.Resolution{{Request: objects.Request("shop", nil)}}, kube.FindingOptions{})
		if err != nil || len(findings) == 0 || !strings.Contains(findings[0].Message+" => "+findings[0].Next, want) {
			t.Errorf("%s: got %+v, %v", status, findings, err)
		}
	}
}

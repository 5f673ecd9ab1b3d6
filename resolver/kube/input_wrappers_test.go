package kube_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/resolver/kube"
)

const (
	ledgerSpec     = "spec: {name: ledger, channel: stable, source: main, sourceNamespace: olm}"
	policyVersion  = "apiVersion: policy.open-cluster-management.io/v1"
	subscribedLine = "shop/billing: ledger/stable"
)

func billing(edits ...string) string {
	return strings.NewReplacer(edits...).Replace(strings.TrimSpace(manifest("Subscription", "billing", ledgerSpec)))
}

func configurationPolicy(spec string) string {
	return "{" + policyVersion + ", kind: ConfigurationPolicy, metadata: {name: inner}, spec: {" + spec + "}}"
}

func objectTemplate(compliance, object string) string {
	return "object-templates: [{complianceType: " + compliance + ", objectDefinition: " + object + "}]"
}

func policy(spec, inner string) string {
	return "{" + policyVersion + ", kind: Policy, metadata: {name: outer, namespace: hub}, spec: {" + spec + "policy-templates: [{objectDefinition: " + inner + "}]}}"
}

func operatorPolicy(spec string) string {
	return "{" + policyVersion + "beta1, kind: OperatorPolicy, metadata: {name: op}, spec: {" + spec + "}}"
}

func template(parameters, object string) string {
	return "{apiVersion: template.openshift.io/v1, kind: Template, metadata: {name: t}, parameters: [" + parameters + "], objects: [" + object + "]}"
}

// outcome lists the subscriptions that were read, then the errors and the findings.
func outcome(objects *kube.Objects) (lines []string) {
	for _, namespace := range objects.Namespaces() {
		for _, s := range objects.Request(namespace, nil).Subscriptions {
			lines = append(lines, fmt.Sprintf("%s/%s: %s/%s%s", namespace, s.Name, s.Package, s.Channel, s.InstalledCSV))
		}
	}
	for _, err := range objects.Errors() {
		lines = append(lines, "error "+err.Error())
	}
	for _, f := range objects.InputFindings() {
		lines = append(lines, fmt.Sprintf("%s %s %s", f.Severity, f.Code, f.Message))
	}
	return lines
}

func TestWrappedObjects(t *testing.T) {
	const wish = "subscription: {name: ledger, channel: stable, source: main, sourceNamespace: olm"
	homeless := billing(", namespace: shop", "")
	for name, c := range map[string]struct {
		input string
		want  []string
	}{
		"policy":       {policy("", configurationPolicy(objectTemplate("musthave", billing()))), []string{subscribedLine}},
		"mustonlyhave": {configurationPolicy(objectTemplate("mustonlyhave", billing())), []string{subscribedLine}},
		"mustnothave":  {policy("", configurationPolicy(objectTemplate("MustNotHave", billing()))), nil},
		"hoped status": {configurationPolicy(objectTemplate("musthave", billing("spec:", "status: {installedCSV: x}, spec:"))), []string{subscribedLine}},
		"disabled": {policy("disabled: true, ", configurationPolicy(objectTemplate("musthave", billing()))),
			[]string{`note NotRead in.yaml: line 1: Policy "outer" is not checked: it is disabled`}},
		"mere test": {configurationPolicy(objectTemplate("musthave", billing(ledgerSpec, "status: {state: AtLatestKnown}"))),
			[]string{`note NotRead in.yaml: line 1: Subscription "billing" is not checked: it names no package or catalog, so it can only patch another`}},
		"templated": {configurationPolicy(objectTemplate("musthave", billing("stable", `'{{hub .Channel hub}}'`))),
			[]string{`note NotRead in.yaml: line 1: Subscription "billing" is not checked: it is templated`}},
		"slip inside": {configurationPolicy(objectTemplate("musthave", billing("channel", "chanel"))),
			[]string{"shop/billing: ledger/", `error in.yaml: line 1: Subscription shop/billing: spec.chanel is not a known field: did you mean "channel"?`}},
		"slip outside": {configurationPolicy("objectTemplates: [{objectDefinition: " + billing() + "}]"),
			[]string{`note NotRead in.yaml: line 1: a Subscription inside ConfigurationPolicy "inner" is not checked`}},
		"named namespaces": {configurationPolicy("namespaceSelector: {include: [a, b, kube-c], exclude: ['kube-*']}, " + objectTemplate("musthave", homeless)),
			[]string{"a/billing: ledger/stable", "b/billing: ledger/stable"}},
		"matched namespaces": {configurationPolicy("namespaceSelector: {include: ['team-*']}, " + objectTemplate("musthave", homeless)),
			[]string{`note NotRead in.yaml: line 1: Subscription "billing" is not checked: only a cluster can say which namespaces ConfigurationPolicy "inner" selects`}},
		"raw": {configurationPolicy(`object-templates-raw: "- {complianceType: musthave, objectDefinition: ` + billing("}}", "} }") + ` }"`), []string{subscribedLine}},
		"raw and templated": {configurationPolicy(`object-templates-raw: "{{ range $x }}\n- objectDefinition: ` + billing() + `\n{{ end }}"`),
			[]string{`note NotRead in.yaml: line 1: the raw templates of ConfigurationPolicy "inner" are not checked: they are templated`}},
		"operator policy":     {policy("", operatorPolicy(wish+", namespace: shop}")), []string{"shop/ledger: ledger/stable"}},
		"default namespace":   {operatorPolicy(wish + "}"), []string{"openshift-operators/ledger: ledger/stable"}},
		"forbidden operator":  {operatorPolicy("complianceType: mustnothave, " + wish + "}"), nil},
		"catalog to be found": {operatorPolicy("subscription: {name: ledger}"), []string{`note NotRead in.yaml: line 1: OperatorPolicy "op" is not checked: it leaves its catalog to be looked up on a cluster`}},
		"template": {template("{name: C, value: 4.10}, {name: NS, value: shop}", billing("stable", "'v${C}'", "shop", "'${{NS}}'")),
			[]string{"shop/billing: ledger/v4.10"}},
		"quotes in a parameter": {template(`{name: C, value: 'a","name":"b'}`, billing("stable", "'${C}'")), []string{`shop/billing: ledger/a","name":"b`}},
		"parameter with no value": {template("{name: C, required: true}", billing("stable", "'${C}'")),
			[]string{`note NotRead in.yaml: line 1: Subscription "billing" is not checked: it uses a parameter that has no value`}},
		"unknown kind": {"apiVersion: work.example/v1\nkind: Work\nmetadata: {name: w}\nspec:\n  manifests:\n  - " + billing(),
			[]string{`note NotRead in.yaml: line 6: a Subscription inside Work "w" is not checked`}},
		"text in an unknown kind": {"apiVersion: batch/v1\nkind: Job\nspec:\n  script: |\n    apiVersion: operators.coreos.com/v1alpha1\n    kind: Subscription\n",
			[]string{`note NotRead in.yaml: line 4: a Subscription inside a Job is not checked`}},
		"misspelt policy": {strings.Replace(operatorPolicy(wish+"}"), "OperatorPolicy", "Operatorpolicy", 1),
			[]string{`note NotRead in.yaml: line 1: a Subscription inside Operatorpolicy "op" is not checked`}},
		"text in a ConfigMap": {"{apiVersion: v1, kind: ConfigMap, metadata: {name: m}, data: {a: '" + billing() + "'}}",
			[]string{`note NotRead in.yaml: line 1: a Subscription inside ConfigMap "m" is not checked`}},
		"reference": {"{apiVersion: v1, kind: Event, involvedObject: {apiVersion: operators.coreos.com/v1alpha1, kind: Subscription, name: s}}", nil},
		"applied policy": {billing("spec:", "status: {installedCSV: ' kept'}, spec:") + "\n---\n" +
			strings.Replace(configurationPolicy(objectTemplate("musthave", billing())), "name: inner", "name: inner, uid: u", 1), []string{subscribedLine + " kept"}},
		"same twice": {billing() + "\n---\n" + billing("stable", "'stable'", "name: billing", "name: billing, labels: {a: b}"), []string{subscribedLine}},
		"redefined": {billing() + "\n---\n" + billing("stable", "fast"), []string{"shop/billing: ledger/fast",
			"warning Redefined in.yaml: line 3: Subscription shop/billing differs in spec.channel from its definition in in.yaml: line 1; only this later one is checked"}},
	} {
		if diff := cmp.Diff(c.want, outcome(readManifests(t, c.input))); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
	}
}

func TestPolicyMakesNoCSV(t *testing.T) {
	objects := readManifests(t, configurationPolicy(objectTemplate("musthave", manifest("ClusterServiceVersion", "c", "status: {phase: Succeeded}"))))
	if installed := objects.Request("shop", nil).Installed; len(installed) > 0 {
		t.Errorf("%s is installed", installed[0].Bundle.Name())
	}
}

func TestOperatorPolicyBringsOneGroup(t *testing.T) {
	const wish = "subscription: {name: ledger, source: main, sourceNamespace: olm, namespace: shop}"
	group := manifest("OperatorGroup", "mine", "spec: {}")
	for name, inputs := range map[string][]string{
		"implied":      {operatorPolicy(wish)},
		"named":        {operatorPolicy(wish + ", operatorGroup: {name: g, targetNamespaces: [shop]}")},
		"group before": {group, operatorPolicy(wish)},
		"group after":  {operatorPolicy(wish) + "\n", group},
	} {
		if got := kube.GroupCount(readManifests(t, inputs...), "shop"); got != 1 {
			t.Errorf("%s: %d groups", name, got)
		}
	}
	manual := readManifests(t, operatorPolicy("upgradeApproval: None, "+wish)).Subscriptions("shop")[0]
	if manual.Spec.InstallPlanApproval != "Manual" {
		t.Errorf("approval is %q", manual.Spec.InstallPlanApproval)
	}
}

func TestExpansionIsBounded(t *testing.T) {
	for limit, input := range map[string]string{
		"AliasBytes":   template("{name: A, value: "+strings.Repeat("a", 100)+"}", billing("stable", "'"+strings.Repeat("${A}", 100)+"'")),
		"CatalogBytes": configurationPolicy("namespaceSelector: {include: [" + strings.Repeat("a, ", 100) + "]}, " + objectTemplate("musthave", billing(", namespace: shop", ""))),
	} {
		objects := kube.Objects{Limits: catalog.Limits{AliasBytes: 4000, CatalogBytes: 4000}}
		if err := objects.Read(t.Context(), "in", strings.NewReader(input)); err != nil || len(objects.Errors()) != 1 || catalog.LimitOf(objects.Errors()[0]) != limit {
			t.Errorf("%s: got %v and %v", limit, err, objects.Errors())
		}
	}
}

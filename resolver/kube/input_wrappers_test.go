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
		lines = append(lines, fmt.Sprintf("%s %s %s: %s", f.Severity, f.Code, f.Position, f.Message))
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
			[]string{`note PassedOver in.yaml:1: Policy "outer" is not checked: it is disabled`}},
		"mere test": {configurationPolicy(objectTemplate("musthave", billing(ledgerSpec, "status: {state: AtLatestKnown}"))),
			[]string{`note PassedOver in.yaml:1: Subscription "billing" is not checked: its policy only tests for it`}},
		"templated": {configurationPolicy(objectTemplate("musthave", billing("stable", `'{{hub .Channel hub}}'`))),
			[]string{`error NotRead in.yaml:1: Subscription "billing" is not checked: only a cluster can fill in its template`}},
		"slip inside": {configurationPolicy(objectTemplate("musthave", billing("channel", "chanel"))),
			[]string{"shop/billing: ledger/", `error in.yaml: line 1: Subscription shop/billing: spec.chanel is not a known field: did you mean "channel"?`}},
		"slip outside": {configurationPolicy("objectTemplates: [{objectDefinition: " + billing() + "}]"),
			[]string{`error NotRead in.yaml:1: Subscription "billing" inside ConfigurationPolicy "inner" is not checked`}},
		"named namespaces": {configurationPolicy("namespaceSelector: {include: [a, b, kube-c], exclude: ['kube-*']}, " + objectTemplate("musthave", homeless)),
			[]string{"a/billing: ledger/stable", "b/billing: ledger/stable"}},
		"matched namespaces": {configurationPolicy("namespaceSelector: {include: ['team-*']}, " + objectTemplate("musthave", homeless)),
			[]string{`error NotRead in.yaml:1: Subscription "billing" is not checked: only a cluster can say which namespaces ConfigurationPolicy "inner" selects`}},
		"raw": {configurationPolicy(`object-templates-raw: "- {complianceType: musthave, objectDefinition: ` + billing("}}", "} }") + ` }"`), []string{subscribedLine}},
		"raw and templated": {configurationPolicy(`object-templates-raw: "{{ range $x }}\n- objectDefinition: ` + billing() + `\n{{ end }}"`),
			[]string{`error NotRead in.yaml:1: the raw templates of ConfigurationPolicy "inner" are not checked: only a cluster can fill them in`}},
		"operator policy": {policy("", operatorPolicy(wish+", namespace: shop}")), []string{"shop/ledger: ledger/stable"}},
		"default namespace": {operatorPolicy(wish + "}"), []string{"openshift-operators/ledger: ledger/stable",
			`note NotChecked in.yaml:1: Subscription "ledger" is checked in openshift-operators, but its OperatorPolicy will prefer a namespace that the bundle suggests`}},
		"forbidden operator":  {operatorPolicy("complianceType: mustnothave, " + wish + "}"), nil},
		"catalog to be found": {operatorPolicy("subscription: {name: ledger}"), []string{`error NotRead in.yaml:1: Subscription "ledger" is not checked: its OperatorPolicy leaves the catalog to be looked up on a cluster`}},
		"template": {template("{name: C, value: 4.10}, {name: NS, value: shop}", billing("stable", "'v${C}'", "shop", "'${{NS}}'")),
			[]string{"shop/billing: ledger/v4.10"}},
		"quotes in a parameter": {template(`{name: C, value: 'a","name":"b'}`, billing("stable", "'${C}'")), []string{`default/billing: ledger/a","name":"b`}},
		"parameter with no value": {template("{name: C, required: true}", billing("stable", "'${C}'")),
			[]string{`error NotRead in.yaml:1: Subscription "billing" is not checked: it uses a parameter that has no value`}},
		"required parameter left empty": {template(`{name: C, required: true, value: ""}`, billing("stable", "'${C}'")),
			[]string{`error NotRead in.yaml:1: Subscription "billing" is not checked: it uses a parameter that has no value`}},
		"patch by name": {"{apiVersion: a/v1, kind: App, metadata: {name: a}, spec: {patches: [{target: {name: billing}, patch: '[{path: /spec/channel}]'}]}}",
			[]string{`error NotRead in.yaml:1: a patch that may be for a Subscription inside App "a" is not checked`}},
		"unknown kind": {"apiVersion: work.example/v1\nkind: Work\nmetadata: {name: w}\nspec:\n  manifests:\n  - " + billing(),
			[]string{`error NotRead in.yaml:6: Subscription "billing" inside Work "w" is not checked`}},
		"text in an unknown kind": {"apiVersion: batch/v1\nkind: Job\nspec:\n  script: |\n    apiVersion: operators.coreos.com/v1alpha1\n    kind: Subscription\n",
			[]string{`error NotRead in.yaml:4: the text of a manifest of kind Subscription inside a nameless Job is not checked`}},
		"misspelt policy": {strings.Replace(operatorPolicy(wish+"}"), "OperatorPolicy", "Operatorpolicy", 1),
			[]string{`error NotRead in.yaml:1: the spec of a Subscription inside Operatorpolicy "op" is not checked`}},
		"text in a ConfigMap": {"{apiVersion: v1, kind: ConfigMap, metadata: {name: m}, data: {a: '" + billing() + "'}}",
			[]string{`error NotRead in.yaml:1: the text of a manifest of kind Subscription inside ConfigMap "m" is not checked`}},
		"approval in an operator policy": {operatorPolicy(wish + ", namespace: shop, installPlanApproval: Manual}"),
			[]string{"error in.yaml: line 1: OperatorPolicy shop/op: its controller refuses spec.subscription.installPlanApproval: use spec.upgradeApproval"}},
		"group elsewhere": {operatorPolicy(wish + ", namespace: shop}, operatorGroup: {name: g, namespace: mall}"),
			[]string{`error in.yaml: line 1: OperatorPolicy shop/op: its controller refuses an operatorGroup in namespace "mall", which is not the subscription's`}},
		"selected objects": {configurationPolicy(objectTemplate("musthave, objectSelector: {}", billing("name: billing, ", ""))),
			[]string{`error NotRead in.yaml:1: a nameless Subscription is not checked: only a cluster can say which objects ConfigurationPolicy "inner" selects`}},
		"patch of nothing": {configurationPolicy(objectTemplate("musthave", billing(ledgerSpec, "spec: {channel: fast}"))),
			[]string{`error NotRead in.yaml:1: Subscription "billing" is not checked: its policy alters one that is not in the input`}},
		"patch in an unknown kind": {"{apiVersion: a/v1, kind: App, metadata: {name: a}, spec: {patches: [{target: {kind: ClusterExtension}, patch: '[]'}]}}",
			[]string{`error NotRead in.yaml:1: a patch for kind ClusterExtension inside App "a" is not checked`}},
		"unknown kind from a cluster": {"{apiVersion: a/v1, kind: Work, metadata: {name: w, uid: u}, spec: [" + billing() + "]}", nil},
		"nameless CSV": {manifest("ClusterServiceVersion", "''", "status: {phase: Succeeded}"),
			[]string{"note PassedOver in.yaml:1: a nameless ClusterServiceVersion is not checked: it is only part of one, as in a health check"}},
		"damaged plan": {manifest("InstallPlan", "p", "status: {phase: [Failed]}"),
			[]string{`error NotRead in.yaml:1: InstallPlan "p" is not checked: status.phase: want a string, found a list`}},
		"reference": {"{apiVersion: v1, kind: Event, involvedObject: {apiVersion: operators.coreos.com/v1alpha1, kind: Subscription, name: s}}", nil},
		"applied policy": {billing("spec:", "status: {installedCSV: ' kept'}, spec:") + "\n---\n" +
			strings.Replace(configurationPolicy(objectTemplate("musthave", billing())), "name: inner", "name: inner, uid: u", 1), []string{subscribedLine + " kept"}},
		"same twice": {billing() + "\n---\n" + billing("stable", "'stable'", "name: billing", "name: billing, labels: {a: b}"), []string{subscribedLine}},
		"redefined": {billing() + "\n---\n" + billing("stable", "fast"), []string{"shop/billing: ledger/fast",
			"warning Redefined in.yaml:3: Subscription shop/billing differs in spec.channel from its definition in in.yaml:1; only this later one is checked"}},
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

func TestObjectsAreCountedBeforeTheyAreMade(t *testing.T) {
	var namespaces []string
	for i := range 3000 {
		namespaces = append(namespaces, fmt.Sprint("n", i))
	}
	templates := strings.Repeat("{objectDefinition: "+billing(", namespace: shop", "")+"}, ", 200)
	objects := readManifests(t, configurationPolicy("namespaceSelector: {include: ["+strings.Join(namespaces, ",")+"]}, object-templates: ["+templates+"]"))
	// With a namespace, the error would be left out of a question about another.
	if errs := objects.Errors(); len(errs) != 1 || catalog.LimitOf(errs[0]) != "CatalogBytes" || errs[0].Namespace != "" || len(objects.Namespaces()) > 0 {
		t.Errorf("got %v, and %d namespaces", errs, len(objects.Namespaces()))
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

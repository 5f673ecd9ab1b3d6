package kube_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	operatorsv1 "github.com/operator-framework/api/pkg/operators/v1"
	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/resolver"
	"github.com/bulkhead/bulkhead/resolver/kube"
)

// manifest writes an object of namespace shop on one line.
func manifest(kind, name, rest string) string {
	return fmt.Sprintf("{apiVersion: %s, kind: %s, metadata: {name: %s, namespace: shop}, %s}\n", apiVersionOf(kind), kind, name, rest)
}

func apiVersionOf(kind string) string {
	if kind == "OperatorGroup" {
		return "operators.coreos.com/v1"
	}
	return "operators.coreos.com/v1alpha1"
}

func readManifests(t *testing.T, manifests ...string) *kube.Objects {
	t.Helper()
	objects := new(kube.Objects)
	if err := objects.Read(t.Context(), "in.yaml", strings.NewReader(strings.Join(manifests, "---\n"))); err != nil {
		t.Fatal(err)
	}
	return objects
}

// summarise puts a request in a form that is easy to compare.
func summarise(request resolver.Request) (lines []string) {
	for _, view := range request.Catalogs {
		lines = append(lines, "catalog "+view.ID.String())
	}
	for _, s := range request.Subscriptions {
		lines = append(lines, fmt.Sprintf("%s: %s/%s in %s owns %q, error %v", s.Name, s.Package, s.Channel, s.Catalog, s.InstalledCSV, s.Err))
	}
	for _, in := range request.Installed {
		version, known := in.Bundle.Version()
		lines = append(lines, fmt.Sprintf("%s: %q %s %t provides %v requires %v", in.Bundle.Name(), in.Bundle.Package(), version, known, in.Bundle.APIs(), in.Bundle.Requirements()))
	}
	return lines
}

func TestTypedUnstructuredAndRawAgree(t *testing.T) {
	sub := manifest("Subscription", "billing", "spec: {name: ledger, channel: '4.10', source: main, sourceNamespace: olm}, status: {installedCSV: old}")
	csv := manifest("ClusterServiceVersion", "old", `spec: {version: v1.2, customresourcedefinitions: {owned: [{name: books.example.io, version: v1, kind: Book}]},
		apiservicedefinitions: {required: [{group: stats.example.io, version: v2, kind: Rate}]}}`)
	var typedSubs v1alpha1.SubscriptionList
	var typedCSV v1alpha1.ClusterServiceVersion
	var loose unstructured.UnstructuredList
	list := "{apiVersion: v1, kind: List, items: [" + sub + "," + csv + "]}\n"
	if err := errors.Join(yaml.Unmarshal([]byte("items: ["+sub+"]"), &typedSubs), yaml.Unmarshal([]byte(csv), &typedCSV), yaml.Unmarshal([]byte(list), &loose)); err != nil {
		t.Fatal(err)
	}
	untyped := strings.Replace(sub, "apiVersion: operators.coreos.com/v1alpha1, kind: Subscription, ", "", 1)
	forms := map[string]*kube.Objects{
		"typed": {}, "unstructured": {}, "documents": readManifests(t, sub, csv), "list": readManifests(t, list),
		"typed list": readManifests(t, csv, "{apiVersion: operators.coreos.com/v1alpha1, kind: SubscriptionList, items: ["+untyped+"]}\n"),
		"repeated":   readManifests(t, manifest("Subscription", "billing", "spec: {name: earlier}"), strings.Replace(sub, "'4.10'", "4.10", 1), csv),
	}
	forms["typed"].Add(&typedSubs, &typedCSV, nil)
	forms["unstructured"].Add(&loose)
	want := []string{
		`billing: ledger/4.10 in olm/main owns "old", error <nil>`,
		`old: "" 1.2.0 true provides [Book (example.io/v1)] requires [Rate (stats.example.io/v2)]`,
	}
	for name, objects := range forms {
		if diff := cmp.Diff(want, summarise(objects.Request("shop", nil))); diff != "" || len(objects.Errors()) > 0 {
			t.Errorf("%s: errors %v (-want +got):\n%s", name, objects.Errors(), diff)
		}
	}
}

func TestBadObjectCostsNothingElse(t *testing.T) {
	objects := readManifests(t, "apiVersion: v1\nkind: List\nitems:\n- "+strings.Join([]string{
		manifest("Subscription", "bad", "spec: {name: [a]}, status: {installedCSV: odd}"),
		manifest("ClusterServiceVersion", "odd", "spec: {version: latest}"),
		"{apiVersion: operators.coreos.com/v1alpha1, kind: ClusterServiceVersion, metadata: {name: garbled, namespace: shop, annotations: {operatorframework.io/properties: '{'}}}\n",
		"{apiVersion: operators.coreos.com/v1alpha1, kind: Subscription, spec: {name: a}}\n",
		"just text\n",
		"{apiVersion: apps/v1, kind: Deployment, spec: 3}\n",
		manifest("Subscription", "good", "spec: {name: a, futureField: 1}"),
	}, "- "))
	var got []string
	for _, err := range objects.Errors() {
		got = append(got, err.Error())
	}
	want := []string{
		"in.yaml: line 4: Subscription shop/bad: spec.name: want a string, found a list",
		`in.yaml: line 5: ClusterServiceVersion shop/odd: spec.version "latest" is not a semantic version`,
		"in.yaml: line 6: ClusterServiceVersion shop/garbled: annotation operatorframework.io/properties is malformed: unexpected EOF",
		"in.yaml: line 7: Subscription: it has no metadata.name",
		"in.yaml: line 8: object: found plain text; want only Kubernetes objects, as YAML or JSON text: unpack an archive first, and leave out a shell's prompt and commands",
		`bad: / in  owns "odd", error spec.name: want a string, found a list`,
		`good: a/ in  owns "", error <nil>`,
		`garbled: "" 0.0.0 false provides [] requires []`,
		`odd: "" 0.0.0 false provides [] requires []`,
	}
	if diff := cmp.Diff(want, append(got, summarise(objects.Request("shop", nil))...)); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestFaultLosesOnlyItsField(t *testing.T) {
	objects := readManifests(t,
		"{apiVersion: operators.coreos.com/v1alpha1, kind: Subscription, metadata: {creationTimestamp: 2026-01-02, name: s, namespace: shop},\n"+
			"spec: {name: a}, status: {catalogHealth: none, installedCSV: c}}\n",
		"{apiVersion: operators.coreos.com/v1alpha1, kind: ClusterServiceVersion, metadata: {labels: {x: [1]}, name: c, namespace: shop},\n"+
			"spec: {customresourcedefinitions: {owned: {}, required: [{name: a.b, version: v1, kind: K}]}, version: 9.0.0}}\n",
		manifest("ClusterServiceVersion", "d", "spec: {Version: 9.0.0}"))
	got := summarise(objects.Request("shop", nil))
	want := []string{`c: "" 9.0.0 true provides [] requires [K (b/v1)]`, `d: "" 0.0.0 false provides [] requires []`}
	if diff := cmp.Diff(want, got[1:]); diff != "" || !strings.HasPrefix(got[0], `s: a/ in  owns "c", error metadata.creationTimestamp`) || len(objects.Errors()) != 3 {
		t.Errorf("got %q with errors %v (-want +got):\n%s", got[0], objects.Errors(), diff)
	}
}

func TestWhatKubectlAcceptsIsNoFault(t *testing.T) {
	objects := readManifests(t,
		manifest("Subscription", "s", "spec: {name: a, config: {annotations: {name: x}, volumes: [{secret: {defaultMode: 0644, optional: yes}}]}}, status: {reason: r}"),
		manifest("ClusterServiceVersion", "c", "spec: {annotations: {}, labels: {}, release: '1'}, status: {conditions: []}"),
		"{apiVersion: example.io/v1, kind: Pipeline, metadata: {name: p}, steps: [], find: 1}\n", "{apiVersion: v2, name: chart, appVersion: 1}\n")
	if secret := objects.Subscriptions("shop")[0].Spec.Config.Volumes[0].Secret; len(objects.Errors()) > 0 || *secret.DefaultMode != 0o644 || !*secret.Optional {
		t.Errorf("read %v with errors %v", secret, objects.Errors())
	}
}

func TestNearMissesAreReported(t *testing.T) {
	sound := manifest("Subscription", "s", "spec: {name: a, channel: b}")
	for _, c := range []struct{ from, to, want string }{
		{"kind", "Kind", `did you mean "kind"?`},
		{"apiVersion", "apiversion", `did you mean "apiVersion"?`},
		{"operators.", "operator.", "belongs to operators.coreos.com"},
		{"Subscription", "Subscriptions", `did you mean "Subscription"?`},
		{"metadata", "metdata", `did you mean "metadata"?`},
		{"namespace", "nameSpace", `did you mean "namespace"?`},
		{"spec", "specs", `did you mean "spec"?`},
		{"channel: b", "startingCsv: b", `did you mean "startingCSV"?`},
		{"channel: b", "channel: b, channel: c", "spec.channel appears twice"},
		{"channel: b", `channel: "{{ .Values.channel }}"`, "template"},
		{"name: s", "name: s, channel: c", "belongs under spec"},
		{"name: s", "name: s, bulkhead/version-range: 1.x", "belongs under metadata.annotations"},
		{"spec:", "namespace: else, spec:", "belongs under metadata"},
		{"channel: b", "config: {startingCSV: b}", "belongs under spec"},
		{"name: s", "name: s, annotations: {bulkhead/versionRange: 1.x}", `did you mean "bulkhead/version-range"?`},
	} {
		errs := readManifests(t, strings.Replace(sound, c.from, c.to, 1)).Errors()
		if len(errs) != 1 || errs[0].Line != 1 || !strings.Contains(errs[0].Error(), c.want) {
			t.Errorf("%s: got %v, want %q", c.to, errs, c.want)
		}
	}
}

func TestEachMarkMakesACopy(t *testing.T) {
	for mark, copied := range map[string]bool{
		"labels: {olm.copiedFrom: ''}}":               true,
		"annotations: {olm.operatorNamespace: else}}": true,
		"uid: u}, status: {reason: Copied}":           true,
		"annotations: {olm.operatorNamespace: shop}}": false,
	} {
		objects := readManifests(t, "{apiVersion: operators.coreos.com/v1alpha1, kind: ClusterServiceVersion, metadata: {name: c, namespace: shop, "+mark+"}")
		if installed := objects.Request("shop", nil).Installed; (len(installed) == 0) != copied {
			t.Errorf("%s: %d installed", mark, len(installed))
		}
	}
}

func TestOperatorGroupHidesGlobalCatalogs(t *testing.T) {
	views := []catalog.View{{ID: catalog.ID{Namespace: "olm", Name: "a"}}, {ID: catalog.ID{Namespace: "shop", Name: "b"}}, {ID: catalog.ID{Namespace: "else", Name: "c"}}}
	for value, want := range map[string][]string{"true": {"catalog shop/b"}, "false": {"catalog olm/a", "catalog shop/b"}} {
		var objects kube.Objects
		objects.Add(&operatorsv1.OperatorGroup{ObjectMeta: metav1.ObjectMeta{
			Namespace: "shop", Annotations: map[string]string{"olm.operatorframework.io/exclude-global-namespace-resolution": value},
		}})
		if diff := cmp.Diff(want, summarise(objects.Request("shop", views, "olm"))); diff != "" {
			t.Errorf("%s (-want +got):\n%s", value, diff)
		}
	}
}

func TestOperatorConditionHoldsUpgrades(t *testing.T) {
	for condition, holds := range map[string]bool{
		"status: {}": false,
		"status: {conditions: [{type: Upgradeable, status: False}]}":                                                         true,
		"status: {conditions: [{type: Upgradeable, status: Unknown}]}":                                                       false,
		"status: {conditions: [{type: Upgradeable, status: 'True', observedGeneration: 3}]}":                                 true,
		"spec: {overrides: [{type: Upgradeable, status: Unknown}]}":                                                          true,
		"spec: {overrides: [{type: Upgradeable, status: True}]}, status: {conditions: [{type: Upgradeable, status: False}]}": false,
		"status: {conditions: unreadable}":                                                                                   true,
	} {
		objects := readManifests(t, manifest("ClusterServiceVersion", "c", "spec: {}"), manifest("OperatorCondition", "c", condition))
		if err := objects.Request("shop", nil).Installed[0].NotUpgradeable; (err != nil) != holds {
			t.Errorf("%s: got %v", condition, err)
		}
	}
}

func TestPollIntervals(t *testing.T) {
	const fallback = 15 * time.Minute
	for strategy, want := range map[string]struct {
		interval time.Duration
		quoted   string
	}{
		"null": {}, "{}": {}, "{registryPoll: null}": {},
		"{registryPoll: {interval: 45m}}":           {interval: 45 * time.Minute},
		"{registryPoll: {interval: 45mError code}}": {fallback, `"45mError code"`},
		"{registryPoll: {interval: 15}}":            {fallback, `"15"`},
		"{registryPoll: {interval: 0}}":             {fallback, `"0"`},
		"{registryPoll: {interval: -5m}}":           {fallback, `"-5m"`},
		"{registryPoll: {interval: [1]}}":           {fallback, `"[1]"`},
		"{registryPoll: {}}":                        {fallback, `""`},
	} {
		spec := readManifests(t, manifest("CatalogSource", "c", "spec: {sourceType: grpc, address: 'a:1', updateStrategy: "+strategy+"}")).CatalogSpecs()[0]
		if spec.Err != nil || spec.PollInterval != want.interval || (spec.Warning != nil) != (want.quoted != "") {
			t.Errorf("%s: got %+v", strategy, spec)
		} else if w := spec.Warning; w != nil && (catalog.ReasonOf(w) != "InvalidIntervalError" || !strings.Contains(w.Error(), want.quoted) || !strings.Contains(w.Error(), "15m0s")) {
			t.Errorf("%s: the warning is %s: %v", strategy, catalog.ReasonOf(w), w)
		}
	}
}

func FuzzRead(f *testing.F) {
	sample, err := os.ReadFile("../../testdata/shop/cluster.yaml")
	if err != nil {
		f.Fatal(err)
	}
	f.Add(sample)
	f.Add([]byte(`{"apiVersion":"v1","kind":"List","items":[{"apiVersion":"v1","kind":"ConfigMap","metadata":{"name":"m"},"data":{"packages":"[]"}}]}`))
	f.Add([]byte(manifest("CatalogSource", "c", "spec: {sourceType: grpc, updateStrategy: {registryPoll: {interval: 1}}}, status: {registryService: {serviceName: s}}")))
	f.Add([]byte(manifest("Subscription", "s", "spec: {name: a, config: {resources: {limits: {cpu: 1}}}}, status: {catalogHealth: [{}], conditions: [{}]}") + "---\n" +
		manifest("OperatorCondition", "c", "spec: {overrides: [{type: Upgradeable}]}") + "---\n" + manifest("OperatorGroup", "g", "spec: {upgradeStrategy: Default}")))
	f.Add([]byte(policy("", configurationPolicy("namespaceSelector: {include: [a]}, "+objectTemplate("musthave", billing()))) + "\n---\n" +
		operatorPolicy("subscription: {name: a, source: b, sourceNamespace: c}, operatorGroup: {name: g}") + "\n---\n" +
		template("{name: A, value: 1}", billing("stable", "'${A}'", "shop", "'${{A}}'"))))
	f.Fuzz(func(t *testing.T, data []byte) {
		objects := kube.Objects{Limits: catalog.Limits{AliasBytes: 1 << 16}}
		if err := objects.Read(t.Context(), "in", bytes.NewReader(data)); err != nil && !strings.HasPrefix(err.Error(), "in: ") {
			t.Errorf("the error names no file: %v", err)
		}
		folder := kube.Folder{FS: tree(map[string]string{"a.yaml": "\n" + string(data), "kustomization.yaml": "\n" + string(data)}), Name: "in"}
		if err := objects.ReadFolder(t.Context(), folder); err != nil && !strings.HasPrefix(err.Error(), "in/a.yaml: ") {
			t.Errorf("the folder's error names no file: %v", err)
		}
		var views []catalog.View
		for _, spec := range objects.CatalogSpecs() {
			views = append(views, catalog.View{ID: spec.ID, Snapshot: new(catalog.Snapshot)})
		}
		for _, namespace := range objects.Namespaces() {
			request := objects.Request(namespace, views, "olm")
			result, err := resolver.Resolve(t.Context(), request)
			if err != nil || len(result.Subscriptions) != len(objects.Subscriptions(namespace)) {
				t.Fatalf("decoded objects gave a malformed request: %v", err)
			}
			objects.Output(request, result, kube.OutputOptions{})
		}
	})
}

func ExampleValidateCatalogSource() {
	source := &v1alpha1.CatalogSource{Spec: v1alpha1.CatalogSourceSpec{
		SourceType:     v1alpha1.SourceTypeGrpc,
		UpdateStrategy: &v1alpha1.UpdateStrategy{RegistryPoll: &v1alpha1.RegistryPoll{RawInterval: "1d"}},
	}}
	spec := kube.ValidateCatalogSource(source)
	fmt.Println(catalog.ReasonOf(spec.Err), "-", spec.Err)
	fmt.Println(catalog.ReasonOf(spec.Warning), "-", spec.PollInterval)
	// Output:
	// SpecInvalidError - sourceType grpc needs spec.image or spec.address
	// InvalidIntervalError - 15m0s
}

func ExampleObjects_Read() {
	const dump = `
apiVersion: operators.coreos.com/v1alpha1
kind: Subscription
metadata: {name: billing}
spec: {name: ledger, chanel: stable}
`
	var objects kube.Objects
	if err := objects.Read(context.Background(), "dump.yaml", strings.NewReader(dump)); err != nil {
		log.Fatal(err)
	}
	fmt.Println(objects.Errors()[0])
	// Output: dump.yaml: line 5: Subscription default/billing: spec.chanel is not a known field: did you mean "channel"?
}

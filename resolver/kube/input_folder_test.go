package kube_test

import (
	"context"
	"fmt"
	"io/fs"
	"log"
	"os"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"
	"sigs.k8s.io/yaml"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/resolver/kube"
)

// tree makes a file system. Content that starts with "->" is a link's target.
func tree(files map[string]string) fstest.MapFS {
	fsys := fstest.MapFS{}
	for name, content := range files {
		fsys[name] = &fstest.MapFile{Data: []byte(content)}
		if target, ok := strings.CutPrefix(content, "->"); ok {
			fsys[name] = &fstest.MapFile{Data: []byte(target), Mode: fs.ModeSymlink}
		}
	}
	return fsys
}

func TestFolders(t *testing.T) {
	const helm = "apiVersion: %s\nkind: %s\nmetadata:\n  name: x\n{{- if .Values.a }}\nspec: {}\n{{- end }}\n"
	for name, c := range map[string]struct {
		files map[string]string
		want  []string
	}{
		"other things": {map[string]string{
			"a.yaml": billing(), "README.md": "kind: Subscription", ".git/b.yaml": "{",
			"chart/map.yaml":     fmt.Sprintf(helm, "v1", "ConfigMap"),
			"chart/knative.yaml": fmt.Sprintf(helm, "messaging.knative.dev/v1", "Subscription"),
			"no-kind.yaml":       "metadata: {name: ConfigMap}\nspec: {}\n",
			"text.yaml":          "Prose about a Subscription.",
			"broken.json":        `{"ConfigMap": `,
		}, []string{subscribedLine, "note PassedOver repo: passed over 6 of 7 files, which are about other things"}},
		"templates": {map[string]string{
			"a.yaml":    fmt.Sprintf(helm, "operators.coreos.com/v1alpha1", "Subscription"),
			"b.yaml":    billing("stable", `"{{ .Values.channel }}"`),
			"c.yaml":    billing("stable", "'${CHANNEL}'"),
			"e.yaml.j2": billing(), "f.yaml": fmt.Sprintf(helm, "operators.coreos.com/v1", "Operator"),
			"d.yaml": "{apiVersion: v1, kind: ConfigMap, metadata: {name: '{{ .Name }}'}}",
		}, []string{
			"error NotRead repo/a.yaml: a file about operators is not checked: it is templated",
			`error NotRead repo/b.yaml:1: Subscription "billing" is not checked: it is templated`,
			`error NotRead repo/c.yaml:1: Subscription "billing" is not checked: it is templated`,
			"error NotRead repo/e.yaml.j2: a file about operators is not checked: it is templated",
			"note PassedOver repo: passed over 1 of 6 files, which are about other things",
		}},
		"templated patch": {map[string]string{"a.yaml.tmpl": "patches: [{target: {kind: Subscription}, patch: '[{path: /spec/channel, value: {{ .C }}}]'}]"},
			[]string{"error NotRead repo/a.yaml.tmpl: a file about operators is not checked: it is templated"}},
		"kustomize": {map[string]string{
			"base/sub.yaml":              billing(),
			"overlay/partial.yaml":       billing(ledgerSpec, "spec: {channel: fast}"),
			"overlay/kustomization.yaml": "patches:\n- path: partial.yaml\n",
		}, []string{
			subscribedLine,
			"error NotRead repo/overlay/kustomization.yaml: a kustomization is not rendered",
			`error NotRead repo/overlay/partial.yaml:1: Subscription "billing" is not checked: it is incomplete, so it can only patch another`,
		}},
		"health checks": {map[string]string{
			"csv.yaml": manifest("ClusterServiceVersion", "ledger.v1", "status: {phase: Succeeded}"), "sub.yaml": billing(ledgerSpec, "status: {state: AtLatestKnown}"),
		}, []string{
			`note PassedOver repo/csv.yaml:1: ClusterServiceVersion "ledger.v1" is not checked: it is only part of one, as in a health check`,
			`note PassedOver repo/sub.yaml:1: Subscription "billing" is not checked: it is only part of one, as in a health check`,
		}},
		"policy generator": {map[string]string{
			"crs/sub.yaml": billing(), "crs/map.yaml": "{apiVersion: v1, kind: ConfigMap, metadata: {name: m}}",
			"generator.yaml": policyVersion + "\nkind: PolicyGenerator\nmetadata: {name: g}\npolicies:\n- manifests:\n" +
				"  - {path: crs/map.yaml, patches: [{metadata: {name: n}}]}\n  - {path: crs/sub.yaml, patches: [{status: {}}]}\n" +
				"  - {path: crs, patches: [{spec: {channel: fast}}]}\n  - {path: ../other.yaml}\n",
		}, []string{
			subscribedLine,
			`error NotRead repo/generator.yaml:8: the patch of PolicyGenerator "g" to crs is not applied`,
			`error NotRead repo/generator.yaml:1: PolicyGenerator "g" is not checked: it lists files that are not read with it: ../other.yaml`,
		}},
		"links": {map[string]string{".hidden/a.yaml": billing(), "linked": "->.hidden", "dangling.yaml": "->nowhere"},
			[]string{subscribedLine, "error NotRead repo/dangling.yaml: a link cannot be followed: file does not exist"}},
		"slips are not passed over": {map[string]string{"a.yaml": billing("kind", "Kind"), "b.yaml": billing("Subscription", "Subscriptions")}, []string{
			`error repo/a.yaml: line 1: object shop/billing: Kind is not a known field: did you mean "kind"?`,
			`error repo/b.yaml: line 1: Subscriptions shop/billing: unknown kind "Subscriptions": did you mean "Subscription"?`,
		}},
		"must-gather": {map[string]string{
			"image/timestamp": "now",
			"image/namespaces/shop/operators.coreos.com/subscriptions/billing.yaml": "---\n" + billing("name: billing", "name: billing, resourceVersion: '2'"),
			"image/namespaces/shop/operators.coreos.com/subscriptions.yaml":         "---\napiVersion: operators.coreos.com/v1alpha1\nitems:\n- " + billing() + "\nkind: SubscriptionList\n",
			"image/namespaces/shop/core/configmaps.yaml":                            "---\napiVersion: v1\nitems: null\nkind: ConfigMapList\n",
			"image/namespaces/shop/core/events.yaml":                                "apiVersion: v1\nitems:\n- involvedObject: {apiVersion: operators.coreos.com/v1alpha1, kind: Subscription}\nkind: EventList\n",
			"image/etcd_info/health.json":                                           "Error: unhealthy\n[",
		}, []string{subscribedLine, "note PassedOver repo: passed over 4 of 6 files, which are about other things"}},
		"mounted ConfigMap": {map[string]string{"..2026_01/sub/a.yaml": billing(), "..data": "->..2026_01", "sub": "->..data/sub"}, []string{subscribedLine}},
		"word across windows": {map[string]string{"a.json": strings.Repeat(" ", 64<<10-5) + `{"kind":"Subscription","metadata":{"name":"s"},"spec":{"name":"p"}}`},
			[]string{"default/s: p/", `error repo/a.json: line 1: Subscription default/s: apiVersion is "", but a Subscription belongs to operators.coreos.com`}},
	} {
		var objects kube.Objects
		err := objects.ReadFolder(t.Context(), kube.Folder{FS: tree(c.files), Name: "repo"})
		if diff := cmp.Diff(c.want, outcome(&objects)); diff != "" || err != nil {
			t.Errorf("%s: error %v (-want +got):\n%s", name, err, diff)
		}
	}
}

func TestWhatIsNotReadHasANamespaceOnlyIfThatIsCertain(t *testing.T) {
	const helm = "apiVersion: operators.coreos.com/v1alpha1\nkind: Subscription\nmetadata:\n  name: {{ .Name }}\n"
	for content, want := range map[string]string{
		helm + "  namespace: shop\n":             "shop",
		helm:                                     "",
		helm + "  namespace: shop-{{ .Team }}\n": "",
		helm + "  namespace: shop\n---\n" + helm: "",
		helm + "  namespace: shop\n---\n" + helm + "  namespace: mall\n": "",
		billing("stable", "'${A}'"):                                      "shop",
		billing("shop", "'${A}'"):                                        "",
		billing("stable", "'${A}'", ", namespace: shop", ""):             "",
	} {
		var objects kube.Objects
		err := objects.ReadFolder(t.Context(), kube.Folder{FS: tree(map[string]string{"a.yaml": content})})
		if got := objects.InputFindings(); err != nil || len(got) != 1 || got[0].Namespace != want {
			t.Errorf("%q: got %v and %+v", content, err, got)
		}
	}
}

func TestBrokenManifestFailsItsFolder(t *testing.T) {
	folder := kube.Folder{FS: tree(map[string]string{"a/sub.yaml": "\n" + billing("spec: {", "spec: [")}), Name: "repo"}
	if err := new(kube.Objects).ReadFolder(t.Context(), folder); err == nil || !strings.HasPrefix(err.Error(), "repo/a/sub.yaml: line ") {
		t.Errorf("got %v", err)
	}
	folder.Skip = func(path string) bool { return path == "a/sub.yaml" }
	if err := new(kube.Objects).ReadFolder(t.Context(), folder); err != nil {
		t.Errorf("skipped, it gives %v", err)
	}
}

func TestLongListsAreReadInParts(t *testing.T) {
	const count, typed = 2000, "apiVersion: operators.coreos.com/v1alpha1, kind: Subscription, "
	var items strings.Builder
	for i := range count {
		items.WriteString("- " + billing("billing", fmt.Sprint("s", i)) + "\n")
	}
	bare := strings.ReplaceAll(items.String(), typed, "")
	for name, c := range map[string]struct {
		list        string
		objectBytes int64
		want        int
	}{
		"kind last":            {"apiVersion: v1\nitems:\n" + items.String() + "kind: List\n", 100 << 10, count},
		"typed, and kind last": {"apiVersion: operators.coreos.com/v1alpha1\nitems:\n" + bare + "kind: SubscriptionList\n", 0, count},
		"no list":              {"apiVersion: example.io/v1\nkind: Shelf\nitems:\n" + items.String(), 0, 0},
	} {
		asJSON, err := yaml.YAMLToJSON([]byte(c.list))
		if err != nil {
			t.Fatal(err)
		}
		for _, input := range []string{c.list, strings.Replace(string(asJSON), `"items"`, `"kind":"Shelf","items"`, min(1, count-c.want))} {
			objects := kube.Objects{Limits: catalog.Limits{ObjectBytes: c.objectBytes}}
			err := objects.Read(t.Context(), "in", strings.NewReader(input))
			if got := len(objects.Subscriptions("shop")); got != c.want || err != nil || c.want > 0 && len(objects.Errors()) > 0 {
				t.Errorf("%s, %.10q: read %d with %v and %v", name, input, got, err, objects.Errors())
			}
		}
	}
}

func ExampleObjects_ReadFolder() {
	var objects kube.Objects
	if err := objects.ReadFolder(context.Background(), kube.Folder{FS: os.DirFS("../../testdata/gitops"), Name: "gitops"}); err != nil {
		log.Fatal(err)
	}
	fmt.Println(objects.Namespaces())
	for _, finding := range objects.InputFindings() {
		fmt.Printf("%s: %s\n", finding.Position, finding.Message)
	}
	// Output:
	// [reports shop]
	// gitops/chart/templates/subscription.yaml: a file about operators is not checked: it is templated
	// gitops: passed over 2 of 5 files, which are about other things
}

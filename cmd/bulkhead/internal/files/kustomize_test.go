package files

import (
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/internal/document"
	"github.com/bulkhead/bulkhead/resolver/finding"
	"github.com/bulkhead/bulkhead/resolver/kube"
)

const (
	settingsMap = "{apiVersion: v1, kind: ConfigMap, metadata: {name: settings}, data: {channel: fast}}\n"
	onBase      = "resources: [../base]\n"
	inBase      = " at repo/base/cart.yaml:3"
)

func setChannel(channel string) string {
	return `patches: [{target: {kind: Subscription}, patch: '[{"op": "replace", "path": "/spec/channel", "value": "` + channel + `"}]'}]` + "\n"
}

// repository adds the files to a base that has one subscription.
func repository(t *testing.T, files map[string]string) {
	t.Helper()
	all := map[string]string{"repo/base/kustomization.yaml": "resources: [cart.yaml]", "repo/base/cart.yaml": "# The cart.\n---\n" + cart}
	for name, content := range files {
		all["repo/"+name] = content
	}
	enter(t, all)
}

func TestKustomizations(t *testing.T) {
	const overlay, component = "a/kustomization.yaml", "kind: Component\n"
	patch := "{apiVersion: operators.coreos.com/v1alpha1, kind: Subscription, metadata: {name: cart, namespace: shop}, spec: {channel: fast}}"
	transformer := "{apiVersion: builtin, kind: PatchTransformer, metadata: {name: p}, path: patch.yaml}"
	for name, c := range map[string]struct {
		files map[string]string
		want  []string
	}{
		"namespace and patch": {map[string]string{overlay: onBase + "namespace: mall\nnamePrefix: x-\n" + setChannel("fast")}, []string{"mall/x-cart fast" + inBase}},
		"unquoted number":     {map[string]string{"base/cart.yaml": "\n\n" + edited("stable", "4.10")}, []string{"shop/cart 4.10" + inBase}},
		"list":                {map[string]string{"base/cart.yaml": "kind: List\nitems:\n- " + strings.ReplaceAll(cart, "\n", "\n  ")}, []string{"shop/cart stable" + inBase}},
		"annotations replaced": {map[string]string{overlay: onBase + `patches: [{target: {name: cart}, patch: '[{"op": "add", "path": "/metadata/annotations", "value": {"a": "b"}}]'}]`},
			[]string{"shop/cart stable" + inBase}},
		"old fields": {map[string]string{overlay: "bases: [../base]\ncommonLabels: {a: b}\npatchesStrategicMerge: [patch.yaml]", "a/patch.yaml": patch}, []string{"shop/cart fast" + inBase}},
		"old patch by new name": {map[string]string{overlay: onBase + "namePrefix: x-\n" + strings.NewReplacer("patches", "patchesJson6902", "kind: Subscription", "name: x-cart").Replace(setChannel("fast"))},
			[]string{"shop/x-cart fast" + inBase}},
		"component":   {map[string]string{overlay: onBase + "components: [../c]", "c/kustomization.yml": component + setChannel("fast")}, []string{"shop/cart fast" + inBase}},
		"transformer": {map[string]string{overlay: onBase + "transformers: [t.yaml]", "a/t.yaml": transformer, "a/patch.yaml": patch}, []string{"shop/cart fast" + inBase}},
		"folder of transformers": {map[string]string{overlay: onBase + "transformers: [t]", "a/t/kustomization.yaml": "resources: [t.yaml]", "a/t/t.yaml": transformer, "a/patch.yaml": patch},
			[]string{"shop/cart fast" + inBase}},
		"replacement": {map[string]string{"a/values": "channel=fast", overlay: onBase + "configMapGenerator: [{name: m, envs: [values]}]\n" +
			"replacements: [{source: {kind: ConfigMap, fieldPath: data.channel}, targets: [{select: {kind: Subscription}, fieldPaths: [spec.channel]}]}]"}, []string{"shop/cart fast" + inBase}},
		"secret kept elsewhere": {map[string]string{overlay: onBase + "secretGenerator: [{name: s, envs: [.env], files: [key]}]"}, []string{"shop/cart stable" + inBase}},
		"linked base":           {map[string]string{overlay: "resources: [b]\n" + setChannel("fast"), "a/b": "->../base"}, []string{"shop/cart fast" + inBase}},
		"one cluster": {map[string]string{overlay: onBase, "b/kustomization.yaml": onBase, "c/kustomization.yaml": onBase + "namespace: mall", "till.yaml": edited("cart", "till")},
			[]string{"mall/cart stable" + inBase, "shop/cart stable" + inBase, "shop/till stable at repo/till.yaml:1"}},
		"alternatives": {map[string]string{overlay: onBase + setChannel("fast"), "b/kustomization.yaml": onBase, "till.yaml": edited("cart", "till"),
			"web/kustomization.yaml": "resources: [m.yaml]\npatches: [{path: absent.yaml}]", "web/m.yaml": settingsMap},
			[]string{"repo/a: shop/cart fast" + inBase, "repo/b: shop/cart stable" + inBase, "repo: shop/till stable at repo/till.yaml:1"}},
		"alternatives by another kind": {map[string]string{overlay: onBase + "configMapGenerator: [{name: m, literals: [a=b], options: {disableNameSuffixHash: true}}]",
			"b/kustomization.yaml": onBase + "configMapGenerator: [{name: m, literals: [a=c], options: {disableNameSuffixHash: true}}]", "README.md": "Prose."},
			[]string{"repo/a: shop/cart stable" + inBase, "repo/b: shop/cart stable" + inBase}},
		"unused component": {map[string]string{"c/kustomization.yaml": component + "patches: [{path: patch.yaml}]", "c/patch.yaml": patch},
			[]string{"shop/cart stable" + inBase, "note PassedOver UnusedComponent at repo/c/kustomization.yaml"}},
		"slip":             {map[string]string{"base/cart.yaml": edited("channel", "chanel")}, []string{"shop/cart  at repo/base/cart.yaml:1", `repo/base/cart.yaml: line 1: Subscription shop/cart: spec.chanel is not a known field: did you mean "channel"?`}},
		"placeholder":      {map[string]string{overlay: onBase + setChannel("${CHANNEL}")}, []string{"error NotRead Template" + inBase}},
		"joined objects":   {map[string]string{"base/cart.yaml": cart + cart}, []string{"error NotRead BrokenKustomization at repo/base/kustomization.yaml"}},
		"missing patch":    {map[string]string{overlay: onBase + "patches: [{path: absent.yaml}]"}, []string{"error NotRead BrokenKustomization at repo/" + overlay}},
		"missing resource": {map[string]string{overlay: "resources:\n- ../base\n- absent.yaml"}, []string{"shop/cart stable" + inBase, "error NotRead MissingResource at repo/" + overlay + ":3"}},
		"misspelt field":   {map[string]string{overlay: "resourcs: [../base]"}, []string{"shop/cart stable" + inBase, "error NotRead BrokenKustomization at repo/" + overlay}},
		"circle":           {map[string]string{overlay: "resources: [../b, ../base]", "b/kustomization.yaml": "resources: [../a]"}, []string{"error NotRead BrokenKustomization at repo/" + overlay}},
		"chart":            {map[string]string{overlay: "helmCharts: [{name: operators}]"}, []string{"shop/cart stable" + inBase, "error NotRead HelmChart at repo/" + overlay + ":1"}},
		"policy generator": {map[string]string{overlay: "generators: [g.yaml]", "a/till.yaml": edited("cart", "till"),
			"a/g.yaml": "{apiVersion: policy.open-cluster-management.io/v1, kind: PolicyGenerator, policies: [{manifests: [{path: till.yaml}]}]}"},
			[]string{"shop/cart stable" + inBase, "shop/till stable at repo/a/till.yaml:1"}},
	} {
		t.Run(name, func(t *testing.T) {
			repository(t, c.files)
			expect(t, new(Reader), []string{"repo"}, c.want...)
		})
	}
}

func TestAKustomizationLosesNoOtherInput(t *testing.T) {
	repository(t, map[string]string{
		"a/kustomization.yaml": "resources: [../base, version.yaml]\nconfigMapGenerator: [{name: mirror, files: [set.yaml]}]",
		"a/version.yaml":       "apiVersion: config.openshift.io/v1\nkind: ClusterVersion\nmetadata: {name: version}\nstatus: {desired: {version: 4.18.3}}\n",
		"a/set.yaml":           "apiVersion: mirror.openshift.io/v2alpha1\nkind: ImageSetConfiguration\nmirror: {}\n",
	})
	objects := expect(t, new(Reader), []string{"repo"}, "shop/cart stable"+inBase)[0].Objects
	if version, sets := objects.OpenShiftVersion(), objects.ImageSets(); version != "4.18.3" || len(sets) != 1 {
		t.Errorf("got version %q and %d configurations", version, len(sets))
	}
}

func TestOverlayByItself(t *testing.T) {
	repository(t, map[string]string{"a/kustomization.yaml": onBase + setChannel("fast"), "a/till.yaml": edited("cart", "till"), "b/kustomization.yaml": onBase})
	expect(t, new(Reader), []string{"repo/a"}, "shop/cart fast"+inBase, "shop/till stable at repo/a/till.yaml:1")
	expect(t, &Reader{Exclude: []string{"b/", "till.yaml"}}, []string{"repo"}, "shop/cart fast"+inBase)
	variants := expect(t, new(Reader), []string{"repo/a/kustomization.yaml"}, "shop/cart fast"+inBase)
	at, _ := variants[0].Objects.Manifest(finding.Reference{Kind: "Subscription", Namespace: "shop", Name: "cart"})
	if at.String() != "repo/a/kustomization.yaml:2" {
		t.Errorf("the channel is said to be set at %s", at)
	}
}

func TestAlternativesGoOnTopOfEarlierPaths(t *testing.T) {
	repository(t, map[string]string{"a/kustomization.yaml": onBase + setChannel("fast"), "b/kustomization.yaml": onBase})
	dump := edited("shop}", "shop, uid: u}") + "status: {installedCSV: ' kept'}"
	expect(t, &Reader{Stdin: strings.NewReader(dump)}, []string{"-", "repo"}, "repo/a: shop/cart fast kept"+inBase, "repo/b: shop/cart stable kept"+inBase)
}

func TestNothingIsFetchedOrRun(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { t.Errorf("%s was fetched", r.URL) }))
	defer server.Close()
	programs := t.TempDir()
	ran := filepath.Join(programs, "ran")
	for _, name := range []string{"git", "helm", "docker", "plugin"} {
		if err := os.WriteFile(filepath.Join(programs, name), []byte("#!/bin/sh\necho > "+ran), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	t.Setenv("PATH", programs)
	config := func(kind, fields string) string {
		return "[\"{apiVersion: builtin, kind: " + kind + ", metadata: {name: p}, " + fields + "}\"]"
	}
	for _, field := range []string{
		"resources: ['URL']", "bases: ['URL.git//base']", "components: ['URL.git']", "resources: ['git::URL.git']", "resources: ['file:///nowhere.git']",
		"patches: [{path: 'URL'}]", "patchesJson6902: [{path: 'URL', target: {name: cart}}]", "patchesStrategicMerge: ['URL']", "replacements: [{path: 'URL'}]",
		"crds: ['URL']", "configurations: ['URL']", "openapi: {path: 'URL'}", "generators: ['URL']", "transformers: ['URL.git']",
		"helmCharts: [{name: c, repo: 'URL'}]", "helmChartInflationGenerator: [{chartName: c, chartRepoUrl: 'URL'}]",
		"transformers: " + config("PatchTransformer", "PATH: 'URL'"), "transformers: " + config("PatchStrategicMergeTransformer", "paths: ['URL']"),
		"transformers: " + config("ReplacementTransformer", "replacements: [{path: 'URL'}]"), "transformers: " + config("ValueAddTransformer", "targetFilePath: 'URL'"),
		"generators: " + config("ConfigMapGenerator", "files: ['key=URL']"), "generators: " + config("HelmChartInflationGenerator", "name: c, repo: 'URL'"),
		"transformers: " + config("List", "items: [{apiVersion: builtin, kind: PatchTransformer, metadata: {name: q}, path: 'URL'}]"),
		`generators: ["{apiVersion: a/v1, kind: Tool, metadata: {name: t, annotations: {config.kubernetes.io/function: 'exec: {path: plugin}'}}}"]`,
		"configMapGenerator: [{name: m, files: ['URL', 'a=URL'], envs: ['URL'], env: 'URL'}]", "secretGenerator: [{name: m, files: ['URL']}]", "validators: ['URL']",
	} {
		t.Run(field, func(t *testing.T) {
			repository(t, map[string]string{
				"a/kustomization.yaml": "resources: [../base, ../b]", "b/kustomization.yaml": strings.ReplaceAll(field, "URL", server.URL+"/org/repo"),
			})
			variants, err := new(Reader).Read(t.Context(), new(kube.Objects), "repo")
			got := strings.Join(describe(variants), "\n")
			harmless := strings.HasPrefix(field, "configMapG") || strings.HasPrefix(field, "secretG") || strings.HasPrefix(field, "validators")
			if err != nil || strings.Contains(got, "error NotRead") == harmless {
				t.Errorf("got %v and\n%s", err, got)
			}
		})
	}
	if _, err := os.Stat(ran); err == nil {
		t.Error("a program was run")
	}
}

func TestNothingOutsideTheRepositoryIsRead(t *testing.T) {
	files := map[string]string{
		"private/kustomization.yaml": "resources: [safe.yaml]", "private/safe.yaml": edited("cart", "safe"), "git/cart.yaml": cart,
		"git/a/kustomization.yaml": "resources:\n- ../cart.yaml\n- ../../private\n- ../../private/safe.yaml\n- .link.yaml", "git/a/.link.yaml": "->../../private/safe.yaml",
	}
	const refused = "error NotRead MissingResource at git/a/kustomization.yaml:"
	enter(t, files)
	expect(t, new(Reader), []string{"git/a"}, "shop/safe stable at private/safe.yaml:1", refused+"2", refused+"4", refused+"5") // kustomize's own rule
	files["git/.git"] = "gitdir: elsewhere"
	enter(t, files)
	expect(t, new(Reader), []string{"git/a"}, "shop/cart stable at git/cart.yaml:1", refused+"3", refused+"4", refused+"5")
}

func TestRenderingIsBounded(t *testing.T) {
	levels := []string{"a: &a [x, x, x, x, x, x, x, x]\n"}
	for c := 'b'; c < 'm'; c++ {
		levels = append(levels, fmt.Sprintf("%c: &%[1]c [%s]\n", c, strings.Repeat(fmt.Sprintf("*%c, ", c-1), 8)))
	}
	laughs := strings.Join(levels, "")
	diamonds := map[string]string{"0/kustomization.yaml": onBase}
	for i := 1; i < 30; i++ {
		maps.Copy(diamonds, map[string]string{
			fmt.Sprint(i, "/kustomization.yaml"):  fmt.Sprintf("resources: [../%da, ../%[1]db]", i),
			fmt.Sprint(i, "a/kustomization.yaml"): fmt.Sprintf("{resources: [../%d], namePrefix: a}", i-1),
			fmt.Sprint(i, "b/kustomization.yaml"): fmt.Sprintf("{resources: [../%d], namePrefix: b}", i-1),
		})
	}
	for name, c := range map[string]struct {
		files map[string]string
		limit string
	}{
		"aliases in an object":       {map[string]string{"base/cart.yaml": cart + laughs}, "AliasBytes"},
		"aliases in a patch":         {map[string]string{"a/kustomization.yaml": onBase + "patches: [{path: p}]", "a/p": laughs}, "AliasBytes"},
		"aliases in an inline patch": {map[string]string{"a/kustomization.yaml": onBase + fmt.Sprintf("patches: [{patch: %q}]", laughs)}, "AliasBytes"},
		"aliases in a kustomization": {map[string]string{"a/kustomization.yaml": laughs}, "AliasBytes"},
		"bases taken in twice":       {diamonds, "CatalogBytes"},
	} {
		t.Run(name, func(t *testing.T) {
			repository(t, c.files)
			variants, err := new(Reader).Read(t.Context(), &kube.Objects{Limits: catalog.Limits{AliasBytes: 1 << 12, CatalogBytes: 1 << 20}}, "repo")
			if err != nil || !slices.ContainsFunc(variants[0].Objects.InputFindings(), func(f finding.Finding) bool { return f.Action.Raise == c.limit }) {
				t.Errorf("got %v and %q", err, describe(variants))
			}
		})
	}
}

func TestWatchGivesUpOnGrowth(t *testing.T) {
	runtime.GC()
	release := make(chan struct{})
	defer close(release)
	err := watch(t.Context(), 1<<20, func() {
		held := make([]byte, 32<<20)
		runtime.GC()
		<-release
		runtime.KeepAlive(held)
	})
	if !errors.Is(err, document.CatalogBytes) {
		t.Errorf("got %v", err)
	}
}

func FuzzKustomization(f *testing.F) {
	f.Add(onBase+setChannel("fast"), cart)
	f.Add(onBase+"patchesStrategicMerge: [file]\nnamespace: a\ntransformers: [file]", "{apiVersion: builtin, kind: PrefixTransformer, metadata: {name: p}, prefix: a}")
	f.Add("resources: [file]\nconfigMapGenerator: [{name: m, files: [file]}]", "kind: List\nitems: ["+settingsMap+"]")
	f.Fuzz(func(t *testing.T, kustomization, file string) {
		repository(t, map[string]string{".git": "", "a/kustomization.yaml": "\n" + kustomization, "a/file": "\n" + file})
		variants, err := new(Reader).Read(t.Context(), &kube.Objects{Limits: catalog.Limits{AliasBytes: 1 << 16}}, "repo")
		if err != nil || len(variants) == 0 {
			t.Errorf("a kustomization's fault is not a finding: %v", err)
		}
	})
}

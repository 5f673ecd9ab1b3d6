package kube_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/resolver"
	"github.com/bulkhead/bulkhead/resolver/kube"
)

func TestSeverityOfVerdicts(t *testing.T) {
	held := func(channel, want string, more ...string) findingCase {
		return findingCase{objects: append([]string{ownGroup, following("plain", channel, "installedCSV: plain.v1"), csvOf("plain.v1", "")}, more...), want: []string{want}}
	}
	editing := func(c findingCase, edit func(*resolver.Request)) findingCase {
		c.edit = edit
		return c
	}
	checkFindings(t, map[string]findingCase{
		"channel":         held("gone", "plain error ChannelNotFound"),
		"not upgradeable": held("stable", "plain note NotUpgradeable", in("OperatorCondition", "plain.v1", "", "spec: {conditions: [{type: Upgradeable, status: False}]}")),
		"invalid":         editing(held("stable", "plain error InvalidSubscription"), func(r *resolver.Request) { r.Subscriptions[0].VersionRange = "soon" }),
		"out of range":    editing(held("stable", "plain note OutOfRange...=> widen"), func(r *resolver.Request) { r.Subscriptions[0].VersionRange = "1.x" }),
		"package":         editing(held("stable", "plain error PackageNotFound"), func(r *resolver.Request) { r.Subscriptions[0].Package = "absent" }),
		"no catalog":      editing(held("stable", "plain error CatalogNotFound"), func(r *resolver.Request) { r.Catalogs = nil }),
		"failed catalog":  editing(held("stable", "plain error CatalogUnavailable"), func(r *resolver.Request) { r.Catalogs[0].Err = errors.New("down") }),
		"ineligible": editing(held("stable", "plain warning Ineligible"), func(r *resolver.Request) {
			r.Rules = []resolver.Rule{func(*catalog.Bundle) error { return errors.New("no") }}
		}),
	}, checked)
}

func TestNothingPassesForWantOfData(t *testing.T) {
	whole := []string{ownGroup, sourceIn("olm/main", "READY"), crdStoring("other", "v1"), csvOf("lab/old.v1", "")}
	without := func(i int, more ...string) []string {
		return append(slices.Delete(slices.Clone(whole), i, i+1), more...)
	}
	with := func(more ...string) []string { return slices.Concat(whole, more) }
	ledger, modern := following("ledger", "v1", ""), following("modern", "v1", "")
	note := func(parts string) []string { return []string{"/ note NotChecked..." + parts} }
	checkFindings(t, map[string]findingCase{
		"nothing is lacking":     {objects: with(ledger, modern), options: kube.FindingOptions{KubeVersion: "1.31.2"}},
		"the group":              {objects: without(0, proposed(ledger)), want: note("in shop...OperatorGroup")},
		"a rival's group":        {objects: with(ledger, csvOf("lab/ledger.v1", "", widgetOf("ledger", "v1"))), want: note("in lab...OperatorGroup")},
		"a templated target":     {objects: without(0, ledger, groupIn("shop", "'{{ .Values.target }}'")), want: note("in shop")},
		"catalog status":         {objects: without(1, ledger), want: note("reach olm/main")},
		"CRDs":                   {objects: without(2, ledger), want: note("CustomResourceDefinitions")},
		"CSVs":                   {objects: without(3, ledger), want: note("ClusterServiceVersions")},
		"other namespaces' CSVs": {objects: without(3, ledger, csvOf("old.v1", "")), want: note("no CSVs of other namespaces")},
		"plans":                  {objects: with(following("plain", "v1", "installPlanRef: {name: a}")), want: note("InstallPlans")},
		"metadata":               {objects: with(following("vague", "stable", "")), want: note("vague.v1")},
		"once for the run":       {objects: with(modern, groupIn("lab", "lab"), following("lab/future", "stable", "")), want: note("minKubeVersion of future.v1 and modern.v1")},
		"the patch level":        {objects: with(modern), options: kube.FindingOptions{OpenShiftVersion: "4.18"}, want: note("patch level")},
		"the OpenShift version":  {objects: with(following("capped", "v1", "")), want: note("olm.maxOpenShiftVersion of capped.v1")},
		"a catalog's content":    {objects: with(ledger), edit: func(r *resolver.Request) { r.Catalogs[0].Err = errors.New("down") }, want: note("what OLM will do in shop")},
	}, func(f kube.Finding) bool { return !checked(f) })
}

func TestFindingsDescribeOnlyWhatTheyJudge(t *testing.T) {
	for describe, want := range map[bool]string{false: "[] NotChecked", true: "[lazy.v3 lazy.v2] UnsupportedInstallMode"} {
		var fetched []string
		b := catalog.Builder{Describe: func(_ context.Context, bundles []*catalog.Bundle) ([]catalog.BundleSpec, error) {
			name := bundles[0].Name()
			fetched = append(fetched, name)
			return []catalog.BundleSpec{{Package: "lazy", Name: name, InstallModes: map[string][]catalog.InstallMode{"lazy.v2": everyMode, "lazy.v3": onlyAllNamespaces}[name]}}, nil
		}}
		stock(&b, "lazy", make([]catalog.BundleSpec, 3)...)
		findings := findingCase{
			objects: []string{ownGroup, following("lazy", "stable", "")}, options: kube.FindingOptions{Describe: describe},
			edit: func(r *resolver.Request) { r.Catalogs[0].Snapshot = b.Build() },
		}.findings(t)
		if got := fmt.Sprint(fetched, " ", findings[0].Code); got != want {
			t.Errorf("Describe %t: got %s, want %s", describe, got, want)
		}
	}
}

func TestFindingsGiveUpOnAServerThatHasHung(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		asked := 0
		b := catalog.Builder{Describe: func(ctx context.Context, _ []*catalog.Bundle) ([]catalog.BundleSpec, error) {
			asked++
			<-ctx.Done()
			return nil, ctx.Err()
		}}
		stock(&b, "lazy", catalog.BundleSpec{})
		stock(&b, "idle", catalog.BundleSpec{})
		findings := findingCase{
			objects: []string{ownGroup, following("lazy", "stable", ""), following("idle", "stable", "")}, options: kube.FindingOptions{Describe: true},
			edit: func(r *resolver.Request) { r.Catalogs[0].Snapshot = b.Build() },
		}.findings(t)
		if asked != 1 || findings[0].Unchecked != kube.CodeUnsupportedInstallMode {
			t.Errorf("it was asked %d times, and gave %+v", asked, findings)
		}
	})
}

// declared returns the values of a package's constants of one string type.
func declared(t *testing.T, folder, typeName string) (values []string) {
	t.Helper()
	constant := regexp.MustCompile(`(?m)^\t` + typeName + `\w+ +` + typeName + ` = "(\w+)"`)
	for _, match := range constant.FindAllStringSubmatch(readAll(t, folder+"/*.go"), -1) {
		values = append(values, match[1])
	}
	if len(values) == 0 {
		t.Fatalf("%s declares no %s", folder, typeName)
	}
	return values
}

func readAll(t *testing.T, pattern string) string {
	t.Helper()
	var all strings.Builder
	paths, _ := filepath.Glob(pattern)
	for _, path := range paths {
		content, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		all.Write(content)
	}
	return all.String()
}

// The command's tests keep the scenarios true.
func TestEveryCodeHasAScenarioAndIsInTheManual(t *testing.T) {
	scenarios, manual := readAll(t, "../../testdata/scenarios/findings-*.txtar"), readAll(t, "../../docs/*.md")
	// A report marks a note of what was not checked by its words, and problems are no findings.
	marks := map[string]string{string(kube.CodeNotChecked): "not checked: ", string(resolver.ReasonInvalidInstall): "", string(resolver.ReasonTooLarge): ""}
	for _, code := range slices.Concat(declared(t, ".", "Code"), declared(t, "..", "Reason")) {
		mark, special := marks[code]
		if !special {
			mark = "[" + code + "]"
		}
		if !strings.Contains(scenarios, mark) {
			t.Errorf("no scenario pins the text of %s", code)
		}
		if !strings.Contains(manual, "`"+code+"`") {
			t.Errorf("the manual lacks %s", code)
		}
	}
}

func TestBackgroundNamespaceOnlyClashes(t *testing.T) {
	objects := readManifests(t, ownGroup, following("ledger", "v1", ""), groupIn("lab"), following("lab/ledger", "v1", ""), following("lab/vague", "stable", ""))
	views := stockroom()
	findings, err := objects.Findings(t.Context(), []kube.Resolution{
		{Request: objects.Request("shop", views, "olm")}, {Request: objects.Request("lab", views, "olm"), Background: true},
	}, kube.FindingOptions{})
	ofLab := func(f kube.Finding) bool { return f.Namespace == "lab" || strings.Contains(f.Message, "vague") }
	if err != nil || findings[0].Code != kube.CodeAPIOwnedElsewhere || slices.ContainsFunc(findings, ofLab) {
		t.Errorf("got %+v, %v", findings, err)
	}
}

func TestFindingsRefuseWhatTheyCannotAnswer(t *testing.T) {
	objects := readManifests(t, ownGroup, following("global", "stable", ""))
	request := objects.Request("shop", stockroom(), "olm")
	for _, options := range []kube.FindingOptions{{KubeVersion: "new"}, {OpenShiftVersion: "four"}} {
		if _, err := objects.Findings(t.Context(), nil, options); err == nil {
			t.Errorf("%+v was accepted", options)
		}
	}
	result, _ := resolver.Resolve(t.Context(), request)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if findings, err := objects.Findings(ctx, []kube.Resolution{{Request: request, Result: result}}, kube.FindingOptions{}); !errors.Is(err, context.Canceled) {
		t.Errorf("after cancelling, got %v, %v", findings, err)
	}
}

// crowd returns namespaces that all want one API. Every tenth is global, so all of them clash.
func crowd(tb testing.TB, size int) (*kube.Objects, []kube.Resolution) {
	tb.Helper()
	var manifests []string
	for i := range size {
		namespace := fmt.Sprint("team-", i)
		targets := []string{namespace}
		if i%10 == 0 {
			targets = nil
		}
		manifests = append(manifests, groupIn(namespace, targets...),
			following(namespace+"/ledger", "stable", "installedCSV: ledger.v1"), csvOf(namespace+"/ledger.v1", "", widgetOf("ledger", "v1")))
	}
	objects, views := new(kube.Objects), stockroom()
	if err := objects.Read(tb.Context(), "crowd", strings.NewReader(strings.Join(manifests, "---\n"))); err != nil {
		tb.Fatal(err)
	}
	var resolutions []kube.Resolution
	for _, namespace := range objects.Namespaces() {
		resolutions = append(resolutions, kube.Resolution{Request: objects.Request(namespace, views, "olm")})
	}
	return objects, resolutions
}

func BenchmarkFindings(b *testing.B) {
	for _, size := range []int{1000, 4000} {
		b.Run(fmt.Sprint(size, "-namespaces"), func(b *testing.B) {
			objects, resolutions := crowd(b, size)
			b.ReportAllocs()
			for b.Loop() {
				findings, err := objects.Findings(b.Context(), resolutions, kube.FindingOptions{})
				if err != nil || len(findings) < size {
					b.Fatalf("got %d findings, %v", len(findings), err)
				}
			}
		})
	}
}

func ExampleObjects_Findings() {
	const cluster = `
apiVersion: operators.coreos.com/v1
kind: OperatorGroup
metadata: {name: shop, namespace: shop}
spec: {targetNamespaces: [shop]}
---
apiVersion: operators.coreos.com/v1alpha1
kind: Subscription
metadata: {name: ledger, namespace: shop}
spec: {name: ledger, source: main, sourceNamespace: olm}
`
	var b catalog.Builder
	b.AddPackage(catalog.PackageSpec{Name: "ledger", DefaultChannel: "stable"})
	b.AddChannel(catalog.ChannelSpec{Package: "ledger", Name: "stable", Entries: []catalog.EntrySpec{{Name: "ledger.v2.6.0"}}})
	b.AddBundle(catalog.BundleSpec{
		Package: "ledger", Name: "ledger.v2.6.0", Version: "2.6.0", Image: "registry.example/ledger:2.6.0",
		InstallModes: []catalog.InstallMode{catalog.InstallModeAllNamespaces},
	})
	views := []catalog.View{{ID: catalog.ID{Namespace: "olm", Name: "main"}, Snapshot: b.Build()}}

	ctx := context.Background()
	var objects kube.Objects
	if err := objects.Read(ctx, "cluster.yaml", strings.NewReader(cluster)); err != nil {
		log.Fatal(err)
	}
	findings, err := objects.Findings(ctx, []kube.Resolution{{Request: objects.Request("shop", views, "olm")}}, kube.FindingOptions{})
	if err != nil {
		log.Fatal(err)
	}
	for _, f := range findings {
		fmt.Printf("%s %s: %s\n", f.Severity, f.Code, f.Next)
	}
	// Output:
	// error UnsupportedInstallMode: make OperatorGroup "shop" target all namespaces, which every operator there supports
	// note NotChecked: supply the cluster's CatalogSources
}

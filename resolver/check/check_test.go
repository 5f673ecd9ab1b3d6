package check_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/catalog/fbc"
	"github.com/bulkhead/bulkhead/internal/slice"
	"github.com/bulkhead/bulkhead/internal/test/clustertest"
	"github.com/bulkhead/bulkhead/resolver"
	"github.com/bulkhead/bulkhead/resolver/check"
	"github.com/bulkhead/bulkhead/resolver/finding"
	"github.com/bulkhead/bulkhead/resolver/kube"
)

func objectsOf(t *testing.T, manifests ...string) *kube.Objects {
	t.Helper()
	objects := new(kube.Objects)
	if err := objects.Read(t.Context(), "cluster.yaml", strings.NewReader(strings.Join(manifests, "\n---\n"))); err != nil {
		t.Fatal(err)
	}
	return objects
}

func viewOf(t *testing.T, namespace string, packages ...string) catalog.View {
	t.Helper()
	snapshot, err := fbc.Read(t.Context(), strings.NewReader(strings.Join(packages, "")), catalog.Limits{})
	if err != nil {
		t.Fatal(err)
	}
	return catalog.View{ID: catalog.ID{Namespace: namespace, Name: "main"}, Snapshot: snapshot}
}

func subscription(namespace, pkg, sourceNamespace string) string {
	return fmt.Sprintf(clustertest.Object, "Subscription", namespace, pkg, "", "name: "+pkg+", source: main, sourceNamespace: "+sourceNamespace)
}

func run(t *testing.T, cluster check.Cluster, options check.Options) *check.Report {
	t.Helper()
	report, err := check.Run(t.Context(), cluster, options)
	if err != nil {
		t.Fatal(err)
	}
	return report
}

func wantGaps(t *testing.T, name string, report *check.Report, want ...string) {
	t.Helper()
	got := slice.Map(report.Gaps(), func(f finding.Finding) string { return strings.TrimSpace(f.Subject.String() + " " + string(f.Code)) })
	if !slices.Equal(got, want) {
		t.Errorf("%s: got the gaps %q, want %q", name, got, want)
	}
}

func TestOneNamespaceIsGlobal(t *testing.T) {
	const clusterVersion = "{apiVersion: config.openshift.io/v1, kind: ClusterVersion, metadata: {name: version}, status: {desired: {version: 4.18.1}}}"
	upstream, marketplace := subscription("a", "cart", "olm"), subscription("b", "cart", "openshift-marketplace")
	for name, test := range map[string]struct {
		cluster check.Cluster
		want    string
	}{
		"nothing says":        {check.Cluster{}, "olm"},
		"files use one":       {check.Cluster{Objects: objectsOf(t, marketplace), Catalogs: []catalog.View{viewOf(t, "olm")}}, "openshift-marketplace"},
		"only a catalog says": {check.Cluster{Catalogs: []catalog.View{viewOf(t, "openshift-marketplace")}}, "openshift-marketplace"},
		"files use both":      {check.Cluster{Objects: objectsOf(t, upstream, marketplace)}, ""},
		"a dump of OpenShift": {check.Cluster{Objects: objectsOf(t, upstream, marketplace, clusterVersion)}, "openshift-marketplace"},
		"live, and upstream":  {check.Cluster{Objects: objectsOf(t, marketplace), Live: true}, "olm"},
		"live, and OpenShift": {check.Cluster{Objects: objectsOf(t, upstream), Live: true, OpenShift: true}, "openshift-marketplace"},
	} {
		if got, err := test.cluster.GlobalNamespace(); got != test.want || errors.Is(err, check.ErrTwoGlobals) != (test.want == "") {
			t.Errorf("%s: got %q and the error %v, want %q", name, got, err, test.want)
		}
	}
}

func TestAStrangersCatalogSuppliesNoDependency(t *testing.T) {
	wantGaps(t, "beside a catalog in the other OLM's namespace", run(t, check.Cluster{
		Objects: objectsOf(t, subscription("operators", "cart", "olm")), Live: true,
		Catalogs: []catalog.View{viewOf(t, "olm", clustertest.Package("cart", 1, "store")), viewOf(t, "openshift-marketplace", clustertest.Package("store", 1))},
	}, check.Options{}), "operators/cart MissingDependency")
}

func TestWhatCouldNotBeListedIsAGapIfItWasAskedAbout(t *testing.T) {
	shop := []string{"operators"}
	for name, test := range map[string]struct {
		unlisted finding.Reference
		asked    []string
		gap      bool
	}{
		"subscriptions elsewhere":            {finding.Reference{Kind: "Subscription"}, nil, true},
		"subscriptions outside the question": {finding.Reference{Kind: "Subscription"}, shop, false},
		"its CSVs":                           {finding.Reference{Kind: "ClusterServiceVersion", Namespace: "operators"}, shop, true},
		"another's CSVs":                     {finding.Reference{Kind: "ClusterServiceVersion", Namespace: "other"}, shop, false},
		"the global catalogs":                {finding.Reference{Kind: "CatalogSource", Namespace: "olm"}, shop, true},
		"CRDs, which are optional":           {finding.Reference{Kind: "CustomResourceDefinition"}, nil, false},
	} {
		report := run(t, check.Cluster{
			Objects: objectsOf(t, subscription("operators", "cart", "olm")), Catalogs: []catalog.View{viewOf(t, "olm", clustertest.Package("cart", 1))},
			Live: true, Unlisted: []finding.Reference{test.unlisted},
		}, check.Options{Namespaces: test.asked})
		if test.gap {
			wantGaps(t, name, report, "NotRead")
		} else {
			wantGaps(t, name, report)
		}
	}
}

func TestAQuestionAboutNothingFails(t *testing.T) {
	cluster := check.Cluster{Objects: objectsOf(t, subscription("shop", "cart", "olm"))}
	options := check.Options{Namespaces: []string{"shpo"}}
	if _, err := check.Run(t.Context(), cluster, options); !errors.Is(err, check.ErrNothing) || !strings.Contains(err.Error(), "some in shop") {
		t.Errorf("got the error %v", err)
	}
	if _, err := check.Fleet(t.Context(), []check.Cluster{cluster, {}}, options); !errors.Is(err, check.ErrNothing) {
		t.Errorf("in a fleet, got the error %v", err)
	}
	if _, err := check.Fleet(t.Context(), []check.Cluster{cluster, {}}, check.Options{Namespaces: []string{"shop"}}); err != nil {
		t.Errorf("in a fleet that has it somewhere, got the error %v", err)
	}
}

func TestAClusterThatFailsStopsNoOther(t *testing.T) {
	views := []catalog.View{viewOf(t, "olm", clustertest.Package("cart", 1))}
	reports, err := check.Fleet(t.Context(), []check.Cluster{
		{Name: "lab", Err: errors.New("no answer")},
		{Name: "odd", Objects: objectsOf(t, subscription("a", "cart", "olm"), subscription("b", "cart", "openshift-marketplace"))},
		{Name: "east", Objects: objectsOf(t, subscription("operators", "cart", "olm")), Catalogs: views},
	}, check.Options{})
	if err != nil {
		t.Fatal(err)
	}
	wantGaps(t, "lab", reports[0], "NotRead")
	wantGaps(t, "odd", reports[1], "NotRead")
	wantGaps(t, "east", reports[2])
	if got, want := check.Summarize(reports...).String(), "3 clusters, 1 operator: 1 to install; 2 other errors"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := check.Fleet(cancelled, []check.Cluster{reports[2].Cluster}, check.Options{}); !errors.Is(err, context.Canceled) {
		t.Errorf("once cancelled, got the error %v", err)
	}
}

func TestANamespaceHasOneBudget(t *testing.T) {
	report := run(t, check.Cluster{
		Objects: objectsOf(t, subscription("operators", "hard", "olm")), Catalogs: []catalog.View{viewOf(t, "olm", clustertest.Pigeonholes())},
	}, check.Options{Path: true, Policy: func(r *resolver.Request) { r.Budget = 20 * time.Millisecond }})
	wantGaps(t, "hard", report, "operators/hard Undecided")
	if left := report.Namespaces[0].Request.Budget; left > 10*time.Millisecond || report.Gaps()[0].Action.Supply != finding.InputBudget {
		t.Errorf("%v is left for whatever comes next, and the gap is %+v", left, report.Gaps()[0])
	}
}

func TestInstall(t *testing.T) {
	const ownOnly = "{type: olm.csv.metadata, value: {installModes: [{type: OwnNamespace, supported: true}]}}"
	cluster := check.Cluster{Catalogs: []catalog.View{viewOf(t, "olm", clustertest.Package("cart", 3), clustertest.Package("till", 1, ownOnly))}}
	for want, test := range map[string]struct {
		install    check.Install
		namespaces []string
	}{
		"operators [cart.v3] true":  {install: check.Install{Package: "cart"}},
		"operators [cart.v2] true":  {install: check.Install{Package: "cart", Version: "2.0.0"}},
		"operators [] false":        {install: check.Install{Package: "cart", Version: "9.0.0"}},
		"till [till.v1] true":       {install: check.Install{Package: "till"}},
		"operators [till.v1] false": {check.Install{Package: "till"}, []string{"operators"}},
	} {
		report := run(t, cluster, check.Options{Path: true, Namespaces: test.namespaces, Proposal: check.Proposal{Install: []check.Install{test.install}}})
		ns := report.Namespaces[0]
		way := slice.Map(slices.Concat(ns.Path.Steps...), func(c resolver.Change) string { return c.Bundle.Name() })
		if got := fmt.Sprint(ns.Name, " ", way, " ", report.Preview.WillWork); got != want {
			t.Errorf("%+v: got %s, want %s, with the findings %+v", test, got, want, report.Findings)
		}
	}
}

func TestInstallsThatBringOnePackageShareANamespace(t *testing.T) {
	const (
		ownOnly = "{type: olm.csv.metadata, value: {installModes: [{type: OwnNamespace, supported: true}]}}"
		allOnly = "{type: olm.csv.metadata, value: {installModes: [{type: AllNamespaces, supported: true}]}}"
		shelves = "{type: olm.gvk, value: {group: example.com, version: v1, kind: Shelf}}"
	)
	cluster := check.Cluster{Catalogs: []catalog.View{viewOf(t, "olm", clustertest.Package("store", 1, shelves), clustertest.Package("panel", 1),
		clustertest.Package("cart", 1, "store"), clustertest.Package("till", 1, "store", ownOnly), clustertest.Package("wide", 1, "store", allOnly))}}
	for packages, want := range map[string]string{
		"cart till panel": "[cart/cart cart/till operators/panel] true",
		"till store":      "[till/till till/store] true",
		"cart wide":       "[operators/cart operators/wide] true",
		"till wide":       "[till/till operators/wide] false",
	} {
		installs := slice.Map(strings.Fields(packages), func(name string) check.Install { return check.Install{Package: name} })
		preview := run(t, cluster, check.Options{Proposal: check.Proposal{Install: installs}}).Preview
		if got := fmt.Sprint(preview.Proposed, " ", preview.WillWork); got != want {
			t.Errorf("%s: got %s, want %s, with the findings %+v", packages, got, want, preview.Findings)
		}
	}
}

func TestAnUnreadableGroupIsNoYes(t *testing.T) {
	const group = "{apiVersion: operators.coreos.com/v1, kind: OperatorGroup, metadata: {name: group, namespace: shop}, spec: {%s: [shop]}}"
	for field, want := range map[string]bool{"targetNamespaces": true, "targetNamespace": false} {
		cluster := check.Cluster{Objects: objectsOf(t, fmt.Sprintf(group, field)), Catalogs: []catalog.View{viewOf(t, "olm", clustertest.Package("cart", 1))}}
		report := run(t, cluster, check.Options{Namespaces: []string{"shop"}, Proposal: check.Proposal{Install: []check.Install{{Package: "cart"}}}})
		if report.Preview.WillWork != want {
			t.Errorf("with %s, got %t: %+v", field, !want, report.Preview.Findings)
		}
	}
}

func TestNoInputIsNoPass(t *testing.T) {
	if report, err := check.Run(t.Context(), check.Cluster{}, check.Options{}); report != nil || !errors.Is(err, check.ErrNothing) {
		t.Errorf("got %+v, with error %v", report, err)
	}
	wantGaps(t, "a live cluster with no operators", run(t, check.Cluster{Live: true}, check.Options{}))
}

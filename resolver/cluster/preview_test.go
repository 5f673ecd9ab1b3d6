package cluster

import (
	"context"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	operatorsv1 "github.com/operator-framework/api/pkg/operators/v1"
	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	ctrlcache "sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/bulkhead/bulkhead/cache"
	"github.com/bulkhead/bulkhead/internal/test/clustertest"
	"github.com/bulkhead/bulkhead/resolver"
	"github.com/bulkhead/bulkhead/resolver/check"
	"github.com/bulkhead/bulkhead/resolver/finding"
	"github.com/bulkhead/bulkhead/resolver/kube"
)

func catalogsOf(c *clustertest.Site, reader client.Reader) *Catalogs {
	catalogs := NewCatalogs(reader, CatalogOptions{GlobalNamespaces: []string{c.Global}, Cache: cache.Options{Timeout: time.Hour}})
	c.Cleanup(catalogs.Close)
	return catalogs
}

// proposal names a subscription after its package, in the catalog "shop".
func proposal(c *clustertest.Site, name string) *v1alpha1.Subscription {
	return &v1alpha1.Subscription{
		ObjectMeta: metav1.ObjectMeta{Namespace: c.Local, Name: name},
		Spec:       &v1alpha1.SubscriptionSpec{Package: name, CatalogSourceNamespace: c.Global, CatalogSource: "shop"},
	}
}

// summary leaves out notes.
func summary(p *Preview) string {
	parts := []string{string(p.Verdict.Outcome) + string(p.Verdict.Reason)}
	for _, change := range p.Difference.Added {
		parts = append(parts, "+"+change.Bundle.Name())
	}
	slices.Sort(parts[1:])
	for _, change := range p.Difference.Dropped {
		parts = append(parts, "-"+change.Bundle.Name())
	}
	for _, d := range p.Difference.Verdicts {
		parts = append(parts, fmt.Sprint(d.Subscription, "=", d.After.Outcome, d.After.Reason))
	}
	for _, f := range p.Findings {
		if f.Severity != resolver.SeverityNote {
			parts = append(parts, fmt.Sprint(f.Subscription, ":", f.Code))
		}
	}
	return strings.Join(parts, " ")
}

func TestPreview(t *testing.T) {
	const (
		oldStore  = `{type: olm.package.required, value: {packageName: store, versionRange: "<2.0.0"}}`
		ownOnly   = "{type: olm.csv.metadata, value: {installModes: [{type: OwnNamespace, supported: true}]}}"
		tooNew    = "{type: olm.csv.metadata, value: {minKubeVersion: 1.999.0, installModes: [{type: AllNamespaces, supported: true}]}}"
		sharedAPI = "{type: olm.gvk, value: {group: example.com, version: v1, kind: Gauge}}"
	)
	c := apiServer.Get(t).Site(t)
	c.AddGroup(c.Local)
	c.AddCatalog(c.Global, "shop", c.Serve(clustertest.Package("store", 2), clustertest.Package("cart", 1, "store"), clustertest.Package("legacy", 1, oldStore),
		clustertest.Package("till", 1, ownOnly), clustertest.Package("future", 1, tooNew), clustertest.Package("gauge", 1, sharedAPI), clustertest.Package("panel", 2)))
	c.Subscribe("cart", c.Global, "shop")
	c.AddCSV(c.Local, "panel.v1", "", "version: 1.0.0")
	c.Subscribe("panel", c.Global, "shop")
	c.Patch(clustertest.Subscription, c.Local, "panel", `{"status": {"installedCSV": "panel.v1", "currentCSV": "panel.v1", "lastUpdated": "2026-01-01T00:00:00Z"}}`)
	elsewhere := c.Namespace()
	c.AddGroup(elsewhere)
	c.AddCSV(elsewhere, "rival.v1", "", "version: 1.0.0, customresourcedefinitions: {owned: [{name: gauges.example.com, kind: Gauge, version: v1}]}")

	pinned := proposal(c, "panel")
	pinned.Annotations = map[string]string{kube.VersionRangeAnnotation: "<2.0.0"}
	noSpec := proposal(c, "empty")
	noSpec.Spec = nil
	catalogs := catalogsOf(c, c.Client)
	for want, proposed := range map[string]*v1alpha1.Subscription{
		"Install":                                      proposal(c, "store"),
		"Install +legacy.v1 +store.v1 -store.v2":       proposal(c, "legacy"),
		"Install +till.v1 till:UnsupportedInstallMode": proposal(c, "till"),
		"Install +future.v1 future:KubeVersion":        proposal(c, "future"),
		"Install +gauge.v1 gauge:APIOwnedElsewhere":    proposal(c, "gauge"),
		"BlockedPackageNotFound carr:PackageNotFound cart:RefusedByOLM panel:RefusedByOLM":          proposal(c, "carr"),
		"BlockedInvalidSubscription empty:InvalidSubscription cart:RefusedByOLM panel:RefusedByOLM": noSpec,
		"HeldOutOfRange -panel.v2 panel:DiffersFromOLM":                                             pinned,
	} {
		given := proposed.DeepCopy()
		preview, err := catalogs.Preview(t.Context(), proposed, PreviewOptions{KubeVersion: "1.34.0"})
		c.Must(err)
		if got := summary(preview); got != want || !reflect.DeepEqual(given, proposed) {
			t.Errorf("%s:\n got %s\nwant %s, and the proposal unchanged", proposed.Name, got, want)
		}
		if works := !strings.Contains(want, ":"); preview.WillWork != works {
			t.Errorf("%s: WillWork is %t", proposed.Name, preview.WillWork)
		}
	}
	for own, want := range map[bool]string{false: "panel.v2", true: "panel.v1"} {
		preview, err := catalogs.Preview(t.Context(), pinned, PreviewOptions{OwnResolver: own})
		if c.Must(err); preview.OLMChoice.Name() != want || preview.WillWork != own {
			t.Errorf("with OwnResolver %t, OLM chooses %s and WillWork is %t", own, preview.OLMChoice.Name(), preview.WillWork)
		}
	}
	mistyped, err := catalogs.Preview(t.Context(), proposal(c, "carr"), PreviewOptions{})
	if c.Must(err); mistyped.OLMChoice != nil || len(mistyped.Remedies) == 0 || mistyped.Remedies[0].Subscription.Package != "cart" {
		t.Errorf("a mistyped package has the choice %v and the remedies %v", mistyped.OLMChoice, mistyped.Remedies)
	}
	for _, unnamed := range []*v1alpha1.Subscription{nil, {}} {
		if _, err := catalogs.Preview(t.Context(), unnamed, PreviewOptions{}); err == nil {
			t.Errorf("%v was previewed", unnamed)
		}
	}
}

func TestPreviewOfSeveralObjects(t *testing.T) {
	const ownOnly = "{type: olm.csv.metadata, value: {installModes: [{type: OwnNamespace, supported: true}]}}"
	c := apiServer.Get(t).Site(t)
	c.AddGroup(c.Local)
	c.AddCatalog(c.Global, "shop", c.Serve(clustertest.Package("till", 1, ownOnly), clustertest.Package("cart", 1)))
	c.Subscribe("cart", c.Global, "shop")
	group := func(name string, targets ...string) client.Object {
		return &operatorsv1.OperatorGroup{ObjectMeta: metav1.ObjectMeta{Namespace: c.Local, Name: name}, Spec: operatorsv1.OperatorGroupSpec{TargetNamespaces: targets}}
	}
	source := func(namespace, address string) client.Object {
		return &v1alpha1.CatalogSource{
			ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: "shop"}, Spec: v1alpha1.CatalogSourceSpec{SourceType: v1alpha1.SourceTypeGrpc, Address: address},
		}
	}
	local := proposal(c, "gauge")
	local.Spec.CatalogSourceNamespace = c.Local
	catalogs := catalogsOf(c, c.Client)
	for name, test := range map[string]struct {
		proposal client.Object
		options  PreviewOptions
		want     string
	}{
		"a second group":         {proposal(c, "till"), PreviewOptions{With: []client.Object{group("own", c.Local)}}, "Install +till.v1 till:TooManyOperatorGroups cart:TooManyOperatorGroups"},
		"another group instead":  {proposal(c, "till"), PreviewOptions{With: []client.Object{group("own", c.Local)}, Delete: []client.Object{group("all")}}, "Install +till.v1"},
		"a catalog of its own":   {local, PreviewOptions{With: []client.Object{source(c.Local, c.Serve(clustertest.Package("gauge", 1)).Address)}}, "Install +gauge.v1"},
		"a subscription deleted": {nil, PreviewOptions{Delete: []client.Object{proposal(c, "cart")}}, " -cart.v1 cart="},
		"a catalog deleted":      {nil, PreviewOptions{Delete: []client.Object{source(c.Global, "")}}, " -cart.v1 cart=BlockedCatalogNotFound cart:CatalogNotFound"},
	} {
		preview, err := catalogs.Preview(t.Context(), test.proposal, test.options)
		if c.Must(err); summary(preview) != test.want || preview.WillWork == strings.Contains(test.want, ":") {
			t.Errorf("%s: WillWork is %t, and\n got %s\nwant %s", name, preview.WillWork, summary(preview), test.want)
		}
	}
}

// addDialAndKnob adds the catalog "shop", whose two packages each provide the kind of their name.
func addDialAndKnob(c *clustertest.Site, group, version string) {
	const api = "{type: olm.gvk, value: {group: %s, version: %s, kind: %s}}"
	c.AddCatalog(c.Global, "shop", c.Serve(
		clustertest.Package("dial", 1, fmt.Sprintf(api, group, version, "Dial")), clustertest.Package("knob", 1, fmt.Sprintf(api, group, version, "Knob"))))
}

// besideANeighbour returns a site with that catalog, and another namespace. Both watch all namespaces.
func besideANeighbour(t *testing.T, group, version string) (c *clustertest.Site, elsewhere string) {
	c = apiServer.Get(t).Site(t)
	c.AddGroup(c.Local)
	addDialAndKnob(c, group, version)
	elsewhere = c.Namespace()
	c.AddGroup(elsewhere)
	return c, elsewhere
}

func TestPreviewSeesTheWholeClusterButFetchesFewCRDs(t *testing.T) {
	c, elsewhere := besideANeighbour(t, "preview.example.com", "v2")
	c.AddCSV(elsewhere, "rival.v1", "", "version: 1.0.0, customresourcedefinitions: {owned: [{name: knobs.preview.example.com, kind: Knob, version: v2}]}")
	c.Createf(`apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: dials.preview.example.com}
spec: {group: preview.example.com, scope: Cluster, names: {kind: Dial, plural: dials}, versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]}`)
	reader := &crdCounter{Reader: c.Client}
	catalogs := catalogsOf(c, reader)
	catalogs.watched = lagging{} // as a cache of other namespaces would be
	for name, want := range map[string]string{"knob": "Install +knob.v1 knob:APIOwnedElsewhere", "dial": "Install +dial.v1 dial:StoredVersionDropped"} {
		preview, err := catalogs.Preview(t.Context(), proposal(c, name), PreviewOptions{})
		if c.Must(err); summary(preview) != want || preview.WillWork {
			t.Errorf("got %s, want %s", summary(preview), want)
		}
	}
	if reader.whole != 2 {
		t.Errorf("two previews fetched %d whole CRDs, and each needs one", reader.whole)
	}
}

func TestPreviewSeesWhatIsPendingOrAnExtensions(t *testing.T) {
	c, elsewhere := besideANeighbour(t, "rivals.example.com", "v1")
	c.Createf(clustertest.Object, "Subscription", elsewhere, "knob", "", "name: knob, source: shop, installPlanApproval: Manual, sourceNamespace: "+c.Global)
	c.Createf(`apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: dials.rivals.example.com, labels: {olm.operatorframework.io/owner-name: dial}}
spec: {group: rivals.example.com, scope: Cluster, names: {kind: Dial, plural: dials}, versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]}`)
	catalogs := catalogsOf(c, c.Client)
	for _, name := range []string{"knob", "dial"} {
		c.Await(func() string { // the CRD's stored versions take a moment
			preview, err := catalogs.Preview(t.Context(), proposal(c, name), PreviewOptions{})
			c.Must(err)
			return fmt.Sprint(preview.WillWork, " ", summary(preview))
		}, fmt.Sprintf("false Install +%s.v1 %[1]s:APIOwnedElsewhere", name))
	}
}

func TestPreviewSeesWhatIsPendingFromAnothersCatalog(t *testing.T) {
	c, elsewhere := besideANeighbour(t, "tenants.example.com", "v1")
	private := c.Serve(clustertest.Package("lever", 1, "{type: olm.gvk, value: {group: tenants.example.com, version: v1, kind: Knob}}"))
	release := private.Hang()
	c.AddCatalog(elsewhere, "private", private)
	c.Createf(clustertest.Object, "Subscription", elsewhere, "lever", "", "name: lever, source: private, sourceNamespace: "+elsewhere)
	catalogs := catalogsOf(c, c.Client)

	preview, err := catalogs.Preview(t.Context(), proposal(c, "knob"), PreviewOptions{})
	if c.Must(err); !preview.WillWork || !slices.ContainsFunc(preview.Findings, func(f finding.Finding) bool {
		return f.Unchecked == finding.APIOwnedElsewhere && strings.Contains(f.Message, "an install in "+elsewhere)
	}) {
		t.Errorf("beside a hung catalog, WillWork is %t, with %+v", preview.WillWork, preview.Findings)
	}
	release()
	c.Await(func() string {
		preview, err := catalogs.Preview(t.Context(), proposal(c, "knob"), PreviewOptions{})
		c.Must(err)
		return fmt.Sprint(preview.WillWork, " ", summary(preview))
	}, "false Install +knob.v1 knob:APIOwnedElsewhere")
}

// labelledByTag stands in for a registry, in which each bundle's Deployment selects its image's tag.
type labelledByTag struct{}

func (labelledByTag) PullBundle(_ context.Context, image string) ([][]byte, error) {
	const csv = "{kind: ClusterServiceVersion, spec: {install: {spec: {deployments: [{name: manager, spec: {selector: {matchLabels: {tag: %s}}}}]}}}}"
	_, tag, _ := strings.Cut(image, ":")
	return [][]byte{fmt.Appendf(nil, csv, tag)}, nil
}

func TestPreviewLooksInsideBundlesThroughAPuller(t *testing.T) {
	c := apiServer.Get(t).Site(t)
	c.AddGroup(c.Local)
	c.AddCatalog(c.Global, "shop", c.Serve(clustertest.Package("panel", 2)))
	older := proposal(c, "panel")
	older.Spec.StartingCSV = "panel.v1"
	catalogs := catalogsOf(c, c.Client)

	blind, err := catalogs.Preview(t.Context(), older, PreviewOptions{})
	if c.Must(err); !blind.WillWork || !slices.ContainsFunc(blind.Findings, func(f finding.Finding) bool { return f.Unchecked == finding.SelectorChanged }) {
		t.Errorf("with no puller, WillWork is %t, with %+v", blind.WillWork, blind.Findings)
	}
	seeing, err := catalogs.Preview(t.Context(), older, PreviewOptions{Puller: labelledByTag{}})
	if c.Must(err); seeing.WillWork || summary(seeing) != "Install +panel.v1 panel:SelectorChanged" {
		t.Errorf("with one, WillWork is %t, with %s", seeing.WillWork, summary(seeing))
	}
}

// deadlines counts the requests that it passes on, by whether they have a deadline.
type deadlines struct {
	client.Reader
	with, without atomic.Int64
}

func (r *deadlines) count(ctx context.Context) {
	if _, ok := ctx.Deadline(); ok {
		r.with.Add(1)
	} else {
		r.without.Add(1)
	}
}

func (r *deadlines) Get(ctx context.Context, key client.ObjectKey, object client.Object, options ...client.GetOption) error {
	r.count(ctx)
	return r.Reader.Get(ctx, key, object, options...)
}

func (r *deadlines) List(ctx context.Context, list client.ObjectList, options ...client.ListOption) error {
	r.count(ctx)
	return r.Reader.List(ctx, list, options...)
}

func TestPreviewGivesEveryRequestADeadline(t *testing.T) {
	c := apiServer.Get(t).Site(t)
	c.AddGroup(c.Local)
	addDialAndKnob(c, "deadlines.example.com", "v1")
	reader := &deadlines{Reader: c.Client}
	_, err := catalogsOf(c, reader).Preview(t.Context(), proposal(c, "dial"), PreviewOptions{})
	if c.Must(err); reader.with.Load() == 0 || reader.without.Load() > 0 {
		t.Errorf("%d requests had a deadline, and %d had none", reader.with.Load(), reader.without.Load())
	}
}

func TestPreviewReadsACatalogAsItWouldBe(t *testing.T) {
	c := apiServer.Get(t).Site(t)
	c.AddGroup(c.Local)
	content := func(pkg string) *corev1.ConfigMap {
		return &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: c.Global, Name: "content"}, Data: map[string]string{
			"customResourceDefinitions": "[]", "packages": fmt.Sprintf("[{packageName: %s, channels: [{name: stable, currentCSV: %[1]s.v1}]}]", pkg),
			"clusterServiceVersions": fmt.Sprintf("[{apiVersion: operators.coreos.com/v1alpha1, kind: ClusterServiceVersion, metadata: {name: %s.v1}, spec: {version: 1.0.0}}]", pkg),
		}}
	}
	c.Must(c.Client.Create(t.Context(), content("cart")))
	c.Createf(clustertest.Object, "CatalogSource", c.Global, "shop", "", "sourceType: configmap, configMap: content")
	c.Subscribe("cart", c.Global, "shop")
	catalogs := catalogsOf(c, c.Client)
	for want, options := range map[string]PreviewOptions{
		"":                        {With: []client.Object{content("cart")}},
		"cart:PackageNotFound":    {With: []client.Object{content("till")}},
		"cart:CatalogUnavailable": {Delete: []client.Object{content("cart")}},
	} {
		preview, err := catalogs.Preview(t.Context(), nil, options)
		if c.Must(err); !strings.Contains(summary(preview), want) || preview.WillWork != (want == "") {
			t.Errorf("WillWork is %t, with %q; want %q", preview.WillWork, summary(preview), want)
		}
	}
}

func TestPreviewTakesNoOldPodForANewImage(t *testing.T) {
	catalogs := NewCatalogs(nil, CatalogOptions{Sources: Sources{OLMPods: true}})
	defer catalogs.Close()
	var stored kube.Objects
	source := &v1alpha1.CatalogSource{
		ObjectMeta: metav1.ObjectMeta{Namespace: "olm", Name: "shop"}, Spec: v1alpha1.CatalogSourceSpec{SourceType: v1alpha1.SourceTypeGrpc, Image: "registry.example/shop:1"},
		Status: v1alpha1.CatalogSourceStatus{RegistryServiceStatus: &v1alpha1.RegistryServiceStatus{ServiceName: "shop", ServiceNamespace: "olm", Port: "50051"}},
	}
	stored.Add(source)
	edited := source.DeepCopy()
	edited.Spec.Image = "registry.example/shop:2"
	views := catalogs.readProposed(t.Context(), &stored, check.Proposal{Apply: []runtime.Object{edited}})
	if len(views) != 1 || !strings.Contains(fmt.Sprint(views[0].Err), "has not started a pod") {
		t.Errorf("got %+v", views)
	}
}

// crdCounter counts the CRDs that are read with their specs.
type crdCounter struct {
	client.Reader
	whole int
}

func (r *crdCounter) Get(ctx context.Context, key client.ObjectKey, object client.Object, options ...client.GetOption) error {
	if object.GetObjectKind().GroupVersionKind() == crdKind {
		r.whole++
	}
	return r.Reader.Get(ctx, key, object, options...)
}

func (r *crdCounter) List(ctx context.Context, list client.ObjectList, options ...client.ListOption) error {
	err := r.Reader.List(ctx, list, options...)
	if whole, ok := list.(*unstructured.UnstructuredList); ok && whole.GetKind() == crdKind.Kind+"List" {
		r.whole += len(whole.Items)
	}
	return err
}

func TestPreviewShowsAnOtherThatItMoves(t *testing.T) {
	c := apiServer.Get(t).Site(t)
	c.AddGroup(c.Local)
	c.AddCatalog(c.Global, "shop", c.Serve(clustertest.Package("store", 2),
		clustertest.Package("legacy", 1, `{type: olm.package.required, value: {packageName: store, versionRange: "<2.0.0"}}`)))
	c.Subscribe("store", c.Global, "shop")
	preview, err := catalogsOf(c, c.Client).Preview(t.Context(), proposal(c, "legacy"), PreviewOptions{})
	c.Must(err)
	if got, want := summary(preview), "Install +legacy.v1 +store.v1 -store.v2 store=Install store:Conflict"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestPreviewWaitsOnlyForCatalogsInSight(t *testing.T) {
	c := apiServer.Get(t).Site(t)
	catalogs, hung := catalogsOf(c, c.Client), c.Serve(clustertest.Package("cart", 1))
	release := hung.Hang()
	c.AddCatalog(c.Global, "shop", hung)
	c.AddGroup(c.Local)
	hurried, cancel := context.WithTimeout(t.Context(), 4*time.Second)
	defer cancel()
	preview, err := catalogs.Preview(hurried, proposal(c, "cart"), PreviewOptions{})
	if hurried.Err() == nil && (err != nil || preview.Verdict.Reason != resolver.ReasonCatalogUnavailable) {
		t.Errorf("with a deadline, got %+v and the error %v", preview, err)
	}

	// This namespace is blind to the hung catalog, and to one in another namespace.
	blind := proposal(c, "gauge")
	blind.Namespace = c.Namespace()
	blind.Spec.CatalogSourceNamespace = blind.Namespace
	c.Createf(`apiVersion: operators.coreos.com/v1
kind: OperatorGroup
metadata: {namespace: %s, name: all, annotations: {olm.operatorframework.io/exclude-global-namespace-resolution: "true"}}`, blind.Namespace)
	c.AddCatalog(blind.Namespace, "shop", c.Serve(clustertest.Package("gauge", 1)))
	preview, err = catalogs.Preview(t.Context(), blind, PreviewOptions{})
	if c.Must(err); summary(preview) != "Install +gauge.v1" {
		t.Errorf("beside a hung catalog, got %s", summary(preview))
	}

	time.AfterFunc(100*time.Millisecond, release)
	preview, err = catalogs.Preview(t.Context(), proposal(c, "cart"), PreviewOptions{})
	if c.Must(err); summary(preview) != "Install +cart.v1" {
		t.Errorf("after waiting, got %s", summary(preview))
	}
}

// lagging stands for informers that have seen nothing yet.
type lagging struct{ client.Reader }

func (lagging) List(context.Context, client.ObjectList, ...client.ListOption) error { return nil }

func TestPreviewSeesWhatWasAppliedJustBefore(t *testing.T) {
	c := apiServer.Get(t).Site(t)
	catalogs := catalogsOf(c, c.Client)
	catalogs.watched = lagging{}
	c.AddGroup(c.Local)
	c.AddCatalog(c.Global, "shop", c.Serve(clustertest.Package("cart", 1)))
	preview, err := catalogs.Preview(t.Context(), proposal(c, "cart"), PreviewOptions{})
	if c.Must(err); summary(preview) != "Install +cart.v1" {
		t.Errorf("got %s", summary(preview))
	}
}

func TestPreviewSaysWhatItMayNotRead(t *testing.T) {
	c := apiServer.Get(t).Site(t)
	c.AddCatalog(c.Global, "shop", c.Serve(clustertest.Package("cart", 1, "{type: olm.gvk, value: {group: example.com, version: v1, kind: Cart}}")))
	c.AddCSV(c.Local, "old.v1", "", "version: 1.0.0")
	for _, namespace := range []string{c.Local, c.Global} {
		c.Createf(`apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {namespace: %[1]s, name: tenant}
rules: [{apiGroups: [operators.coreos.com], resources: ["*"], verbs: [list]}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {namespace: %[1]s, name: tenant}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: tenant}
subjects: [{kind: User, name: tenant}]`, namespace)
	}
	config, _ := c.User(t, "tenant")
	tenant, err := client.New(config, client.Options{})
	c.Must(err)
	catalogs := catalogsOf(c, tenant)
	informers, err := ctrlcache.New(config, ctrlcache.Options{})
	c.Must(err)
	catalogs.watched = informers // they would never sync, and fail at once since they are not started
	c.Await(func() string {
		preview, err := catalogs.Preview(t.Context(), proposal(c, "cart"), PreviewOptions{})
		if err != nil {
			return err.Error() // the bindings take a moment
		}
		got := []string{summary(preview)}
		for _, f := range preview.Findings {
			got = append(got, fmt.Sprint("unchecked:", f.Unchecked))
		}
		return strings.Join(got, " ")
	}, "Install +cart.v1 cart:NoOperatorGroup unchecked:", "unchecked:APIOwnedElsewhere", "unchecked:StoredVersionDropped")
	if slices.ContainsFunc(c.Requests(t, "tenant"), clustertest.Request.IsWrite) {
		t.Error("a preview wrote to the cluster")
	}
}

package kube_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/operator-framework/api/pkg/operators/v1alpha1"

	"github.com/bulkhead/bulkhead/catalog"
)

func checkPlans(t *testing.T, what string, plans []*v1alpha1.InstallPlan, want string) {
	t.Helper()
	var got []string
	for _, p := range plans {
		got = append(got, fmt.Sprint(p.Spec.ClusterServiceVersionNames, " ", p.Spec.Approval, " ", p.Spec.Approved, " ", p.Status.Phase))
	}
	if strings.Join(got, "; ") != want {
		t.Fatalf("%s:\n got %s\nwant %s", what, strings.Join(got, "; "), want)
	}
}

func TestPlanForEachGroup(t *testing.T) {
	s := newSite(t, releases("cart", 1, "store"), releases("till", 1, "store"), releases("store", 1), releases("gauge", 2))
	s.install("gauge.v1", "")
	s.subscribe("gauge")
	s.subscribe("cart")
	s.subscribe("till").Spec.InstallPlanApproval = v1alpha1.ApprovalManual
	out := s.reconcile()
	checkPlans(t, "plans", out.InstallPlans, "[gauge.v2] Automatic true Installing; [store.v1 cart.v1 till.v1] Manual false RequiresApproval")

	lookup := out.InstallPlans[0].Status.BundleLookups[0]
	got := fmt.Sprintln(lookup.Path, lookup.Identifier, lookup.Replaces, lookup.CatalogSourceRef.Namespace, lookup.CatalogSourceRef.Name, len(lookup.Conditions), lookup.Properties)
	if want := `example.com/gauge:v2 gauge.v2 gauge.v1 olm main 2 {"properties":[{"type":"olm.package","value":{"packageName":"gauge","version":"2.0.0"}}]}` + "\n"; got != want {
		t.Errorf("lookup:\n got %swant %s", got, want)
	}

	plan, generated := out.InstallPlans[1], out.Deferred[0]
	want := &v1alpha1.SubscriptionSpec{
		CatalogSource: "main", CatalogSourceNamespace: "olm", Package: "store", Channel: "stable", StartingCSV: "store.v1", InstallPlanApproval: "Automatic",
	}
	if !cmp.Equal(generated.Spec, want) || generated.Name != "store-stable-main-olm" || generated.Annotations["olm.generated-by"] != plan.Name {
		t.Errorf("generated %s", s.encode(generated))
	}
	var step v1alpha1.Subscription
	if err := json.Unmarshal([]byte(plan.Status.Plan[0].Resource.Manifest), &step); err != nil || !cmp.Equal(&step, generated) || len(plan.OwnerReferences) != 2 {
		t.Errorf("error %v in plan %s", err, s.encode(plan))
	}

	s.subscriptions = append(s.subscriptions, generated)
	if again := s.reconcile(); !cmp.Equal(again.InstallPlans, out.InstallPlans) || again.Withdrawn != nil || again.Deferred != nil || again.Abandoned != nil {
		t.Errorf("creating the generated subscription gave %s", s.encode(again))
	}
	s.options.InstallPlans = nil
	if abandoned := s.output().Abandoned; len(abandoned) != 1 || abandoned[0].Name != generated.Name || out.Generated != nil {
		t.Errorf("without its plan, %s are abandoned; before approval, %s were to be created", s.encode(abandoned), s.encode(out.Generated))
	}
}

func TestPlanIsManualForABlockedSubscriptionsPackage(t *testing.T) {
	s := newSite(t, releases("cart", 1, "store"), releases("store", 1))
	s.subscribe("cart")
	checkPlans(t, "plans", s.reconcile().InstallPlans, "[store.v1 cart.v1] Automatic true Installing")
	store := s.subscribe("store")
	store.Spec.Channel, store.Spec.InstallPlanApproval = "absent", v1alpha1.ApprovalManual
	out := s.reconcile()
	checkPlans(t, "plans", out.InstallPlans, "[store.v1 cart.v1] Manual false RequiresApproval")
	checkPlans(t, "withdrawn", out.Withdrawn, "[store.v1 cart.v1] Automatic true Installing")
}

// oneBundle declares the package cart, with the bundle cart.v1.
func oneBundle(image string, manifests ...string) func(*catalog.Builder) {
	return func(b *catalog.Builder) {
		bundle := catalog.BundleSpec{Package: "cart", Name: "cart.v1", Version: "1.0.0", Image: image}
		for _, manifest := range manifests {
			bundle.Manifests = append(bundle.Manifests, []byte(manifest))
		}
		b.AddBundle(bundle)
		b.AddPackage(catalog.PackageSpec{Name: "cart", DefaultChannel: "stable"})
		b.AddChannel(catalog.ChannelSpec{Package: "cart", Name: "stable", Entries: []catalog.EntrySpec{{Name: "cart.v1", Replaces: "cart.v0"}}})
	}
}

const inlineCSV = "apiVersion: operators.coreos.com/v1alpha1\nkind: ClusterServiceVersion\nmetadata: {name: cart.v1, namespace: placeholder}\nspec: {replaces: other}"

func TestPlanNameFollowsContent(t *testing.T) {
	name := func(content ...func(*catalog.Builder)) string {
		s := newSite(t, content...)
		s.subscribe("cart")
		return s.reconcile().InstallPlans[0].Name
	}
	first := name(oneBundle("example.com/a"))
	if want := "install-5e58aa3e89fee7f7"; first != want || name(oneBundle("example.com/a"), releases("gauge", 1)) != want {
		t.Errorf("name = %s, want %s whatever else the catalog holds; a new name would replace every pending plan", first, want)
	}
	if first == name(oneBundle("example.com/b")) || name(oneBundle("", inlineCSV)) == name(oneBundle("", inlineCSV+"\nextra: 1")) {
		t.Error("different content has the same name")
	}
}

func TestPlanStepsFromManifests(t *testing.T) {
	s := newSite(t, oneBundle("", `{"apiVersion": "v1", "kind": "Service", "metadata": {"name": "cart"}}`,
		"apiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition\nmetadata: {name: carts.example.com}", inlineCSV))
	s.subscribe("cart")
	status := s.reconcile().InstallPlans[0].Status
	var got []string
	for _, step := range status.Plan {
		got = append(got, step.String())
	}
	if diff := cmp.Diff([]string{
		"cart.v1: cart.v1[operators.coreos.com/v1alpha1/ClusterServiceVersion (main/olm)] (Unknown)",
		"cart.v1: carts.example.com[apiextensions.k8s.io/v1/CustomResourceDefinition (main/olm)] (Unknown)",
		"cart.v1: cart[/v1/Service (main/olm)] (Unknown)",
	}, got); diff != "" || status.BundleLookups != nil {
		t.Fatalf("lookups %v, steps:\n%s", status.BundleLookups, diff)
	}
	var csv v1alpha1.ClusterServiceVersion
	err := json.Unmarshal([]byte(status.Plan[0].Resource.Manifest), &csv)
	if err != nil || csv.Namespace != "shop" || csv.Spec.Replaces != "cart.v0" || !strings.Contains(csv.Annotations["operatorframework.io/properties"], `"packageName":"cart"`) {
		t.Errorf("error %v in %s", err, status.Plan[0].Resource.Manifest)
	}
}

func TestPlanFailsOnUnusableManifests(t *testing.T) {
	for manifest, want := range map[string]string{
		"plain text":                        "manifest 1 is not a Kubernetes object",
		"kind: Secret\nmetadata: {name: s}": "no ClusterServiceVersion",
		"kind: ClusterServiceVersion\nmetadata: {name: cart.v1}\nspec: 1": ".spec is not a map",
	} {
		s := newSite(t, oneBundle("", manifest))
		cart := s.subscribe("cart")
		checkPlans(t, manifest, s.expect(cart, "UpgradeFailed cart.v1/ [InstallPlanFailed:InstallPlanFailed]").InstallPlans, "[cart.v1] Automatic true Failed")
		if message := cart.Status.GetCondition(v1alpha1.SubscriptionInstallPlanFailed).Message; !strings.Contains(message, want) {
			t.Errorf("got %q, want %q", message, want)
		}
		s.offer("main", oneBundle("", inlineCSV))
		s.expect(cart, "UpgradePending cart.v1/ []")
	}
}

func TestPlanStandsWhileItIsApplied(t *testing.T) {
	for _, approval := range []v1alpha1.Approval{v1alpha1.ApprovalAutomatic, v1alpha1.ApprovalManual} {
		s := newSite(t, releases("cart", 1, "store"), releases("store", 1))
		s.subscribe("cart").Spec.InstallPlanApproval = approval
		plan := s.reconcile().InstallPlans[0]

		// It was approved before its status could be written.
		plan.Spec.Approved, plan.Status = true, v1alpha1.InstallPlanStatus{}
		want := fmt.Sprintf("[store.v1 cart.v1] %s true Installing", approval)
		checkPlans(t, "approved", s.reconcile().InstallPlans, want)
		s.install("store.v1", "")
		checkPlans(t, "half applied", s.reconcile().InstallPlans, want)
		s.install("cart.v1", "")
		checkPlans(t, "applied", s.reconcile().InstallPlans, "")
		checkPlans(t, "stored", s.options.InstallPlans, want)

		s.options.InstallPlans[0].Status.Phase, s.csvs = v1alpha1.InstallPlanPhaseComplete, nil
		out := s.reconcile()
		if again := out.InstallPlans[0]; again.Name != plan.Name+"-2" || again.Spec.Approved != (approval == v1alpha1.ApprovalAutomatic) || out.Withdrawn != nil {
			t.Errorf("a reinstall gave %s", s.encode(out))
		}
	}
}

func TestPlanWithdrawal(t *testing.T) {
	s := newSite(t, releases("cart", 1), releases("gauge", 1), releases("till", 1))
	s.subscribe("cart").Spec.InstallPlanApproval = v1alpha1.ApprovalManual
	gauge := s.subscribe("gauge")
	s.subscribe("till").Spec.InstallPlanApproval = v1alpha1.ApprovalManual
	s.reconcile().InstallPlans[0].Spec.Approved = true
	s.options.InstallPlans = append(s.options.InstallPlans, new(v1alpha1.InstallPlan)) // another program's

	s.offer("main")
	out := s.expect(gauge, " / ["+alertUnsolved+"]")
	if len(out.Withdrawn) != 2 || gauge.Status.InstallPlanRef != nil {
		t.Errorf("got %s", s.encode(out))
	}
	checkPlans(t, "stored", s.options.InstallPlans, "[cart.v1] Manual true RequiresApproval; []  false ")
}

package kube_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	"sigs.k8s.io/yaml"

	"github.com/bulkhead/bulkhead/catalog"
)

const alertUndecided = "ResolutionFailed:ErrorPreventedResolution"

func TestStatusHasTheFieldsThatOLMsClientsRead(t *testing.T) {
	s := newSite(t, releases("cart", 1))
	cart := s.subscribe("cart")
	cart.Spec.InstallPlanApproval = v1alpha1.ApprovalManual
	for generation := 1; generation <= 2; generation++ {
		s.offer("main", releases("cart", generation))
		plan := s.reconcile().InstallPlans[0]
		plan.UID = "uid"
		s.reconcile()
		status := cart.Status
		got := fmt.Sprintln(status.Install.Name, status.Install.UID, status.InstallPlanRef.UID, status.InstallPlanGeneration, plan.Spec.Generation,
			status.GetCondition(v1alpha1.SubscriptionInstallPlanPending).Reason)
		if want := fmt.Sprintln(plan.Name, "uid uid", generation, generation, "RequiresApproval"); got != want {
			t.Errorf("got %swant %s", got, want)
		}
	}
}

func (s *site) record(subscription *v1alpha1.Subscription, status string) {
	s.Helper()
	if err := yaml.UnmarshalStrict([]byte(status), &subscription.Status); err != nil {
		s.Fatal(err)
	}
}

func TestStatusClearsWhatOLMLeft(t *testing.T) {
	const left = `
state: UpgradePending
currentCSV: %s.v1
installPlanGeneration: 4
installPlanRef: {name: install-abcde, uid: old}
installplan: {apiVersion: operators.coreos.com/v1alpha1, kind: InstallPlan, name: install-abcde, uuid: old}
conditions:
  - {type: InstallPlanPending, status: "True", reason: RequiresApproval}
  - {type: InstallPlanMissing, status: "True"}
  - {type: InstallPlanFailed, status: "True"}
  - {type: BundleUnpacking, status: "True"}
  - {type: BundleUnpackFailed, status: "True"}
  - {type: ResolutionBlocked, status: "True"}`
	s := newSite(t, releases("cart", 1), releases("gauge", 1))
	s.install("gauge.v1", "")
	cart, gauge, gone := s.subscribe("cart"), s.subscribe("gauge"), s.subscribe("gone")
	for _, subscription := range s.subscriptions {
		s.record(subscription, fmt.Sprintf(left, subscription.Name))
	}
	plan := s.expect(cart, "UpgradePending cart.v1/ []").InstallPlans[0]
	s.expect(gauge, "AtLatestKnown gauge.v1/gauge.v1 []")
	s.expect(gone, " / ["+alertUnsolved+"]")
	if cart.Status.Install.Name != plan.Name || cart.Status.InstallPlanRef.UID != "" || cart.Status.InstallPlanGeneration != 5 {
		t.Errorf("the new plan did not replace OLM's: %s", s.encode(cart.Status))
	}
	if gauge.Status.Install == nil || gone.Status.Install != nil || gone.Status.InstallPlanRef != nil {
		t.Errorf("want only the plan that was applied: %s", s.encode(s.subscriptions[1:]))
	}

	// What an applier says of the present plan is not OLM's.
	cart.Status.SetCondition(v1alpha1.SubscriptionCondition{Type: v1alpha1.SubscriptionBundleUnpacking, Status: "True", Reason: "Pulling"})
	s.expect(cart, "UpgradePending cart.v1/ [BundleUnpacking:Pulling]")
}

func TestHealthyStatusFromOLMIsLeftAlone(t *testing.T) {
	s := newSite(t, releases("cart", 1), func(b *catalog.Builder) {
		b.AddDeprecation(catalog.Deprecation{Package: "cart", Message: "use trolley\n"})
		b.AddProblem(catalog.Problem{Package: "cart", Message: "odd icon", Harmless: true})
	})
	s.offer("extra")
	s.install("cart.v1", "")
	cart := s.subscribe("cart")
	s.record(cart, `
state: AtLatestKnown
currentCSV: cart.v1
installedCSV: cart.v1
installPlanGeneration: 1
installPlanRef: {name: install-abcde, uid: old, resourceVersion: "3"}
installplan: {apiVersion: operators.coreos.com/v1alpha1, kind: InstallPlan, name: install-abcde, uuid: old}
lastUpdated: "2025-01-01T00:00:00Z"
catalogHealth:
  - {catalogSourceRef: {namespace: olm, name: main, resourceVersion: "1"}, healthy: true, lastUpdated: "2025-01-01T00:00:00Z"}
  - {catalogSourceRef: {namespace: olm, name: extra, resourceVersion: "2"}, healthy: true, lastUpdated: "2025-01-01T00:00:00Z"}
conditions:
  - {type: CatalogSourcesUnhealthy, status: "False", reason: CatalogSourcesAdded, message: all available catalogsources are healthy}
  - {type: Deprecated, status: "True", message: "olm.package/cart: use trolley\n"}
  - {type: PackageDeprecated, status: "True", message: "olm.package/cart: use trolley\n"}`)
	before := s.encode(cart.Status)
	if diff := cmp.Diff(before, s.encode(s.reconcile().Subscriptions[0].Status)); diff != "" {
		t.Errorf("the status changed (-OLM's +ours):\n%s", diff)
	}
}

func TestSeriesOfPlansIsBounded(t *testing.T) {
	s := newSite(t, releases("cart", 1, "store"), releases("store", 1))
	cart := s.subscribe("cart")
	for range 20 {
		s.reconcile().InstallPlans[0].Status.Phase = v1alpha1.InstallPlanPhaseComplete
	}
	out := s.expect(cart, "UpgradeFailed cart.v1/ [InstallPlanFailed:InstallPlansIneffective]")
	last, message := out.InstallPlans[0].Name, cart.Status.GetCondition(v1alpha1.SubscriptionInstallPlanFailed).Message
	if len(s.options.InstallPlans) != 5 || !strings.HasSuffix(last, "-5") || !strings.Contains(message, "delete "+last) || out.Generated != nil {
		t.Fatalf("%d plans end in %s, with the message %q and %d generated subscriptions", len(s.options.InstallPlans), last, message, len(out.Generated))
	}

	// A series could once grow longer, and its pending plan still stands.
	longer := out.InstallPlans[0].DeepCopy()
	longer.Name, longer.Status.Phase = strings.TrimSuffix(last, "5")+"6", v1alpha1.InstallPlanPhaseInstalling
	s.options.InstallPlans = append(s.options.InstallPlans, longer)
	if got := s.expect(cart, "UpgradePending cart.v1/ []").InstallPlans[0].Name; got != longer.Name {
		t.Errorf("the plan is %s, want %s", got, longer.Name)
	}

	s.options.InstallPlans = s.options.InstallPlans[:4]
	if got := s.expect(cart, "UpgradePending cart.v1/ []").InstallPlans[0].Name; got != last {
		t.Errorf("after deleting %s, the plan is %s", last, got)
	}
}

func TestLackOfTimeChangesNoPlan(t *testing.T) {
	s := newSite(t, releases("cart", 1, "store"), releases("till", 1, "store"), releases("store", 1), releases("gauge", 1))
	cart, till := s.subscribe("cart"), s.subscribe("till")
	generated := s.reconcile().Generated[0]
	s.subscriptions = append(s.subscriptions, generated)
	plan := s.reconcile().InstallPlans[0]

	// With cart standing still, the others would make a smaller plan.
	s.undecided = "cart"
	gauge := s.subscribe("gauge")
	out := s.expect(cart, "UpgradePending cart.v1/ ["+alertUndecided+"]")
	s.expect(till, "UpgradePending till.v1/ []")
	s.expect(gauge, "UpgradePending gauge.v1/ []")
	checkPlans(t, "wanted", out.InstallPlans, "[gauge.v1] Automatic true Installing")
	if out.Withdrawn != nil || out.Abandoned != nil || till.Status.InstallPlanRef.Name != plan.Name || cart.Status.InstallPlanRef.Name != plan.Name {
		t.Errorf("the plan did not stand: %s", s.encode(out))
	}

	s.undecided = ""
	s.expect(cart, "UpgradePending cart.v1/ []")
	if len(s.options.InstallPlans) != 2 {
		t.Errorf("there are %d plans, want 2", len(s.options.InstallPlans))
	}
}

func TestUndecidedKeepsNoPlanThatIsNoLongerAskedFor(t *testing.T) {
	s := newSite(t, releases("cart", 1), releases("gauge", 2), releases("dial", 1))
	cart, gauge := s.subscribe("cart"), s.subscribe("gauge")
	s.reconcile()
	s.undecided = "cart"
	gauge.Spec.Package = "dial"
	checkPlans(t, "withdrawn", s.expect(gauge, "UpgradePending dial.v1/ []").Withdrawn, "[gauge.v2] Automatic true Installing")
	s.expect(cart, "UpgradePending cart.v1/ ["+alertUndecided+"]")
}

func TestUndecidedWithNoPlanHoldsNoOther(t *testing.T) {
	s := newSite(t, releases("cart", 1), releases("gauge", 1))
	s.undecided = "cart"
	cart, gauge := s.subscribe("cart"), s.subscribe("gauge")
	s.expect(cart, " / ["+alertUndecided+"]")
	s.offer("main", releases("cart", 1), releases("gauge", 2))
	checkPlans(t, "withdrawn", s.expect(gauge, "UpgradePending gauge.v2/ []").Withdrawn, "[gauge.v1] Automatic true Installing")
}

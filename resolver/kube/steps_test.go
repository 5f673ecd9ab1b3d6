package kube_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	corev1 "k8s.io/api/core/v1"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/resolver"
	"github.com/bulkhead/bulkhead/resolver/kube"
)

func TestPlanGrantsWhatTheCSVAsks(t *testing.T) {
	const csv = `
apiVersion: operators.coreos.com/v1alpha1
kind: ClusterServiceVersion
metadata: {name: cart.v1}
spec:
  install:
    strategy: deployment
    spec:
      permissions:
      - {serviceAccountName: cart, rules: [{apiGroups: [""], resources: [pods], verbs: [get]}]}
      - {serviceAccountName: default, rules: [{apiGroups: [""], resources: [pods], verbs: [list]}]}
      clusterPermissions:
      - {serviceAccountName: cart, rules: [{apiGroups: [""], resources: [nodes], verbs: [get]}]}
`
	s := newSite(t, oneBundle("", csv, "apiVersion: v1\nkind: Secret\nmetadata: {name: key}", strings.Replace(csv, "cart.v1", "stowaway.v1", 1)))
	s.subscribe("cart")
	var got []string
	for _, step := range s.reconcile().InstallPlans[0].Status.Plan {
		var manifest struct{ Kind string }
		if err := json.Unmarshal([]byte(step.Resource.Manifest), &manifest); err != nil || manifest.Kind != strings.TrimPrefix(step.Resource.Kind, "Bundle") {
			t.Errorf("error %v in the manifest of %s", err, step)
		}
		got = append(got, step.Resource.Kind+" "+step.Resource.Name)
	}
	// The peer module compares such names with those that OLM gives.
	want := []string{
		"ClusterServiceVersion cart.v1",
		"BundleSecret key",
		"ServiceAccount cart",
		"Role cart.v1-cart-arxh4ButckUuUw2TUkq7ti0D8qRqYigSdTKNTc",
		"RoleBinding cart.v1-cart-arxh4ButckUuUw2TUkq7ti0D8qRqYigSdTKNTc",
		"Role cart.v1-default-5lzXIm6wKVF2TpnrJCSrq3smQrDQ7EKHpA4Cuf",
		"RoleBinding cart.v1-default-5lzXIm6wKVF2TpnrJCSrq3smQrDQ7EKHpA4Cuf",
		"ClusterRole cart.v1-3KnPSi9Z2mziILAAKFKxFZ59zTHqPTFdIfZ3iz",
		"ClusterRoleBinding cart.v1-3KnPSi9Z2mziILAAKFKxFZ59zTHqPTFdIfZ3iz",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("steps (-want +got):\n%s", diff)
	}
}

// rounds stands in for OLM's catalog operator until Steps returns nothing, and describes each answer.
func (s *site) rounds() (answers []string) {
	s.Helper()
	for range 20 {
		var objects kube.Objects
		for _, subscription := range s.subscriptions {
			if status := &subscription.Status; slices.ContainsFunc(s.csvs, func(csv *v1alpha1.ClusterServiceVersion) bool { return csv.Name == status.CurrentCSV }) {
				status.InstalledCSV = status.CurrentCSV
			}
			objects.Add(subscription)
		}
		for _, csv := range s.csvs {
			objects.Add(csv)
		}
		for _, plan := range s.options.InstallPlans {
			objects.Add(plan)
		}
		request := objects.Request("shop", s.views, "olm")
		request.OnOutage = resolver.OutageHold
		result, err := resolver.Resolve(s.Context(), request)
		if err != nil {
			s.Fatal(err)
		}
		s.options.Now = s.options.Now.Add(time.Hour)
		before := s.encode(s.subscriptions)
		steps, lookups, updated := objects.Steps(request, result, s.options.Now)
		if s.encode(s.subscriptions) != before {
			s.Error("Steps modified its input")
		}
		if len(steps)+len(lookups)+len(updated) == 0 {
			return answers
		}
		answers = append(answers, describeAnswer(steps, lookups, updated))
		var plan *corev1.ObjectReference
		if len(lookups) > 0 {
			plan = &corev1.ObjectReference{Name: s.planAsOLM(lookups).Name}
		}
		for _, u := range updated {
			if plan != nil {
				u.Status.InstallPlanRef = plan
			}
			u.Status.RemoveConditions(v1alpha1.SubscriptionResolutionFailed)
			s.subscriptions[slices.IndexFunc(s.subscriptions, func(old *v1alpha1.Subscription) bool { return old.Name == u.Name })].Status = u.Status
		}
	}
	s.Fatalf("the answers do not end: %q", answers)
	return nil
}

// planAsOLM makes the next plan, and keeps the latest five.
func (s *site) planAsOLM(lookups []v1alpha1.BundleLookup) *v1alpha1.InstallPlan {
	plan, plans := new(v1alpha1.InstallPlan), s.options.InstallPlans
	if plan.Spec.Generation = 1; len(plans) > 0 {
		plan.Spec.Generation += plans[len(plans)-1].Spec.Generation
	}
	plan.Namespace, plan.Name = "shop", fmt.Sprint("plan", plan.Spec.Generation)
	plan.Spec.Approved, plan.Status.Phase, plan.Status.BundleLookups = true, v1alpha1.InstallPlanPhaseInstalling, lookups
	if slices.ContainsFunc(s.subscriptions, func(sub *v1alpha1.Subscription) bool { return sub.Spec.InstallPlanApproval == v1alpha1.ApprovalManual }) {
		plan.Spec.Approved, plan.Status.Phase = false, v1alpha1.InstallPlanPhaseRequiresApproval
	}
	for _, lookup := range lookups {
		plan.Spec.ClusterServiceVersionNames = append(plan.Spec.ClusterServiceVersionNames, lookup.Identifier)
	}
	plans = append(plans, plan)
	s.options.InstallPlans = plans[max(0, len(plans)-5):]
	return plan
}

// applyAsOLM approves a subscription's plan, and completes it.
func (s *site) applyAsOLM(subscription *v1alpha1.Subscription) {
	plan := s.options.InstallPlans[slices.IndexFunc(s.options.InstallPlans, func(p *v1alpha1.InstallPlan) bool { return p.Name == subscription.Status.InstallPlanRef.Name })]
	plan.Spec.Approved, plan.Status.Phase = true, v1alpha1.InstallPlanPhaseComplete
	for _, lookup := range plan.Status.BundleLookups {
		s.install(lookup.Identifier, lookup.Replaces).Annotations["operatorframework.io/properties"] = lookup.Properties
	}
}

func (s *site) subscribeManually(name string) *v1alpha1.Subscription {
	subscription := s.subscribe(name)
	subscription.Spec.InstallPlanApproval = v1alpha1.ApprovalManual
	return subscription
}

func describeAnswer(steps []*v1alpha1.Step, lookups []v1alpha1.BundleLookup, updated []*v1alpha1.Subscription) string {
	var parts []string
	for _, lookup := range lookups {
		parts = append(parts, "unpack "+lookup.Identifier)
	}
	for _, step := range steps {
		parts = append(parts, "create "+step.Resource.Name)
	}
	for _, u := range updated {
		words := []string{fmt.Sprintf("%s=%s/%s", u.Name, u.Status.CurrentCSV, u.Status.InstalledCSV)}
		for _, c := range u.Status.Conditions {
			words = append(words, fmt.Sprintf("%s:%s", c.Type, c.Reason))
		}
		parts = append(parts, strings.Join(words, " "))
	}
	return strings.Join(parts, ", ")
}

func (s *site) expectRounds(want ...string) {
	s.Helper()
	if diff := cmp.Diff(want, s.rounds()); diff != "" {
		s.Errorf("answers (-want +got):\n%s", diff)
	}
}

func TestStepsKeepABlockedSubscriptionOutOfThePlan(t *testing.T) {
	s := newSite(t, releases("cart", 1, "store"), releases("store", 1))
	s.subscribe("cart")
	s.subscribe("gauge")
	s.expectRounds("gauge=/ ResolutionBlocked:PackageNotFound", "unpack store.v1, unpack cart.v1, create store-stable-main-olm, cart=cart.v1/")

	// The first plan still stands, so the second does not repeat it.
	s.offer("main", releases("cart", 1, "store"), releases("store", 1), releases("gauge", 1))
	s.expectRounds("gauge=/", "unpack gauge.v1, gauge=gauge.v1/")
}

func TestStepsRecordAnAdoptionAndThenUpgrade(t *testing.T) {
	s := newSite(t, releases("cart", 3))
	s.install("cart.v1", "")
	cart := s.subscribe("cart")
	s.expectRounds("cart=cart.v1/cart.v1", "unpack cart.v2, cart=cart.v2/cart.v1")
	s.applyAsOLM(cart)
	s.expectRounds("cart=cart.v2/cart.v2 UpgradeHeld:UpgradeInProgress")
	s.csvs = s.csvs[1:]
	s.expectRounds("cart=cart.v2/cart.v2", "unpack cart.v3, cart=cart.v3/cart.v2")
}

func TestStepsLeaveOutUnusableManifests(t *testing.T) {
	s := newSite(t, oneBundle("", "kind: ClusterServiceVersion\nmetadata: {name: cart.v1}\nspec: {install: 1}"), releases("gauge", 1))
	cart := s.subscribe("cart")
	s.subscribe("gauge")
	s.expectRounds("cart=/ ResolutionBlocked:InvalidManifests", "unpack gauge.v1, gauge=gauge.v1/")
	if message := cart.Status.GetCondition(kube.ConditionBlocked).Message; !strings.Contains(message, "cart.v1 of olm/main") || !strings.Contains(message, "spec.install") {
		t.Errorf("the message names no bundle or no field: %s", message)
	}
}

func TestStepsWaitOutAnOutage(t *testing.T) {
	s := newSite(t)
	s.subscribe("cart")
	s.setView("main", catalog.View{Err: errStillLoading})
	s.expectRounds()
	s.setView("main", catalog.View{Err: errRefused})
	s.expectRounds("cart=/ ResolutionBlocked:CatalogUnavailable")
	s.expectRounds()
	s.setView("main", catalog.View{Err: &catalog.Error{Reason: catalog.ReasonTooLarge}})
	s.expectRounds("cart=/ ResolutionBlocked:CatalogUnavailable")
	s.offer("main", releases("cart", 1))
	s.expectRounds("cart=/", "unpack cart.v1, cart=cart.v1/")

	// A plan that awaits approval outlives an outage, and is not made twice.
	s.setView("main", catalog.View{Err: errRefused})
	s.expectRounds("cart=cart.v1/ ResolutionBlocked:CatalogUnavailable")
	s.offer("main", releases("cart", 1))
	s.expectRounds("cart=cart.v1/")
}

func TestStepsRestoreALostDependencyWithTheNextPlan(t *testing.T) {
	s := newSite(t, releases("store", 1), releases("gauge", 1))
	s.install("cart.v1", "").Annotations["operatorframework.io/properties"] =
		`{"properties": [{"type": "olm.package.required", "value": {"packageName": "store", "versionRange": ">=1.0.0"}}]}`
	s.expectRounds()
	s.subscribe("gauge")
	s.expectRounds("unpack gauge.v1, unpack store.v1, create store-stable-main-olm, gauge=gauge.v1/")
}

func TestStepsGiveEachManualSubscriptionAPlanOfItsOwn(t *testing.T) {
	s := newSite(t, releases("cart", 1, "store"), releases("till", 1, "store"), releases("store", 1))
	cart, till := s.subscribeManually("cart"), s.subscribeManually("till")
	s.expectRounds(
		"unpack store.v1, unpack cart.v1, create store-stable-main-olm, cart=cart.v1/",
		"unpack store.v1, unpack till.v1, create store-stable-main-olm, till=till.v1/")
	s.applyAsOLM(till)
	s.expectRounds()

	// Once the dependency has moved on, the plan that waits would bring its old version back.
	s.offer("main", releases("cart", 1, "store"), releases("till", 1, "store"), releases("store", 2))
	store := s.subscribe("store")
	s.expectRounds("store=store.v1/store.v1", "unpack store.v2, store=store.v2/store.v1")
	s.applyAsOLM(store)
	s.csvs = s.csvs[1:]
	s.expectRounds("unpack cart.v1, cart=cart.v1/")
	if cart.Status.InstallPlanRef.Name != "plan4" {
		t.Errorf("cart refers to %s", cart.Status.InstallPlanRef.Name)
	}
}

func TestStepsEndTheWaitOfADependencyThatCameWithAnother(t *testing.T) {
	s := newSite(t, releases("cart", 1, "store"), releases("store", 1))
	cart, store := s.subscribeManually("cart"), s.subscribeManually("store")
	s.expectRounds("unpack store.v1, unpack cart.v1, cart=cart.v1/", "unpack store.v1, store=store.v1/")
	s.applyAsOLM(cart)
	s.expectRounds("store=store.v1/store.v1")
	if got := store.Status.InstallPlanRef.Name + " " + store.Status.Install.Name; got != "plan1 plan1" {
		t.Errorf("store refers to %s", got)
	}
}

func TestStepsReplaceAPlanThatAnOutdatedOneOvertook(t *testing.T) {
	s := newSite(t, releases("cart", 1))
	cart := s.subscribeManually("cart")
	s.expectRounds("unpack cart.v1, cart=cart.v1/")
	outdated := cart.DeepCopy()
	s.offer("main", releases("cart", 2))
	s.expectRounds("unpack cart.v2, cart=cart.v2/")
	s.applyAsOLM(outdated)
	s.expectRounds("cart=cart.v1/cart.v1", "unpack cart.v2, cart=cart.v2/cart.v1")
}

func TestStepsLetAPlanStandWhoseCSVHasAnotherName(t *testing.T) {
	s := newSite(t, releases("cart", 1))
	s.subscribeManually("cart")
	s.expectRounds("unpack cart.v1, cart=cart.v1/")
	s.options.InstallPlans[0].Spec.ClusterServiceVersionNames = []string{"cart-operator.v1"}
	s.expectRounds()
}

func TestStepsReplaceAPlanThatNeverGotItsSteps(t *testing.T) {
	s := newSite(t, releases("cart", 1))
	s.subscribe("cart")
	s.expectRounds("unpack cart.v1, cart=cart.v1/")
	s.options.InstallPlans[0].Status = v1alpha1.InstallPlanStatus{}
	s.expectRounds("unpack cart.v1, cart=cart.v1/")
}

func TestStepsTakeWaitingPlansAlongOnceNoneIsManual(t *testing.T) {
	s := newSite(t, releases("cart", 1), releases("gauge", 1))
	cart := s.subscribeManually("cart")
	s.expectRounds("unpack cart.v1, cart=cart.v1/")
	cart.Spec.InstallPlanApproval = v1alpha1.ApprovalAutomatic
	s.expectRounds()
	s.subscribe("gauge")
	s.expectRounds("unpack gauge.v1, unpack cart.v1, cart=cart.v1/, gauge=gauge.v1/")
}

func TestStepsStopRestoringACSVThatKeepsVanishing(t *testing.T) {
	s := newSite(t, releases("cart", 1))
	cart := s.subscribe("cart")
	for range 5 {
		s.expectRounds("unpack cart.v1, cart=cart.v1/")
		s.applyAsOLM(cart)
		s.csvs = nil
	}
	s.expectRounds("cart=cart.v1/ ResolutionBlocked:InstallPlansIneffective")
	s.options.InstallPlans = s.options.InstallPlans[:4]
	s.expectRounds("cart=cart.v1/", "unpack cart.v1, cart=cart.v1/")
}

func TestStepsDisplaceNoPlanThatIsBeingApplied(t *testing.T) {
	s := newSite(t)
	var content []func(*catalog.Builder)
	subscribe := func(name string) {
		content = append(content, releases(name, 1))
		s.offer("main", content...)
		s.subscribe(name)
	}
	for _, name := range []string{"a", "b", "c", "d", "e"} {
		subscribe(name)
		s.expectRounds(fmt.Sprintf("unpack %[1]s.v1, %[1]s=%[1]s.v1/", name))
	}
	subscribe("f")
	s.expectRounds("f=/ ResolutionBlocked:TooManyPlans")
	s.applyAsOLM(s.subscriptions[0])
	s.expectRounds("unpack f.v1, f=f.v1/")
}

package kube_test

import (
	"encoding/json"
	"errors"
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
	for range 5 {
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
		for _, u := range updated {
			if len(steps)+len(lookups) > 0 {
				u.Status.InstallPlanRef = &corev1.ObjectReference{Name: "plan"}
			}
			u.Status.RemoveConditions(v1alpha1.SubscriptionResolutionFailed)
			s.subscriptions[slices.IndexFunc(s.subscriptions, func(old *v1alpha1.Subscription) bool { return old.Name == u.Name })].Status = u.Status
		}
	}
	s.Fatalf("the answers do not end: %q", answers)
	return nil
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
	s.subscribe("cart")
	s.expectRounds("cart=cart.v1/cart.v1", "unpack cart.v2, cart=cart.v2/cart.v1")
	s.install("cart.v2", "cart.v1")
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
	s.setView("main", catalog.View{Err: errors.New("broken pipe")})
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

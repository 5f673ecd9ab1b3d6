package kube_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/operator-framework/api/pkg/operators/v1alpha1"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/resolver"
	"github.com/bulkhead/bulkhead/resolver/kube"
)

const (
	alertUnhealthy = "CatalogSourcesUnhealthy:UnhealthyCatalogSourceFound"
	alertOutage    = "[" + alertUnhealthy + " ResolutionFailed:ErrorPreventedResolution]"
	alertUnsolved  = "ResolutionFailed:ConstraintsNotSatisfiable"
)

func TestStatusThroughInstallAndUpgrade(t *testing.T) {
	s := newSite(t, releases("cart", 1))
	cart := s.subscribe("cart")
	out := s.expect(cart, "UpgradePending cart.v1/ []")
	if ref := cart.Status.InstallPlanRef; ref.Name != out.InstallPlans[0].Name || ref.Namespace != "shop" {
		t.Errorf("installPlanRef = %+v", ref)
	}
	s.install("cart.v1", "")
	s.expect(cart, "AtLatestKnown cart.v1/cart.v1 []")

	s.offer("main", releases("cart", 2))
	cart.Annotations = map[string]string{kube.VersionRangeAnnotation: "<2.0.0"}
	s.expect(cart, "AtLatestKnown cart.v1/cart.v1 [UpgradeHeld:OutOfRange]")
	cart.Annotations = nil
	s.expect(cart, "UpgradePending cart.v2/cart.v1 []")
	s.install("cart.v2", "cart.v1")
	s.expect(cart, "UpgradePending cart.v2/cart.v1 [UpgradeHeld:UpgradeInProgress]")
	s.csvs = s.csvs[1:]
	s.expect(cart, "AtLatestKnown cart.v2/cart.v2 []")

	s.offer("main", releases("cart", 3, "absent"))
	s.expect(cart, "UpgradeAvailable cart.v2/cart.v2 ["+alertUnsolved+"]")
	s.csvs = nil
	s.expect(cart, " / ["+alertUnsolved+"]")
}

func TestStatusKeepsOwnershipWhileAPlanIsAppliedInAnOutage(t *testing.T) {
	s := newSite(t, releases("cart", 2))
	s.install("cart.v1", "")
	cart := s.subscribe("cart")
	s.expect(cart, "UpgradePending cart.v2/cart.v1 []")
	s.setView("main", catalog.View{Err: errRefused})
	if out := s.expect(cart, "UpgradePending cart.v2/cart.v1 "+alertOutage); out.Withdrawn != nil {
		t.Error("the outage withdrew a plan")
	}
	s.install("cart.v2", "cart.v1")
	s.expect(cart, "UpgradePending cart.v2/cart.v1 "+alertOutage)
	s.csvs = s.csvs[1:]
	s.expect(cart, "AtLatestKnown cart.v2/cart.v2 "+alertOutage)
	s.offer("main", releases("cart", 2))
	s.expect(cart, "AtLatestKnown cart.v2/cart.v2 []")
}

func TestStatusOfBlockedSubscriptionStillNamesItsCSV(t *testing.T) {
	s := newSite(t, releases("cart", 1))
	s.install("cart.v1", "")
	cart := s.subscribe("cart")
	s.expect(cart, "AtLatestKnown cart.v1/cart.v1 []")
	s.install("cart.v7", "cart.v1") // by hand, and unknown to the catalog
	s.expect(cart, " cart.v1/cart.v1 ["+alertUnsolved+"]")
}

func TestStatusFailsOnlyForThoseAffected(t *testing.T) {
	s := newSite(t, releases("cart", 1))
	cart, typo, lost, empty := s.subscribe("cart"), s.subscribe("carr"), s.subscribe("lost"), s.subscribe("empty")
	lost.Spec.CatalogSource, empty.Spec = "nowhere", nil
	cart.Status.SetCondition(v1alpha1.SubscriptionCondition{Type: "Audited", Status: "True", Reason: "NotOurs"})
	s.expect(cart, "UpgradePending cart.v1/ [Audited:NotOurs]")
	s.expect(typo, " / ["+alertUnsolved+"]")
	s.expect(empty, " / ["+alertUnsolved+"]")
	s.expect(lost, " / ["+alertUnhealthy+" "+alertUnsolved+"]")
	if lost.Status.Reason != v1alpha1.SubscriptionReasonInvalidCatalog {
		t.Errorf("reason = %q", lost.Status.Reason)
	}
	s.views = nil
	s.expect(typo, " / [CatalogSourcesUnhealthy:NoCatalogSourcesFound "+alertUnsolved+"]")
}

func TestStatusTimesMoveOnlyOnATransition(t *testing.T) {
	s := newSite(t)
	cart := s.subscribe("cart")
	s.setView("main", catalog.View{Err: errRefused})
	s.reconcile()
	first := cart.Status.LastUpdated
	s.offer("main", releases("gauge", 1))
	s.expect(cart, " / ["+alertUnsolved+"]")
	status := cart.Status
	if failed := status.GetCondition(v1alpha1.SubscriptionResolutionFailed); !failed.LastTransitionTime.Equal(&first) {
		t.Errorf("a new reason moved the time from %v to %v", first, failed.LastTransitionTime)
	}
	flipped := status.GetCondition(v1alpha1.SubscriptionCatalogSourcesUnhealthy).LastTransitionTime
	if !first.Before(flipped) || !flipped.Equal(&status.LastUpdated) || !flipped.Equal(status.CatalogHealth[0].LastUpdated) {
		t.Errorf("the recovery did not move the times on from %v: %s", first, s.encode(status))
	}
}

func TestStatusShowsProvisionalVerdicts(t *testing.T) {
	s := newSite(t, releases("cart", 1, "store"))
	s.offer("spare", releases("store", 1))
	s.setView("best", catalog.View{Priority: 1, Err: errRefused})
	s.options.RelevantCatalogsOnly = true
	cart := s.subscribe("cart")
	s.expect(cart, "UpgradePending cart.v1/ ["+alertUnhealthy+" ResolutionProvisional:CatalogUnavailable]")
	if message := cart.Status.GetCondition(kube.ConditionProvisional).Message; !strings.Contains(message, "olm/best") {
		t.Errorf("message = %q", message)
	}
	s.offer("best")
	s.expect(cart, "UpgradePending cart.v1/ []")

	s.setView("best", catalog.View{Priority: 1, Err: errRefused})
	s.policy, cart.Status = resolver.OutageHold, v1alpha1.SubscriptionStatus{}
	s.expect(cart, " / "+alertOutage)
}

func TestStatusDeprecations(t *testing.T) {
	s := newSite(t, releases("cart", 1), func(b *catalog.Builder) {
		b.AddDeprecation(catalog.Deprecation{Package: "cart", Message: "use\n  trolley\x1b[2J\n"})
		b.AddDeprecation(catalog.Deprecation{Package: "cart", Channel: "stable", Message: "closed"})
		b.AddDeprecation(catalog.Deprecation{Package: "cart", Bundle: "cart.v1", Message: strings.Repeat("long ", 9999)})
	})
	cart := s.subscribe("cart")
	s.expect(cart, "UpgradePending cart.v1/ [BundleDeprecated:Deprecated ChannelDeprecated:Deprecated Deprecated:Deprecated PackageDeprecated:Deprecated]")
	for kind, prefix := range map[v1alpha1.SubscriptionConditionType]string{
		v1alpha1.SubscriptionPackageDeprecated: `olm.package/cart: use trolley\x1b[2J`,
		v1alpha1.SubscriptionChannelDeprecated: "olm.channel/stable: closed",
		v1alpha1.SubscriptionBundleDeprecated:  "olm.bundle/cart.v1: long long",
		v1alpha1.SubscriptionDeprecated:        `olm.package/cart: use trolley\x1b[2J; olm.channel/stable: closed; olm.bundle/`,
	} {
		if message := cart.Status.GetCondition(kind).Message; !strings.HasPrefix(message, prefix) || len(message) > 1024 {
			t.Errorf("%s: got %d bytes, %.80q", kind, len(message), message)
		}
	}

	before := s.encode(cart.Status)
	s.setView("main", catalog.View{Err: errStillLoading})
	s.reconcile()
	if diff := cmp.Diff(before, s.encode(cart.Status)); diff != "" {
		t.Errorf("a restart changed the status:\n%s", diff)
	}
	s.offer("main", releases("cart", 1))
	s.expect(cart, "UpgradePending cart.v1/ []")
}

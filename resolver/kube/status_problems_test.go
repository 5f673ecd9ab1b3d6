package kube_test

import (
	"strings"
	"testing"
	"time"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/resolver"
	"github.com/bulkhead/bulkhead/resolver/kube"
)

const cartNeedingStore = `{"properties": [{"type": "olm.package", "value": {"packageName": "cart", "version": "1.0.0"}},
	{"type": "olm.package.required", "value": {"packageName": "store", "versionRange": ">=1.0.0"}}]}`

// Each case is put to Output and to Steps, beside a bystander that must hear nothing of it.
func TestProblemsReachTheirSubscriptions(t *testing.T) {
	upgrade := func(phase v1alpha1.ClusterServiceVersionPhase, reason v1alpha1.ConditionReason, age time.Duration) func(*site) {
		return func(s *site) {
			s.install("cart.v1", "")
			csv := s.install("cart.v2", "cart.v1")
			csv.CreationTimestamp = metav1.NewTime(s.options.Now.Add(time.Hour - age)) // each answer is an hour later
			csv.Status = v1alpha1.ClusterServiceVersionStatus{Phase: phase, Reason: reason, Message: "OLM says why"}
		}
	}
	for name, c := range map[string]struct {
		arrange      func(*site)
		reason, text string
	}{
		"two live CSVs": {func(s *site) { s.install("cart.v1", ""); s.install("cart.v3", "") }, "Conflict", "cart.v1 and cart.v3 are both installed"},
		"a removed dependency": {func(s *site) {
			s.install("cart.v1", "").Annotations["operatorframework.io/properties"] = cartNeedingStore
			s.offer("main", releases("cart", 1), releases("gauge", 1))
		}, "MissingDependency", "store"},
		"a circle":             {func(s *site) { s.install("cart.v2", "cart.v3"); s.install("cart.v3", "cart.v2") }, "InvalidInstall", "in a circle"},
		"a failed upgrade":     {upgrade(v1alpha1.CSVPhaseFailed, "InstallCheckFailed", 0), "UpgradeFailed", "cart.v2 cannot take over from cart.v1: it is Failed (InstallCheckFailed: OLM says why)"},
		"a stalled upgrade":    {upgrade(v1alpha1.CSVPhasePending, "RequirementsNotMet", time.Hour), "UpgradeFailed", "RequirementsNotMet"},
		"a new upgrade":        {arrange: upgrade(v1alpha1.CSVPhasePending, "RequirementsNotMet", -24*time.Hour)},
		"an operator's choice": {arrange: upgrade(v1alpha1.CSVPhasePending, "OperatorConditionNotUpgradeable", time.Hour)},
	} {
		for kind, write := range map[v1alpha1.SubscriptionConditionType]func(*site){
			v1alpha1.SubscriptionResolutionFailed: func(s *site) { s.reconcile() },
			kube.ConditionBlocked:                 func(s *site) { s.rounds() },
		} {
			t.Run(name+"/"+string(kind), func(t *testing.T) {
				s := newSite(t, releases("cart", 3), releases("gauge", 1))
				c.arrange(s)
				cart, gauge := s.subscribe("cart"), s.subscribe("gauge")
				cart.Status.CurrentCSV = s.csvs[len(s.csvs)-1].Name
				write(s)
				got := cart.Status.GetCondition(kind)
				if (got.Status == "True") != (c.reason != "") || !strings.Contains(got.Message, c.text) || kind == kube.ConditionBlocked && got.Reason != c.reason {
					t.Errorf("want %q with %q, got %+v", c.reason, c.text, got)
				}
				if held := cart.Status.GetCondition(kube.ConditionUpgradeHeld).Status == "True"; held && c.reason == "UpgradeFailed" || !held && c.reason == "" {
					t.Errorf("UpgradeHeld is %t", held)
				}
				if gauge.Status.GetCondition(kind).Status == "True" || gauge.Status.GetCondition(kube.ConditionNamespaceProblem).Status == "True" {
					t.Errorf("the bystander has %+v", gauge.Status.Conditions)
				}
			})
		}
	}
}

func TestProblemOfNoSubscriptionBlocksNone(t *testing.T) {
	s := newSite(t, releases("gauge", 1))
	s.install("cart.v1", "").Annotations["operatorframework.io/properties"] = cartNeedingStore
	gauge := s.subscribe("gauge")
	s.expect(gauge, "UpgradePending gauge.v1/ [NamespaceProblem:MissingDependency]")
	s.csvs = nil
	s.expect(gauge, "UpgradePending gauge.v1/ []")
}

func TestProblemRaisesNoAlarmDuringAFirstLoad(t *testing.T) {
	s := newSite(t, releases("cart", 1))
	s.policy = resolver.OutageHold
	s.install("cart.v1", "").Annotations["operatorframework.io/properties"] = cartNeedingStore
	cart := s.subscribe("cart")
	s.setView("other", catalog.View{Err: errStillLoading})
	if s.reconcile(); cart.Status.GetCondition(v1alpha1.SubscriptionResolutionFailed).Status == "True" {
		t.Errorf("while a catalog loads, it has %+v", cart.Status.Conditions)
	}
	s.setView("other", catalog.View{Err: errRefused})
	s.expect(cart, "AtLatestKnown cart.v1/cart.v1 [CatalogSourcesUnhealthy:UnhealthyCatalogSourceFound ResolutionFailed:ErrorPreventedResolution]")
}

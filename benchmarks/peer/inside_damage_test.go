package peer

import (
	"testing"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"

	"github.com/bulkhead/bulkhead/resolver/kube"
)

// onBoth runs a test on stock OLM and on the fork, each in a namespace of its own.
func onBoth(t *testing.T, test func(t *testing.T, n tenant, forked bool)) {
	t.Parallel()
	needAPIServer(t)
	for name, shared := range map[string]*sharedCluster{"stock": stockOLM, "fork": forkedOLM} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, newTenant(t, shared, unusedName()), shared == forkedOLM)
		})
	}
}

// awaitFailure waits for stock OLM to refuse the namespace, or for the fork to give that reason and text.
func (n tenant) awaitFailure(forked bool, subscription, reason, text string) {
	n.t.Helper()
	if forked {
		n.awaitCondition(subscription, kube.ConditionBlocked, reason, text)
	} else {
		awaitSettled(n)
		n.awaitCondition(subscription, v1alpha1.SubscriptionResolutionFailed, stockUnsatisfiable, "")
	}
}

func TestInsideOLMRestoresADeletedCSV(t *testing.T) {
	onBoth(t, func(t *testing.T, n tenant, forked bool) {
		source, _ := n.catalog("main", catalogOf(t, newRunnable("x", "1.0.0"), newRunnable("y", "1.0.0")))
		n.subscribe("x", source)
		n.awaitAtRest("x", "x.v1.0.0")
		awaitSettled(n)
		n.remove(new(v1alpha1.ClusterServiceVersion), "x.v1.0.0")
		if awaitSettled(n); forked {
			n.awaitOnly("x.v1.0.0") // with no other subscription, OLM does not ask the resolver
		}
		n.subscribe("y", source)
		n.awaitOnly("x.v1.0.0", "y.v1.0.0")
	})
}

func TestInsideOLMRestoresADeletedDependency(t *testing.T) {
	t.Parallel()
	n := newTenant(t, forkedOLM, unusedName())
	source, _ := n.catalog("main", catalogOf(t, newRunnable("d", "1.0.0"), newRunnable("x", "1.0.0").needingD()))
	n.subscribe("x", source, manually)
	n.approve("x", "x.v1.0.0")
	n.awaitAtRest("d-stable-main-"+n.name, "d.v1.0.0")
	n.remove(new(v1alpha1.Subscription), "d-stable-main-"+n.name)
	n.remove(new(v1alpha1.ClusterServiceVersion), "d.v1.0.0")
	plan := n.expectPlan("x", "x.v1.0.0", "d.v1.0.0")
	n.expectNoWrites()
	n.approvePlan(plan)
	n.awaitOnly("d.v1.0.0", "x.v1.0.0")
	n.awaitAtRest("x", "x.v1.0.0")
}

func TestInsideOLMReportsTwoLiveCSVs(t *testing.T) {
	onBoth(t, func(t *testing.T, n tenant, forked bool) {
		bystander := newRunnable("y", "1.0.0")
		source, _ := n.catalog("main", catalogOf(t, append(versions("x", 1), bystander)...))
		// Stock OLM can miss a Manual subscription that arrives while it resolves, and approve its plan unless another is Manual.
		n.subscribe("y", source, manually)
		n.approve("y", "y.v1.0.0")
		n.awaitAtRest("y", "y.v1.0.0")
		awaitSettled(n)
		n.subscribe("x", source, manually)
		outdated := n.awaitPlan("x", "x.v1.0.0")
		n.replace(source, catalogOf(t, append(versions("x", 3), bystander)...))
		n.approve("x", "x.v3.0.0")
		n.approvePlan(outdated)
		n.awaitOnly("x.v1.0.0", "x.v3.0.0", "y.v1.0.0")
		if n.awaitFailure(forked, "x", "Conflict", "x.v1.0.0 and x.v3.0.0 are both installed"); forked {
			n.awaitAtRest("y", "y.v1.0.0")
			n.remove(new(v1alpha1.ClusterServiceVersion), "x.v1.0.0")
			n.awaitAtRest("x", "x.v3.0.0")
		}
	})
}

func TestInsideOLMReportsARemovedDependency(t *testing.T) {
	onBoth(t, func(t *testing.T, n tenant, forked bool) {
		x := newRunnable("x", "1.0.0").needingD()
		source, _ := n.catalog("main", catalogOf(t, newRunnable("d", "1.0.0"), x))
		n.subscribe("x", source)
		n.awaitAtRest("d-stable-main-"+n.name, "d.v1.0.0")
		n.awaitCatalog(source, n.replace(source, catalogOf(t, x)), forked)
		awaitSettled(n)
		n.remove(new(v1alpha1.Subscription), "d-stable-main-"+n.name)
		n.remove(new(v1alpha1.ClusterServiceVersion), "d.v1.0.0")
		n.awaitFailure(forked, "x", "MissingDependency", "x 1.0.0 requires")
	})
}

func TestInsideOLMReportsAFailedUpgrade(t *testing.T) {
	onBoth(t, func(t *testing.T, n tenant, forked bool) {
		source, _ := n.catalog("main", catalogOf(t, newRunnable("x", "1.0.0"), newRunnable("x", "2.0.0").doomed()))
		n.subscribe("x", source, startingAt("x.v1.0.0"))
		n.awaitPhase(t, n.name, "x.v2.0.0", v1alpha1.CSVPhaseFailed)
		n.awaitFailure(forked, "x", "UpgradeFailed", "x.v2.0.0 cannot take over from x.v1.0.0: it is Failed (UnsupportedOperatorGroup")
		if status := n.status("x"); status.GetCondition(kube.ConditionUpgradeHeld).Status == "True" {
			t.Errorf("it counts as progress: %+v", status.Conditions)
		}
	})
}

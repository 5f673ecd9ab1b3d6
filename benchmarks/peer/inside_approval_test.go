package peer

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"

	"github.com/bulkhead/bulkhead/resolver/kube"
)

// expectPlan waits for a subscription's plan, and checks all that it holds.
func (n tenant) expectPlan(subscription, csv string, want ...string) *v1alpha1.InstallPlan {
	n.t.Helper()
	plan := n.awaitPlan(subscription, csv)
	if !slices.Equal(plan.Spec.ClusterServiceVersionNames, want) || plan.Spec.Approved {
		n.t.Fatalf("the plan of %s is %+v, want %v awaiting approval", subscription, plan.Spec, want)
	}
	return plan
}

// versions returns a package's bundles from 1.0.0 to last.0.0.
func versions(pkg string, last int) (bundles []*runnable) {
	for major := 1; major <= last; major++ {
		bundles = append(bundles, newRunnable(pkg, fmt.Sprint(major, ".0.0")))
	}
	return bundles
}

func TestInsideOLMApprovalInstallsNoNeighbour(t *testing.T) {
	t.Parallel()
	n := newTenant(t, forkedOLM, unusedName())
	source, _ := n.catalog("main", catalogOf(t, newRunnable("d", "1.0.0"), newRunnable("x", "1.0.0").needingD(), newRunnable("y", "1.0.0").needingD()))
	n.subscribe("x", source, manually)
	first := n.expectPlan("x", "x.v1.0.0", "d.v1.0.0", "x.v1.0.0")
	n.subscribe("y", source, manually)
	n.approvePlan(n.expectPlan("y", "y.v1.0.0", "d.v1.0.0", "y.v1.0.0"))
	n.awaitAtRest("y", "y.v1.0.0")
	awaitSettled(n)
	n.expectCSVs("d.v1.0.0:Succeeded y.v1.0.0:Succeeded")
	if still := n.awaitPlan("x", "x.v1.0.0"); still.Name != first.Name {
		t.Errorf("the plan of x has become %+v", still.Spec)
	}
	n.approvePlan(first)
	n.awaitOnly("d.v1.0.0", "x.v1.0.0", "y.v1.0.0")
}

func TestInsideOLMBusyNeighbourUpgradesNoPinnedOperator(t *testing.T) {
	t.Parallel()
	const upgrades = 7
	n := newTenant(t, forkedOLM, unusedName())
	source, _ := n.catalog("main", catalogOf(t, append(versions("pinned", 2), versions("busy", upgrades)...)...))
	n.subscribe("pinned", source, manually, startingAt("pinned.v1.0.0"))
	n.approve("pinned", "pinned.v1.0.0")
	first := n.awaitPlan("pinned", "pinned.v2.0.0")
	n.subscribe("busy", source, manually, startingAt("busy.v1.0.0"))
	for _, b := range versions("busy", upgrades) {
		n.approvePlan(n.expectPlan("busy", b.csv.Name, b.csv.Name))
	}
	n.awaitOnly("busy.v7.0.0", "pinned.v1.0.0")
	if last := n.expectPlan("pinned", "pinned.v2.0.0", "pinned.v2.0.0"); last.Name == first.Name {
		t.Error("OLM never dropped the plan that waited")
	}
}

// This is what follows when OLM has dropped a waiting plan just as a neighbour is ready to move.
func TestInsideOLMUpgradesThatArriveTogetherGetAPlanEach(t *testing.T) {
	t.Parallel()
	n := newTenant(t, forkedOLM, unusedName())
	source, _ := n.catalog("main", catalogOf(t, append(versions("pinned", 1), versions("busy", 1)...)...))
	for _, pkg := range []string{"pinned", "busy"} {
		n.subscribe(pkg, source, manually)
		n.approve(pkg, pkg+".v1.0.0")
		n.awaitAtRest(pkg, pkg+".v1.0.0")
	}
	n.replace(source, catalogOf(t, append(versions("pinned", 2), versions("busy", 2)...)...))
	n.approvePlan(n.expectPlan("busy", "busy.v2.0.0", "busy.v2.0.0"))
	n.awaitOnly("busy.v2.0.0", "pinned.v1.0.0")
	n.expectPlan("pinned", "pinned.v2.0.0", "pinned.v2.0.0")
}

// With a plan each, OLM would drop one for every new one, for ever.
func TestInsideOLMMoreWaitThanOLMKeepsPlans(t *testing.T) {
	t.Parallel()
	n, packages := newTenant(t, forkedOLM, unusedName()), strings.Fields("a b c d e f")
	var bundles []*runnable
	for _, pkg := range packages {
		bundles = append(bundles, newRunnable(pkg, "1.0.0"))
	}
	source, _ := n.catalog("main", catalogOf(t, bundles...))
	for _, pkg := range packages[:5] {
		n.subscribe(pkg, source, manually)
		n.expectPlan(pkg, pkg+".v1.0.0", pkg+".v1.0.0")
	}
	n.subscribe("f", source, manually)
	n.awaitCondition("f", kube.ConditionBlocked, "TooManyPlans", "approve or delete one")
	n.expectNoWrites()

	// To delete a plan gives its place to the one that has waited longest.
	n.remove(new(v1alpha1.InstallPlan), n.awaitPlan("b", "b.v1.0.0").Name)
	n.awaitCondition("b", kube.ConditionBlocked, "TooManyPlans", "")
	n.approve("f", "f.v1.0.0")
	n.awaitOnly("f.v1.0.0")
	eventually(t, func() error {
		if s := n.snapshot(t.Context()).String(); strings.Count(s, "InstallPlanPending") != 5 || strings.Count(s, "Manual RequiresApproval") != 5 || strings.Contains(s, "TooManyPlans") {
			return fmt.Errorf("want five plans waiting, in\n%s", s)
		}
		return nil
	})
	n.expectNoWrites()
}

// Stock OLM then stops resolving the namespace: it looks for the plan that made the subscription.
func TestInsideOLMDependencyWhosePlansAreGone(t *testing.T) {
	t.Parallel()
	n := newTenant(t, forkedOLM, unusedName())
	bundles := []*runnable{newRunnable("x", "1.0.0").needingD(), newRunnable("d", "1.0.0")}
	source, _ := n.catalog("main", catalogOf(t, bundles...))
	n.subscribe("x", source, manually)
	origin, generated := n.awaitPlan("x", "x.v1.0.0"), "d-stable-main-"+n.name
	n.approvePlan(origin)
	n.awaitAtRest(generated, "d.v1.0.0")
	n.replace(source, catalogOf(t, append(bundles, newRunnable("d", "2.0.0"))...))
	waiting := n.awaitPlan(generated, "d.v2.0.0")
	n.awaitCondition(generated, v1alpha1.SubscriptionInstallPlanPending, "RequiresApproval", "")
	n.remove(origin, origin.Name)
	n.remove(waiting, waiting.Name)
	n.approve(generated, "d.v2.0.0")
	n.awaitOnly("d.v2.0.0", "x.v1.0.0")
}

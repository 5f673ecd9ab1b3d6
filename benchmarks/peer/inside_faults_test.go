package peer

import (
	"context"
	"testing"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	operatorsv2 "github.com/operator-framework/api/pkg/operators/v2"
	"google.golang.org/grpc"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/bulkhead/bulkhead/resolver/kube"
)

// The reasons that stock OLM gives, to every subscription in a namespace.
const (
	stockError         = "ErrorPreventedResolution"
	stockUnsatisfiable = "ConstraintsNotSatisfiable"
)

func TestInsideOLMDeadCatalog(t *testing.T) {
	needAPIServer(t)
	// These run in turn, since every namespace sees a global catalog.
	for _, way := range []struct{ dead, healthy string }{{"local", "local"}, {"local", "global"}, {"global", "local"}, {"global", "global"}} {
		arrange := func(t *testing.T, shared *sharedCluster) tenant {
			n := newTenant(t, shared, unusedName())
			place := map[string]string{"local": n.name, "global": globalNamespace}
			dead, _ := n.createCatalog(t, place[way.dead], n.name+"-dead", nil)
			healthy, _ := n.createCatalog(t, place[way.healthy], n.name+"-healthy", catalogOf(t,
				newRunnable("ledger", "1.0.0").requiring(n.group(), "Table"), newRunnable("store", "1.0.0").owning(n.group(), "Table")))
			n.awaitConnection(t, dead, "TRANSIENT_FAILURE")
			n.awaitConnection(t, healthy, "READY")
			n.subscribe("ledger", healthy)
			return n
		}
		t.Run(way.dead+" beside "+way.healthy+"/stock", func(t *testing.T) {
			n := arrange(t, stockOLM)
			n.awaitCondition("ledger", v1alpha1.SubscriptionResolutionFailed, stockError, n.name+"-dead")
			n.expectCSVs("")
		})
		t.Run(way.dead+" beside "+way.healthy+"/fork", func(t *testing.T) {
			n := arrange(t, forkedOLM)
			n.awaitOnly("ledger.v1.0.0", "store.v1.0.0")
			n.awaitAtRest("ledger", "ledger.v1.0.0")
		})
	}
}

func TestInsideOLMLeftoverCSV(t *testing.T) {
	needAPIServer(t)
	arrange := func(t *testing.T, shared *sharedCluster) tenant {
		t.Parallel()
		n := newTenant(t, shared, unusedName())
		first, second := newRunnable("ledger", "1.0.0"), newRunnable("ledger", "1.1.0")
		source, _ := n.createCatalog(t, n.name, "main", catalogOf(t, first))
		subscription := n.subscribe("ledger", source)
		n.awaitOnly("ledger.v1.0.0")
		n.awaitAtRest("ledger", "ledger.v1.0.0")

		n.must(n.Delete(t.Context(), subscription))
		n.must(n.Delete(t.Context(), source))
		source, _ = n.createCatalog(t, n.name, "main", catalogOf(t, first, second))
		n.awaitConnection(t, source, "READY")
		n.subscribe("ledger", source)
		return n
	}
	t.Run("stock", func(t *testing.T) {
		n := arrange(t, stockOLM)
		n.awaitCondition("ledger", v1alpha1.SubscriptionResolutionFailed, stockUnsatisfiable, "ledger.v1.0.0 exists and is not referenced by a subscription")
		n.expectCSVs("ledger.v1.0.0:Succeeded")
	})
	t.Run("fork", func(t *testing.T) {
		n := arrange(t, forkedOLM)
		n.awaitOnly("ledger.v1.1.0")
		n.awaitAtRest("ledger", "ledger.v1.1.0")
	})
}

func TestInsideOLMBadSubscription(t *testing.T) {
	needAPIServer(t)
	arrange := func(t *testing.T, shared *sharedCluster) tenant {
		t.Parallel()
		n := newTenant(t, shared, unusedName())
		source, _ := n.createCatalog(t, n.name, "main", catalogOf(t,
			newRunnable("ledger", "1.0.0"), newRunnable("gauge", "1.0.0"), newRunnable("panel", "1.0.0").requiring(n.group(), "Absent")))
		n.subscribe("gauges", source)
		n.subscribe("ledger", source)
		return n
	}
	t.Run("stock", func(t *testing.T) {
		n := arrange(t, stockOLM)
		n.awaitCondition("ledger", v1alpha1.SubscriptionResolutionFailed, stockUnsatisfiable, "gauges")
		n.expectCSVs("")
	})
	t.Run("fork", func(t *testing.T) {
		n := arrange(t, forkedOLM)
		source := &v1alpha1.CatalogSource{ObjectMeta: metav1.ObjectMeta{Namespace: n.name, Name: "main"}}
		n.subscribe("panel", source)
		n.awaitOnly("ledger.v1.0.0")
		n.awaitAtRest("ledger", "ledger.v1.0.0")
		n.awaitCondition("gauges", kube.ConditionBlocked, "PackageNotFound", "did you mean gauge?")
		n.awaitCondition("panel", kube.ConditionBlocked, "MissingDependency", "Absent")
		if status := n.status("gauges"); status.InstallPlanRef != nil || status.State != v1alpha1.SubscriptionStateNone {
			t.Errorf("the blocked subscription is %q, with the plan %v", status.State, status.InstallPlanRef)
		}

		n.patch(subscriptionTo(n.name, "gauges", source), `{"spec": {"name": "gauge"}}`)
		n.awaitOnly("gauge.v1.0.0", "ledger.v1.0.0")
		n.awaitAtRest("gauges", "gauge.v1.0.0")
	})
}

// Nothing in the cluster is touched, and OLM's own connection sees no new content.
func TestInsideOLMNeedsNoNudge(t *testing.T) {
	t.Parallel()
	n := newTenant(t, forkedOLM, unusedName())
	ledger := newRunnable("ledger", "1.0.0").requiring(n.group(), "Table")
	main, mainEndpoint := n.catalog("main", catalogOf(t, ledger, newRunnable("gauge", "1.0.0")))
	n.catalog("other", catalogOf(t, newRunnable("makeshift", "1.0.0").owning(n.group(), "Table")))
	best, bestEndpoint := n.catalog("best", nil)
	n.subscribe("ledger", main)
	n.subscribe("gauge", main)
	n.subscribe("panel", best)

	// The dead catalog ranks above the one that offers a provider, so ledger waits for it.
	n.awaitCondition("ledger", kube.ConditionBlocked, "AwaitingCatalog", "best")
	n.awaitCondition("panel", kube.ConditionBlocked, "CatalogUnavailable", "best")
	n.awaitOnly("gauge.v1.0.0")

	bestEndpoint.publish(t, catalogOf(t, newRunnable("panel", "1.0.0"), newRunnable("store", "1.0.0").owning(n.group(), "Table")))
	n.awaitOnly("gauge.v1.0.0", "ledger.v1.0.0", "panel.v1.0.0", "store.v1.0.0")
	n.awaitAtRest("ledger", "ledger.v1.0.0")
	awaitSettled(n)

	mainEndpoint.publish(t, catalogOf(t, ledger, newRunnable("gauge", "1.0.0"), newRunnable("gauge", "1.1.0")))
	n.awaitOnly("gauge.v1.1.0", "ledger.v1.0.0", "panel.v1.0.0", "store.v1.0.0")
}

// OLM's subscription workers wait on such a catalog, and so queue no namespace.
func TestInsideOLMHungCatalog(t *testing.T) {
	n := newTenant(t, forkedOLM, unusedName())
	hung, hungEndpoint := n.createCatalog(t, n.name, "hung", nil)
	hungEndpoint.publish(t, catalogOf(t, newRunnable("panel", "1.0.0")),
		grpc.StreamInterceptor(func(_ any, stream grpc.ServerStream, _ *grpc.StreamServerInfo, _ grpc.StreamHandler) error {
			<-stream.Context().Done()
			return context.Cause(stream.Context())
		}))
	healthy, _ := n.createCatalog(t, n.name, "healthy", catalogOf(t, newRunnable("ledger", "1.0.0")))
	n.awaitConnection(t, hung, "READY")
	n.subscribe("panel", hung)
	n.subscribe("chart", hung)
	awaitSettled(n)
	n.subscribe("ledger", healthy)
	n.awaitOnly("ledger.v1.0.0")
}

func TestInsideOLMOperatorCondition(t *testing.T) {
	t.Parallel()
	n := newTenant(t, forkedOLM, unusedName())
	source, _ := n.createCatalog(t, n.name, "main", catalogOf(t, newRunnable("ledger", "1.0.0"), newRunnable("ledger", "1.1.0")))
	condition := &operatorsv2.OperatorCondition{ObjectMeta: metav1.ObjectMeta{Namespace: n.name, Name: "ledger.v1.0.0"}}
	condition.Spec.Overrides = []metav1.Condition{{
		Type: operatorsv2.Upgradeable, Status: metav1.ConditionFalse, Reason: "Migrating", Message: "moving tables", LastTransitionTime: metav1.Now(),
	}}
	n.create(t, condition)
	n.subscribe("ledger", source, startingAt("ledger.v1.0.0"))
	n.awaitCondition("ledger", kube.ConditionUpgradeHeld, "NotUpgradeable", "moving tables")
	n.awaitOnly("ledger.v1.0.0")
	awaitSettled(n)

	n.patch(condition, `{"spec": {"overrides": null}}`)
	n.awaitOnly("ledger.v1.1.0")
	n.awaitAtRest("ledger", "ledger.v1.1.0")
}

package peer

import (
	"fmt"
	"strings"
	"testing"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/bulkhead/bulkhead/resolver/kube"
)

// awaitUsable waits for a CatalogSource's condition to be about its present spec, and to say this.
func (n tenant) awaitUsable(source *v1alpha1.CatalogSource, status metav1.ConditionStatus, reason, text string) {
	n.t.Helper()
	eventually(n.t, func() error {
		var now v1alpha1.CatalogSource
		n.must(n.Get(n.t.Context(), client.ObjectKeyFromObject(source), &now))
		c := meta.FindStatusCondition(now.Status.Conditions, kube.ConditionUsable)
		if c == nil || c.ObservedGeneration != now.Generation || c.Status != status || c.Reason != reason || !strings.Contains(c.Message, text) {
			return fmt.Errorf("catalog %s has %+v, want %s with %s and %q", source.Name, c, status, reason, text)
		}
		return nil
	})
}

// awaitCatalog waits for the resolver in use to have taken up a catalog's new address.
func (n tenant) awaitCatalog(source *v1alpha1.CatalogSource, e *endpoint, forked bool) {
	n.t.Helper()
	if forked {
		n.awaitUsable(source, metav1.ConditionTrue, "Ready", "")
		return
	}
	eventually(n.t, func() error {
		var now v1alpha1.CatalogSource
		n.must(n.Get(n.t.Context(), client.ObjectKeyFromObject(source), &now))
		if state := now.Status.GRPCConnectionState; state == nil || state.Address != e.address() || state.LastObservedState != "READY" {
			return fmt.Errorf("catalog %s is %+v", source.Name, state)
		}
		return nil
	})
	n.planner.forget(source)
}

// awaitHealth waits for a subscription's catalogHealth, and the status and message of its condition.
func (n tenant) awaitHealth(subscription, want string) {
	n.t.Helper()
	eventually(n.t, func() error {
		status, got := n.status(subscription), ""
		for _, entry := range status.CatalogHealth {
			got += fmt.Sprintf("%s=%t ", entry.CatalogSourceRef.Name, entry.Healthy)
		}
		c := status.GetCondition(v1alpha1.SubscriptionCatalogSourcesUnhealthy)
		if got += string(c.Status) + ": " + c.Message; got != want {
			return fmt.Errorf("%s has %q, want %q", subscription, got, want)
		}
		return nil
	})
}

func TestInsideOLMDeadCatalogIsUnhealthy(t *testing.T) {
	t.Parallel()
	const healthy = "main=true other=true False: all available catalogsources are healthy"
	n := newTenant(t, forkedOLM, unusedName())
	content := catalogOf(t, newRunnable("y", "1.0.0"))
	main, _ := n.catalog("main", catalogOf(t, newRunnable("x", "1.0.0")))
	other, otherEndpoint := n.catalog("other", content)
	// Both await a plan, so OLM does not ask the resolver about them.
	n.subscribe("x", main, manually)
	n.subscribe("y", other, manually)
	n.awaitPlan("x", "x.v1.0.0")
	n.awaitPlan("y", "y.v1.0.0")
	n.awaitHealth("x", healthy)

	otherEndpoint.kill()
	n.awaitHealth("x", "main=true other=false True: unhealthy: "+n.name+"/other")
	n.awaitHealth("y", "main=true other=false True: targeted catalogsource "+n.name+"/other unhealthy")
	n.awaitCondition("y", kube.ConditionBlocked, "CatalogUnavailable", "other")
	n.expectNoWrites(otherEndpoint)
	n.approve("x", "x.v1.0.0")
	n.awaitAtRest("x", "x.v1.0.0")
	n.expectNoWrites(otherEndpoint)

	otherEndpoint.publish(t, content)
	n.awaitHealth("x", healthy)
	n.approve("y", "y.v1.0.0")
	n.awaitAtRest("y", "y.v1.0.0")
}

func TestInsideOLMCatalogsGiveTheirCause(t *testing.T) {
	t.Parallel()
	n := newTenant(t, forkedOLM, unusedName())
	dead, deadEndpoint := n.catalog("dead", nil)
	typo, _ := n.createCatalog(t, n.name, "typo", catalogOf(t, newRunnable("x", "1.0.0")), func(source *v1alpha1.CatalogSource) {
		source.Spec.UpdateStrategy = &v1alpha1.UpdateStrategy{RegistryPoll: &v1alpha1.RegistryPoll{RawInterval: "45mError code"}}
	})
	named := metav1.ObjectMeta{Namespace: n.name, Name: "dangling"}
	dangling := &v1alpha1.CatalogSource{ObjectMeta: named, Spec: v1alpha1.CatalogSourceSpec{SourceType: v1alpha1.SourceTypeConfigmap, ConfigMap: named.Name}}
	n.create(t, &corev1.ConfigMap{ObjectMeta: named, Data: map[string]string{
		"customResourceDefinitions": "[]", "clusterServiceVersions": "[]",
		"packages": "[{packageName: cart, channels: [{name: stable, currentCSV: cart.v9}]}]",
	}})
	n.createUntilCleanup(t, dangling)

	n.awaitUsable(dead, metav1.ConditionFalse, "Unreachable", deadEndpoint.address())
	n.awaitUsable(typo, metav1.ConditionTrue, "InvalidIntervalError", `"45mError code"`)
	n.awaitUsable(dangling, metav1.ConditionFalse, "InvalidContent", "cart.v9")

	// Another controller's condition stays, and OLM's own writes leave ours alone.
	n.must(n.Status().Patch(t.Context(), dead, client.RawPatch("application/json-patch+json", []byte(`[{"op": "add", "path": "/status/conditions/-",
		"value": {"type": "Audited", "status": "True", "reason": "Done", "message": "", "lastTransitionTime": "2026-01-01T00:00:00Z"}}]`))))
	n.expectNoWrites(deadEndpoint)
	deadEndpoint.publish(t, catalogOf(t, newRunnable("y", "1.0.0")))
	n.awaitUsable(dead, metav1.ConditionTrue, "Ready", "")
	if got := n.describe(t.Context()); !strings.Contains(got, "dead Audited True") {
		t.Errorf("another's condition has gone from\n%s", got)
	}
}

package peer

import (
	"fmt"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"github.com/bulkhead/bulkhead/resolver/kube"
)

func TestInsideOLMSettles(t *testing.T) {
	n := newTenant(t, forkedOLM, unusedName())
	main, _ := n.catalog("main", catalogOf(t, newRunnable("gauge", "1.0.0"),
		newRunnable("ledger", "1.0.0").requiring(n.group(), "Table"), newRunnable("store", "1.0.0").owning(n.group(), "Table")))
	dead, deadEndpoint := n.catalog("dead", nil)
	n.subscribe("ledger", main)
	n.subscribe("absent", main)
	n.subscribe("panel", dead)
	n.awaitOnly("ledger.v1.0.0", "store.v1.0.0")
	n.awaitAtRest("ledger", "ledger.v1.0.0")
	n.awaitAtRest("store-stable-main-"+n.name, "store.v1.0.0")
	n.subscribe("gauge", main, manually)
	n.awaitCondition("gauge", v1alpha1.SubscriptionInstallPlanPending, "RequiresApproval", "")
	n.awaitCondition("absent", kube.ConditionBlocked, "PackageNotFound", "")
	n.awaitCondition("panel", kube.ConditionBlocked, "CatalogUnavailable", "")
	settled := n.awaitSettled()

	// Resolve again and again, as resyncs would, while the dead catalog goes on failing.
	const rounds = 10
	dialled, resolved := deadEndpoint.dialled.Load(), fork.resolutions.of(n.name)
	eventually(t, func() error {
		fork.nsResolveQueue.Add(types.NamespacedName{Name: n.name})
		if dials, resolutions := deadEndpoint.dialled.Load()-dialled, fork.resolutions.of(n.name)-resolved; dials < rounds || resolutions < rounds {
			return fmt.Errorf("there were %d failed connections and %d resolutions, want %d of each", dials, resolutions, rounds)
		}
		return nil
	})
	if diff := cmp.Diff(settled, n.awaitSettled()); diff != "" {
		t.Errorf("a settled namespace was written to (-before +after):\n%s", diff)
	}
	if plans := n.plans(); len(plans) != 2 {
		t.Errorf("there are %d plans, want one for ledger and one for gauge", len(plans))
	}
	if reads, writes := fork.reads.Load(), fork.writes.Load(); reads == 0 || writes != 0 {
		t.Errorf("the resolver made %d reads and %d writes, want only reads", reads, writes)
	}
}

// awaitSettled waits for some seconds to pass in which nothing in the namespace is
// written and OLM has no namespace queued, and returns its objects' versions.
func (n tenant) awaitSettled() map[string]string {
	n.t.Helper()
	const quiet = 5 * time.Second
	var versions map[string]string
	eventually(n.t, func() error {
		versions = n.resourceVersions()
		time.Sleep(quiet)
		if diff := cmp.Diff(versions, n.resourceVersions()); diff != "" || fork.nsResolveQueue.Len() > 0 {
			return fmt.Errorf("%s does not settle:\n%s", n.name, diff)
		}
		return nil
	})
	return versions
}

// resourceVersions leaves out CatalogSources, where OLM records each attempt to connect.
func (n tenant) resourceVersions() map[string]string {
	n.t.Helper()
	versions := map[string]string{}
	for _, kind := range []string{v1alpha1.SubscriptionKind, v1alpha1.InstallPlanKind, v1alpha1.ClusterServiceVersionKind} {
		var list unstructured.UnstructuredList
		list.SetGroupVersionKind(v1alpha1.SchemeGroupVersion.WithKind(kind + "List"))
		n.list(&list)
		for _, object := range list.Items {
			versions[kind+"/"+object.GetName()] = object.GetResourceVersion()
		}
	}
	return versions
}

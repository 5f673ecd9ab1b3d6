package peer

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/bulkhead/bulkhead/resolver/kube"
)

func TestInsideOLMSettles(t *testing.T) {
	t.Parallel()
	n := newTenant(t, forkedOLM, unusedName())
	main, _ := n.catalog("main", catalogOf(t, newRunnable("gauge", "1.0.0"),
		newRunnable("ledger", "1.0.0").requiring(n.group(), "Table"), newRunnable("store", "1.0.0").owning(n.group(), "Table")))
	dead, deadEndpoint := n.catalog("offline", nil)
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
	n.expectNoWrites(deadEndpoint)
	if plans := n.plans(); len(plans) != 2 {
		t.Errorf("there are %d plans, want one for ledger and one for gauge", len(plans))
	}
}

// resync has OLM look at the namespace, and returns how many looks had ended before.
func (n tenant) resync() int {
	before := n.planner.syncsOf(n.name)
	n.planner.queue().Add(types.NamespacedName{Name: n.name})
	return before
}

// awaitResyncs waits for OLM to have looked at each namespace so many times more.
func awaitResyncs(count int, tenants ...tenant) {
	tenants[0].t.Helper()
	var start []int
	for _, n := range tenants {
		start = append(start, n.resync())
	}
	eventually(tenants[0].t, func() (err error) {
		for i, n := range tenants {
			if n.planner.syncsOf(n.name) < start[i]+count {
				n.resync()
				err = fmt.Errorf("OLM does not sync %s", n.name)
			}
		}
		return err
	})
}

// awaitSettled waits until nothing is under way in the namespaces, and OLM has looked
// at each from start to end and changed nothing.
func awaitSettled(tenants ...tenant) {
	t := tenants[0].t
	t.Helper()
	eventually(t, func() (err error) {
		var before []snapshot
		for _, n := range tenants {
			before = append(before, n.snapshot(t.Context()))
		}
		awaitResyncs(2, tenants...) // the first may have begun already
		var unsettled []tenant
		for i, n := range tenants {
			after := n.snapshot(t.Context())
			fault := after.underWay()
			if diff := cmp.Diff(before[i].String(), after.String()); diff != "" {
				fault = errors.New(diff)
			}
			if fault != nil {
				unsettled, err = append(unsettled, n), fmt.Errorf("%s does not settle: %w", n.name, fault)
			}
		}
		tenants = unsettled
		return err
	})
}

// expectNoWrites fails unless the namespace comes to rest: OLM looks at it again and
// again, and its catalogs' endpoints are dialled again, with no write to any of its objects.
func (n tenant) expectNoWrites(polled ...*endpoint) {
	n.t.Helper()
	const looks, dials, attempts = 6, 3, 3
	var diff string
	// What OLM's other loops had queued may still land in the first attempts.
	for range attempts {
		awaitSettled(n)
		before := n.snapshot(n.t.Context()).versions()
		var dialled []int64
		for _, e := range polled {
			dialled = append(dialled, e.dialled.Load())
		}
		awaitResyncs(looks, n)
		for i, e := range polled {
			eventually(n.t, func() error {
				if n.resync(); e.dialled.Load() < dialled[i]+dials {
					return errors.New("a catalog is not read again")
				}
				return nil
			})
		}
		if diff = cmp.Diff(before, n.snapshot(n.t.Context()).versions()); diff == "" {
			return
		}
	}
	n.t.Errorf("%s is still written to (-before +after):\n%s", n.name, diff)
}

// snapshot is what a namespace holds.
type snapshot struct {
	subscriptions v1alpha1.SubscriptionList
	plans         v1alpha1.InstallPlanList
	csvs          v1alpha1.ClusterServiceVersionList
	catalogs      v1alpha1.CatalogSourceList
}

func (n tenant) snapshot(ctx context.Context) (s snapshot) {
	n.t.Helper()
	for _, list := range []client.ObjectList{&s.subscriptions, &s.plans, &s.csvs, &s.catalogs} {
		n.must(n.List(ctx, list, client.InNamespace(n.name)))
	}
	return s
}

func (n tenant) describe(ctx context.Context) string { return n.snapshot(ctx).String() }

// String leaves out times and messages, which stock OLM rewrites for as long as a catalog is dead.
func (s snapshot) String() string {
	var lines strings.Builder
	for _, sub := range s.subscriptions.Items {
		fmt.Fprintf(&lines, "Subscription %s %s: %s, current %s, installed %s", sub.Name, sub.GetInstallPlanApproval(), sub.Status.State, sub.Status.CurrentCSV, sub.Status.InstalledCSV)
		if ref := sub.Status.InstallPlanRef; ref != nil {
			fmt.Fprint(&lines, ", ", ref.Name)
		}
		for _, c := range sub.Status.Conditions {
			if c.Status == corev1.ConditionTrue {
				fmt.Fprintf(&lines, ", %s (%s)", c.Type, c.Reason)
			}
		}
		fmt.Fprintln(&lines)
	}
	for _, plan := range s.plans.Items {
		fmt.Fprintln(&lines, "InstallPlan", plan.Name, plan.Spec.Generation, plan.Spec.ClusterServiceVersionNames, plan.Spec.Approval, plan.Status.Phase, plan.Status.Message)
	}
	for _, csv := range s.csvs.Items {
		fmt.Fprintln(&lines, "CSV", csv.Name, "replaces", csv.Spec.Replaces, csv.Status.Phase, csv.Status.Reason)
	}
	for _, source := range s.catalogs.Items {
		for _, c := range source.Status.Conditions {
			fmt.Fprintln(&lines, "CatalogSource", source.Name, c.Type, c.Status, c.Reason)
		}
	}
	return lines.String()
}

// versions has only the conditions of a CatalogSource, since OLM records there each attempt to connect.
func (s snapshot) versions() map[string]string {
	versions := map[string]string{}
	for _, sub := range s.subscriptions.Items {
		versions["Subscription "+sub.Name] = fmt.Sprint(sub.ResourceVersion, sub.Status.Conditions)
	}
	for _, plan := range s.plans.Items {
		versions["InstallPlan "+plan.Name] = plan.ResourceVersion
	}
	for _, csv := range s.csvs.Items {
		versions["CSV "+csv.Name] = csv.ResourceVersion
	}
	for _, source := range s.catalogs.Items {
		versions["CatalogSource "+source.Name] = fmt.Sprint(source.Status.Conditions)
	}
	return versions
}

// underWay names a plan or a CSV with which OLM will go on by itself.
func (s snapshot) underWay() error {
	for _, plan := range s.plans.Items {
		if phase := plan.Status.Phase; plan.Spec.Approved && phase != v1alpha1.InstallPlanPhaseComplete && phase != v1alpha1.InstallPlanPhaseFailed {
			return fmt.Errorf("plan %s is %q", plan.Name, phase)
		}
	}
	for _, csv := range s.csvs.Items {
		if phase := csv.Status.Phase; phase != v1alpha1.CSVPhaseSucceeded && phase != v1alpha1.CSVPhaseFailed && phase != v1alpha1.CSVPhaseReplacing {
			return fmt.Errorf("CSV %s is %q", csv.Name, phase)
		}
		if slices.ContainsFunc(s.csvs.Items, func(next v1alpha1.ClusterServiceVersion) bool {
			return next.Spec.Replaces == csv.Name && next.Status.Phase == v1alpha1.CSVPhaseSucceeded
		}) {
			return fmt.Errorf("CSV %s has been replaced", csv.Name)
		}
	}
	return nil
}

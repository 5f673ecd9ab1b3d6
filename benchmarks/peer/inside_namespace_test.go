package peer

import (
	"context"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// tenant is one test's namespace in a shared cluster.
type tenant struct {
	*olmCluster
	t    *testing.T
	name string
}

var namesTaken atomic.Int64

// unusedName keeps a test apart from the others, and from its own earlier runs.
func unusedName() string { return fmt.Sprint("shop", namesTaken.Add(1)) }

func newTenant(t *testing.T, shared *sharedCluster, name string) tenant {
	t.Helper()
	c := shared.get(t)
	c.createNamespace(t, name)
	n := tenant{c, t, name}
	t.Cleanup(func() {
		if t.Failed() {
			t.Logf("%s ended with:\n%s", name, n.describe(context.Background()))
		}
		// Generated ones would keep OLM busy during later tests.
		n.must(n.DeleteAllOf(context.Background(), new(v1alpha1.Subscription), client.InNamespace(name)))
	})
	return n
}

// group is an API group that no other namespace uses.
func (n tenant) group() string { return n.name + ".example.com" }

// catalog makes a CatalogSource in the namespace, and has it read every second.
func (n tenant) catalog(name string, content fs.FS) (*v1alpha1.CatalogSource, *endpoint) {
	n.t.Helper()
	return n.createCatalog(n.t, n.name, name, content, func(source *v1alpha1.CatalogSource) {
		poll := &v1alpha1.RegistryPoll{RawInterval: "1s", Interval: &metav1.Duration{Duration: time.Second}}
		source.Spec.UpdateStrategy = &v1alpha1.UpdateStrategy{RegistryPoll: poll}
	})
}

func (n tenant) subscribe(pkg string, source *v1alpha1.CatalogSource, edits ...func(*v1alpha1.SubscriptionSpec)) *v1alpha1.Subscription {
	n.t.Helper()
	s := subscriptionTo(n.name, pkg, source)
	for _, edit := range edits {
		edit(s.Spec)
	}
	n.create(n.t, s)
	return s
}

func (n tenant) must(err error) {
	n.t.Helper()
	if err != nil {
		n.t.Fatal(err)
	}
}

func (n tenant) list(list client.ObjectList) {
	n.t.Helper()
	n.must(n.List(n.t.Context(), list, client.InNamespace(n.name)))
}

func (n tenant) status(subscription string) (status v1alpha1.SubscriptionStatus) {
	n.t.Helper()
	var s v1alpha1.Subscription
	n.must(client.IgnoreNotFound(n.Get(n.t.Context(), client.ObjectKey{Namespace: n.name, Name: subscription}, &s)))
	return s.Status
}

// csvs gives each CSV's name and phase, in order.
func (n tenant) csvs() string {
	n.t.Helper()
	var list v1alpha1.ClusterServiceVersionList
	n.list(&list)
	var csvs []string
	for _, csv := range list.Items {
		csvs = append(csvs, csv.Name+":"+string(csv.Status.Phase))
	}
	return strings.Join(csvs, " ")
}

func (n tenant) plans() []v1alpha1.InstallPlan {
	n.t.Helper()
	var list v1alpha1.InstallPlanList
	n.list(&list)
	return list.Items
}

// awaitOnly waits until these CSVs, in order, are the only ones and have succeeded.
func (n tenant) awaitOnly(names ...string) {
	n.t.Helper()
	want := strings.Join(names, ":Succeeded ") + ":Succeeded"
	eventually(n.t, func() error {
		if got := n.csvs(); got != want {
			return fmt.Errorf("the CSVs are %q, want %q", got, want)
		}
		return nil
	})
}

func (n tenant) expectCSVs(want string) {
	n.t.Helper()
	if got := n.csvs(); got != want {
		n.t.Errorf("the CSVs are %q, want %q", got, want)
	}
}

// awaitCondition waits for a true condition with that reason, and that text in its message.
func (n tenant) awaitCondition(subscription string, kind v1alpha1.SubscriptionConditionType, reason, text string) {
	n.t.Helper()
	eventually(n.t, func() error {
		status := n.status(subscription)
		c := status.GetCondition(kind)
		if c.Status != corev1.ConditionTrue || c.Reason != reason || !strings.Contains(c.Message, text) {
			return fmt.Errorf("%s has no %s with %s and %q, in %+v", subscription, kind, reason, text, status.Conditions)
		}
		return nil
	})
}

// awaitAtRest waits for a subscription to own a CSV, with no true condition but that of another's catalog.
func (n tenant) awaitAtRest(subscription, csv string) {
	n.t.Helper()
	eventually(n.t, func() error {
		status := n.status(subscription)
		for _, c := range status.Conditions {
			if c.Status == corev1.ConditionTrue && c.Type != v1alpha1.SubscriptionCatalogSourcesUnhealthy {
				return fmt.Errorf("%s has %s: %s", subscription, c.Type, c.Message)
			}
		}
		if status.State != v1alpha1.SubscriptionStateAtLatest || status.CurrentCSV != csv || status.InstalledCSV != csv {
			return fmt.Errorf("%s is %q with %q and %q, want it at rest with %s", subscription, status.State, status.CurrentCSV, status.InstalledCSV, csv)
		}
		return nil
	})
}

func startingAt(csv string) func(*v1alpha1.SubscriptionSpec) {
	return func(spec *v1alpha1.SubscriptionSpec) { spec.StartingCSV = csv }
}

func (n tenant) patch(object client.Object, merge string) {
	n.t.Helper()
	n.must(n.Patch(n.t.Context(), object, client.RawPatch(types.MergePatchType, []byte(merge))))
}

func manually(spec *v1alpha1.SubscriptionSpec) { spec.InstallPlanApproval = v1alpha1.ApprovalManual }

// awaitPlan finds the plan for a subscription's next CSV through its status, as scripts do.
func (n tenant) awaitPlan(subscription, csv string) *v1alpha1.InstallPlan {
	n.t.Helper()
	var plan v1alpha1.InstallPlan
	eventually(n.t, func() error {
		status := n.status(subscription)
		if status.CurrentCSV != csv || status.Install == nil {
			return fmt.Errorf("%s has no plan for %s, in %+v", subscription, csv, status)
		}
		err := n.Get(n.t.Context(), client.ObjectKey{Namespace: n.name, Name: status.Install.Name}, &plan)
		if err == nil && plan.Status.Phase == v1alpha1.InstallPlanPhaseComplete {
			return fmt.Errorf("the plan of %s is complete: %+v", subscription, plan.Spec)
		}
		return err
	})
	return &plan
}

// approve approves the plan for a subscription's next CSV.
func (n tenant) approve(subscription, csv string) {
	n.t.Helper()
	plan := n.awaitPlan(subscription, csv)
	if plan.Spec.Approved || !slices.Contains(plan.Spec.ClusterServiceVersionNames, csv) {
		n.t.Fatalf("the plan for %s is %+v", csv, plan.Spec)
	}
	n.approvePlan(plan)
}

// approvePlan waits for it to complete. Until then OLM may run the plan again, and so undo a later plan's work.
func (n tenant) approvePlan(plan *v1alpha1.InstallPlan) {
	n.t.Helper()
	n.patch(plan, `{"spec": {"approved": true}}`)
	eventually(n.t, func() error {
		if err := n.Get(n.t.Context(), client.ObjectKeyFromObject(plan), plan); err != nil || plan.Status.Phase == v1alpha1.InstallPlanPhaseComplete {
			return client.IgnoreNotFound(err)
		}
		return fmt.Errorf("the plan for %s is %s: %s", plan.Spec.ClusterServiceVersionNames, plan.Status.Phase, plan.Status.Message)
	})
}

func (n tenant) subscriptions() []v1alpha1.Subscription {
	n.t.Helper()
	var list v1alpha1.SubscriptionList
	n.list(&list)
	return list.Items
}

// remove deletes an object of that name, if there is one.
func (n tenant) remove(object client.Object, name string) {
	n.t.Helper()
	object.SetNamespace(n.name)
	object.SetName(name)
	n.must(client.IgnoreNotFound(n.Delete(n.t.Context(), object)))
}

// replace gives a catalog other content, at another address so that stock OLM notices too.
func (n tenant) replace(source *v1alpha1.CatalogSource, content fs.FS) *endpoint {
	n.t.Helper()
	e := n.newEndpoint(n.t)
	e.publish(n.t, content)
	n.redirect(source, e)
	return e
}

func (n tenant) redirect(source *v1alpha1.CatalogSource, e *endpoint) {
	n.t.Helper()
	n.patch(source, fmt.Sprintf(`{"spec": {"address": %q}}`, e.address()))
}

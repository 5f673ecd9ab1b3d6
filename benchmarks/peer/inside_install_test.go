package peer

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/catalog/registry"
	"github.com/bulkhead/bulkhead/resolver"
	"github.com/bulkhead/bulkhead/resolver/kube"
)

// furnished gives a bundle permissions of every sort, and the commonest other manifests.
func furnished(b *runnable) *runnable {
	allow := func(account, resource string) v1alpha1.StrategyDeploymentPermissions {
		return v1alpha1.StrategyDeploymentPermissions{
			ServiceAccountName: account,
			Rules:              []rbacv1.PolicyRule{{APIGroups: []string{""}, Resources: []string{resource}, Verbs: []string{"get", "list"}}},
		}
	}
	strategy := &b.csv.Spec.InstallStrategy.StrategySpec
	strategy.Permissions = []v1alpha1.StrategyDeploymentPermissions{allow(b.pkg, "pods"), allow(b.pkg, "events"), allow("default", "services")}
	// Around this length, OLM starts to shorten the names of roles.
	for length := 10; length < 15; length++ {
		strategy.Permissions = append(strategy.Permissions, allow((b.pkg + strings.Repeat("x", length))[:length], "pods"))
	}
	strategy.ClusterPermissions = []v1alpha1.StrategyDeploymentPermissions{allow(b.pkg, "nodes"), allow(b.pkg+"-watcher", "namespaces")}
	named, release := metav1.ObjectMeta{Name: b.pkg}, map[string]string{"release": b.csv.Name}
	kind := func(kind string) metav1.TypeMeta { return metav1.TypeMeta{APIVersion: "v1", Kind: kind} }
	b.objects = append(b.objects,
		&corev1.Secret{TypeMeta: kind("Secret"), ObjectMeta: named, StringData: release},
		&corev1.ConfigMap{TypeMeta: kind("ConfigMap"), ObjectMeta: named, Data: release},
		&corev1.Service{TypeMeta: kind("Service"), ObjectMeta: named, Spec: corev1.ServiceSpec{ClusterIP: corev1.ClusterIPNone}})
	return b
}

// newFurnishedTenant also makes the account that a cluster's controllers would.
func newFurnishedTenant(t *testing.T, shared *sharedCluster, name string) tenant {
	t.Helper()
	n := newTenant(t, shared, name)
	n.create(t, &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Namespace: name, Name: "default", Labels: map[string]string{"olm.managed": "true"}}})
	return n
}

func TestInsideOLMCreatesWhatStockCreates(t *testing.T) {
	name := unusedName()
	stock, forked := newFurnishedTenant(t, stockOLM, name), newFurnishedTenant(t, forkedOLM, name)
	bundles := []*runnable{furnished(newRunnable("store", "1.0.0").owning(stock.group(), "Table"))}
	for _, number := range []string{"1.0.0", "1.1.0", "1.2.0", "2.0.0"} {
		bundles = append(bundles, furnished(newRunnable("ledger", number).requiring(stock.group(), "Table")))
	}
	// Approving each step once the last has ended makes the objects independent of timing.
	for _, n := range []tenant{stock, forked} {
		source, _ := n.createCatalog(t, name, "main", catalogOf(t, bundles...))
		n.subscribe("ledger", source, startingAt("ledger.v1.0.0"), manually)
	}
	for _, b := range bundles[1:] {
		for _, n := range []tenant{stock, forked} {
			n.approve("ledger", b.csv.Name)
		}
		for _, n := range []tenant{stock, forked} {
			n.awaitOnly(b.csv.Name, "store.v1.0.0")
		}
		awaitSameObjects(stock, forked, 60)
	}
	forked.awaitAtRest("ledger", "ledger.v2.0.0")
	forked.awaitAtRest("store-stable-main-"+name, "store.v1.0.0")
	if diff := cmp.Diff(stock.plannedSteps(), forked.plannedSteps()); diff != "" {
		t.Errorf("the plans differ (-stock +fork):\n%s", diff)
	}
}

func TestInsideOLMUpgradesStepByStep(t *testing.T) {
	t.Parallel()
	n := newTenant(t, forkedOLM, unusedName())
	source, _ := n.createCatalog(t, n.name, "main", catalogOf(t,
		newRunnable("ledger", "1.0.0"), newRunnable("ledger", "1.1.0"), newRunnable("ledger", "1.2.0").requiring(n.group(), "Table"),
		newRunnable("ledger", "2.0.0").requiring(n.group(), "Table"), newRunnable("store", "1.0.0").owning(n.group(), "Table")))
	n.subscribe("ledger", source, startingAt("ledger.v1.0.0"))
	n.awaitOnly("ledger.v2.0.0", "store.v1.0.0")
	n.awaitAtRest("ledger", "ledger.v2.0.0")
	var got []string
	for _, plan := range n.plans() {
		got = append(got, fmt.Sprint(plan.Spec.Generation, plan.Spec.ClusterServiceVersionNames))
	}
	slices.Sort(got)
	if diff := cmp.Diff([]string{"1 [ledger.v1.0.0]", "2 [ledger.v1.1.0]", "3 [store.v1.0.0 ledger.v1.2.0]", "4 [ledger.v2.0.0]"}, got); diff != "" {
		t.Errorf("plans (-want +got):\n%s", diff)
	}
}

// A plan that kube.Objects.Output made is given to the executor of an OLM that has resolved nothing.
func TestInsideOLMExecutesOurOwnPlan(t *testing.T) {
	name := unusedName()
	stock, ours := newFurnishedTenant(t, stockOLM, name), newFurnishedTenant(t, forkedOLM, name)
	content := catalogOf(t, furnished(newRunnable("ledger", "1.0.0").owning(stock.group(), "Entry")))
	source, _ := stock.createCatalog(t, name, "main", content)
	subscription := stock.subscribe("ledger", source)

	snapshot, err := registry.Source{Address: source.Spec.Address}.Snapshot(t.Context())
	ours.must(err)
	var objects kube.Objects
	objects.Add(subscriptionTo(name, "ledger", source))
	request := objects.Request(name, []catalog.View{{ID: catalog.ID{Namespace: name, Name: "main"}, Snapshot: snapshot}})
	result, err := resolver.Resolve(t.Context(), request)
	ours.must(err)
	plan := objects.Output(request, result, kube.OutputOptions{Now: time.Now()}).InstallPlans[0]
	status := plan.Status
	ours.create(t, plan)
	plan.Status = status
	ours.must(ours.Status().Update(t.Context(), plan))

	ours.awaitOnly("ledger.v1.0.0")
	stock.awaitOnly("ledger.v1.0.0")
	stock.must(stock.Delete(t.Context(), subscription))
	awaitSameObjects(stock, ours, 30)
}

func TestInsideOLMImageBundleWithManualApproval(t *testing.T) {
	name := unusedName()
	stock, forked := newFurnishedTenant(t, stockOLM, name), newFurnishedTenant(t, forkedOLM, name)
	ledger := furnished(newRunnable("ledger", "1.0.0").owning(stock.group(), "Entry"))
	ledger.image = "registry.invalid/ledger:v1.0.0"
	for _, n := range []tenant{stock, forked} {
		source, _ := n.createCatalog(t, name, "main", catalogOf(t, ledger))
		n.subscribe("ledger", source, manually)
		n.awaitCondition("ledger", v1alpha1.SubscriptionBundleUnpacking, "UnpackingInProgress", "")
		n.unpack(ledger)
	}
	for _, n := range []tenant{stock, forked} {
		n.awaitCondition("ledger", v1alpha1.SubscriptionInstallPlanPending, "RequiresApproval", "")
		n.expectCSVs("")
		n.approve("ledger", "ledger.v1.0.0")
	}
	for _, n := range []tenant{stock, forked} {
		n.awaitOnly("ledger.v1.0.0")
		n.awaitAtRest("ledger", "ledger.v1.0.0")
	}
	awaitSameObjects(stock, forked, 30)
	if diff := cmp.Diff(stock.plannedSteps(), forked.plannedSteps()); diff != "" {
		t.Errorf("the plans differ (-stock +fork):\n%s", diff)
	}
}

func TestInsideOLMManualSubscriptionThatOLMHasYetToSee(t *testing.T) {
	t.Parallel()
	n := newTenant(t, forkedOLM, unusedName())
	source, _ := n.createCatalog(t, n.name, "main", catalogOf(t, newRunnable("gauge", "1.0.0"), newRunnable("ledger", "1.0.0")))
	n.subscribe("ledger", source)
	n.awaitAtRest("ledger", "ledger.v1.0.0")
	gauge, created := subscriptionTo(n.name, "gauge", source), make(chan error, 1)
	manually(gauge.Spec)
	interruptions.Store(n.name, func() { created <- n.Create(t.Context(), gauge) })
	n.resync()
	if plan := n.awaitPlan("gauge", "gauge.v1.0.0"); plan.Spec.Approved {
		t.Errorf("nobody approved the plan %+v", plan.Spec)
	}
	n.must(<-created)
}

// unpack does the work of the namespace's one Job: it copies a bundle's manifests to a ConfigMap.
func (n tenant) unpack(b *runnable) {
	n.t.Helper()
	var jobs batchv1.JobList
	n.list(&jobs)
	if len(jobs.Items) != 1 || !slices.ContainsFunc(jobs.Items[0].Spec.Template.Spec.InitContainers, func(c corev1.Container) bool { return c.Image == b.image }) {
		n.t.Fatalf("want one Job that pulls %s, got %+v", b.image, jobs.Items)
	}
	job, unpacked := &jobs.Items[0], new(corev1.ConfigMap)
	n.must(n.Get(n.t.Context(), client.ObjectKeyFromObject(job), unpacked))
	unpacked.Data = map[string]string{}
	for i, manifest := range b.manifests(n.t) {
		unpacked.Data[fmt.Sprint(i, ".json")] = string(manifest)
	}
	n.must(n.Update(n.t.Context(), unpacked))
	job.Status = batchv1.JobStatus{StartTime: new(metav1.Now()), CompletionTime: new(metav1.Now()), Succeeded: 1, Conditions: []batchv1.JobCondition{
		{Type: batchv1.JobSuccessCriteriaMet, Status: corev1.ConditionTrue}, {Type: batchv1.JobComplete, Status: corev1.ConditionTrue},
	}}
	n.must(n.Status().Update(n.t.Context(), job))
}

package main

import (
	"fmt"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/bulkhead/bulkhead/internal/test/clustertest"
)

const manual = "installPlanApproval: Manual"

func TestOneOperatorConditionForCopies(t *testing.T) {
	c := newSite(t)
	var copies [5]string
	for i := range copies {
		copies[i] = c.Namespace()
	}
	conditions := func() string {
		var names []string
		for _, condition := range c.List(clustertest.OperatorCondition, "") {
			names = append(names, condition.GetNamespace()+"/"+condition.GetName())
		}
		return fmt.Sprint(names)
	}
	c.start()
	c.AddCSV(c.Local, "cart.v1", "annotations: {olm.operatorNamespace: "+c.Local+"}")
	c.AddCSV(copies[0], "cart.v1", "labels: {olm.copiedFrom: "+c.Local+"}")
	c.AddCSV(copies[1], "cart.v1", `labels: {olm.copiedFrom: ""}`)
	c.AddCSV(copies[2], "cart.v1", "annotations: {olm.operatorNamespace: "+c.Local+"}")

	// These two look real until they are marked.
	c.AddCSV(copies[3], "cart.v1", "")
	c.AddCSV(copies[4], "cart.v1", "")
	c.Await(conditions, copies[3]+"/", copies[4]+"/")
	c.Patch(clustertest.CSV, copies[3], "cart.v1", `{"status": {"reason": "Copied"}}`)
	c.Patch(clustertest.CSV, copies[4], "cart.v1", `{"metadata": {"labels": {"olm.copiedFrom": "elsewhere"}}}`)
	c.Await(conditions, "["+c.Local+"/cart.v1]")

	c.Delete(clustertest.OperatorCondition, c.Local, "cart.v1")
	c.Await(conditions, "["+c.Local+"/cart.v1]")
}

func TestUndecodableObjects(t *testing.T) {
	c := newSite(t)
	s := c.Serve(clustertest.Package("cart", 1), clustertest.Package("gauge", 1))
	c.AddCatalog(c.Global, "shop", s)
	c.AddCatalog(c.Global, "odd", s, `grpcPodConfig: {memoryTarget: "1e1.5"}`)
	c.Createf(clustertest.Object, "CatalogSource", c.Global, "nowhere", "", "sourceType: grpc")
	c.Subscribe("cart", c.Global, "shop")
	c.Subscribe("gauge", c.Global, "shop", `config: {resources: {limits: {cpu: "1e1.5"}}}`)
	c.AddCSV(c.Local, "odd.v1", "", "version: latest")
	p := c.start()

	c.Await(c.plans, "<[cart.v1] Automatic Installing>")
	c.Await(c.subscription("gauge"), "ResolutionFailed", "spec.config.resources.limits.cpu")
	c.Await(c.catalog(c.Global, "odd"), "TRANSIENT_FAILURE (SpecInvalidError)", "memoryTarget")
	c.Await(c.catalog(c.Global, "nowhere"), "TRANSIENT_FAILURE (SpecInvalidError)", "spec.address")
	c.Await(c.subscription("cart"), "true=[CatalogSourcesUnhealthy NamespaceProblem] health=[nowhere:false odd:false shop:true]")
	c.Await(p.Log, "unreadable object", "odd.v1")
	if writes := c.writesDuring(func() {
		c.Patch(clustertest.Subscription, c.Local, "gauge", `{"metadata": {"labels": {"touched": "yes"}}}`)
	}); len(writes) > 0 {
		t.Errorf("a settled cluster was written to: %v", writes)
	}
}

func TestManualPlanFromApprovalToInstall(t *testing.T) {
	c := newSite(t)
	c.AddCatalog(c.Global, "shop", c.Serve(clustertest.Package("cart", 1, "store"), clustertest.Package("store", 1), clustertest.Package("gauge", 1)))
	c.Subscribe("cart", c.Global, "shop", manual)
	c.Subscribe("gauge", c.Global, "shop")
	c.start()
	const plans = "<[gauge.v1] Automatic Installing; [store.v1 cart.v1] Manual RequiresApproval>"
	c.Await(c.plans, plans)
	name, status := c.planOf("cart")
	if subscriptions := c.List(clustertest.Subscription, c.Local); len(subscriptions) != 2 {
		t.Fatalf("there are %d subscriptions before the plan is approved", len(subscriptions))
	}

	// The plan is approved and applied step by step, and no other takes its place.
	c.Patch(clustertest.InstallPlan, c.Local, name, `{"spec": {"approved": true}}`)
	generated := status.Plan[0].Resource
	c.Await(c.subscriptionNames, generated.Name)
	c.Await(c.subscription(generated.Name), "UpgradePending current=store.v1 installed= true=[]")
	for _, lookup := range status.BundleLookups {
		c.AddCSV(c.Local, lookup.Identifier, fmt.Sprintf("annotations: {operatorframework.io/properties: %q}", lookup.Properties), "version: 1.0.0")
		c.Await(c.subscription(generated.Name), "AtLatestKnown current=store.v1 installed=store.v1 true=[]")
	}
	c.Await(c.subscription("cart"), "AtLatestKnown current=cart.v1 installed=cart.v1 true=[]")
	c.Await(c.plans, plans)
	if created := strings.Count(fmt.Sprint(c.writes()), "/installplans {201}"); created != 2 {
		t.Errorf("%d plans were created, want 2", created)
	}
}

func TestOnlyUnapprovedPlansAreWithdrawn(t *testing.T) {
	c := newSite(t)
	c.AddCatalog(c.Global, "shop", c.Serve(clustertest.Package("cart", 1), clustertest.Package("gauge", 1)))
	c.Subscribe("cart", c.Global, "shop", manual)
	c.Subscribe("gauge", c.Global, "shop", manual)
	c.start()
	c.Await(c.plans, "<[cart.v1] Manual RequiresApproval; [gauge.v1] Manual RequiresApproval>")
	name, _ := c.planOf("gauge")
	c.Patch(clustertest.InstallPlan, c.Local, name, `{"spec": {"approved": true}}`)

	c.Delete(clustertest.CatalogSource, c.Global, "shop")
	c.AddCatalog(c.Global, "shop", c.Serve(clustertest.Package("cart", 2), clustertest.Package("gauge", 2)))
	c.Await(c.plans, "<[cart.v2] Manual RequiresApproval; [gauge.v1] Manual RequiresApproval; [gauge.v2] Manual RequiresApproval>")
	c.Delete(clustertest.Subscription, c.Local, "cart")
	c.Delete(clustertest.Subscription, c.Local, "gauge")
	c.Await(c.plans, "<[gauge.v1] Manual RequiresApproval>")
	if approved, _, _ := unstructured.NestedBool(c.List(clustertest.InstallPlan, c.Local)[0].Object, "spec", "approved"); !approved {
		t.Error("the approval was undone")
	}
}

func TestGeneratedSubscriptionGoesWithItsPlan(t *testing.T) {
	c := newSite(t)
	c.AddCatalog(c.Global, "shop", c.Serve(clustertest.Package("cart", 1, "store"), clustertest.Package("store", 1)))
	c.Subscribe("cart", c.Global, "shop")
	c.start()
	c.Await(c.subscriptionNames, "[cart store-stable-shop-"+c.Global+"]")

	// Its startingCSV would otherwise hold the dependency at the old content's head.
	c.Delete(clustertest.CatalogSource, c.Global, "shop")
	c.AddCatalog(c.Global, "shop", c.Serve(clustertest.Package("cart", 2, "store"), clustertest.Package("store", 2)))
	c.Await(c.plans, "<[store.v2 cart.v2] Automatic Installing>")
	c.Await(c.subscriptionNames, "[cart store-stable-shop-"+c.Global+"]")

	c.Delete(clustertest.Subscription, c.Local, "cart")
	c.Await(c.subscriptionNames, "[]")
	c.Await(c.plans, "<>")
}

func TestRestart(t *testing.T) {
	c := newSite(t)
	s := c.Serve(clustertest.Package("cart", 1))
	c.AddCatalog(c.Global, "shop", s)
	c.Subscribe("cart", c.Global, "shop", manual)
	p := c.start()
	c.Await(c.plans, "<[cart.v1] Manual RequiresApproval>")
	c.Await(c.subscription("cart"), "UpgradePending current=cart.v1 installed= true=[] health=[shop:true]")
	c.Await(c.catalog(c.Global, "shop"), "READY ()")
	name, _ := c.planOf("cart")

	writes := c.writesDuring(func() {
		// This is what a controller leaves that dies between creating a plan and writing its status.
		p.Kill()
		c.Patch(clustertest.InstallPlan, c.Local, name, `{"status": null}`)
		c.Await(c.plans, "<[cart.v1] Manual <nil>>")
		release := s.Hang()
		c.start()
		c.Await(c.catalog(c.Global, "shop"), "CONNECTING (Loading)")
		release()
		c.Await(c.catalog(c.Global, "shop"), "READY ()")
		c.Await(c.plans, "<[cart.v1] Manual RequiresApproval>")
	})
	if all := fmt.Sprint(writes); len(writes) != 3 || strings.Count(all, "/shop/status") != 2 || !strings.Contains(all, name+"/status") {
		t.Errorf("want two writes to the catalog's status and one to the plan's, got %v", writes)
	}
}

func TestUpgradeWaitsForOperatorCondition(t *testing.T) {
	c := newSite(t)
	c.AddCSV(c.Local, "cart.v1", "", "version: 1.0.0")
	c.Createf(`apiVersion: operators.coreos.com/v2
kind: OperatorCondition
metadata: {namespace: %s, name: cart.v1}
spec: {overrides: [{type: Upgradeable, status: "False", reason: Migrating, message: busy, lastTransitionTime: "2026-01-01T00:00:00Z"}]}`, c.Local)
	c.AddCatalog(c.Global, "shop", c.Serve(clustertest.Package("cart", 2)))
	c.Subscribe("cart", c.Global, "shop")
	c.start()
	c.Await(c.subscription("cart"), "UpgradeAvailable current=cart.v1 installed=cart.v1 true=[UpgradeHeld]", "Migrating")

	c.Patch(clustertest.OperatorCondition, c.Local, "cart.v1", `{"spec": {"overrides": null}}`)
	c.Await(c.subscription("cart"), "UpgradePending current=cart.v2 installed=cart.v1 true=[]")
	c.AddCSV(c.Local, "cart.v2", "", "version: 2.0.0, replaces: cart.v1")
	c.Await(c.subscription("cart"), "UpgradePending current=cart.v2 installed=cart.v1 true=[UpgradeHeld]")
	c.Delete(clustertest.CSV, c.Local, "cart.v1")
	c.Await(c.subscription("cart"), "AtLatestKnown current=cart.v2 installed=cart.v2 true=[]")

	c.Createf(`apiVersion: operators.coreos.com/v1
kind: OperatorGroup
metadata: {namespace: %s, name: group, annotations: {olm.operatorframework.io/exclude-global-namespace-resolution: "true"}}`, c.Local)
	c.Await(c.subscription("cart"), "current=cart.v2 installed=cart.v2 true=[CatalogSourcesUnhealthy ResolutionFailed] health=[]")
}

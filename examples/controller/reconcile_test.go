package main

import (
	"fmt"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

const manual = "installPlanApproval: Manual"

func TestOneOperatorConditionForCopies(t *testing.T) {
	c := newCluster(t)
	var copies [5]string
	for i := range copies {
		copies[i] = c.namespace()
	}
	conditions := func() string {
		var names []string
		for _, condition := range c.list(operatorConditionKind, "") {
			names = append(names, condition.GetNamespace()+"/"+condition.GetName())
		}
		return fmt.Sprint(names)
	}
	c.start()
	c.addCSV(c.local, "cart.v1", "annotations: {olm.operatorNamespace: "+c.local+"}")
	c.addCSV(copies[0], "cart.v1", "labels: {olm.copiedFrom: "+c.local+"}")
	c.addCSV(copies[1], "cart.v1", `labels: {olm.copiedFrom: ""}`)
	c.addCSV(copies[2], "cart.v1", "annotations: {olm.operatorNamespace: "+c.local+"}")

	// These two look real until they are marked.
	c.addCSV(copies[3], "cart.v1", "")
	c.addCSV(copies[4], "cart.v1", "")
	c.await(conditions, copies[3]+"/", copies[4]+"/")
	c.patch(csvKind, copies[3], "cart.v1", `{"status": {"reason": "Copied"}}`)
	c.patch(csvKind, copies[4], "cart.v1", `{"metadata": {"labels": {"olm.copiedFrom": "elsewhere"}}}`)
	c.await(conditions, "["+c.local+"/cart.v1]")

	c.delete(operatorConditionKind, c.local, "cart.v1")
	c.await(conditions, "["+c.local+"/cart.v1]")
}

func TestUndecodableObjects(t *testing.T) {
	c := newCluster(t)
	s := c.serve(pkg("cart", 1), pkg("gauge", 1))
	c.addCatalog(c.global, "shop", s)
	c.addCatalog(c.global, "odd", s, `grpcPodConfig: {memoryTarget: "1e1.5"}`)
	c.create(header, "CatalogSource", c.global, "nowhere", "", "sourceType: grpc")
	c.subscribe("cart", c.global, "shop")
	c.subscribe("gauge", c.global, "shop", `config: {resources: {limits: {cpu: "1e1.5"}}}`)
	c.addCSV(c.local, "odd.v1", "", "version: latest")
	p := c.start()

	c.await(c.plans, "<[cart.v1] Automatic Installing>")
	c.await(c.subscription("gauge"), "ResolutionFailed", "spec.config.resources.limits.cpu")
	c.await(c.catalog(c.global, "odd"), "TRANSIENT_FAILURE (SpecInvalidError)", "memoryTarget")
	c.await(c.catalog(c.global, "nowhere"), "TRANSIENT_FAILURE (SpecInvalidError)", "spec.address")
	c.await(c.subscription("cart"), "true=[CatalogSourcesUnhealthy] health=[nowhere:false odd:false shop:true]")
	c.await(p.log, "unreadable object", "odd.v1")
	if writes := c.writesDuring(func() { c.patch(subscriptionKind, c.local, "gauge", `{"metadata": {"labels": {"touched": "yes"}}}`) }); len(writes) > 0 {
		t.Errorf("a settled cluster was written to: %v", writes)
	}
}

func TestManualPlanFromApprovalToInstall(t *testing.T) {
	c := newCluster(t)
	c.addCatalog(c.global, "shop", c.serve(pkg("cart", 1, "store"), pkg("store", 1), pkg("gauge", 1)))
	c.subscribe("cart", c.global, "shop", manual)
	c.subscribe("gauge", c.global, "shop")
	c.start()
	const plans = "<[gauge.v1] Automatic Installing; [store.v1 cart.v1] Manual RequiresApproval>"
	c.await(c.plans, plans)
	name, status := c.planOf("cart")
	if subscriptions := c.list(subscriptionKind, c.local); len(subscriptions) != 2 {
		t.Fatalf("there are %d subscriptions before the plan is approved", len(subscriptions))
	}

	// The plan is approved and applied step by step, and no other takes its place.
	c.patch(installPlanKind, c.local, name, `{"spec": {"approved": true}}`)
	generated := status.Plan[0].Resource
	c.await(c.subscriptionNames, generated.Name)
	c.await(c.subscription(generated.Name), "UpgradePending current=store.v1 installed= true=[]")
	for _, lookup := range status.BundleLookups {
		c.addCSV(c.local, lookup.Identifier, fmt.Sprintf("annotations: {operatorframework.io/properties: %q}", lookup.Properties), "version: 1.0.0")
		c.await(c.subscription(generated.Name), "AtLatestKnown current=store.v1 installed=store.v1 true=[]")
	}
	c.await(c.subscription("cart"), "AtLatestKnown current=cart.v1 installed=cart.v1 true=[]")
	c.await(c.plans, plans)
	if created := strings.Count(fmt.Sprint(c.writes()), "/installplans {201}"); created != 2 {
		t.Errorf("%d plans were created, want 2", created)
	}
}

func TestOnlyUnapprovedPlansAreWithdrawn(t *testing.T) {
	c := newCluster(t)
	c.addCatalog(c.global, "shop", c.serve(pkg("cart", 1), pkg("gauge", 1)))
	c.subscribe("cart", c.global, "shop", manual)
	c.subscribe("gauge", c.global, "shop", manual)
	c.start()
	c.await(c.plans, "<[cart.v1] Manual RequiresApproval; [gauge.v1] Manual RequiresApproval>")
	name, _ := c.planOf("gauge")
	c.patch(installPlanKind, c.local, name, `{"spec": {"approved": true}}`)

	c.delete(catalogSourceKind, c.global, "shop")
	c.addCatalog(c.global, "shop", c.serve(pkg("cart", 2), pkg("gauge", 2)))
	c.await(c.plans, "<[cart.v2] Manual RequiresApproval; [gauge.v1] Manual RequiresApproval; [gauge.v2] Manual RequiresApproval>")
	c.delete(subscriptionKind, c.local, "cart")
	c.delete(subscriptionKind, c.local, "gauge")
	c.await(c.plans, "<[gauge.v1] Manual RequiresApproval>")
	if approved, _, _ := unstructured.NestedBool(c.list(installPlanKind, c.local)[0].Object, "spec", "approved"); !approved {
		t.Error("the approval was undone")
	}
}

func TestGeneratedSubscriptionGoesWithItsPlan(t *testing.T) {
	c := newCluster(t)
	c.addCatalog(c.global, "shop", c.serve(pkg("cart", 1, "store"), pkg("store", 1)))
	c.subscribe("cart", c.global, "shop")
	c.start()
	c.await(c.subscriptionNames, "[cart store-stable-shop-"+c.global+"]")

	// Its startingCSV would otherwise hold the dependency at the old content's head.
	c.delete(catalogSourceKind, c.global, "shop")
	c.addCatalog(c.global, "shop", c.serve(pkg("cart", 2, "store"), pkg("store", 2)))
	c.await(c.plans, "<[store.v2 cart.v2] Automatic Installing>")
	c.await(c.subscriptionNames, "[cart store-stable-shop-"+c.global+"]")

	c.delete(subscriptionKind, c.local, "cart")
	c.await(c.subscriptionNames, "[]")
	c.await(c.plans, "<>")
}

func TestRestart(t *testing.T) {
	c := newCluster(t)
	s := c.serve(pkg("cart", 1))
	c.addCatalog(c.global, "shop", s)
	c.subscribe("cart", c.global, "shop", manual)
	p := c.start()
	c.await(c.plans, "<[cart.v1] Manual RequiresApproval>")
	c.await(c.subscription("cart"), "UpgradePending current=cart.v1 installed= true=[] health=[shop:true]")
	c.await(c.catalog(c.global, "shop"), "READY ()")
	name, _ := c.planOf("cart")

	writes := c.writesDuring(func() {
		// This is what a controller leaves that dies between creating a plan and writing its status.
		p.kill()
		c.patch(installPlanKind, c.local, name, `{"status": null}`)
		c.await(c.plans, "<[cart.v1] Manual <nil>>")
		release := s.hang()
		c.start()
		c.await(c.catalog(c.global, "shop"), "CONNECTING (Loading)")
		release()
		c.await(c.catalog(c.global, "shop"), "READY ()")
		c.await(c.plans, "<[cart.v1] Manual RequiresApproval>")
	})
	if all := fmt.Sprint(writes); len(writes) != 3 || strings.Count(all, "/shop/status") != 2 || !strings.Contains(all, name+"/status") {
		t.Errorf("want two writes to the catalog's status and one to the plan's, got %v", writes)
	}
}

func TestUpgradeWaitsForOperatorCondition(t *testing.T) {
	c := newCluster(t)
	c.addCSV(c.local, "cart.v1", "", "version: 1.0.0")
	c.create(`apiVersion: operators.coreos.com/v2
kind: OperatorCondition
metadata: {namespace: %s, name: cart.v1}
spec: {overrides: [{type: Upgradeable, status: "False", reason: Migrating, message: busy, lastTransitionTime: "2026-01-01T00:00:00Z"}]}`, c.local)
	c.addCatalog(c.global, "shop", c.serve(pkg("cart", 2)))
	c.subscribe("cart", c.global, "shop")
	c.start()
	c.await(c.subscription("cart"), "UpgradeAvailable current=cart.v1 installed=cart.v1 true=[UpgradeHeld]", "Migrating")

	c.patch(operatorConditionKind, c.local, "cart.v1", `{"spec": {"overrides": null}}`)
	c.await(c.subscription("cart"), "UpgradePending current=cart.v2 installed=cart.v1 true=[]")
	c.addCSV(c.local, "cart.v2", "", "version: 2.0.0, replaces: cart.v1")
	c.await(c.subscription("cart"), "UpgradePending current=cart.v2 installed=cart.v1 true=[UpgradeHeld]")
	c.delete(csvKind, c.local, "cart.v1")
	c.await(c.subscription("cart"), "AtLatestKnown current=cart.v2 installed=cart.v2 true=[]")

	c.create(`apiVersion: operators.coreos.com/v1
kind: OperatorGroup
metadata: {namespace: %s, name: group, annotations: {olm.operatorframework.io/exclude-global-namespace-resolution: "true"}}`, c.local)
	c.await(c.subscription("cart"), "current=cart.v2 installed=cart.v2 true=[CatalogSourcesUnhealthy ResolutionFailed] health=[]")
}

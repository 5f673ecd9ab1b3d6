package main

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/bulkhead/bulkhead/internal/test/clustertest"
)

func TestEarlierReleasesPlansStand(t *testing.T) {
	t.Run("first", func(t *testing.T) {
		checkPlansStand(t, "first", 6, "cart", "gauge", "ledger", "panel", "scale", "till")
	})
	t.Run("second", func(t *testing.T) { checkPlansStand(t, "second", 3, "cart", "gauge", "till") })
}

// checkPlansStand starts the controller on what a release left, in which some subscriptions have plans.
func checkPlansStand(t *testing.T, release string, count int, planned ...string) {
	c, generated := newSite(t), "vault-stable-served-"+release+"-olm"
	c.Global, c.Local = release+"-olm", release+"-shop"
	c.AddNamespace(c.Global)
	c.AddNamespace(c.Local)
	served := c.Serve(c.file("testdata/first-release/catalog.yaml"))
	c.Create(t, regexp.MustCompile(`127\.0\.0\.1:\d+`).ReplaceAllString(c.file("testdata/"+release+"-release/cluster.yaml"), served.Address))
	progress := func() (all string) {
		for _, s := range c.List(clustertest.Subscription, c.Local) {
			plan, _, _ := unstructured.NestedString(s.Object, "status", "installPlanRef", "name")
			state, _, _ := strings.Cut(c.subscription(s.GetName())(), " health=")
			all += fmt.Sprintln(s.GetName(), s.GetUID(), plan, state)
		}
		return all
	}
	plans, recorded := c.List(clustertest.InstallPlan, c.Local), progress()
	if len(plans) != count || !strings.Contains(recorded, generated) {
		t.Fatalf("the recording has %d plans, and\n%s", len(plans), recorded)
	}

	c.start()
	for _, name := range append(planned, generated) {
		c.Await(func() string {
			status := statusOf[v1alpha1.SubscriptionStatus](c, clustertest.Subscription, c.Local, name)
			return fmt.Sprint(name, " has status.installplan: ", status.Install != nil)
		}, "true")
	}
	c.writesDuring(func() {})
	c.Await(progress, recorded)
	for _, write := range c.writes() {
		if write.Verb != "patch" || strings.Contains(write.RequestURI, "/installplans/") {
			t.Errorf("want only the statuses of subscriptions and catalogs written, got %v", write)
		}
	}

	// An approval still covers what is left of a plan that is half applied.
	_, till := c.planOf("till")
	c.AddCSV(c.Local, "vault.v1", fmt.Sprintf("annotations: {operatorframework.io/properties: %q}", till.BundleLookups[0].Properties), "version: 1.0.0")
	c.Await(c.subscription(generated), "AtLatestKnown")
	c.writesDuring(func() {})
	if now := c.List(clustertest.InstallPlan, c.Local); fmt.Sprint(now) != fmt.Sprint(plans) {
		t.Errorf("the plans have changed, to %s", c.plans())
	}
}

func TestApplierThatInstallsNothing(t *testing.T) {
	c := newSite(t)
	c.AddCatalog(c.Global, "shop", c.Serve(clustertest.Package("cart", 1)))
	c.Subscribe("cart", c.Global, "shop")
	c.start()
	c.Await(func() string {
		for _, plan := range c.List(clustertest.InstallPlan, c.Local) {
			if phase, _, _ := unstructured.NestedString(plan.Object, "status", "phase"); phase == "Installing" {
				c.Patch(clustertest.InstallPlan, c.Local, plan.GetName(), `{"status": {"phase": "Complete"}}`)
			}
		}
		return c.subscription("cart")()
	}, "UpgradeFailed current=cart.v1 installed= true=[InstallPlanFailed]", "5 InstallPlans in a row")
	c.Await(c.events(c.Local), "cart Warning InstallPlansIneffective")
	if writes := c.writesDuring(func() {}); len(writes) > 0 || len(c.List(clustertest.InstallPlan, c.Local)) != 5 {
		t.Errorf("there are the plans %s, and the further writes %v", c.plans(), writes)
	}
}

func TestTakingOverFromOLM(t *testing.T) {
	c := newSite(t)
	c.AddCatalog(c.Global, "shop", c.Serve(clustertest.Package("cart", 2)))
	c.installAsOLM("cart")
	c.Patch(clustertest.Subscription, c.Local, "cart", `{"spec": {"installPlanApproval": "Manual"}}`)
	c.Patch(clustertest.Subscription, c.Local, "cart", `{"status": {"conditions": [{"type": "BundleUnpackFailed", "status": "True"}, {"type": "InstallPlanMissing", "status": "True"}]}}`)
	c.start()
	c.Await(c.plans, "<[cart.v2] Manual RequiresApproval>")
	c.Await(c.subscription("cart"), "UpgradePending current=cart.v2 installed=cart.v1 true=[]")
	plan := c.List(clustertest.InstallPlan, c.Local)[0]
	c.Await(func() string {
		status := statusOf[v1alpha1.SubscriptionStatus](c, clustertest.Subscription, c.Local, "cart")
		return fmt.Sprintln(status.Install.Name, status.Install.UID, status.InstallPlanRef.UID, status.InstallPlanGeneration,
			status.GetCondition(v1alpha1.SubscriptionInstallPlanPending).Reason)
	}, fmt.Sprintln(plan.GetName(), plan.GetUID(), plan.GetUID(), 2, "RequiresApproval"))
}

func TestKubernetesVersionIsARule(t *testing.T) {
	c := newSite(t)
	needs := func(version string) string {
		return "{type: olm.csv.metadata, value: {minKubeVersion: " + version + "}}"
	}
	c.AddCatalog(c.Global, "shop", c.Serve(clustertest.Package("cart", 1, needs("1.20.0")), clustertest.Package("gauge", 1, needs("1.999.0"))))
	c.Subscribe("cart", c.Global, "shop")
	c.Subscribe("gauge", c.Global, "shop")
	c.start("--sat-only")
	c.Await(c.subscription("gauge"), "true=[ResolutionFailed]", "Kubernetes 1.999.0")
	c.Await(c.plans, "<[cart.v1] Automatic Installing>")
}

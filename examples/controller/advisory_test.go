package main

import (
	"fmt"
	"strings"
	"testing"

	"github.com/bulkhead/bulkhead/internal/test/clustertest"
)

// healthyInOLM is the status that OLM gives a subscription at the head of its channel.
const healthyInOLM = `{"status": {"state": "AtLatestKnown", "currentCSV": "%[1]s", "installedCSV": "%[1]s", "lastUpdated": "2026-01-01T00:00:00Z",
	"installPlanGeneration": 1, "installPlanRef": {"name": "install-abcde", "uid": "1"},
	"installplan": {"apiVersion": "operators.coreos.com/v1alpha1", "kind": "InstallPlan", "name": "install-abcde", "uuid": "1"},
	"catalogHealth": [{"healthy": true, "lastUpdated": "2026-01-01T00:00:00Z", "catalogSourceRef": {"namespace": %[2]q, "name": "shop", "uid": %[3]q}}],
	"conditions": [{"type": "CatalogSourcesUnhealthy", "status": "False", "reason": "AllCatalogSourcesHealthy", "message": "all available catalogsources are healthy"}]}}`

// installAsOLM leaves a subscription to the catalog "shop" at version 1 of its package.
func (c *site) installAsOLM(name string) {
	c.AddCSV(c.Local, name+".v1", "", "version: 1.0.0")
	c.Subscribe(name, c.Global, "shop")
	c.Patch(clustertest.Subscription, c.Local, name, fmt.Sprintf(healthyInOLM, name+".v1", c.Global, c.List(clustertest.CatalogSource, c.Global)[0].GetUID()))
}

func TestDryRunLeavesWhatOLMWroteOfAHealthySubscription(t *testing.T) {
	c := newSite(t)
	c.AddCatalog(c.Global, "shop", c.Serve(clustertest.Package("cart", 1), clustertest.Package("gauge", 2)))
	c.installAsOLM("cart")
	c.installAsOLM("gauge")
	p := c.start("--dry-run")
	c.Await(p.Log, "object=Subscription/gauge", "gauge.v2")
	if p.Stop(); strings.Contains(p.Log(), "Subscription/cart") {
		t.Error("it would write to the healthy subscription")
	}
}

func TestAdvisory(t *testing.T) {
	c := newSite(t)
	c.user, c.auditStart = "adviser-"+c.Local, 0
	for _, role := range []string{"bulkhead-reader", "bulkhead-events"} {
		c.Createf(`apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: %[1]s-%[2]s}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: %[1]s}
subjects: [{kind: User, name: %[2]s}]`, role, c.user)
	}
	const ownNamespaceOnly = "{type: olm.csv.metadata, value: {installModes: [{type: OwnNamespace, supported: true}]}}"
	c.AddGroup(c.Local)
	c.AddCatalog(c.Global, "shop", c.Serve(clustertest.Package("cart", 1), clustertest.Package("gauge", 2), clustertest.Package("till", 1, ownNamespaceOnly)))
	c.installAsOLM("cart")
	c.installAsOLM("gauge")
	c.Subscribe("till", c.Global, "shop")
	address := c.FreeAddress()
	c.start("--advisory", "--metrics-address", address)
	metrics, events := page("http://"+address+"/metrics"), c.events(c.Local)
	agreement := func(value string, count int) string {
		return fmt.Sprintf("bulkhead_olm_agreement{agreement=%q,namespace=%q} %d", value, c.Local, count)
	}
	c.Await(events, "gauge Normal DiffersFromOLM: OLM has chosen gauge.v1", "gauge Normal Upgrade", "till Warning UnsupportedInstallMode", "; next: ")
	c.Await(c.events(c.Global), "shop Normal CatalogReady")
	c.Await(metrics, agreement("Same", 1), agreement("Different", 1), agreement("Unknown", 1),
		fmt.Sprintf(`bulkhead_findings{code="UnsupportedInstallMode",namespace=%q,severity="error"} 1`, c.Local))
	if strings.Contains(events(), "cart Normal") || strings.Contains(events(), "cart Warning") {
		t.Errorf("there are events for the healthy subscription:\n%s", events())
	}

	// OLM catches up with gauge, and then a misspelt subscription makes it refuse the namespace.
	c.Patch(clustertest.Subscription, c.Local, "gauge", `{"status": {"currentCSV": "gauge.v2"}}`)
	c.Await(metrics, agreement("Same", 2))
	c.Subscribe("carr", c.Global, "shop")
	c.Patch(clustertest.Subscription, c.Local, "cart", `{"status": {"conditions": [{"type": "ResolutionFailed", "status": "True"}]}}`)
	c.Await(events, "carr Warning PackageNotFound", "cart Warning RefusedByOLM", "cart Normal DiffersFromOLM: OLM cannot resolve it")
	if writes := c.writes(); len(writes) > 0 || strings.Count(events(), "till Warning UnsupportedInstallMode") != 1 {
		t.Errorf("want only Events, each once; got the writes %v and\n%s", writes, events())
	}
}

package main

import (
	"fmt"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/bulkhead/bulkhead/internal/test/clustertest"
)

func TestDeadCatalogBesideHealthyOne(t *testing.T) {
	for _, places := range []string{"global global", "global local", "local global", "local local"} {
		t.Run(places, func(t *testing.T) {
			c := newSite(t)
			namespaces := map[string]string{"global": c.Global, "local": c.Local}
			deadPlace, healthyPlace, _ := strings.Cut(places, " ")
			dead, healthy := c.Serve(clustertest.Package("gauge", 1)), c.Serve(clustertest.Package("cart", 1, "store"), clustertest.Package("store", 1))
			c.start()
			dead.Stop()
			c.AddCatalog(namespaces[deadPlace], "dead", dead)
			c.AddCatalog(namespaces[healthyPlace], "healthy", healthy)
			c.Subscribe("cart", namespaces[healthyPlace], "healthy")

			c.Await(c.plans, "<[store.v1 cart.v1] Automatic Installing>")
			c.Await(c.subscription("cart"), "UpgradePending current=cart.v1 installed= true=[CatalogSourcesUnhealthy] health=[dead:false healthy:true]", "dead (Unreachable)")
			c.Await(c.catalog(namespaces[deadPlace], "dead"), "TRANSIENT_FAILURE (Unreachable)")
			c.Await(c.catalog(namespaces[healthyPlace], "healthy"), "READY ()")
		})
	}
}

func TestCreatingAgain(t *testing.T) {
	c := newSite(t)
	p := c.start()
	for round := 1; round <= 10; round++ {
		c.AddCatalog(c.Global, "shop", c.Serve(clustertest.Package("cart", round)))
		c.Subscribe("cart", c.Global, "shop")
		c.Await(c.subscription("cart"), fmt.Sprintf("UpgradePending current=cart.v%d installed= true=[] health=[shop:true]", round))
		c.Await(c.plans, fmt.Sprintf("<[cart.v%d] Automatic Installing>", round))
		c.Await(c.catalog(c.Global, "shop"), "READY ()")

		// A running controller sees some deletions, and misses others.
		if round%3 == 0 {
			p.Kill()
		}
		c.Delete(clustertest.CatalogSource, c.Global, "shop")
		c.Delete(clustertest.Subscription, c.Local, "cart")
		if round%3 != 1 {
			p.Stop()
			p = c.start()
		}
	}

	c.AddCSV(c.Local, "cart.v10", "", "version: 10.0.0")
	c.AddCatalog(c.Global, "shop", c.Serve(clustertest.Package("cart", 11)))
	c.Subscribe("cart", c.Global, "shop")
	c.Await(c.subscription("cart"), "UpgradePending current=cart.v11 installed=cart.v10 true=[]")
	c.Await(c.plans, "[cart.v11] Automatic Installing")
	if _, status := c.planOf("cart"); status.BundleLookups[0].Replaces != "cart.v10" {
		t.Errorf("the adopted CSV is not replaced: %+v", status.BundleLookups)
	}
}

func TestBadUpdateStrategies(t *testing.T) {
	c := newSite(t)
	other := c.Serve(clustertest.Package("cart", 1))
	c.AddCatalog(c.Global, "other", other)
	c.Subscribe("cart", c.Global, "other")
	c.start()
	c.Await(c.plans, "<[cart.v1] Automatic Installing>")
	reads := other.Reads.Load()

	s := c.Serve(clustertest.Package("gauge", 1))
	c.AddCatalog(c.Global, "typo", s, "updateStrategy: {registryPoll: {interval: 45mError code}}")
	c.AddCatalog(c.Global, "empty", s, "updateStrategy: {}")
	c.Await(c.catalog(c.Global, "typo"), "READY (InvalidIntervalError)", `"45mError code"`)
	c.Await(c.catalog(c.Global, "empty"), "READY ()")
	c.Await(c.subscription("cart"), "true=[] health=[empty:true other:true typo:true]")
	c.Await(c.catalog(c.Global, "other"), "READY ()")
	if writes := c.writesDuring(func() {}); len(writes) > 0 || other.Reads.Load() != reads {
		t.Errorf("the other catalog was read %d more times, and there were writes %v", other.Reads.Load()-reads, writes)
	}
}

func TestConfigMapCatalog(t *testing.T) {
	c := newSite(t)
	const configMap = `apiVersion: v1
kind: ConfigMap
metadata: {namespace: %s, name: %s}
data:
  customResourceDefinitions: "[]"
  packages: "[{packageName: cart, channels: [{name: stable, currentCSV: %s}]}]"
  clusterServiceVersions: |
    - apiVersion: operators.coreos.com/v1alpha1
      kind: ClusterServiceVersion
      metadata: {name: cart.v1}
      spec: {version: 1.0.0, displayName: Cart, install: {strategy: deployment}}`
	c.Createf(configMap, c.Global, "bystander", "cart.v1")
	c.Createf(clustertest.Object, "CatalogSource", c.Global, "bystander", "", "sourceType: configmap, configMap: bystander")
	c.Createf(clustertest.Object, "CatalogSource", c.Global, "shop", "", "sourceType: internal, configMap: content")
	c.Subscribe("cart", c.Global, "shop")
	c.start()
	c.Await(c.catalog(c.Global, "shop"), "TRANSIENT_FAILURE (ConfigMapError)", `"content" not found`)
	c.Await(c.subscription("cart"), "None current= installed= true=[CatalogSourcesUnhealthy ResolutionFailed] health=[bystander:true shop:false]")
	bystanderReads := func() int { return strings.Count(fmt.Sprint(c.requests()), "/configmaps/bystander") }
	var reads int
	c.writesDuring(func() { reads = bystanderReads() })

	c.Createf(configMap, c.Global, "content", "cart.v9")
	c.Await(c.catalog(c.Global, "shop"), "READY (InvalidContent)", "cart.v9")
	c.Await(c.subscription("cart"), "true=[CatalogSourcesUnhealthy ResolutionFailed]", "shop (InvalidContent)")

	configMapKind := corev1.SchemeGroupVersion.WithKind("ConfigMap")
	c.Patch(configMapKind, c.Global, "content", `{"data": {"packages": "[{packageName: cart, channels: [{name: stable, currentCSV: cart.v1}]}]"}}`)
	c.Await(c.catalog(c.Global, "shop"), "READY ()")
	c.Await(c.plans, "<[cart.v1] Automatic Installing>")
	c.Await(c.subscription("cart"), "UpgradePending current=cart.v1 installed= true=[]")

	_, status := c.planOf("cart")
	c.Createf("%s", status.Plan[0].Resource.Manifest)
	c.Await(c.subscription("cart"), "AtLatestKnown current=cart.v1 installed=cart.v1 true=[]")

	c.Delete(configMapKind, c.Global, "content")
	c.Await(c.catalog(c.Global, "shop"), "TRANSIENT_FAILURE (ConfigMapError)")
	c.Await(c.subscription("cart"), "current=cart.v1 installed=cart.v1 true=[CatalogSourcesUnhealthy ResolutionFailed]")
	if now := bystanderReads(); reads == 0 || now != reads {
		t.Errorf("the other ConfigMap had been read %d times, and now %d", reads, now)
	}
}

func TestRecoveryAndSettling(t *testing.T) {
	c := newSite(t)
	s := c.Serve(clustertest.Package("cart", 1))
	c.start("--poll-interval=200ms")
	s.Stop()
	c.AddCatalog(c.Global, "shop", s)
	c.Subscribe("cart", c.Global, "shop")
	c.Await(c.subscription("cart"), "None current= installed= true=[CatalogSourcesUnhealthy ResolutionFailed] health=[shop:false]")

	c.Must(s.Start())
	c.Await(c.subscription("cart"), "UpgradePending current=cart.v1 installed= true=[] health=[shop:true]")
	c.Await(c.plans, "<[cart.v1] Automatic Installing>")
	c.Await(c.catalog(c.Global, "shop"), "READY ()")

	writes := c.writesDuring(func() {
		c.Patch(clustertest.Subscription, c.Local, "cart", `{"metadata": {"labels": {"touched": "yes"}}}`)
		c.Patch(clustertest.CatalogSource, c.Global, "shop", `{"metadata": {"labels": {"touched": "yes"}}}`)
		reads := s.Reads.Load()
		c.Await(func() string { return fmt.Sprint("polled: ", s.Reads.Load() > reads+1) }, "polled: true")
	})
	if len(writes) > 0 {
		t.Errorf("a settled cluster was written to: %v", writes)
	}

	s.Stop()
	c.Await(c.catalog(c.Global, "shop"), "TRANSIENT_FAILURE (Unreachable)")
	c.Await(c.subscription("cart"), "UpgradePending current=cart.v1 installed= true=[CatalogSourcesUnhealthy ResolutionFailed]")
	c.Await(c.plans, "<[cart.v1] Automatic Installing>")
}

func TestStartUpOrderPicksNoDependency(t *testing.T) {
	c := newSite(t)
	slow := c.Serve(clustertest.Package("store", 2))
	release := slow.Hang()
	c.AddCatalog(c.Global, "slow", slow, "priority: 10")
	c.AddCatalog(c.Local, "quick", c.Serve(clustertest.Package("store", 1)))
	c.AddCatalog(c.Local, "shop", c.Serve(clustertest.Package("cart", 1, "store"), clustertest.Package("gauge", 1)))
	c.Subscribe("cart", c.Local, "shop")
	c.Subscribe("gauge", c.Local, "shop")
	c.start()
	c.Await(c.catalog(c.Global, "slow"), "CONNECTING (Loading)")
	c.Await(c.subscription("cart"), "None current= installed= true=[CatalogSourcesUnhealthy] health=[quick:true shop:true slow:false]")
	c.Await(c.plans, "<[gauge.v1] Automatic Installing>")

	release()
	c.Await(c.plans, "<[gauge.v1] Automatic Installing; [store.v2 cart.v1] Automatic Installing>")
	if deleted := strings.Count(fmt.Sprint(c.writes()), "{delete "); deleted > 0 {
		t.Errorf("%d other plans were made on the way", deleted)
	}
}

func TestOutagePolicies(t *testing.T) {
	c := newSite(t)
	dead := c.Serve(clustertest.Package("store", 2))
	c.AddCatalog(c.Global, "dead", dead, "priority: 10")
	c.AddCatalog(c.Global, "spare", c.Serve(clustertest.Package("store", 1)))
	c.AddCatalog(c.Global, "shop", c.Serve(clustertest.Package("cart", 1, "store"), clustertest.Package("gauge", 1)))
	c.Subscribe("cart", c.Global, "shop")
	c.Subscribe("gauge", c.Global, "shop")
	dead.Stop()
	p := c.start()
	c.Await(c.subscription("cart"), "None current= installed= true=[CatalogSourcesUnhealthy ResolutionFailed]", "dead (Unreachable)")
	c.Await(c.subscription("gauge"), "UpgradePending current=gauge.v1 installed= true=[CatalogSourcesUnhealthy]")
	c.Await(c.plans, "<[gauge.v1] Automatic Installing>")

	p.Stop()
	c.start("--on-outage=omit", "--relevant-catalogs-only")
	// It is provisional only until its dependency has a Subscription, which settles where that comes from.
	c.Await(c.subscription("cart"), "UpgradePending current=cart.v1 installed= true=[] health=[dead:false shop:true spare:true]")
	c.Await(c.subscription("gauge"), "true=[] health=[dead:false shop:true spare:true]")
	c.Await(c.plans, "<[gauge.v1] Automatic Installing; [store.v1 cart.v1] Automatic Installing>")
}

package main

import (
	"fmt"
	"reflect"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/catalog/image"
	"github.com/bulkhead/bulkhead/catalog/registry"
	"github.com/bulkhead/bulkhead/resolver/kube"
)

func TestDeadCatalogBesideHealthyOne(t *testing.T) {
	for _, places := range []string{"global global", "global local", "local global", "local local"} {
		t.Run(places, func(t *testing.T) {
			c := newCluster(t)
			namespaces := map[string]string{"global": c.global, "local": c.local}
			deadPlace, healthyPlace, _ := strings.Cut(places, " ")
			dead, healthy := c.serve(pkg("gauge", 1)), c.serve(pkg("cart", 1, "store"), pkg("store", 1))
			c.start()
			dead.Stop()
			c.addCatalog(namespaces[deadPlace], "dead", dead)
			c.addCatalog(namespaces[healthyPlace], "healthy", healthy)
			c.subscribe("cart", namespaces[healthyPlace], "healthy")

			c.await(c.plans, "<[store.v1 cart.v1] Automatic Installing>")
			c.await(c.subscription("cart"), "UpgradePending current=cart.v1 installed= true=[CatalogSourcesUnhealthy] health=[dead:false healthy:true]", "dead (Unreachable)")
			c.await(c.catalog(namespaces[deadPlace], "dead"), "TRANSIENT_FAILURE (Unreachable)")
			c.await(c.catalog(namespaces[healthyPlace], "healthy"), "READY ()")
		})
	}
}

func TestCreatingAgain(t *testing.T) {
	c := newCluster(t)
	p := c.start()
	for round := 1; round <= 10; round++ {
		c.addCatalog(c.global, "shop", c.serve(pkg("cart", round)))
		c.subscribe("cart", c.global, "shop")
		c.await(c.subscription("cart"), fmt.Sprintf("UpgradePending current=cart.v%d installed= true=[] health=[shop:true]", round))
		c.await(c.plans, fmt.Sprintf("<[cart.v%d] Automatic Installing>", round))
		c.await(c.catalog(c.global, "shop"), "READY ()")

		// A running controller sees some deletions, and misses others.
		if round%3 == 0 {
			p.kill()
		}
		c.delete(catalogSourceKind, c.global, "shop")
		c.delete(subscriptionKind, c.local, "cart")
		if round%3 != 1 {
			p.stop()
			p = c.start()
		}
	}

	c.addCSV(c.local, "cart.v10", "", "version: 10.0.0")
	c.addCatalog(c.global, "shop", c.serve(pkg("cart", 11)))
	c.subscribe("cart", c.global, "shop")
	c.await(c.subscription("cart"), "UpgradePending current=cart.v11 installed=cart.v10 true=[]")
	c.await(c.plans, "[cart.v11] Automatic Installing")
	if _, status := c.planOf("cart"); status.BundleLookups[0].Replaces != "cart.v10" {
		t.Errorf("the adopted CSV is not replaced: %+v", status.BundleLookups)
	}
}

func TestBadUpdateStrategies(t *testing.T) {
	c := newCluster(t)
	other := c.serve(pkg("cart", 1))
	c.addCatalog(c.global, "other", other)
	c.subscribe("cart", c.global, "other")
	c.start()
	c.await(c.plans, "<[cart.v1] Automatic Installing>")
	reads := other.reads.Load()

	s := c.serve(pkg("gauge", 1))
	c.addCatalog(c.global, "typo", s, "updateStrategy: {registryPoll: {interval: 45mError code}}")
	c.addCatalog(c.global, "empty", s, "updateStrategy: {}")
	c.await(c.catalog(c.global, "typo"), "READY (InvalidIntervalError)", `"45mError code"`)
	c.await(c.catalog(c.global, "empty"), "READY ()")
	c.await(c.subscription("cart"), "true=[] health=[empty:true other:true typo:true]")
	c.await(c.catalog(c.global, "other"), "READY ()")
	if writes := c.writesDuring(func() {}); len(writes) > 0 || other.reads.Load() != reads {
		t.Errorf("the other catalog was read %d more times, and there were writes %v", other.reads.Load()-reads, writes)
	}
}

func TestConfigMapCatalog(t *testing.T) {
	c := newCluster(t)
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
	c.create(configMap, c.global, "bystander", "cart.v1")
	c.create(header, "CatalogSource", c.global, "bystander", "", "sourceType: configmap, configMap: bystander")
	c.create(header, "CatalogSource", c.global, "shop", "", "sourceType: internal, configMap: content")
	c.subscribe("cart", c.global, "shop")
	c.start()
	c.await(c.catalog(c.global, "shop"), "TRANSIENT_FAILURE (ConfigMapError)", `"content" not found`)
	c.await(c.subscription("cart"), "None current= installed= true=[CatalogSourcesUnhealthy ResolutionFailed] health=[bystander:true shop:false]")
	bystanderReads := func() int { return strings.Count(fmt.Sprint(c.requests()), "/configmaps/bystander") }
	var reads int
	c.writesDuring(func() { reads = bystanderReads() })

	c.create(configMap, c.global, "content", "cart.v9")
	c.await(c.catalog(c.global, "shop"), "READY (InvalidContent)", "cart.v9")
	c.await(c.subscription("cart"), "true=[CatalogSourcesUnhealthy ResolutionFailed]", "shop (InvalidContent)")

	configMapKind := corev1.SchemeGroupVersion.WithKind("ConfigMap")
	c.patch(configMapKind, c.global, "content", `{"data": {"packages": "[{packageName: cart, channels: [{name: stable, currentCSV: cart.v1}]}]"}}`)
	c.await(c.catalog(c.global, "shop"), "READY ()")
	c.await(c.plans, "<[cart.v1] Automatic Installing>")
	c.await(c.subscription("cart"), "UpgradePending current=cart.v1 installed= true=[]")

	_, status := c.planOf("cart")
	c.create("%s", status.Plan[0].Resource.Manifest)
	c.await(c.subscription("cart"), "AtLatestKnown current=cart.v1 installed=cart.v1 true=[]")

	c.delete(configMapKind, c.global, "content")
	c.await(c.catalog(c.global, "shop"), "TRANSIENT_FAILURE (ConfigMapError)")
	c.await(c.subscription("cart"), "current=cart.v1 installed=cart.v1 true=[CatalogSourcesUnhealthy ResolutionFailed]")
	if now := bystanderReads(); reads == 0 || now != reads {
		t.Errorf("the other ConfigMap had been read %d times, and now %d", reads, now)
	}
}

func TestRecoveryAndSettling(t *testing.T) {
	c := newCluster(t)
	s := c.serve(pkg("cart", 1))
	c.start("--poll-interval=200ms")
	s.Stop()
	c.addCatalog(c.global, "shop", s)
	c.subscribe("cart", c.global, "shop")
	c.await(c.subscription("cart"), "None current= installed= true=[CatalogSourcesUnhealthy ResolutionFailed] health=[shop:false]")

	c.must(s.Start())
	c.await(c.subscription("cart"), "UpgradePending current=cart.v1 installed= true=[] health=[shop:true]")
	c.await(c.plans, "<[cart.v1] Automatic Installing>")
	c.await(c.catalog(c.global, "shop"), "READY ()")

	writes := c.writesDuring(func() {
		c.patch(subscriptionKind, c.local, "cart", `{"metadata": {"labels": {"touched": "yes"}}}`)
		c.patch(catalogSourceKind, c.global, "shop", `{"metadata": {"labels": {"touched": "yes"}}}`)
		reads := s.reads.Load()
		c.await(func() string { return fmt.Sprint("polled: ", s.reads.Load() > reads+1) }, "polled: true")
	})
	if len(writes) > 0 {
		t.Errorf("a settled cluster was written to: %v", writes)
	}

	s.Stop()
	c.await(c.catalog(c.global, "shop"), "TRANSIENT_FAILURE (Unreachable)")
	c.await(c.subscription("cart"), "UpgradePending current=cart.v1 installed= true=[CatalogSourcesUnhealthy ResolutionFailed]")
	c.await(c.plans, "<[cart.v1] Automatic Installing>")
}

func TestStartUpOrderPicksNoDependency(t *testing.T) {
	c := newCluster(t)
	slow := c.serve(pkg("store", 2))
	release := slow.hang()
	c.addCatalog(c.global, "slow", slow, "priority: 10")
	c.addCatalog(c.local, "quick", c.serve(pkg("store", 1)))
	c.addCatalog(c.local, "shop", c.serve(pkg("cart", 1, "store"), pkg("gauge", 1)))
	c.subscribe("cart", c.local, "shop")
	c.subscribe("gauge", c.local, "shop")
	c.start()
	c.await(c.catalog(c.global, "slow"), "CONNECTING (Loading)")
	c.await(c.subscription("cart"), "None current= installed= true=[CatalogSourcesUnhealthy] health=[quick:true shop:true slow:false]")
	c.await(c.plans, "<[gauge.v1] Automatic Installing>")

	release()
	c.await(c.plans, "<[gauge.v1] Automatic Installing; [store.v2 cart.v1] Automatic Installing>")
	if deleted := strings.Count(fmt.Sprint(c.writes()), "{delete "); deleted > 0 {
		t.Errorf("%d other plans were made on the way", deleted)
	}
}

func TestOutagePolicies(t *testing.T) {
	c := newCluster(t)
	dead := c.serve(pkg("store", 2))
	c.addCatalog(c.global, "dead", dead, "priority: 10")
	c.addCatalog(c.global, "spare", c.serve(pkg("store", 1)))
	c.addCatalog(c.global, "shop", c.serve(pkg("cart", 1, "store"), pkg("gauge", 1)))
	c.subscribe("cart", c.global, "shop")
	c.subscribe("gauge", c.global, "shop")
	dead.Stop()
	p := c.start()
	c.await(c.subscription("cart"), "None current= installed= true=[CatalogSourcesUnhealthy ResolutionFailed]", "dead (Unreachable)")
	c.await(c.subscription("gauge"), "UpgradePending current=gauge.v1 installed= true=[CatalogSourcesUnhealthy]")
	c.await(c.plans, "<[gauge.v1] Automatic Installing>")

	p.stop()
	c.start("--on-outage=omit", "--relevant-catalogs-only")
	c.await(c.subscription("cart"), "UpgradePending current=cart.v1 installed= true=[CatalogSourcesUnhealthy ResolutionProvisional]")
	c.await(c.subscription("gauge"), "true=[] health=[dead:false shop:true spare:true]")
	c.await(c.plans, "<[gauge.v1] Automatic Installing; [store.v1 cart.v1] Automatic Installing>")
}

func TestCurrentSeesWhatAWatchHasNot(t *testing.T) {
	c := newCluster(t)
	s, namespaces := c.serve(pkg("cart", 1)), []string{c.local, c.global}
	for _, step := range []struct {
		name   string
		change func()
		want   bool
	}{
		{"created", func() { c.addCatalog(c.global, "shop", s) }, false},
		{"given a status", func() { c.patch(catalogSourceKind, c.global, "shop", `{"status": {"message": "new"}}`) }, true},
		{"edited", func() { c.patch(catalogSourceKind, c.global, "shop", `{"spec": {"priority": 1}}`) }, false},
		{"created again", func() { c.delete(catalogSourceKind, c.global, "shop"); c.addCatalog(c.global, "shop", s) }, false},
	} {
		var seen kube.Objects
		c.must(load(t.Context(), admin, &seen, catalogSourceKind, namespaces...))
		step.change()
		if got, err := (&catalogs{live: admin}).current(t.Context(), &seen, namespaces); got != step.want || err != nil {
			t.Errorf("catalog %s: current = %v, %v", step.name, got, err)
		}
	}
}

func TestDeclaration(t *testing.T) {
	const reference, service = "example.com/shop:v1", "shop.olm.svc:50051"
	locations := map[string]bool{}
	for _, test := range []struct {
		spec   kube.CatalogSpec
		source catalog.Source
		poll   time.Duration
	}{
		{kube.CatalogSpec{Image: reference}, &image.Source{Reference: reference}, 0},
		{kube.CatalogSpec{Image: reference, Service: service}, registry.Source{Address: service}, time.Minute},
		{kube.CatalogSpec{Image: reference + "1", Service: service, PollInterval: time.Hour}, registry.Source{Address: service}, time.Hour},
		{kube.CatalogSpec{Address: "shop:1", Service: service}, registry.Source{Address: "shop:1"}, time.Minute},
	} {
		d := (&catalogs{pollInterval: time.Minute}).declaration(test.spec)
		if !reflect.DeepEqual(d.Source, test.source) || d.PollInterval != test.poll || locations[d.Location] {
			t.Errorf("%+v is declared as %+v", test.spec, d)
		}
		locations[d.Location] = true
	}
}

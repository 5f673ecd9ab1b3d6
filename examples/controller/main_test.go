package main

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func TestCommandLine(t *testing.T) {
	for _, test := range []struct {
		arg, want string
		status    int
	}{
		{"--help", "--on-outage policy", 0},
		{"--on-outage=wait", "want hold or omit", 2},
		{"--workers=0", "must be positive", 2},
		{"--dryrun", "unknown flag: --dryrun; see --help", 2},
		{"run", `unexpected argument "run"`, 2},
		{"--kubeconfig=" + filepath.Join(t.TempDir(), "absent"), "absent: no such file", 1},
	} {
		command := controllerCommand(test.arg)
		output, _ := command.CombinedOutput()
		if status := command.ProcessState.ExitCode(); status != test.status || !strings.Contains(string(output), test.want) {
			t.Errorf("%s: got status %d and %q, want %d and %q", test.arg, status, output, test.status, test.want)
		}
	}
}

func TestDryRun(t *testing.T) {
	c := newCluster(t)
	c.addCatalog(c.global, "shop", c.serve(pkg("cart", 1)))
	c.subscribe("cart", c.global, "shop")
	c.addCSV(c.local, "gauge.v1", "")
	p := c.start("--dry-run", "--leader-elect")
	c.await(p.log, "would create", "would patch status", "InstallPlan/install-", "OperatorCondition/gauge.v1", "CatalogSource/shop", "READY", "UpgradePending")
	p.stop()
	if writes := c.writes(); len(writes) > 0 || len(c.requests()) == 0 {
		t.Errorf("of %d requests, these were writes: %v", len(c.requests()), writes)
	}
}

func TestMetrics(t *testing.T) {
	c := newCluster(t)
	c.addCatalog(c.global, "shop", c.serve(pkg("cart", 1)))
	c.create(header, "CatalogSource", c.global, "lost", "", "sourceType: configmap, configMap: lost")
	c.subscribe("cart", c.global, "shop")
	c.subscribe("gauge", c.global, "lost")
	address := c.freeAddress()
	c.start("--metrics-address", address)
	metrics := page("http://" + address + "/metrics")
	c.await(metrics,
		fmt.Sprintf(`bulkhead_catalog_state{name="shop",namespace=%q,reason="",state="Ready"} 1`, c.global),
		fmt.Sprintf(`bulkhead_catalog_state{name="lost",namespace=%q,reason="ConfigMapError",state="Failed"} 1`, c.global),
		fmt.Sprintf(`bulkhead_subscriptions{namespace=%q,outcome="Install",reason=""} 1`, c.local),
		fmt.Sprintf(`bulkhead_subscriptions{namespace=%q,outcome="Blocked",reason="CatalogUnavailable"} 1`, c.local),
		"bulkhead_resolution_duration_seconds_count")
	if strings.Contains(metrics(), "bulkhead_resolution_duration_seconds_count 0") {
		t.Error("no resolution was timed")
	}

	c.delete(catalogSourceKind, c.global, "lost")
	c.delete(subscriptionKind, c.local, "gauge")
	c.await(func() string {
		all := metrics()
		return fmt.Sprint("series: ", strings.Count(all, "bulkhead_catalog_state{"), strings.Count(all, "bulkhead_subscriptions{"))
	}, "series: 1 1")
}

func TestLeaderElectionAndProbes(t *testing.T) {
	c := newCluster(t)
	s := c.serve(pkg("cart", 1), pkg("gauge", 1))
	c.addCatalog(c.global, "shop", s)
	c.subscribe("cart", c.global, "shop")
	leader := c.start("--leader-elect")
	c.await(c.plans, "<[cart.v1] Automatic Installing>")

	address := c.freeAddress()
	standby := c.start("--leader-elect", "--probe-address", address)
	c.await(page("http://"+address+"/healthz"), "200 OK")
	c.await(page("http://"+address+"/readyz?verbose"), "200 OK", "[+]watches ok")
	c.await(standby.log, "acquire leader lease")
	if time.Sleep(quietWindow); strings.Contains(standby.log(), "Starting workers") || s.reads.Load() != 1 {
		t.Errorf("the standby is at work; the catalog was read %d times", s.reads.Load())
	}

	leader.stop()
	c.subscribe("gauge", c.global, "shop")
	c.await(c.plans, "<[cart.v1] Automatic Installing; [gauge.v1] Automatic Installing>")
}

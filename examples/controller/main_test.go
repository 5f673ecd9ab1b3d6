package main

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/bulkhead/bulkhead/internal/test/clustertest"
)

func TestCommandLine(t *testing.T) {
	for _, test := range []struct {
		arg, want string
		status    int
	}{
		{"--help", "--on-outage policy", 0},
		{"--on-outage=wait", "want hold or omit", 2},
		{"--workers=0", "must be positive", 2},
		{"--budget=-1s", "must not be negative", 2},
		{"--dryrun", "unknown flag: --dryrun; see --help", 2},
		{"run", `unexpected argument "run"`, 2},
		{"--kubeconfig=" + filepath.Join(t.TempDir(), "absent"), "absent: no such file", 1},
	} {
		command := clustertest.Command(t, test.arg)
		output, _ := command.CombinedOutput()
		if status := command.ProcessState.ExitCode(); status != test.status || !strings.Contains(string(output), test.want) {
			t.Errorf("%s: got status %d and %q, want %d and %q", test.arg, status, output, test.status, test.want)
		}
	}
}

func TestDryRun(t *testing.T) {
	c := newSite(t)
	c.AddCatalog(c.Global, "shop", c.Serve(clustertest.Package("cart", 1)))
	c.Subscribe("cart", c.Global, "shop")
	c.AddCSV(c.Local, "gauge.v1", "")
	p := c.start("--dry-run", "--leader-elect")
	c.Await(p.Log, "would create", "would patch status", "InstallPlan/install-", "OperatorCondition/gauge.v1", "CatalogSource/shop", "READY", "UpgradePending")
	p.Stop()
	if requests := c.requests(); len(requests) == 0 || slices.ContainsFunc(requests, clustertest.Request.IsWrite) {
		t.Errorf("want requests, and no write among them: %v", requests)
	}
}

func TestMetrics(t *testing.T) {
	c := newSite(t)
	c.AddCatalog(c.Global, "shop", c.Serve(clustertest.Package("cart", 1)))
	c.Createf(clustertest.Object, "CatalogSource", c.Global, "lost", "", "sourceType: configmap, configMap: lost")
	c.Subscribe("cart", c.Global, "shop")
	c.Subscribe("gauge", c.Global, "lost")
	address := c.FreeAddress()
	c.start("--metrics-address", address)
	metrics := page("http://" + address + "/metrics")
	c.Await(metrics,
		fmt.Sprintf(`bulkhead_catalog_state{name="shop",namespace=%q,reason="",state="Ready"} 1`, c.Global),
		fmt.Sprintf(`bulkhead_catalog_state{name="lost",namespace=%q,reason="ConfigMapError",state="Failed"} 1`, c.Global),
		fmt.Sprintf(`bulkhead_subscriptions{namespace=%q,outcome="Install",reason=""} 1`, c.Local),
		fmt.Sprintf(`bulkhead_subscriptions{namespace=%q,outcome="Blocked",reason="CatalogUnavailable"} 1`, c.Local),
		"bulkhead_resolution_duration_seconds_count")
	if strings.Contains(metrics(), "bulkhead_resolution_duration_seconds_count 0") {
		t.Error("no resolution was timed")
	}

	c.Delete(clustertest.CatalogSource, c.Global, "lost")
	c.Delete(clustertest.Subscription, c.Local, "gauge")
	c.Await(func() string {
		all := metrics()
		return fmt.Sprint("series: ", strings.Count(all, "bulkhead_catalog_state{"), strings.Count(all, "bulkhead_subscriptions{"))
	}, "series: 1 1")
}

func TestLeaderElectionAndProbes(t *testing.T) {
	c := newSite(t)
	s := c.Serve(clustertest.Package("cart", 1), clustertest.Package("gauge", 1))
	c.AddCatalog(c.Global, "shop", s)
	c.Subscribe("cart", c.Global, "shop")
	leader := c.start("--leader-elect")
	c.Await(c.plans, "<[cart.v1] Automatic Installing>")

	address := c.FreeAddress()
	standby := c.start("--leader-elect", "--probe-address", address)
	c.Await(page("http://"+address+"/healthz"), "200 OK")
	c.Await(page("http://"+address+"/readyz?verbose"), "200 OK", "[+]watches ok")
	c.Await(standby.Log, "acquire leader lease")
	if time.Sleep(quietWindow); strings.Contains(standby.Log(), "Starting workers") || s.Reads.Load() != 1 {
		t.Errorf("the standby is at work; the catalog was read %d times", s.Reads.Load())
	}

	leader.Stop()
	c.Subscribe("gauge", c.Global, "shop")
	c.Await(c.plans, "<[cart.v1] Automatic Installing; [gauge.v1] Automatic Installing>")
}

func TestDeployment(t *testing.T) {
	c := newSite(t)
	manifest := clustertest.Decode(t, c.file("deployment.yaml"))[0]
	c.Must(c.Client.Create(t.Context(), manifest, client.DryRunAll, client.FieldValidation("Strict")))
	var deployment appsv1.Deployment
	c.Must(runtime.DefaultUnstructuredConverter.FromUnstructured(manifest.Object, &deployment))
	pod := deployment.Spec.Template.Spec
	o, err := parseFlags(pod.Containers[0].Args)
	c.Must(err)
	got := fmt.Sprintf("system:serviceaccount:%s:%s :%d :%d", deployment.Namespace, pod.ServiceAccountName, pod.Containers[0].Ports[0].ContainerPort, pod.Containers[0].Ports[1].ContainerPort)
	if want := fmt.Sprint(controllerUser, " ", o.manager.Metrics.BindAddress, " ", o.manager.HealthProbeBindAddress); got != want || !o.reconciler.Advisory || !o.manager.LeaderElection {
		t.Errorf("got %q with the flags %q, want %q with --advisory and --leader-elect", got, pod.Containers[0].Args, want)
	}
}

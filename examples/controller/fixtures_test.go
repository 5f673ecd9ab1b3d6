package main

import (
	"cmp"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"testing/fstest"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	"google.golang.org/grpc"

	"github.com/bulkhead/bulkhead/internal/test/registrytest"
)

// process is a running controller, with only the rights that rbac.yaml grants.
type process struct {
	*cluster
	command *exec.Cmd
	logFile string
}

func (c *cluster) start(flags ...string) *process {
	p := &process{cluster: c, logFile: filepath.Join(c.TempDir(), "log")}
	log, err := os.Create(p.logFile)
	c.must(err)
	p.command = controllerCommand(append([]string{
		"--kubeconfig", kubeconfig, "--global-namespace", c.global, "--metrics-address=0", "--probe-address=0",
	}, flags...)...)
	p.command.Stderr = log
	c.must(p.command.Start())
	c.must(log.Close())
	c.Cleanup(func() {
		if p.stop(); c.Failed() {
			c.Logf("controller's log:\n%s", p.log())
		}
	})
	if !slices.Contains(flags, "--leader-elect") {
		c.await(p.log, "Starting workers")
	}
	return p
}

func controllerCommand(args ...string) *exec.Cmd {
	command := exec.Command(os.Args[0], args...)
	command.Env = append(os.Environ(), runMainVariable+"=1", "GORACE=atexit_sleep_ms=0")
	return command
}

// stop expects a clean exit, which the race detector denies if it has seen a race.
func (p *process) stop() {
	if p.command.ProcessState == nil {
		p.must(p.command.Process.Signal(syscall.SIGTERM))
		if err := p.command.Wait(); err != nil {
			p.Errorf("the controller stopped with %v", err)
		}
	}
}

func (p *process) kill() {
	p.must(p.command.Process.Kill())
	_ = p.command.Wait() // it reports the kill
}

func (p *process) log() string {
	content, err := os.ReadFile(p.logFile)
	p.must(err)
	return string(content)
}

func (c *cluster) freeAddress() string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	c.must(err)
	c.must(listener.Close())
	return listener.Addr().String()
}

// page observes the status and body of a URL.
func page(url string) func() string {
	return func() string {
		response, err := http.Get(url)
		if err != nil {
			return err.Error()
		}
		defer func() { _ = response.Body.Close() }()
		body, err := io.ReadAll(response.Body)
		return fmt.Sprintln(response.Status, string(body), err)
	}
}

// pkg declares a package whose one channel runs from version 1.0.0 to head.0.0.
func pkg(name string, head int, requires ...string) string {
	var entries, bundles, required string
	for _, dependency := range requires {
		required += fmt.Sprintf(`, {type: olm.package.required, value: {packageName: %s, versionRange: ">=1.0.0"}}`, dependency)
	}
	for v := 1; v <= head; v++ {
		if entries += fmt.Sprintf("\n- name: %s.v%d", name, v); v > 1 {
			entries += fmt.Sprintf("\n  replaces: %s.v%d", name, v-1)
		}
		bundles += fmt.Sprintf(`---
schema: olm.bundle
package: %[1]s
name: %[1]s.v%[2]d
image: example.com/%[1]s:v%[2]d
properties: [{type: olm.package, value: {packageName: %[1]s, version: %[2]d.0.0}}%[3]s]
`, name, v, required)
	}
	return fmt.Sprintf("---\nschema: olm.package\nname: %[1]s\ndefaultChannel: stable\n---\nschema: olm.channel\npackage: %[1]s\nname: stable\nentries:%[2]s\n%[3]s", name, entries, bundles)
}

// server is a real registry server that counts how often it is read, and can be made to hang.
type server struct {
	*registrytest.Server
	reads atomic.Int64
	gate  atomic.Pointer[chan struct{}]
}

func (c *cluster) serve(packages ...string) *server {
	s := new(server)
	content := fstest.MapFS{"catalog.yaml": {Data: []byte(strings.Join(packages, ""))}}
	s.Server = registrytest.Serve(c.T, content, grpc.StreamInterceptor(func(service any, stream grpc.ServerStream, info *grpc.StreamServerInfo, next grpc.StreamHandler) error {
		if strings.HasSuffix(info.FullMethod, "ListBundles") {
			s.reads.Add(1)
		}
		if gate := s.gate.Load(); gate != nil {
			select {
			case <-*gate:
			case <-stream.Context().Done():
			}
		}
		return next(service, stream)
	}))
	return s
}

func (s *server) hang() (release func()) {
	gate := make(chan struct{})
	s.gate.Store(&gate)
	return func() { close(gate) }
}

const header = "apiVersion: operators.coreos.com/v1alpha1\nkind: %s\nmetadata: {namespace: %s, name: %s, %s}\nspec: {%s}"

func (c *cluster) addCatalog(namespace, name string, s *server, spec ...string) {
	c.Helper()
	c.create(header, "CatalogSource", namespace, name, "", fmt.Sprintf("sourceType: grpc, address: %q, %s", s.Address, strings.Join(spec, ", ")))
}

// subscribe names the subscription after its package, and puts it in the local namespace.
func (c *cluster) subscribe(name, sourceNamespace, source string, spec ...string) {
	c.Helper()
	c.create(header, "Subscription", c.local, name, "", fmt.Sprintf("name: %s, sourceNamespace: %s, source: %s, %s", name, sourceNamespace, source, strings.Join(spec, ", ")))
}

// addCSV plays the part of whatever applies plans.
func (c *cluster) addCSV(namespace, name, metadata string, spec ...string) {
	c.Helper()
	c.create(header, "ClusterServiceVersion", namespace, name, metadata, "displayName: Test, install: {strategy: deployment}, "+strings.Join(spec, ", "))
}

// subscription observes a status in the local namespace, less its times.
func (c *cluster) subscription(name string) func() string {
	return func() string {
		status := statusOf[v1alpha1.SubscriptionStatus](c, subscriptionKind, c.local, name)
		var conditions, messages, health []string
		for _, condition := range status.Conditions {
			if messages = append(messages, condition.Message); condition.Status == "True" {
				conditions = append(conditions, string(condition.Type))
			}
		}
		for _, h := range status.CatalogHealth {
			health = append(health, fmt.Sprint(h.CatalogSourceRef.Name, ":", h.Healthy))
		}
		slices.Sort(conditions)
		slices.Sort(health)
		return fmt.Sprintf("%s current=%s installed=%s true=%v health=%v %q",
			cmp.Or(status.State, "None"), status.CurrentCSV, status.InstalledCSV, conditions, health, messages)
	}
}

func (c *cluster) subscriptionNames() string {
	var names []string
	for _, item := range c.list(subscriptionKind, c.local) {
		names = append(names, item.GetName())
	}
	return fmt.Sprint(names)
}

func (c *cluster) catalog(namespace, name string) func() string {
	return func() string {
		status := statusOf[v1alpha1.CatalogSourceStatus](c, catalogSourceKind, namespace, name)
		if status.GRPCConnectionState == nil {
			return "no state"
		}
		return fmt.Sprintf("%s (%s) %s", status.GRPCConnectionState.LastObservedState, status.Reason, status.Message)
	}
}

// plans observes all of the local namespace's InstallPlans, between angle brackets.
func (c *cluster) plans() string {
	var plans []string
	for _, item := range c.list(installPlanKind, c.local) {
		spec, _ := item.Object["spec"].(map[string]any)
		status, _ := item.Object["status"].(map[string]any)
		plans = append(plans, fmt.Sprint(spec["clusterServiceVersionNames"], " ", spec["approval"], " ", status["phase"]))
	}
	slices.Sort(plans)
	return "<" + strings.Join(plans, "; ") + ">"
}

func (c *cluster) planOf(subscription string) (name string, status v1alpha1.InstallPlanStatus) {
	c.Helper()
	c.await(c.subscription(subscription), "UpgradePending")
	name = statusOf[v1alpha1.SubscriptionStatus](c, subscriptionKind, c.local, subscription).InstallPlanRef.Name
	return name, statusOf[v1alpha1.InstallPlanStatus](c, installPlanKind, c.local, name)
}

package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/go-logr/logr"
	"github.com/operator-framework/api/crds"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	utilyaml "k8s.io/apimachinery/pkg/util/yaml"
	"k8s.io/client-go/rest"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/envtest"
)

const (
	// runMainVariable makes the test binary act as the controller.
	runMainVariable = "BULKHEAD_TEST_RUN_MAIN"
	controllerUser  = "system:serviceaccount:bulkhead-system:bulkhead"
	auditPolicy     = `{apiVersion: audit.k8s.io/v1, kind: Policy, omitStages: [RequestReceived], rules: [{level: Metadata, users: ["` + controllerUser + `"]}]}`
)

// The one API server that all tests share. Admin is nil if there is none.
var (
	admin                client.Client
	adminConfig          *rest.Config
	kubeconfig, auditLog string
)

func TestMain(m *testing.M) {
	switch {
	case os.Getenv(runMainVariable) != "":
		main()
	case os.Getenv("KUBEBUILDER_ASSETS") == "":
		m.Run()
	default:
		if err := withAPIServer(func() { m.Run() }); err != nil {
			fmt.Fprintln(os.Stderr, "API server:", err)
			os.Exit(1)
		}
	}
}

func withAPIServer(run func()) (err error) {
	ctrl.SetLogger(logr.Discard())
	dir, err := os.MkdirTemp("", "bulkhead")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	policy := filepath.Join(dir, "policy.yaml")
	kubeconfig, auditLog = filepath.Join(dir, "kubeconfig"), filepath.Join(dir, "audit.log")
	if err := os.WriteFile(policy, []byte("---\n"+auditPolicy), 0o600); err != nil {
		return err
	}
	env := &envtest.Environment{UseExistingCluster: new(false), ControlPlaneStartTimeout: patience, ControlPlaneStopTimeout: patience}
	env.CRDInstallOptions.MaxTime = patience
	env.CRDs = append(env.CRDs, crds.CatalogSource(), crds.Subscription(), crds.ClusterServiceVersion(), crds.InstallPlan(), crds.OperatorGroup(), crds.OperatorCondition())
	env.ControlPlane.GetAPIServer().Configure().Set("advertise-address", "127.0.0.1").Set("endpoint-reconciler-type", "none").
		Set("audit-policy-file", policy).Set("audit-log-path", auditLog)
	adminConfig, err = env.Start()
	defer func() { err = errors.Join(err, env.Stop()) }()
	if err != nil {
		return err
	}
	if admin, err = client.New(adminConfig, client.Options{}); err != nil {
		return err
	}
	if err := bindUser(env); err != nil {
		return err
	}
	run()
	return nil
}

// bindUser applies rbac.yaml, and writes a kubeconfig for its service account.
func bindUser(env *envtest.Environment) error {
	manifest, err := os.ReadFile("rbac.yaml")
	if err != nil {
		return err
	}
	if err := createAll(string(manifest)); err != nil {
		return err
	}
	user, err := env.AddUser(envtest.User{Name: controllerUser}, nil)
	if err != nil {
		return err
	}
	content, err := user.KubeConfig()
	if err != nil {
		return err
	}
	return os.WriteFile(kubeconfig, content, 0o600)
}

func createAll(manifests string) error {
	decoder := utilyaml.NewYAMLToJSONDecoder(strings.NewReader(manifests))
	for {
		var object unstructured.Unstructured
		if err := decoder.Decode(&object); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if err := admin.Create(context.Background(), &object); err != nil {
			return err
		}
	}
}

// request is what the API server logged of one of the controller's requests.
type request struct {
	Verb           string
	RequestURI     string
	ResponseStatus struct{ Code int }
}

// cluster is one test's use of the API server. Tests take turns, since a controller sees every namespace.
type cluster struct {
	*testing.T
	global, local string
	auditStart    int
}

var namespacesMade int

func newCluster(t *testing.T) *cluster {
	if admin == nil {
		t.Skip("needs kube-apiserver and etcd: set KUBEBUILDER_ASSETS to their folder (see docs/controller.md)")
	}
	c := &cluster{T: t}
	c.global, c.local, c.auditStart = c.namespace(), c.namespace(), len(c.requests())
	t.Cleanup(func() {
		for _, r := range c.requests() {
			if code := r.ResponseStatus.Code; code == http.StatusForbidden || code == http.StatusUnprocessableEntity {
				t.Errorf("the API server refused the controller: %+v", r)
			}
		}
	})
	return c
}

// namespace makes one, which is emptied when the test ends.
func (c *cluster) namespace() string {
	namespacesMade++
	name := fmt.Sprint("ns", namespacesMade)
	c.create("apiVersion: v1\nkind: Namespace\nmetadata: {name: %s}", name)
	c.Cleanup(func() {
		for _, kind := range []schema.GroupVersionKind{catalogSourceKind, subscriptionKind, csvKind, installPlanKind, operatorConditionKind} {
			c.must(admin.DeleteAllOf(context.Background(), objectOf(kind), client.InNamespace(name)))
		}
	})
	return name
}

func (c *cluster) must(err error) {
	c.Helper()
	if err != nil {
		c.Fatal(err)
	}
}

func (c *cluster) create(format string, args ...any) {
	c.Helper()
	c.must(createAll(fmt.Sprintf(format, args...)))
}

func named(kind schema.GroupVersionKind, namespace, name string) *unstructured.Unstructured {
	object := objectOf(kind)
	object.SetNamespace(namespace)
	object.SetName(name)
	return object
}

func (c *cluster) delete(kind schema.GroupVersionKind, namespace, name string) {
	c.Helper()
	c.must(admin.Delete(c.Context(), named(kind, namespace, name)))
}

// patch goes to the status subresource if it starts with the status.
func (c *cluster) patch(kind schema.GroupVersionKind, namespace, name, patch string) {
	c.Helper()
	object, raw := named(kind, namespace, name), client.RawPatch(types.MergePatchType, []byte(patch))
	if strings.HasPrefix(patch, `{"status"`) {
		c.must(admin.Status().Patch(c.Context(), object, raw))
	} else {
		c.must(admin.Patch(c.Context(), object, raw))
	}
}

func (c *cluster) list(kind schema.GroupVersionKind, namespace string) []unstructured.Unstructured {
	c.Helper()
	items, err := list(c.Context(), admin, kind, namespace)
	c.must(err)
	return items
}

// statusOf decodes only an object's status, since its spec may be undecodable.
func statusOf[T any](c *cluster, kind schema.GroupVersionKind, namespace, name string) (status T) {
	c.Helper()
	object := named(kind, namespace, name)
	c.must(admin.Get(c.Context(), client.ObjectKeyFromObject(object), object))
	content, _ := object.Object["status"].(map[string]any)
	c.must(runtime.DefaultUnstructuredConverter.FromUnstructured(content, &status))
	return status
}

// requests returns those that controllers have made during the test.
func (c *cluster) requests() (requests []request) {
	content, err := os.ReadFile(auditLog)
	c.must(err)
	for line := range bytes.Lines(content[:bytes.LastIndexByte(content, '\n')+1]) {
		var r request
		c.must(json.Unmarshal(line, &r))
		requests = append(requests, r)
	}
	return requests[c.auditStart:]
}

// writes leaves out those that lost to a newer version, as any may while a watch lags.
func (c *cluster) writes() (writes []request) {
	for _, r := range c.requests() {
		if r.Verb != "get" && r.Verb != "list" && r.Verb != "watch" && r.ResponseStatus.Code != http.StatusConflict {
			writes = append(writes, r)
		}
	}
	return writes
}

const (
	patience    = time.Minute // for what must happen
	quietWindow = time.Second // for what must not
)

// await polls until the function's result contains all of the parts.
func (c *cluster) await(observe func() string, parts ...string) {
	c.Helper()
	for deadline := time.Now().Add(patience); ; time.Sleep(25 * time.Millisecond) {
		got, missing := observe(), ""
		for _, part := range parts {
			if !strings.Contains(got, part) {
				missing = part
			}
		}
		if missing == "" {
			return
		}
		if time.Now().After(deadline) {
			c.Fatalf("still no %q in:\n%s", missing, got)
		}
	}
}

// writesDuring waits for writes to stop, and returns any made during the function or soon after it.
func (c *cluster) writesDuring(disturb func()) []request {
	c.Helper()
	var before int
	c.await(func() string {
		before = len(c.writes())
		time.Sleep(quietWindow)
		return fmt.Sprintf("new writes: %v", c.writes()[before:])
	}, "new writes: []")
	disturb()
	time.Sleep(quietWindow)
	return c.writes()[before:]
}

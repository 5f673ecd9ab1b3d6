// Package clustertest runs a real kube-apiserver and etcd on loopback, with OLM's
// CRDs. Tests that use it are skipped unless KUBEBUILDER_ASSETS names their folder.
package clustertest

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/go-logr/logr"
	"github.com/operator-framework/api/crds"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	utilyaml "k8s.io/apimachinery/pkg/util/yaml"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/envtest"
	"sigs.k8s.io/controller-runtime/pkg/log"
)

// Server is a running API server. No controller runs beside it, so nothing is
// garbage collected and a namespace is never finally deleted.
type Server struct {
	// Config, Client and the file Kubeconfig are an administrator's.
	Config     *rest.Config
	Client     client.Client
	Kubeconfig string

	env        *envtest.Environment
	dir        string
	namespaces atomic.Int64 // how many Sites have made
}

// Start starts a server for one test, which takes seconds.
func Start(t testing.TB) *Server {
	t.Helper()
	shared := new(Shared)
	t.Cleanup(func() { must(t, shared.Stop()) })
	return shared.Get(t)
}

// Shared is one server for all of a package's tests, started when the first asks for it.
type Shared struct {
	once   sync.Once
	server Server
	err    error
}

// Get returns the server, or skips the test.
func (s *Shared) Get(t testing.TB) *Server {
	t.Helper()
	if os.Getenv("KUBEBUILDER_ASSETS") == "" {
		t.Skip("needs kube-apiserver and etcd: set KUBEBUILDER_ASSETS to their folder (see docs/controller.md)")
	}
	s.once.Do(func() { s.err = s.server.start() })
	must(t, s.err)
	return &s.server
}

// Main is the body of a TestMain: it runs the tests, and stops the server.
func (s *Shared) Main(m *testing.M) {
	m.Run()
	if err := s.Stop(); err != nil {
		fmt.Fprintln(os.Stderr, "stopping the API server:", err)
		os.Exit(1)
	}
}

// Stop stops the server, if it was started.
func (s *Shared) Stop() error {
	if s.server.env == nil {
		return nil
	}
	return errors.Join(s.server.env.Stop(), os.RemoveAll(s.server.dir))
}

func (s *Server) start() (err error) {
	log.SetLogger(logr.Discard())
	s.dir, err = os.MkdirTemp("", "clustertest")
	if err != nil {
		return err
	}
	s.env = &envtest.Environment{UseExistingCluster: new(false), ControlPlaneStartTimeout: Patience, ControlPlaneStopTimeout: Patience}
	s.env.CRDInstallOptions.MaxTime = Patience
	s.env.CRDs = append(s.env.CRDs, crds.CatalogSource(), crds.Subscription(), crds.ClusterServiceVersion(), crds.InstallPlan(),
		crds.OperatorGroup(), crds.OperatorCondition(), crds.Operator(), crds.OLMConfig())
	policy := filepath.Join(s.dir, "policy.yaml")
	if err := os.WriteFile(policy, []byte(auditPolicy), 0o600); err != nil {
		return err
	}
	s.env.ControlPlane.GetAPIServer().Configure().
		Set("advertise-address", "127.0.0.1").Set("endpoint-reconciler-type", "none").
		Set("shutdown-watch-termination-grace-period", "1s").
		Set("audit-policy-file", policy).Set("audit-log-path", s.auditLog())
	s.Config, err = s.env.Start()
	if err != nil {
		return err
	}
	s.Client, err = client.New(s.Config, client.Options{})
	if err != nil {
		return err
	}
	s.Kubeconfig = filepath.Join(s.dir, "kubeconfig")
	return os.WriteFile(s.Kubeconfig, s.env.KubeConfig, 0o600)
}

// User returns the configuration and kubeconfig file of a user who has only the
// rights that RBAC objects give to that name.
func (s *Server) User(t testing.TB, name string) (config *rest.Config, kubeconfig string) {
	t.Helper()
	user, err := s.env.AddUser(envtest.User{Name: name}, nil)
	must(t, err)
	content, err := user.KubeConfig()
	must(t, err)
	kubeconfig = filepath.Join(t.TempDir(), "kubeconfig")
	must(t, os.WriteFile(kubeconfig, content, 0o600))
	return user.Config(), kubeconfig
}

// Create creates the objects of a YAML stream, each with its status if it has one.
func (s *Server) Create(t testing.TB, manifests string) {
	t.Helper()
	for _, object := range Decode(t, manifests) {
		status, hasStatus := object.Object["status"]
		must(t, s.Client.Create(t.Context(), object))
		if hasStatus {
			object.Object["status"] = status
			must(t, s.Client.Status().Update(t.Context(), object))
		}
	}
}

// Decode returns the objects of a YAML stream.
func Decode(t testing.TB, manifests string) (objects []*unstructured.Unstructured) {
	t.Helper()
	decoder := utilyaml.NewYAMLToJSONDecoder(strings.NewReader(manifests))
	for {
		object := new(unstructured.Unstructured)
		err := decoder.Decode(object)
		if errors.Is(err, io.EOF) {
			return objects
		}
		must(t, err)
		if object.Object != nil {
			objects = append(objects, object)
		}
	}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

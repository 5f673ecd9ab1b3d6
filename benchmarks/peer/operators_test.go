package peer

import (
	"context"
	"errors"
	"flag"
	"io"
	"net"
	"os"
	"reflect"
	"sync"
	"testing"
	"time"
	"unsafe"

	"github.com/go-logr/logr"
	operatorsv1 "github.com/operator-framework/api/pkg/operators/v1"
	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	operatorsv2 "github.com/operator-framework/api/pkg/operators/v2"
	"github.com/operator-framework/operator-lifecycle-manager/pkg/api/client/clientset/versioned"
	catalogoperator "github.com/operator-framework/operator-lifecycle-manager/pkg/controller/operators/catalog"
	olmoperator "github.com/operator-framework/operator-lifecycle-manager/pkg/controller/operators/olm"
	"github.com/operator-framework/operator-lifecycle-manager/pkg/lib/operatorclient"
	"github.com/operator-framework/operator-lifecycle-manager/pkg/lib/queueinformer"
	"github.com/sirupsen/logrus"
	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/metadata"
	"k8s.io/client-go/rest"
	"k8s.io/klog/v2"
	apiregistrationv1 "k8s.io/kube-aggregator/pkg/apis/apiregistration/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/bulkhead/bulkhead/internal/test/clustertest"
)

// globalNamespace holds the catalogs that every namespace sees.
const globalNamespace = "olm"

var (
	patience = flag.Duration("patience", 4*time.Minute, "the longest wait for a cluster, which only a test that fails spends")
	olmLog   = flag.Bool("olm-log", false, "print what OLM's operators log")
)

// olmCluster is an API server on loopback, with both of OLM's operators running
// in this process. It has no kubelet and no garbage collector.
type olmCluster struct {
	client.Client // reads and writes as an administrator, with no cache
	config        *rest.Config
	kubeconfig    string
	ctx           context.Context // ends with the cluster
	alterations   []alteration
	planner       *planner

	mu        sync.Mutex
	listeners []net.Listener
}

// alteration changes the catalog operator before it runs. Ctx ends with that operator.
type alteration func(ctx context.Context, config *rest.Config, op *catalogoperator.Operator) error

// startOLM returns a cluster with stock OLM, which stops when the test ends.
func startOLM(t *testing.T) *olmCluster {
	t.Helper()
	own := new(sharedCluster)
	t.Cleanup(func() {
		if err := own.stop(); err != nil {
			t.Error(err)
		}
	})
	return own.get(t)
}

// sharedCluster is an olmCluster that starts when it is first needed.
type sharedCluster struct {
	alterations []alteration

	server  clustertest.Shared
	once    sync.Once
	cluster olmCluster
	cancel  context.CancelFunc // stops the operators
	err     error
}

// get returns the cluster, or skips the test.
func (s *sharedCluster) get(t *testing.T) *olmCluster {
	t.Helper()
	if err := prepareProcess(); err != nil {
		t.Fatal(err)
	}
	server := s.server.Get(t)
	s.once.Do(func() { s.err = s.start(server) })
	if s.err != nil {
		t.Fatal(s.err)
	}
	return &s.cluster
}

func (s *sharedCluster) start(server *clustertest.Server) error {
	ctx, cancel := context.WithCancel(context.Background())
	s.cancel, s.cluster.Client, s.cluster.config = cancel, server.Client, server.Config
	s.cluster.ctx, s.cluster.kubeconfig, s.cluster.alterations = ctx, server.Kubeconfig, s.alterations
	err := errors.Join(
		server.Client.Create(ctx, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: globalNamespace}}),
		server.Client.Create(ctx, &operatorsv1.OLMConfig{
			ObjectMeta: metav1.ObjectMeta{Name: "cluster"},
			Spec:       operatorsv1.OLMConfigSpec{Features: &operatorsv1.Features{DisableCopiedCSVs: new(true)}},
		}))
	if err != nil {
		return err
	}
	return s.cluster.startOperators()
}

func (s *sharedCluster) stop() error {
	if s.cancel != nil {
		s.cancel()
	}
	err := s.server.Stop()
	for _, listener := range s.cluster.listeners {
		err = errors.Join(err, listener.Close())
	}
	return err
}

// needAPIServer skips a test whose subtests would each be skipped.
func needAPIServer(t *testing.T) {
	t.Helper()
	if os.Getenv("KUBEBUILDER_ASSETS") == "" {
		t.Skip("set KUBEBUILDER_ASSETS to a folder with kube-apiserver and etcd")
	}
}

// prepareProcess sets the globals that OLM has in a cluster.
var prepareProcess = sync.OnceValue(func() error {
	// CI turns on a check for OLM's developers, which panics at OLM's own request for a service account's token.
	if err := os.Unsetenv("CI"); err != nil {
		return err
	}
	if !*olmLog {
		klog.SetLogger(logr.Discard())
		logrus.SetOutput(io.Discard)
	}
	kinds := runtime.NewSchemeBuilder(apiextensionsv1.AddToScheme, apiregistrationv1.AddToScheme,
		v1alpha1.AddToScheme, operatorsv1.AddToScheme, operatorsv2.AddToScheme)
	return kinds.AddToScheme(scheme.Scheme)
})

// hold keeps a listener open until the cluster stops.
func (c *olmCluster) hold(listener net.Listener) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.listeners = append(c.listeners, listener)
}

func newLogger() *logrus.Logger {
	log := logrus.New()
	if !*olmLog {
		log.SetOutput(io.Discard)
		log.SetLevel(logrus.PanicLevel)
	}
	return log
}

func (c *olmCluster) startOperators() error {
	installer, err := newInstaller(c.ctx, c.config, newLogger())
	if err != nil {
		return err
	}
	runOperator(c.ctx, installer.Operator)
	return c.startPlanner(c.alterations...)
}

func runOperator(ctx context.Context, op queueinformer.Operator) {
	// Stopping closes this channel under the workers that send on it, which would panic.
	*field[chan error](op, "syncCh") = nil
	op.Run(ctx)
	<-op.Ready()
}

// newInstaller returns the operator that takes a CSV through its phases.
func newInstaller(ctx context.Context, config *rest.Config, log *logrus.Logger) (*olmoperator.Operator, error) {
	external, externalErr := versioned.NewForConfig(config)
	metadataOnly, metadataErr := metadata.NewForConfig(config)
	builtin, builtinErr := operatorclient.NewClientFromRestConfig(config)
	if err := errors.Join(externalErr, metadataErr, builtinErr); err != nil {
		return nil, err
	}
	return olmoperator.NewOperator(ctx,
		olmoperator.WithLogger(log), olmoperator.WithOperatorNamespace(globalNamespace),
		olmoperator.WithWatchedNamespaces(metav1.NamespaceAll), olmoperator.WithRestConfig(config),
		olmoperator.WithExternalClient(external), olmoperator.WithMetadataClient(metadataOnly), olmoperator.WithOperatorClient(builtin))
}

// field points to an unexported field of a struct pointer, and panics unless that has type F.
func field[F any](object any, name string) *F {
	f := reflect.ValueOf(object).Elem().FieldByName(name)
	return reflect.NewAt(f.Type(), unsafe.Pointer(f.UnsafeAddr())).Interface().(*F)
}

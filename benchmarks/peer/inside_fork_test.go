package peer

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	catalogoperator "github.com/operator-framework/operator-lifecycle-manager/pkg/controller/operators/catalog"
	"github.com/operator-framework/operator-lifecycle-manager/pkg/controller/registry/resolver"
	"github.com/operator-framework/operator-lifecycle-manager/pkg/metrics"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/util/workqueue"

	"github.com/bulkhead/bulkhead/resolver/cluster"
)

// operatorFields are two unexported fields of OLM's catalog operator.
type operatorFields struct {
	resolver       resolver.StepResolver
	nsResolveQueue workqueue.TypedRateLimitingInterface[types.NamespacedName]
}

// endOfNewOperator holds the lines that a fork adds to OLM's NewOperator, with the
// variables that they find there. docs/guides/inside-olm.md quotes them.
func endOfNewOperator(ctx context.Context, config *rest.Config, operatorNamespace string, op *operatorFields) (*operatorFields, error) {
	requeue := func(namespace string) { op.nsResolveQueue.Add(types.NamespacedName{Name: namespace}) }
	steps, err := cluster.NewStepResolver(ctx, config, operatorNamespace, requeue, cluster.StepOptions{})
	if err != nil {
		return nil, err
	}
	op.resolver = resolver.NewInstrumentedResolver(steps,
		metrics.RegisterDependencyResolutionSuccess, metrics.RegisterDependencyResolutionFailure)
	return op, nil
}

// fork is the catalog operator of forkedOLM, and what our resolver has asked of its API server.
var fork struct {
	operatorFields
	reads, writes atomic.Int64
	resolutions   resolutionCounter
}

func swapResolver(ctx context.Context, config *rest.Config, op *catalogoperator.Operator) error {
	config = rest.CopyConfig(config)
	config.Wrap(func(next http.RoundTripper) http.RoundTripper { return requestCounter{next} })
	fork.nsResolveQueue = *field[workqueue.TypedRateLimitingInterface[types.NamespacedName]](op, "nsResolveQueue")
	swapped, err := endOfNewOperator(ctx, config, globalNamespace, &fork.operatorFields)
	if err == nil {
		fork.resolutions = resolutionCounter{next: swapped.resolver, counts: map[string]int{}, interruptions: map[string]func(){}}
		*field[resolver.StepResolver](op, "resolver") = &fork.resolutions
	}
	return err
}

// resolutionCounter counts the answers that the next resolver has given for each namespace.
type resolutionCounter struct {
	next resolver.StepResolver

	mu            sync.Mutex
	counts        map[string]int
	interruptions map[string]func()
}

func (c *resolutionCounter) ResolveSteps(namespace string) ([]*v1alpha1.Step, []v1alpha1.BundleLookup, []*v1alpha1.Subscription, error) {
	c.mu.Lock()
	interruption := c.interruptions[namespace]
	delete(c.interruptions, namespace)
	c.mu.Unlock()
	if interruption != nil {
		interruption()
	}
	steps, lookups, subscriptions, err := c.next.ResolveSteps(namespace)
	c.mu.Lock()
	defer c.mu.Unlock()
	c.counts[namespace]++
	return steps, lookups, subscriptions, err
}

// interrupt has f run once, between OLM's look at a namespace and the resolver's.
func (c *resolutionCounter) interrupt(namespace string, f func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.interruptions[namespace] = f
}

func (c *resolutionCounter) of(namespace string) int {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.counts[namespace]
}

type requestCounter struct{ next http.RoundTripper }

func (c requestCounter) RoundTrip(request *http.Request) (*http.Response, error) {
	if request.Method == http.MethodGet {
		fork.reads.Add(1)
	} else {
		fork.writes.Add(1)
	}
	return c.next.RoundTrip(request)
}

// The two clusters that the TestInsideOLM tests share. Each starts when it is first needed.
var (
	stockOLM  = &sharedCluster{}
	forkedOLM = &sharedCluster{alterations: []alteration{swapResolver}}
)

func TestMain(m *testing.M) {
	m.Run()
	if err := errors.Join(stockOLM.stop(), forkedOLM.stop()); err != nil {
		fmt.Fprintln(os.Stderr, "stopping the clusters:", err)
		os.Exit(1)
	}
}

package peer

import (
	"context"
	"sync"
	"time"

	"github.com/operator-framework/operator-lifecycle-manager/pkg/api/client/clientset/versioned"
	catalogoperator "github.com/operator-framework/operator-lifecycle-manager/pkg/controller/operators/catalog"
	"github.com/operator-framework/operator-lifecycle-manager/pkg/controller/registry/resolver"
	resolvercache "github.com/operator-framework/operator-lifecycle-manager/pkg/controller/registry/resolver/cache"
	"github.com/operator-framework/operator-lifecycle-manager/pkg/lib/kubestate"
	"github.com/operator-framework/operator-lifecycle-manager/pkg/lib/queueinformer"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/util/flowcontrol"
	"k8s.io/client-go/util/workqueue"
	"k8s.io/utils/clock"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

type namespaceQueue = workqueue.TypedRateLimitingInterface[types.NamespacedName]

// planner is one run of OLM's catalog operator.
type planner struct {
	op     *catalogoperator.Operator
	cancel context.CancelFunc
	// working is held for reading by each sync, and for writing once the operator has stopped.
	working sync.RWMutex

	mu    sync.Mutex
	syncs map[string]int // how many of each namespace have ended
}

func (c *olmCluster) startPlanner(alterations ...alteration) error {
	// Stock OLM needs its resync: if it resolves while a replaced CSV is still there, it fails, and
	// no event makes it try again. A fork gets none, so that all it does was caused by an event.
	resync := 30 * time.Second
	if len(alterations) > 0 {
		resync = time.Hour
	}
	const planTimeout, unpackTimeout, anyUser = time.Minute, time.Hour, -1
	ctx, cancel := context.WithCancel(c.ctx)
	c.planner = &planner{cancel: cancel, syncs: map[string]int{}}
	op, err := catalogoperator.NewOperator(ctx, c.kubeconfig, clock.RealClock{}, newLogger(), resync,
		"registry.invalid/configmap", "registry.invalid/opm", "registry.invalid/util",
		globalNamespace, scheme.Scheme, planTimeout, unpackTimeout, anyUser)
	if err != nil {
		return err
	}
	c.planner.op = op
	raiseRateLimit(op)
	for _, alter := range alterations {
		if err := alter(ctx, c.config, op); err != nil {
			return err
		}
	}
	c.planner.observeSyncs(ctx)
	runOperator(ctx, op.Operator)
	return nil
}

// stop returns once the operator writes no more.
func (p *planner) stop() {
	p.cancel()
	<-p.op.Done()
	p.working.Lock()
	defer p.working.Unlock()
}

func (p *planner) observeSyncs(running context.Context) {
	for _, loop := range loopsOf(p.op) {
		syncer := field[kubestate.Syncer](loop, "syncer")
		next, resolves := *syncer, *field[namespaceQueue](loop, "queue") == p.queue()
		*syncer = kubestate.SyncFunc(func(ctx context.Context, object client.Object) error {
			p.working.RLock()
			defer p.working.RUnlock()
			if running.Err() != nil {
				return nil // a queue that is shut down still hands out what it has
			}
			err := next.Sync(ctx, object)
			if resolves {
				p.mu.Lock()
				defer p.mu.Unlock()
				p.syncs[object.GetName()]++
			}
			return err
		})
	}
}

func (p *planner) syncsOf(namespace string) int {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.syncs[namespace]
}

func (p *planner) queue() namespaceQueue { return *field[namespaceQueue](p.op, "nsResolveQueue") }

// forget drops OLM's copy of a catalog's content, as it would itself within half an hour.
func (p *planner) forget(source client.Object) {
	key := resolvercache.SourceKey{Namespace: source.GetNamespace(), Name: source.GetName()}
	(*field[*resolver.RegistrySourceProvider](p.op, "resolverSourceProvider")).Invalidate(key)
}

func loopsOf(op *catalogoperator.Operator) []*queueinformer.QueueInformer {
	return *field[[]*queueinformer.QueueInformer](op.Operator, "queueInformers")
}

// raiseRateLimit lifts the five requests a second that a kubeconfig cannot change.
func raiseRateLimit(op *catalogoperator.Operator) {
	const perSecond = 100
	requests := (*field[versioned.Interface](op, "client")).OperatorsV1alpha1().RESTClient().(*rest.RESTClient)
	*field[flowcontrol.RateLimiter](requests, "rateLimiter") = flowcontrol.NewTokenBucketRateLimiter(perSecond, perSecond)
}

package cluster

import (
	"context"
	"errors"
	"time"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/bulkhead/bulkhead/cache"
	"github.com/bulkhead/bulkhead/resolver"
	"github.com/bulkhead/bulkhead/resolver/kube"
)

// StepOptions configure a [StepResolver].
type StepOptions struct {
	// Policy, if set, adjusts each request.
	Policy Policy
	// PollInterval is as in [Sources].
	PollInterval time.Duration
	// Cache sets timeouts, retries, stale content and logging.
	Cache cache.Options
}

// StepResolver satisfies the interface of that name in OLM's catalog operator, and is safe for
// concurrent use. It writes only the condition [kube.ConditionUsable] of CatalogSources, and the
// statuses of Subscriptions in a namespace that OLM has stopped asking about.
type StepResolver struct {
	ctx      context.Context // OLM's interface passes none
	catalogs *Catalogs
	writer   writer
	policy   Policy
	pacer    *pacer
	approval approvalGuard
	// retries has the namespaces to requeue later, and upkeep those for keepUp.
	retries workqueue.TypedDelayingInterface[string]
	upkeep  workqueue.TypedRateLimitingInterface[string]
}

// NewStepResolver returns a resolver that works until ctx ends. GlobalNamespace is
// the one whose catalogs all others see. It calls requeue, from other goroutines, with
// each namespace that may now resolve differently; requeue must not block.
func NewStepResolver(ctx context.Context, config *rest.Config, globalNamespace string, requeue func(namespace string), options StepOptions) (*StepResolver, error) {
	if requeue == nil {
		return nil, errors.New("a StepResolver needs a function to requeue namespaces")
	}
	m, err := newQuietManager(config)
	if err != nil {
		return nil, err
	}
	catalogs, err := AddCatalogs(m, CatalogOptions{
		GlobalNamespaces: []string{globalNamespace},
		Sources:          Sources{OLMPods: true, PollInterval: options.PollInterval},
		Cache:            options.Cache,
	})
	if err != nil {
		return nil, err
	}
	ctx, stop := context.WithCancel(ctx)
	r := &StepResolver{
		ctx: ctx, catalogs: catalogs, writer: writer{client: m.GetClient(), logger: options.Cache.Logger},
		policy: options.Policy, pacer: newPacer(), approval: approvalGuard{manual: map[string]specVersion{}},
		retries: workqueue.NewTypedDelayingQueue[string](),
		upkeep:  workqueue.NewTypedRateLimitingQueue(workqueue.DefaultTypedControllerRateLimiter[string]()),
	}
	context.AfterFunc(ctx, r.retries.ShutDown)
	context.AfterFunc(ctx, r.upkeep.ShutDown)
	changed := func(namespace string) {
		requeue(namespace)
		r.upkeep.Add(namespace)
	}
	if err = errors.Join(r.watch(m, changed), m.Add(manager.RunnableFunc(r.runUpkeep))); err != nil {
		stop()
		catalogs.Close()
		return nil, err
	}
	go drain(r.retries, changed)
	go func() {
		defer stop()
		catalogs.logFailure(ctx, "cannot watch the cluster", m.Start(ctx))
	}()
	return r, nil
}

// drain handles each namespace of a queue, until that is shut down.
func drain(queue workqueue.TypedInterface[string], handle func(namespace string)) {
	for {
		namespace, ended := queue.Get()
		if ended {
			return
		}
		handle(namespace)
		queue.Done(namespace)
	}
}

// ResolveSteps returns what OLM should do next in a namespace, as kube.Objects.Steps
// describes. It waits for no catalog to load. OLM copies an error to every subscription,
// so there is one only if the API server cannot be read or the policy spoils the request.
func (r *StepResolver) ResolveSteps(namespace string) ([]*v1alpha1.Step, []v1alpha1.BundleLookup, []*v1alpha1.Subscription, error) {
	ctx, cancel := context.WithTimeout(r.ctx, requestTimeout)
	defer cancel()
	state, err := r.read(ctx, namespace)
	if err != nil {
		return nil, nil, nil, err
	}
	next, err := r.nextSteps(ctx, state)
	if next.hasPlan() && !r.approval.allowsPlan(namespace, state.objects.Subscriptions(namespace)) {
		r.retries.Add(namespace)
		return nil, nil, nil, nil
	}
	return next.steps, next.lookups, next.subscriptions, err
}

// read asks the API server, since an informer that had yet to see OLM's last write would cause a
// second plan. It reads plans first: the CSVs of one that is complete are then absent only if deleted.
func (r *StepResolver) read(ctx context.Context, namespace string) (*namespaceState, error) {
	plans, err := list(ctx, r.catalogs.live, installPlanKind, namespace)
	if err != nil {
		return nil, err
	}
	state, err := r.catalogs.read(ctx, r.catalogs.live, namespace, r.policy)
	if err != nil {
		return nil, err
	}
	for i := range plans {
		state.objects.Add(&plans[i])
	}
	return state, nil
}

// stepAnswer is what kube.Objects.Steps returns.
type stepAnswer struct {
	steps         []*v1alpha1.Step
	lookups       []v1alpha1.BundleLookup
	subscriptions []*v1alpha1.Subscription
}

func (a stepAnswer) hasPlan() bool { return len(a.steps)+len(a.lookups) > 0 }

func (r *StepResolver) nextSteps(ctx context.Context, state *namespaceState) (next stepAnswer, err error) {
	resolution, err := r.pacer.resolve(ctx, state.request, r.resolve)
	if err != nil {
		return stepAnswer{}, err
	}
	if delay := r.pacer.retryAfter(resolution); delay > 0 {
		r.retries.AddAfter(state.request.Namespace, delay)
	}
	next.steps, next.lookups, next.subscriptions = state.objects.Steps(resolution.Request, resolution.Result, time.Now())
	if next.subscriptions == nil {
		return stepAnswer{}, nil
	}
	// A CatalogSource that has changed since it was listed requeues the namespace.
	if current, err := r.catalogs.current(ctx, state); err != nil || !current {
		return stepAnswer{}, err
	}
	return next, nil
}

// resolve has bundles described only if a rule could use that, since steps
// need no description and a server that has hung would hold one of OLM's workers.
func (r *StepResolver) resolve(ctx context.Context, request resolver.Request) (kube.Resolution, error) {
	if len(request.Rules) > 0 {
		return r.catalogs.resolve(ctx, request)
	}
	result, err := resolver.Resolve(ctx, request)
	return kube.Resolution{Request: request, Result: result}, err
}

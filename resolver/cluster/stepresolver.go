package cluster

import (
	"context"
	"errors"
	"time"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/util/workqueue"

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

// StepResolver satisfies the interface of that name in OLM's catalog operator.
// It writes nothing to the cluster, and is safe for concurrent use.
type StepResolver struct {
	ctx      context.Context // OLM's interface passes none
	catalogs *Catalogs
	policy   Policy
	pacer    *pacer
	approval approvalGuard
	// retries has the namespaces to requeue later, each once.
	retries workqueue.TypedDelayingInterface[string]
}

// NewStepResolver returns a resolver that works until ctx ends. GlobalNamespace is
// the one whose catalogs all others see. It calls requeue, from other goroutines, with
// each namespace that may now resolve differently; requeue must not block.
func NewStepResolver(ctx context.Context, config *rest.Config, globalNamespace string, requeue func(namespace string), options StepOptions) (*StepResolver, error) {
	if requeue == nil {
		return nil, errors.New("a StepResolver needs a function to requeue namespaces")
	}
	catalogs, err := watchBesideOLM(ctx, config, requeue, CatalogOptions{
		GlobalNamespaces: []string{globalNamespace},
		Sources:          Sources{OLMPods: true, PollInterval: options.PollInterval},
		Cache:            options.Cache,
	})
	if err != nil {
		return nil, err
	}
	r := &StepResolver{
		ctx: ctx, catalogs: catalogs, policy: options.Policy, pacer: newPacer(),
		approval: approvalGuard{manual: map[string]specVersion{}}, retries: workqueue.NewTypedDelayingQueue[string](),
	}
	context.AfterFunc(ctx, r.retries.ShutDown)
	go r.requeueRetries(requeue)
	return r, nil
}

func (r *StepResolver) requeueRetries(requeue func(namespace string)) {
	for {
		namespace, ended := r.retries.Get()
		if ended {
			return
		}
		requeue(namespace)
		r.retries.Done(namespace)
	}
}

// ResolveSteps returns what OLM should do next in a namespace, as kube.Objects.Steps
// describes. It waits for no catalog to load. OLM copies an error to every subscription,
// so there is one only if the API server cannot be read or the policy spoils the request.
func (r *StepResolver) ResolveSteps(namespace string) ([]*v1alpha1.Step, []v1alpha1.BundleLookup, []*v1alpha1.Subscription, error) {
	ctx, cancel := context.WithTimeout(r.ctx, requestTimeout)
	defer cancel()
	// An informer that had yet to see OLM's last write would cause a second plan.
	state, err := r.catalogs.read(ctx, r.catalogs.live, namespace, r.policy)
	if err != nil {
		return nil, nil, nil, err
	}
	resolution, err := r.pacer.resolve(ctx, state.request, r.resolve)
	if err != nil {
		return nil, nil, nil, err
	}
	if delay := r.pacer.retryAfter(resolution); delay > 0 {
		r.retries.AddAfter(namespace, delay)
	}
	steps, lookups, subscriptions := state.objects.Steps(resolution.Request, resolution.Result, time.Now())
	if subscriptions == nil {
		return nil, nil, nil, nil
	}
	if len(steps)+len(lookups) > 0 && !r.approval.allowsPlan(namespace, state.objects.Subscriptions(namespace)) {
		r.retries.Add(namespace)
		return nil, nil, nil, nil
	}
	// A CatalogSource that has changed since it was listed requeues the namespace.
	current, err := r.catalogs.current(ctx, state)
	if err != nil || !current {
		return nil, nil, nil, err
	}
	return steps, lookups, subscriptions, nil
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

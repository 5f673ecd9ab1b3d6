package cluster

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/source"

	"github.com/bulkhead/bulkhead/resolver"
	"github.com/bulkhead/bulkhead/resolver/internal/upgrades"
	"github.com/bulkhead/bulkhead/resolver/kube"
)

// ReconcilerOptions configure [AddReconciler].
type ReconcilerOptions struct {
	// Policy is given each request, which has the cluster's Kubernetes version as a rule.
	Policy Policy
	// Advisory writes only Events and metrics, which then have the findings and say
	// whether OLM agrees. It is safe beside a running OLM.
	Advisory bool
	// DryRun writes nothing, not even Events, and logs what would be written.
	DryRun bool
	// RelevantCatalogsOnly is as in [kube.OutputOptions].
	RelevantCatalogsOnly bool
	// Workers is how many namespaces are reconciled at once. Default: 4.
	Workers int
	// Timeout bounds one reconcile, and should be several times the budget. Default: 1m.
	Timeout time.Duration
	// Metrics, if set, is where they are registered.
	Metrics prometheus.Registerer
	// Logger, if set, is told of each write, and of faults that appear in no status.
	Logger *slog.Logger
}

// AddReconciler has a manager resolve each namespace whenever its objects change, or
// a catalog that it can see. The reconciler writes statuses, InstallPlans, the
// Subscriptions of dependencies, OperatorConditions and Events. It applies no plan.
// The catalogs must come from [AddCatalogs], for the same manager.
func AddReconciler(m manager.Manager, catalogs *Catalogs, options ReconcilerOptions) error {
	if catalogs == nil || catalogs.config == nil {
		return errors.New("the reconciler needs Catalogs from AddCatalogs")
	}
	options.Logger = cmp.Or(options.Logger, slog.New(slog.DiscardHandler))
	r := &reconciler{
		options: options, catalogs: catalogs,
		writer:  writer{client: m.GetClient(), logger: options.Logger, dryRun: options.DryRun},
		events:  &eventLog{recorded: map[string]map[event]bool{}},
		metrics: newMetrics(catalogs.cache),
		pacer:   newPacer(),
	}
	r.events.record = recordIn(m.GetEventRecorder("bulkhead"))
	if options.DryRun {
		r.events.record = func(n event) {
			options.Logger.Info("would record", "namespace", n.about.Namespace, "object", n.about.Kind+"/"+n.about.Name, "reason", n.reason, "message", n.message)
		}
	}
	if err := r.metrics.register(options.Metrics); err != nil {
		return err
	}
	return r.watch(m)
}

type reconciler struct {
	options  ReconcilerOptions
	catalogs *Catalogs
	writer   writer
	events   *eventLog
	metrics  *metrics
	pacer    *pacer
}

func (r *reconciler) watch(m manager.Manager) error {
	b := builder.ControllerManagedBy(m).Named("bulkhead").WithOptions(controller.Options{
		MaxConcurrentReconciles: cmp.Or(r.options.Workers, 4),
		ReconciliationTimeout:   cmp.Or(r.options.Timeout, time.Minute),
	})
	ownNamespace := handler.EnqueueRequestsFromMapFunc(func(_ context.Context, object client.Object) []reconcile.Request {
		return []reconcile.Request{requestFor(object.GetNamespace())}
	})
	for _, kind := range []schema.GroupVersionKind{catalogSourceKind, subscriptionKind, csvKind, installPlanKind, operatorGroupKind, operatorConditionKind} {
		// Asking now makes the manager wait for the informer, on a standby replica too.
		if _, err := m.GetCache().GetInformer(context.Background(), objectOf(kind)); err != nil {
			return err
		}
		b.Watches(objectOf(kind), ownNamespace)
	}
	// This source starts before any worker, and so misses no change.
	return b.WatchesRawSource(source.Func(func(ctx context.Context, queue workqueue.TypedRateLimitingInterface[reconcile.Request]) error {
		r.catalogs.follow(ctx, func(namespace string) { queue.Add(requestFor(namespace)) })
		return nil
	})).Complete(r)
}

// requestFor names a whole namespace.
func requestFor(namespace string) reconcile.Request {
	return reconcile.Request{NamespacedName: client.ObjectKey{Namespace: namespace}}
}

// Reconcile resolves one namespace, and acts on the answer.
func (r *reconciler) Reconcile(ctx context.Context, key reconcile.Request) (reconcile.Result, error) {
	versions, err := r.catalogs.versions(ctx)
	if err != nil {
		return reconcile.Result{}, err
	}
	n, err := r.catalogs.read(ctx, r.catalogs.watched, key.Namespace, r.policy(versions.kube))
	if err != nil {
		return reconcile.Result{}, err
	}
	start := time.Now()
	resolution, err := r.pacer.resolve(ctx, n.request, r.catalogs.resolve)
	if err != nil {
		return reconcile.Result{}, err
	}
	r.metrics.observe(key.Namespace, resolution.Result, time.Since(start))
	r.logFaults(ctx, n, resolution)

	if r.options.Advisory {
		err = r.advise(ctx, n, resolution, versions, time.Since(start))
	} else {
		err = r.write(ctx, n, resolution)
	}
	if errors.Is(err, errWatchBehind) {
		return reconcile.Result{RequeueAfter: time.Second}, nil
	}
	if err != nil {
		return reconcile.Result{}, err
	}
	return r.revisit(resolution), nil
}

func (r *reconciler) policy(kubeVersion string) Policy {
	return func(request *resolver.Request) {
		// Without a version that can be read there is no rule.
		if rule, err := resolver.MinKubeVersion(kubeVersion); err == nil {
			request.Rules = append(request.Rules, rule)
		}
		if r.options.Policy != nil {
			r.options.Policy(request)
		}
	}
}

// revisit says when to resolve a namespace again for a reason that will cause no event.
func (r *reconciler) revisit(resolution kube.Resolution) reconcile.Result {
	if len(resolution.Result.Subscriptions) == 0 {
		return reconcile.Result{}
	}
	return reconcile.Result{Priority: new(handler.LowPriority), RequeueAfter: cmp.Or(r.pacer.retryAfter(resolution), versionLifetime)}
}

func (r *reconciler) logFaults(ctx context.Context, n *namespaceState, resolution kube.Resolution) {
	namespace, result := n.request.Namespace, resolution.Result
	if upgrades.Undecided(result) {
		r.options.Logger.InfoContext(ctx, "undecided", "namespace", namespace, "pause", r.pacer.retryAfter(resolution).Round(time.Second))
	}
	for _, fault := range n.objects.Errors() {
		if fault.Namespace == namespace {
			r.options.Logger.InfoContext(ctx, "unreadable object", "namespace", namespace, "error", fault.Error())
		}
	}
	for _, problem := range result.Problems {
		r.options.Logger.InfoContext(ctx, "problem", "namespace", namespace, "reason", problem.Reason, "message", problem.Message)
	}
}

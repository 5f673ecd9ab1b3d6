package main

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/bulkhead/bulkhead/cache"
	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/resolver"
	"github.com/bulkhead/bulkhead/resolver/kube"
)

type reconciler struct {
	options
	informers client.Reader
	catalogs  *catalogs
	writer    writer
	metrics   *metrics
}

// Reconcile resolves one namespace, and writes whatever differs. One write that fails stops no other.
func (r *reconciler) Reconcile(ctx context.Context, key ctrl.Request) (ctrl.Result, error) {
	namespace, objects := key.Namespace, new(kube.Objects)
	visible := append([]string{namespace}, r.globalNamespaces...)
	views, health, syncErr := r.catalogs.sync(ctx, objects, visible)
	plans, plansErr := r.installPlans(ctx, namespace)
	err := errors.Join(syncErr, plansErr)
	for _, kind := range []schema.GroupVersionKind{subscriptionKind, csvKind, operatorGroupKind, operatorConditionKind} {
		err = errors.Join(err, load(ctx, r.informers, objects, kind, namespace))
	}
	if err != nil {
		return ctrl.Result{}, err
	}

	start := time.Now()
	request := objects.Request(namespace, views, r.globalNamespaces...)
	request.OnOutage = r.onOutage
	result, err := resolver.Resolve(ctx, request)
	if err != nil {
		return ctrl.Result{}, err
	}
	r.metrics.observe(namespace, result, time.Since(start))
	logFaults(ctx, objects, namespace, result)
	out := objects.Output(request, result, kube.OutputOptions{Now: start, InstallPlans: plans, RelevantCatalogsOnly: r.relevantCatalogsOnly})

	if len(out.Abandoned) > 0 && !r.dryRun {
		for _, s := range out.Abandoned {
			err = errors.Join(err, r.writer.delete(ctx, s))
		}
		return ctrl.Result{}, err // each deletion causes another reconcile
	}
	// A status is soon put right, but a plan may be applied at once.
	if !r.dryRun && slices.ContainsFunc(out.InstallPlans, func(p *v1alpha1.InstallPlan) bool { return p.UID == "" }) {
		out.Generated = nil // until the informer has the plans, these would look abandoned
		if current, err := r.catalogs.current(ctx, objects, visible); err != nil {
			return ctrl.Result{}, err
		} else if !current {
			return ctrl.Result{RequeueAfter: time.Second}, nil
		}
	}
	return ctrl.Result{}, errors.Join(
		r.writeCatalogSources(ctx, objects, namespace, health, start),
		r.writePlans(ctx, plans, out),
		r.writeSubscriptions(ctx, objects.Subscriptions(namespace), out),
		r.writeOperatorConditions(ctx, namespace, out),
	)
}

// load adds the objects of one kind. One that cannot be decoded is no error here.
func load(ctx context.Context, reader client.Reader, objects *kube.Objects, kind schema.GroupVersionKind, namespaces ...string) error {
	for _, namespace := range slices.Compact(slices.Sorted(slices.Values(namespaces))) {
		items, err := list(ctx, reader, kind, namespace)
		if err != nil {
			return err
		}
		for i := range items {
			objects.Add(&items[i])
		}
	}
	return nil
}

// installPlans can use the Go type, since trimPlan leaves nothing that could fail to decode.
func (r *reconciler) installPlans(ctx context.Context, namespace string) ([]*v1alpha1.InstallPlan, error) {
	items, err := list(ctx, r.informers, installPlanKind, namespace)
	plans := make([]*v1alpha1.InstallPlan, len(items))
	for i, item := range items {
		plans[i] = new(v1alpha1.InstallPlan)
		err = errors.Join(err, runtime.DefaultUnstructuredConverter.FromUnstructured(item.Object, plans[i]))
	}
	return plans, err
}

// logFaults logs what may appear in no status.
func logFaults(ctx context.Context, objects *kube.Objects, namespace string, result *resolver.Result) {
	for _, fault := range objects.Errors() {
		if fault.Namespace == namespace {
			ctrl.LoggerFrom(ctx).Info("unreadable object", "error", fault.Error())
		}
	}
	for _, problem := range result.Problems {
		ctrl.LoggerFrom(ctx).Info("problem", "reason", problem.Reason, "message", problem.Message)
	}
}

func (r *reconciler) writeCatalogSources(ctx context.Context, objects *kube.Objects, namespace string, health map[catalog.ID]cache.Health, now time.Time) (err error) {
	sources := objects.CatalogSources()
	for i, spec := range objects.CatalogSpecs() {
		if spec.ID.Namespace == namespace {
			updated := sources[i].DeepCopy()
			updated.Status = kube.CatalogSourceStatus(updated.Status, spec, health[spec.ID], now)
			err = errors.Join(err, r.writer.patchStatus(ctx, sources[i], updated))
		}
	}
	return err
}

func (r *reconciler) writeSubscriptions(ctx context.Context, existing []*v1alpha1.Subscription, out *kube.Output) (err error) {
	for i, updated := range out.Subscriptions {
		err = errors.Join(err, r.writer.patchStatus(ctx, existing[i], updated))
	}
	for _, generated := range out.Generated {
		err = errors.Join(err, r.writer.create(ctx, generated))
	}
	return err
}

// writePlans creates a plan in one reconcile, and gives it its status in the one
// that its creation causes. A controller that starts in between does just the same.
func (r *reconciler) writePlans(ctx context.Context, existing []*v1alpha1.InstallPlan, out *kube.Output) (err error) {
	for _, plan := range out.Withdrawn {
		err = errors.Join(err, r.writer.delete(ctx, plan))
	}
	for _, plan := range out.InstallPlans {
		if i := slices.IndexFunc(existing, func(p *v1alpha1.InstallPlan) bool { return p.Name == plan.Name }); i >= 0 {
			err = errors.Join(err, r.writer.patchStatus(ctx, existing[i], plan))
		} else {
			err = errors.Join(err, r.writer.create(ctx, plan))
		}
	}
	return err
}

// writeOperatorConditions also deletes those that it made for a CSV that has gone, or has become a copy.
func (r *reconciler) writeOperatorConditions(ctx context.Context, namespace string, out *kube.Output) error {
	existing, err := list(ctx, r.informers, operatorConditionKind, namespace)
	if err != nil {
		return err
	}
	unclaimed := map[string]client.Object{}
	for i := range existing {
		unclaimed[existing[i].GetName()] = &existing[i]
	}
	for _, condition := range out.OperatorConditions {
		if unclaimed[condition.Name] == nil {
			err = errors.Join(err, r.writer.create(ctx, condition))
		}
		delete(unclaimed, condition.Name)
	}
	for _, condition := range unclaimed {
		if condition.GetLabels()[kube.ManagedLabel] == "true" {
			err = errors.Join(err, r.writer.delete(ctx, condition))
		}
	}
	return err
}

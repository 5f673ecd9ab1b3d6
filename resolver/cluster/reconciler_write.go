package cluster

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/bulkhead/bulkhead/resolver/kube"
)

var errWatchBehind = errors.New("a watch is behind the API server")

// write brings a namespace in line with its resolution, in the order that is safe
// wherever it stops. Each write causes another reconcile, which takes the next step.
func (r *reconciler) write(ctx context.Context, n *namespaceState, resolution kube.Resolution) error {
	namespace, now := n.request.Namespace, time.Now()
	plans, err := r.installPlans(ctx, namespace)
	if err != nil {
		return err
	}
	out := n.objects.Output(resolution.Request, resolution.Result, kube.OutputOptions{
		Now: now, InstallPlans: plans, RelevantCatalogsOnly: r.options.RelevantCatalogsOnly,
	})

	// Abandoned subscriptions bear on all the rest, so they go first, and alone.
	for _, s := range out.Abandoned {
		err = errors.Join(err, r.writer.delete(ctx, s))
	}
	if len(out.Abandoned) > 0 && !r.options.DryRun {
		return err
	}
	if !r.options.DryRun && slices.ContainsFunc(out.InstallPlans, func(p *v1alpha1.InstallPlan) bool { return p.UID == "" }) {
		// A status is soon put right, but a plan may be applied at once.
		if err := r.confirmInputs(ctx, n); err != nil {
			return err
		}
		out.Generated = nil // until the informer has the plans, these would look abandoned
	}

	r.events.update(namespace, append(catalogEvents(n), statusEvents(n, resolution, out)...))
	// One write that fails stops no other.
	return errors.Join(
		r.writeCatalogSources(ctx, n, now),
		r.writePlans(ctx, plans, out),
		r.writeSubscriptions(ctx, n.objects.Subscriptions(namespace), out),
		r.writeOperatorConditions(ctx, namespace, out),
	)
}

// installPlans returns those made here, with as much of their status as Output reads.
func (r *reconciler) installPlans(ctx context.Context, namespace string) (plans []*v1alpha1.InstallPlan, err error) {
	items, err := list(ctx, r.catalogs.watched, installPlanKind, namespace)
	for _, item := range items {
		if item.GetLabels()[kube.ManagedLabel] != "true" {
			continue
		}
		status, _ := item.Object["status"].(map[string]any)
		item.Object["status"] = map[string]any{"phase": status["phase"], "message": status["message"]}
		plan := new(v1alpha1.InstallPlan)
		err = errors.Join(err, runtime.DefaultUnstructuredConverter.FromUnstructured(item.Object, plan))
		plans = append(plans, plan)
	}
	return plans, err
}

// confirmInputs returns errWatchBehind if the API server has other CatalogSources, or a CSV
// that the request lacks. A plan can be seen to complete before its CSV is seen to exist.
func (r *reconciler) confirmInputs(ctx context.Context, n *namespaceState) error {
	current, err := r.catalogs.current(ctx, n)
	if err != nil {
		return err
	}
	var live kube.Objects
	if err := addListed(ctx, r.catalogs.live, &live, csvKind, n.request.Namespace); err != nil {
		return err
	}
	if !current || !slices.Equal(installedNames(n.objects, n.request.Namespace), installedNames(&live, n.request.Namespace)) {
		return errWatchBehind
	}
	return nil
}

func installedNames(objects *kube.Objects, namespace string) (names []string) {
	for _, installed := range objects.Request(namespace, nil).Installed {
		names = append(names, installed.Bundle.Name())
	}
	return names
}

func (r *reconciler) writeCatalogSources(ctx context.Context, n *namespaceState, now time.Time) (err error) {
	sources := n.objects.CatalogSources()
	for i, spec := range n.objects.CatalogSpecs() {
		if spec.ID.Namespace == n.request.Namespace {
			updated := sources[i].DeepCopy()
			updated.Status = kube.CatalogSourceStatus(updated.Status, spec, n.health[spec.ID], now)
			err = errors.Join(err, r.writer.patchStatus(ctx, sources[i], updated))
		}
	}
	return err
}

// writePlans creates a plan in one reconcile, and gives it its status in the one
// that its creation causes. A controller that starts in between does just the same.
func (r *reconciler) writePlans(ctx context.Context, existing []*v1alpha1.InstallPlan, out *kube.Output) (err error) {
	for _, plan := range out.Withdrawn {
		err = errors.Join(err, r.writer.delete(ctx, plan))
	}
	named := map[string]*v1alpha1.InstallPlan{}
	for _, plan := range existing {
		named[plan.Name] = plan
	}
	for _, plan := range out.InstallPlans {
		if before := named[plan.Name]; before != nil {
			err = errors.Join(err, r.writer.patchStatus(ctx, before, plan))
		} else {
			err = errors.Join(err, r.writer.create(ctx, plan))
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

// writeOperatorConditions also deletes those that it made for a CSV that has gone, or has become a copy.
func (r *reconciler) writeOperatorConditions(ctx context.Context, namespace string, out *kube.Output) error {
	existing, err := list(ctx, r.catalogs.watched, operatorConditionKind, namespace)
	if err != nil {
		return err
	}
	unclaimed := map[string]*unstructured.Unstructured{}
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

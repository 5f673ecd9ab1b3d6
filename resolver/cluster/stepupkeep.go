package cluster

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/resolver/kube"
)

// Unusable reports whether a [StepResolver] has found that a catalog cannot be read, or offers nothing
// for its faults. A fork of OLM asks this when it works out a subscription's catalogHealth.
func Unusable(source *v1alpha1.CatalogSource) bool {
	return meta.IsStatusConditionFalse(source.Status.Conditions, kube.ConditionUsable)
}

// runUpkeep makes the writes for which OLM's interface has no place, until the queue is shut down.
func (r *StepResolver) runUpkeep(ctx context.Context) error {
	const workers = 2
	var running sync.WaitGroup
	for range workers {
		running.Go(func() { drain(r.upkeep, func(namespace string) { r.keepUp(ctx, namespace) }) })
	}
	<-ctx.Done()
	r.upkeep.ShutDown()
	running.Wait()
	return nil
}

func (r *StepResolver) keepUp(ctx context.Context, namespace string) {
	attempt, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	if err := errors.Join(r.writeCatalogConditions(attempt, namespace), r.standInForOLM(attempt, namespace)); err != nil {
		r.catalogs.logFailure(ctx, "cannot write statuses in "+namespace, err)
		r.upkeep.AddRateLimited(namespace)
	} else {
		r.upkeep.Forget(namespace)
	}
}

// writeCatalogConditions uses the one part of a CatalogSource's status that OLM leaves to others.
func (r *StepResolver) writeCatalogConditions(ctx context.Context, namespace string) error {
	var objects kube.Objects
	views, health, err := r.catalogs.sync(ctx, r.catalogs.live, &objects, namespace)
	if err != nil {
		return err
	}
	snapshots := map[catalog.ID]*catalog.Snapshot{}
	for _, view := range views {
		snapshots[view.ID] = view.Snapshot
	}
	sources := objects.CatalogSources()
	for i, spec := range objects.CatalogSpecs() {
		updated := sources[i].DeepCopy()
		updated.Status.Conditions = kube.CatalogSourceConditions(sources[i], spec, health[spec.ID], snapshots[spec.ID], time.Now())
		err = errors.Join(err, r.writer.patchStatus(ctx, sources[i], updated))
	}
	return err
}

// standInForOLM sees to a namespace that OLM does not ask about, and so writes no statuses in.
// It brings them up to date or, if a plan is needed, has OLM ask again.
func (r *StepResolver) standInForOLM(ctx context.Context, namespace string) error {
	var watched kube.Objects
	if err := addListed(ctx, r.catalogs.watched, &watched, subscriptionKind, namespace); err != nil {
		return err
	}
	for _, s := range watched.Subscriptions(namespace) {
		if err := r.unfreeze(ctx, s); err != nil {
			return err
		}
	}
	if !allAwaitPlans(&watched, namespace) {
		return nil
	}
	state, err := r.read(ctx, namespace)
	if err != nil || !allAwaitPlans(state.objects, namespace) {
		return err
	}
	next, err := r.nextSteps(ctx, state)
	for _, before := range state.objects.Subscriptions(namespace) {
		i := slices.IndexFunc(next.subscriptions, func(s *v1alpha1.Subscription) bool { return s.Name == before.Name })
		if i < 0 {
			continue
		}
		updated := next.subscriptions[i]
		if next.hasPlan() {
			updated = before.DeepCopy()
			updated.Status.InstallPlanRef = nil
			updated.Status.RemoveConditions(v1alpha1.SubscriptionInstallPlanPending, v1alpha1.SubscriptionInstallPlanFailed)
		}
		err = errors.Join(err, r.writer.patchStatus(ctx, before, updated))
	}
	return err
}

// allAwaitPlans reports whether every subscription refers to a plan and lacks its CSV. OLM then
// skips the namespace, even if those plans are complete or gone.
func allAwaitPlans(objects *kube.Objects, namespace string) bool {
	subscriptions, installed := objects.Subscriptions(namespace), installedNames(objects, namespace)
	return len(subscriptions) > 0 && !slices.ContainsFunc(subscriptions, func(s *v1alpha1.Subscription) bool {
		return s.Status.InstallPlanRef == nil || s.Status.State != v1alpha1.SubscriptionStateUpgradePending || slices.Contains(installed, s.Status.CurrentCSV)
	})
}

// unfreeze sees to a dependency's subscription that refers to no plan, as when its waiting plan was deleted.
// OLM then looks for the plan that generated it and for its first CSV, and gives up the whole
// namespace if either has gone. It does not look if status.installplan is set.
func (r *StepResolver) unfreeze(ctx context.Context, s *v1alpha1.Subscription) error {
	origin := s.Annotations["olm.generated-by"]
	if origin == "" || s.Spec == nil || s.Status.InstallPlanRef != nil || s.Status.Install != nil {
		return nil
	}
	find := func(kind schema.GroupVersionKind, name string) error {
		return r.catalogs.live.Get(ctx, client.ObjectKey{Namespace: s.Namespace, Name: name}, metadataOf(kind))
	}
	err := find(installPlanKind, origin)
	if err == nil && s.Spec.StartingCSV != "" {
		if err = find(csvKind, s.Spec.StartingCSV); err == nil {
			return nil
		}
	}
	if err != nil && !apierrors.IsNotFound(err) {
		return err
	}
	updated := s.DeepCopy()
	updated.Status.Install = &v1alpha1.InstallPlanReference{APIVersion: installPlanKind.GroupVersion().String(), Kind: installPlanKind.Kind, Name: origin}
	updated.Status.LastUpdated.Time = time.Now()
	return r.writer.patchStatus(ctx, s, updated)
}

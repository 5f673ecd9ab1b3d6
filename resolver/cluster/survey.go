package cluster

import (
	"context"
	"slices"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/internal/kubeapi"
	"github.com/bulkhead/bulkhead/resolver"
	"github.com/bulkhead/bulkhead/resolver/check"
	"github.com/bulkhead/bulkhead/resolver/finding"
	"github.com/bulkhead/bulkhead/resolver/kube"
)

// surroundings are what the rest of a cluster holds that an install can clash with. They come
// from the API server, since a manager's cache may hold only some namespaces and would not say so.
type surroundings struct {
	// operators are the CSVs and OperatorGroups of all namespaces.
	operators []*unstructured.Unstructured
	// subscriptions are those of the namespaces in which one has yet to get its bundle.
	subscriptions []*unstructured.Unstructured
	// crds are only names.
	crds     []string
	unlisted []finding.Reference
}

func (c *Catalogs) readSurroundings(ctx context.Context) (*surroundings, error) {
	s := new(surroundings)
	pending := map[string]bool{}
	for _, kind := range []schema.GroupVersionKind{csvKind, operatorGroupKind, subscriptionKind} {
		err := kubeapi.Each(ctx, c.live, kind, client.ListOptions{}, func(object *unstructured.Unstructured) {
			switch kind {
			case subscriptionKind:
				s.subscriptions = append(s.subscriptions, object)
				pending[object.GetNamespace()] = pending[object.GetNamespace()] || isPending(object)
				return
			case csvKind:
				kube.TrimCSV(object)
			}
			s.operators = append(s.operators, object)
		})
		if err := forgive(err, &s.unlisted, finding.Reference{Kind: kind.Kind}); err != nil && !meta.IsNoMatchError(err) { // it may run only OLM v1
			return nil, err
		}
	}
	s.subscriptions = slices.DeleteFunc(s.subscriptions, func(object *unstructured.Unstructured) bool { return !pending[object.GetNamespace()] })
	crds := new(metav1.PartialObjectMetadataList)
	crds.SetGroupVersionKind(crdKind.GroupVersion().WithKind(crdKind.Kind + "List"))
	err := c.live.List(ctx, crds)
	for _, crd := range crds.Items {
		s.crds = append(s.crds, crd.Name)
	}
	return s, forgive(err, &s.unlisted, finding.Reference{Kind: crdKind.Kind})
}

func isPending(subscription *unstructured.Unstructured) bool {
	installed, _, _ := unstructured.NestedString(subscription.Object, "status", "installedCSV")
	current, _, _ := unstructured.NestedString(subscription.Object, "status", "currentCSV")
	return installed == "" || current != installed
}

// neighbours returns the namespaces whose catalogs a pending Subscription may see, less those that were read for the asked ones.
func (c *Catalogs) neighbours(around *surroundings, asked []string) (namespaces []string) {
	for _, s := range around.subscriptions {
		namespaces = append(namespaces, c.visibleFrom(s.GetNamespace())...)
	}
	return slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(namespaces))), func(namespace string) bool {
		return slices.Contains(asked, namespace) || len(asked) > 0 && slices.Contains(c.globals(), namespace)
	})
}

// forgive makes a refusal one more thing that was not listed.
func forgive(err error, unlisted *[]finding.Reference, what finding.Reference) error {
	if !apierrors.IsForbidden(err) {
		return err
	}
	*unlisted = append(*unlisted, what)
	return nil
}

// survey checks the namespaces of the options, whose own objects the cluster has, less their
// InstallPlans. It adds to those objects. With no surroundings, no clash is looked for.
func (c *Catalogs) survey(ctx context.Context, reader client.Reader, cluster check.Cluster, around *surroundings, options check.Options) (*check.Report, error) {
	cluster.Live, cluster.GlobalNamespaces = true, c.globals()
	for _, namespace := range options.Namespaces {
		err := addListed(ctx, reader, cluster.Objects, installPlanKind, namespace)
		if err := forgive(err, &cluster.Unlisted, finding.Reference{Kind: installPlanKind.Kind, Namespace: namespace}); err != nil {
			return nil, err
		}
	}
	for _, query := range cluster.Objects.PodQueries() {
		if err := kubeapi.EachPod(ctx, c.live, query.Namespace, query.LabelSelector, func(pod *unstructured.Unstructured) { cluster.Objects.Add(pod) }); err != nil {
			return nil, err
		}
	}
	if around == nil {
		return check.Run(ctx, cluster, options)
	}
	if neighbours := c.neighbours(around, options.Namespaces); len(neighbours) > 0 { // Views takes none to mean all
		cluster.Catalogs = slices.Concat(cluster.Catalogs, c.cache.Views(neighbours...))
	}
	for _, object := range slices.Concat(around.operators, around.subscriptions) {
		if !slices.Contains(options.Namespaces, object.GetNamespace()) {
			cluster.Objects.Add(object)
		}
	}
	cluster.Unlisted, options.Path = append(cluster.Unlisted, around.unlisted...), true
	report, err := check.Run(ctx, cluster, options)
	if err != nil {
		return nil, err
	}

	// Only now is it known which of the cluster's hundreds of CRDs matter.
	groups, fetched := providedGroups(report), false
	for _, name := range around.crds {
		if _, group, _ := strings.Cut(name, "."); !groups[group] {
			continue
		}
		crd := objectOf(crdKind)
		err := c.live.Get(ctx, client.ObjectKey{Name: name}, crd)
		if err == nil {
			cluster.Objects.Add(crd)
		} else if err := forgive(client.IgnoreNotFound(err), &cluster.Unlisted, finding.Reference{Kind: crdKind.Kind}); err != nil {
			return nil, err
		}
		fetched = true
	}
	if !fetched {
		return report, nil
	}
	left, policy := map[string]time.Duration{}, options.Policy
	for _, ns := range report.Namespaces {
		left[ns.Name] = ns.Request.Budget
	}
	options.Policy = func(request *resolver.Request) {
		policy(request)
		if budget, surveyed := left[request.Namespace]; surveyed {
			request.Budget = max(budget, 1)
		}
	}
	return check.Run(ctx, cluster, options)
}

// providedGroups returns the API groups of every package that some namespace is to install or upgrade, and of every extension.
func providedGroups(report *check.Report) map[string]bool {
	packages, groups := map[string]bool{}, map[string]bool{}
	for _, ns := range report.Namespaces {
		for _, change := range append(slices.Concat(ns.Path.Steps...), ns.Stock.Changes...) {
			packages[change.Bundle.Package()] = true
		}
	}
	for _, e := range report.Extensions {
		packages[e.Package] = true
	}
	for _, view := range slices.DeleteFunc(slices.Clone(report.Cluster.Catalogs), func(view catalog.View) bool { return !view.Usable() }) {
		for name := range packages {
			if p := view.Snapshot.Package(name); p != nil {
				for _, b := range p.Bundles() {
					for _, api := range b.APIs() {
						groups[api.Group] = true
					}
				}
			}
		}
	}
	return groups
}

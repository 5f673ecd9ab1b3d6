// Package live reads a cluster once, from outside it. It writes nothing there.
package live

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/catalog/image"
	"github.com/bulkhead/bulkhead/internal/kubeapi"
	"github.com/bulkhead/bulkhead/resolver/check"
	"github.com/bulkhead/bulkhead/resolver/finding"
	"github.com/bulkhead/bulkhead/resolver/kube"
)

// Options say where [Load] looks for a kind that it may not list across the cluster.
type Options struct {
	// Namespace is the user's own.
	Namespace string
	// GlobalNamespaces, if there are any, stand in for the cluster's own.
	GlobalNamespaces []string
	// Served, if set, is shared with the other clusters of the run.
	Served *Served
}

// Cluster is one that was read. Its methods are safe for concurrent use.
type Cluster struct {
	// Cluster has all but the catalogs.
	check.Cluster
	Reader client.Reader
	// Mirrors are those of an OpenShift cluster's mirror sets.
	Mirrors []image.Mirror

	config  *rest.Config
	options Options
	// served are the cluster's own catalogs, whatever is applied to the objects later.
	served map[catalog.ID]kube.CatalogSpec
	// Either version of OLM is enough.
	lacksV0, hasV1 bool

	mu    sync.Mutex
	notes []string
}

// Load adds to objects all that a survey needs, less copied CSVs. What it may
// not list is in Unlisted, unless that is every Subscription.
func Load(ctx context.Context, config *rest.Config, objects *kube.Objects, options Options) (c *Cluster, err error) {
	c = &Cluster{
		Cluster: check.Cluster{Objects: objects, Live: true, GlobalNamespaces: options.GlobalNamespaces},
		config:  config, options: options, served: map[catalog.ID]kube.CatalogSpec{},
	}
	if c.Reader, err = client.New(config, client.Options{}); err != nil {
		return nil, err
	}
	if err := c.learnVersions(ctx); err != nil {
		return nil, err
	}
	if c.OpenShift {
		if err := c.loadMirrors(ctx); err != nil {
			return nil, err
		}
	}
	kinds := kube.Kinds()
	// Subscriptions come first, since they say which namespaces matter.
	subscriptions := slices.IndexFunc(kinds, func(kind kube.Kind) bool { return kind.Kind == v1alpha1.SubscriptionKind })
	kinds[0], kinds[subscriptions] = kinds[subscriptions], kinds[0]
	for _, kind := range append(kube.ExtensionKinds(), kinds...) {
		if kind.Kind == "ConfigMap" {
			continue // the few that matter are read with their catalogs
		}
		if err := c.load(ctx, kind); err != nil {
			return nil, fmt.Errorf("listing %s: %w", kind.Resource, err)
		}
	}
	for _, spec := range append(objects.CatalogSpecs(), objects.ClusterCatalogSpecs()...) {
		c.served[spec.ID] = spec
	}
	return c, nil
}

func (c *Cluster) learnVersions(ctx context.Context) (err error) {
	if c.KubeVersion, err = kubeapi.KubeVersion(ctx, c.config); err != nil {
		return err
	}
	if c.OpenShiftVersion, c.OpenShift, err = kubeapi.OpenShift(ctx, c.Reader); err != nil {
		return err
	}
	if c.KubeVersion == "" {
		c.notef("no permission to get the Kubernetes version")
	}
	if c.OpenShift && c.OpenShiftVersion == "" {
		c.notef("no permission to get clusterversions, for the OpenShift version")
	}
	if len(c.GlobalNamespaces) == 0 {
		global, err := c.GlobalNamespace()
		c.GlobalNamespaces = []string{global}
		return err
	}
	return nil
}

// Notes returns, sorted, a sentence on each optional thing that could not be read so far.
func (c *Cluster) Notes() []string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.Compact(slices.Sorted(slices.Values(c.notes)))
}

func (c *Cluster) notef(format string, args ...any) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.notes = append(c.notes, fmt.Sprintf(format, args...))
}

func (c *Cluster) load(ctx context.Context, kind kube.Kind) error {
	err := c.add(ctx, kind, metav1.NamespaceAll)
	absent := meta.IsNoMatchError(err) || apierrors.IsNotFound(err)
	ofV1 := slices.Contains(kube.ExtensionKinds(), kind)
	c.hasV1 = c.hasV1 || ofV1 && !absent
	c.lacksV0 = c.lacksV0 || absent && kind.Kind == v1alpha1.SubscriptionKind
	switch {
	case c.lacksV0 && !c.hasV1:
		return fmt.Errorf("OLM is not installed: %w", err)
	case absent && (ofV1 || c.lacksV0):
		return nil
	case absent:
		c.notef("the cluster does not serve %s in %s", kind.Resource, kind.GroupVersion())
		return nil
	case !apierrors.IsForbidden(err):
		return err
	}
	c.Unlisted = append(c.Unlisted, finding.Reference{Kind: kind.Kind})
	if !kind.Namespaced {
		return nil
	}
	namespaces := append(c.Objects.Namespaces(), c.options.Namespace)
	if kind.Kind == v1alpha1.CatalogSourceKind {
		namespaces = append(namespaces, c.GlobalNamespaces...)
	}
	for _, namespace := range slices.Compact(slices.Sorted(slices.Values(namespaces))) {
		if err := c.add(ctx, kind, namespace); apierrors.IsForbidden(err) && kind.Kind != v1alpha1.SubscriptionKind {
			c.Unlisted = append(c.Unlisted, finding.Reference{Kind: kind.Kind, Namespace: namespace})
		} else if err != nil {
			return err
		}
	}
	return nil
}

func (c *Cluster) add(ctx context.Context, kind kube.Kind, namespace string) error {
	return kubeapi.Each(ctx, c.Reader, kind.GroupVersionKind, client.ListOptions{Namespace: namespace}, func(object *unstructured.Unstructured) {
		c.Objects.Add(object)
	})
}

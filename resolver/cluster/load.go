package cluster

import (
	"context"
	"fmt"
	"slices"
	"sync"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/internal/text"
	"github.com/bulkhead/bulkhead/resolver/kube"
)

// LoadOptions say where [Load] looks for a kind that it may not list across the cluster.
type LoadOptions struct {
	// Namespace is the user's own.
	Namespace string
	// GlobalNamespaces are those whose catalogs all others see.
	GlobalNamespaces []string
}

// Live is a cluster that was read once, by a program that may be outside it. Its
// methods are safe for concurrent use.
type Live struct {
	// KubeVersion and OpenShiftVersion are empty if they could not be learned.
	KubeVersion, OpenShiftVersion string
	// OpenShift says that it is an OpenShift cluster, even if of an unknown version.
	OpenShift bool
	// Unlisted is for [kube.FindingOptions].
	Unlisted []string
	// Reader is for [Sources].
	Reader client.Reader

	config *rest.Config
	// served are the cluster's own CatalogSources, whatever the caller adds to the objects later.
	served map[catalog.ID]kube.CatalogSpec

	mu    sync.Mutex
	notes []string
}

// Load adds to objects all that resolution and findings need from a cluster, less
// copied CSVs. It writes nothing there. What it may not read becomes one of
// [Live.Notes], unless that is every Subscription.
func Load(ctx context.Context, config *rest.Config, objects *kube.Objects, options LoadOptions) (*Live, error) {
	reader, err := client.New(config, client.Options{})
	if err != nil {
		return nil, err
	}
	v, err := learnVersions(ctx, config, reader)
	if err != nil {
		return nil, err
	}
	live := &Live{
		KubeVersion: v.kube, OpenShiftVersion: v.openShift, OpenShift: v.isOpenShift, Reader: reader,
		config: config, served: map[catalog.ID]kube.CatalogSpec{}, notes: v.notes,
	}
	l := loader{live, objects, options}
	kinds := kube.Kinds()
	// Subscriptions come first, since they say which namespaces matter.
	subscriptions := slices.IndexFunc(kinds, func(kind kube.Kind) bool { return kind.GroupVersionKind == subscriptionKind })
	kinds[0], kinds[subscriptions] = kinds[subscriptions], kinds[0]
	for _, kind := range kinds {
		if kind.GroupVersionKind == configMapKind {
			continue // Sources gets the few that matter
		}
		if err := l.load(ctx, kind); err != nil {
			return nil, fmt.Errorf("listing %s: %w", kind.Resource, err)
		}
	}
	for _, spec := range objects.CatalogSpecs() {
		live.served[spec.ID] = spec
	}
	return live, nil
}

// Notes returns, sorted, a sentence on each thing that could not be read so far.
func (l *Live) Notes() []string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.Compact(slices.Sorted(slices.Values(l.notes)))
}

func (l *Live) notef(format string, args ...any) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.notes = append(l.notes, fmt.Sprintf(format, args...))
}

// loader is one call of Load.
type loader struct {
	live    *Live
	objects *kube.Objects
	options LoadOptions
}

func (l loader) load(ctx context.Context, kind kube.Kind) error {
	err := l.addPages(ctx, kind, metav1.NamespaceAll)
	absent := meta.IsNoMatchError(err) || apierrors.IsNotFound(err)
	switch {
	case absent && kind.GroupVersionKind == subscriptionKind:
		return fmt.Errorf("OLM v0 is not installed: %w", err)
	case absent:
		l.live.notef("the cluster does not serve %s in %s", kind.Resource, kind.GroupVersion())
	case !apierrors.IsForbidden(err):
		return err
	case kind.Namespaced:
		return l.loadByNamespace(ctx, kind)
	default:
		l.live.notef("no permission to list %s", kind.Resource)
	}
	l.live.Unlisted = append(l.live.Unlisted, kind.Kind)
	return nil
}

func (l loader) loadByNamespace(ctx context.Context, kind kube.Kind) error {
	namespaces := append(l.objects.Namespaces(), l.options.Namespace)
	if kind.GroupVersionKind == catalogSourceKind {
		namespaces = append(namespaces, l.options.GlobalNamespaces...)
	}
	var listed, refused []string
	for _, namespace := range slices.Compact(slices.Sorted(slices.Values(namespaces))) {
		switch err := l.addPages(ctx, kind, namespace); {
		case err == nil:
			listed = append(listed, namespace)
		case !apierrors.IsForbidden(err) || kind.GroupVersionKind == subscriptionKind:
			return err
		case namespace != metav1.NamespaceAll:
			refused = append(refused, namespace)
		}
	}
	if refused == nil && listed != nil {
		l.live.notef("no permission to list %s outside %s", kind.Resource, text.List(listed, "and", 3))
		return nil
	}
	l.live.notef("no permission to list %s in %s", kind.Resource, text.List(append(refused, "other namespaces"), "or", 4))
	l.live.Unlisted = append(l.live.Unlisted, kind.Kind)
	return nil
}

// addPages holds one page at a time, since CSVs and CRDs are large until Objects has trimmed them.
func (l loader) addPages(ctx context.Context, kind kube.Kind, namespace string) error {
	const pageSize = 100
	for next := ""; ; {
		page, err := listPage(ctx, l.live.Reader, kind.GroupVersionKind, client.ListOptions{Namespace: namespace, Limit: pageSize, Continue: next})
		if err != nil {
			return err
		}
		for i := range page.Items {
			l.objects.Add(&page.Items[i])
		}
		if next = page.GetContinue(); next == "" {
			return nil
		}
	}
}

package cluster

import (
	"context"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/bulkhead/bulkhead/cache"
	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/resolver"
	"github.com/bulkhead/bulkhead/resolver/finding"
	"github.com/bulkhead/bulkhead/resolver/internal/simulate"
	"github.com/bulkhead/bulkhead/resolver/kube"
)

// Policy adjusts a namespace's request before it is resolved: its outage policy,
// rules or budget, say. The request comes with [resolver.OutageHold] and
// [DefaultBudget]. A Policy may be nil, and is called concurrently.
type Policy func(*resolver.Request)

// DefaultBudget is the time that a namespace may spend on what is hard to decide.
const DefaultBudget = simulate.DefaultBudget

// namespaceState is one reading of a namespace, and of the catalogs that it may see.
type namespaceState struct {
	reader  client.Reader
	objects *kube.Objects
	health  map[catalog.ID]cache.Health
	request resolver.Request
}

// read waits for no catalog: one that is on its first load is so in the request.
func (c *Catalogs) read(ctx context.Context, reader client.Reader, namespace string, policy Policy) (*namespaceState, error) {
	if err := c.learnGlobals(ctx); err != nil {
		return nil, err
	}
	objects := new(kube.Objects)
	views, health, err := c.sync(ctx, reader, objects, c.visibleFrom(namespace)...)
	if err != nil {
		return nil, err
	}
	for _, kind := range []schema.GroupVersionKind{subscriptionKind, csvKind, operatorGroupKind, operatorConditionKind} {
		if err := addListed(ctx, reader, objects, kind, namespace); err != nil {
			return nil, err
		}
	}
	return &namespaceState{reader: reader, objects: objects, health: health, request: c.request(objects, namespace, views, policy)}, nil
}

func (c *Catalogs) request(objects *kube.Objects, namespace string, views []catalog.View, policy Policy) resolver.Request {
	request := objects.Request(namespace, views, c.globals()...)
	request.OnOutage, request.Budget = resolver.OutageHold, DefaultBudget
	if policy != nil {
		policy(&request)
	}
	return request
}

// addEvidence adds what findings need beyond a namespace's request: its InstallPlans and,
// if wide, the operators and CRDs of the rest of the cluster. It passes over what it may
// not list, and findings then say what they lack.
func (c *Catalogs) addEvidence(ctx context.Context, n *namespaceState, wide bool) error {
	err := ignoreForbidden(addListed(ctx, n.reader, n.objects, installPlanKind, n.request.Namespace))
	if err != nil || !wide {
		return err
	}
	for _, kind := range []schema.GroupVersionKind{csvKind, operatorGroupKind, crdKind} {
		items, err := c.listEverywhere(ctx, kind)
		if ignoreForbidden(err) != nil {
			return err
		}
		for i := range items {
			if items[i].GetNamespace() != n.request.Namespace {
				n.objects.Add(&items[i])
			}
		}
	}
	return nil
}

func ignoreForbidden(err error) error {
	if apierrors.IsForbidden(err) {
		return nil
	}
	return err
}

// listEverywhere first asks the API server for one object, since an informer that is refused tries for ever.
func (c *Catalogs) listEverywhere(ctx context.Context, kind schema.GroupVersionKind) ([]unstructured.Unstructured, error) {
	if _, known := c.listable.Load(kind); !known {
		if _, err := listPage(ctx, c.live, kind, client.ListOptions{Limit: 1}); err != nil {
			return nil, err
		}
		c.listable.Store(kind, true)
	}
	return list(ctx, c.watched, kind, metav1.NamespaceAll)
}

// findings has bundles described, unless a server is known not to answer.
func (c *Catalogs) findings(ctx context.Context, objects *kube.Objects, r kube.Resolution, options kube.FindingOptions) ([]finding.Finding, error) {
	options.Describe = !slices.ContainsFunc(r.Request.Catalogs, func(view catalog.View) bool {
		return view.Stale || c.mute.IsInBackOffSinceUpdate(view.ID.String(), time.Now())
	})
	return objects.Findings(ctx, []kube.Resolution{r}, options)
}

func onFirstLoad(view catalog.View) bool { return catalog.ReasonOf(view.Err) == catalog.ReasonLoading }

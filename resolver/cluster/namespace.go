package cluster

import (
	"context"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/bulkhead/bulkhead/cache"
	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/resolver"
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
	if err := addNamespaced(ctx, reader, objects, namespace); err != nil {
		return nil, err
	}
	return &namespaceState{reader: reader, objects: objects, health: health, request: c.request(objects, namespace, views, policy)}, nil
}

func (c *Catalogs) request(objects *kube.Objects, namespace string, views []catalog.View, policy Policy) resolver.Request {
	request := objects.Request(namespace, views, c.globals()...)
	policy.onDefaults(&request)
	return request
}

func (p Policy) onDefaults(request *resolver.Request) {
	request.OnOutage, request.Budget = resolver.OutageHold, DefaultBudget
	if p != nil {
		p(request)
	}
}

// addNamespaced adds all that requests are made of, but for catalogs.
func addNamespaced(ctx context.Context, reader client.Reader, objects *kube.Objects, namespaces ...string) error {
	for _, kind := range []schema.GroupVersionKind{subscriptionKind, csvKind, operatorGroupKind, operatorConditionKind} {
		if err := addListed(ctx, reader, objects, kind, namespaces...); err != nil {
			return err
		}
	}
	return nil
}

func onFirstLoad(view catalog.View) bool { return catalog.ReasonOf(view.Err) == catalog.ReasonLoading }

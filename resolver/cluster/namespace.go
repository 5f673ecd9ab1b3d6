package cluster

import (
	"context"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/bulkhead/bulkhead/cache"
	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/resolver"
	"github.com/bulkhead/bulkhead/resolver/kube"
)

// Policy adjusts a namespace's request before it is resolved: its outage policy,
// rules or budget, say. It may be nil, and is called concurrently.
type Policy func(*resolver.Request)

// namespaceState is one reading of a namespace, and of the catalogs that it may see.
type namespaceState struct {
	objects *kube.Objects
	health  map[catalog.ID]cache.Health
	request resolver.Request
}

// read waits for no catalog: one that is on its first load is so in the request.
func (c *Catalogs) read(ctx context.Context, namespace string, policy Policy) (*namespaceState, error) {
	objects := new(kube.Objects)
	views, health, err := c.sync(ctx, objects, c.visibleFrom(namespace)...)
	if err != nil {
		return nil, err
	}
	for _, kind := range []schema.GroupVersionKind{subscriptionKind, csvKind, operatorGroupKind, operatorConditionKind} {
		if err := addListed(ctx, c.reader, objects, kind, namespace); err != nil {
			return nil, err
		}
	}
	request := objects.Request(namespace, views, c.options.GlobalNamespaces...)
	if policy != nil {
		policy(&request)
	}
	return &namespaceState{objects: objects, health: health, request: request}, nil
}

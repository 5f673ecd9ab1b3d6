package cluster

import (
	"context"
	"time"

	"github.com/bulkhead/bulkhead/resolver"
	"github.com/bulkhead/bulkhead/resolver/internal/upgrades"
	"github.com/bulkhead/bulkhead/resolver/kube"
)

// resolve fetches the metadata of the chosen bundles, which gRPC servers leave out of their lists.
// If the request has rules, a catalog that withholds it has failed, and is so in the request that comes back.
func (c *Catalogs) resolve(ctx context.Context, request resolver.Request) (kube.Resolution, error) {
	way, err := upgrades.Follow(ctx, request, upgrades.Options{Fetch: true, Stop: func(upgrades.Step) bool { return true }})
	for _, failure := range way.Undescribed {
		if key := failure.Catalog.String(); ctx.Err() == nil && !c.refreshed.IsInBackOffSinceUpdate(key, time.Now()) {
			c.refreshed.Next(key, time.Now())
			c.cache.Refresh(failure.Catalog) // to learn whether its server has died
		}
	}
	return kube.Resolution{Request: way.End.State, Result: way.End.Answer}, err
}

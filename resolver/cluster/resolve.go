package cluster

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/resolver"
	"github.com/bulkhead/bulkhead/resolver/internal/upgrades"
	"github.com/bulkhead/bulkhead/resolver/kube"
)

var errUndescribed = errors.New("its server did not give the metadata of a bundle")

// Resolve is [resolver.Resolve] for catalogs that list bundles without their
// metadata, as gRPC servers do. It has the chosen bundles described, and resolves
// again for as long as a rule then refuses one.
//
// If the request has rules, a catalog that cannot describe a chosen bundle has
// failed, and is so in the request that comes back. One that is stale is known to be
// down, and is used as it is. The request is never modified.
func Resolve(ctx context.Context, request resolver.Request) (kube.Resolution, error) {
	return resolveWith(ctx, request, func(view catalog.View, bundles []*catalog.Bundle) error {
		return describe(ctx, view, bundles, upgrades.DescribeTimeout)
	})
}

// resolve is Resolve for a program that does so often. A server that has just failed
// to describe is not waited for again, so that it holds up no other namespace.
func (c *Catalogs) resolve(ctx context.Context, request resolver.Request) (kube.Resolution, error) {
	return resolveWith(ctx, request, func(view catalog.View, bundles []*catalog.Bundle) error {
		if c.mute.IsInBackOffSinceUpdate(view.ID.String(), time.Now()) {
			return describe(ctx, view, bundles, 0) // it succeeds if all are described already
		}
		err := describe(ctx, view, bundles, upgrades.DescribeTimeout)
		if err == nil {
			c.mute.Reset(view.ID.String())
		} else if ctx.Err() == nil {
			c.mute.Next(view.ID.String(), time.Now())
			c.cache.Refresh(view.ID)
		}
		return err
	})
}

func resolveWith(ctx context.Context, request resolver.Request, describe func(catalog.View, []*catalog.Bundle) error) (kube.Resolution, error) {
	request.Catalogs = slices.Clone(request.Catalogs)
	refused := map[*catalog.Bundle]bool{}
	for {
		result, err := resolver.Resolve(ctx, request)
		if err != nil {
			return kube.Resolution{}, err
		}
		settled := true
		for i, view := range request.Catalogs {
			chosen := chosenFrom(result, view.ID)
			if chosen == nil || view.Stale {
				continue
			}
			err := describe(view, chosen)
			if err != nil && len(request.Rules) > 0 {
				request.Catalogs[i] = catalog.View{ID: view.ID, Priority: view.Priority, Err: err}
				settled = false
			}
			for _, b := range chosen {
				if !refused[b] && refuses(request.Rules, b) {
					refused[b], settled = true, false
				}
			}
		}
		if ctx.Err() != nil {
			return kube.Resolution{}, ctx.Err()
		}
		if settled {
			return kube.Resolution{Request: request, Result: result}, nil
		}
		if upgrades.Undecided(result) {
			// What is hard stays hard, so all the rounds together take at most twice the budget.
			request.Budget = max(request.Budget/2, 1)
		}
	}
}

func chosenFrom(result *resolver.Result, id catalog.ID) (bundles []*catalog.Bundle) {
	for _, change := range result.Changes {
		if change.Catalog == id {
			bundles = append(bundles, change.Bundle)
		}
	}
	return bundles
}

// describe words its error without the cause, which may differ at each attempt and so would keep changing statuses.
func describe(ctx context.Context, view catalog.View, bundles []*catalog.Bundle, timeout time.Duration) error {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	_, err := view.Snapshot.Describe(ctx, bundles...)
	if err != nil {
		return &catalog.Error{Reason: catalog.ReasonUnreachable, Err: errUndescribed}
	}
	return nil
}

func refuses(rules []resolver.Rule, b *catalog.Bundle) bool {
	return slices.ContainsFunc(rules, func(rule resolver.Rule) bool { return rule != nil && rule(b) != nil })
}

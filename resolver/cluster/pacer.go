package cluster

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/bulkhead/bulkhead/resolver"
	"github.com/bulkhead/bulkhead/resolver/internal/upgrades"
	"github.com/bulkhead/bulkhead/resolver/kube"
)

// pacer keeps a namespace whose budget runs out from holding a worker at every event.
type pacer struct{ hard backoff[string] }

func newPacer() *pacer {
	return &pacer{hard: backoff[string]{first: 15 * time.Second, longest: 15 * time.Minute}}
}

type resolveFunc func(context.Context, resolver.Request) (kube.Resolution, error)

// resolve pauses a namespace that is undecided, and leaves a paused one only enough
// budget for what is easy, so that its other subscriptions go on.
func (p *pacer) resolve(ctx context.Context, request resolver.Request, resolve resolveFunc) (kube.Resolution, error) {
	const pausedShare = 20
	paused := p.hard.remaining(request.Namespace) > 0
	if paused && request.Budget > 0 {
		request.Budget = max(request.Budget/pausedShare, 1)
	}
	resolution, err := resolve(ctx, request)
	switch {
	case err != nil:
	case !upgrades.Undecided(resolution.Result):
		p.hard.reset(request.Namespace)
	case !paused:
		p.hard.extend(request.Namespace)
	}
	return resolution, err
}

// retryAfter says when an answer may improve with no event to show it, or is zero.
func (p *pacer) retryAfter(resolution kube.Resolution) time.Duration {
	switch {
	case slices.ContainsFunc(resolution.Result.CatalogErrors, func(e *resolver.CatalogError) bool { return errors.Is(e, errUndescribed) }):
		return upgrades.DescribeTimeout
	case upgrades.Undecided(resolution.Result):
		return p.hard.remaining(resolution.Request.Namespace) + time.Second
	}
	return 0
}

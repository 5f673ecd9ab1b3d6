package cluster

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"k8s.io/client-go/util/flowcontrol"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/resolver"
	"github.com/bulkhead/bulkhead/resolver/internal/upgrades"
	"github.com/bulkhead/bulkhead/resolver/kube"
)

// upgradeCheckInterval is how often an upgrade in progress is looked at, since one that stalls causes no event.
const upgradeCheckInterval = time.Minute

// pacer keeps a namespace whose budget runs out from holding a worker at every event.
type pacer struct{ pauses *flowcontrol.Backoff }

func newPacer() *pacer {
	return &pacer{pauses: flowcontrol.NewBackOff(15*time.Second, 15*time.Minute)}
}

type resolveFunc func(context.Context, resolver.Request) (kube.Resolution, error)

// resolve pauses a namespace that is undecided, and leaves a paused one only enough
// budget for what is easy, so that its other subscriptions go on.
func (p *pacer) resolve(ctx context.Context, request resolver.Request, resolve resolveFunc) (kube.Resolution, error) {
	const pausedShare = 20
	paused := p.pauses.IsInBackOffSinceUpdate(request.Namespace, time.Now())
	if paused && request.Budget >= 0 && request.Budget != resolver.NoLimit {
		request.Budget = max(cmp.Or(request.Budget, DefaultBudget)/pausedShare, 1)
	}
	resolution, err := resolve(ctx, request)
	switch {
	case err != nil:
	case !upgrades.Undecided(resolution.Result):
		p.pauses.Reset(request.Namespace)
	case !paused:
		p.pauses.Next(request.Namespace, time.Now())
	}
	return resolution, err
}

// retryAfter says when an answer may improve with no event to show it, or is zero.
func (p *pacer) retryAfter(resolution kube.Resolution) time.Duration {
	switch {
	case slices.ContainsFunc(resolution.Result.CatalogErrors, func(e *resolver.CatalogError) bool { return errors.Is(e, upgrades.ErrUndescribed) }):
		return catalog.FetchPause
	case upgrades.Undecided(resolution.Result):
		return p.pauses.Get(resolution.Request.Namespace) + time.Second
	case slices.ContainsFunc(resolution.Result.Subscriptions, func(v resolver.Verdict) bool { return v.Reason == resolver.ReasonUpgradeInProgress }):
		return upgradeCheckInterval
	}
	return 0
}

package route

import (
	"context"
	"fmt"
	"slices"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/internal/text"
	"github.com/bulkhead/bulkhead/resolver"
)

// stop says why a subscription is given up at p: what happens if nothing is done,
// and what if it takes the best other channel that has a way for it.
func (s *simulator) stop(ctx context.Context, p progress, subscription string) (Obstacle, error) {
	stop, at, err := s.ahead(ctx, p.position, subscription)
	if err != nil || subscription == "" || stop.Reason.Transient() {
		return stop, err
	}
	// A hold can be met by a switch where it arises; a block or a failure only beforehand.
	for _, from := range []*position{at, p.position} {
		channel := s.alternative(from, subscription)
		if channel == nil {
			continue
		}
		switched, _, err := s.apply(ctx, progress{position: from}, move{switchChannel, subscription, channel.Name()})
		if err != nil {
			return stop, err
		}
		other := concerning(subscription, switched.faults)
		if other == nil {
			further, _, err := s.ahead(ctx, switched.position, subscription)
			if err != nil {
				return stop, err
			}
			other = &further
		}
		if other.Message != stop.Message {
			stop.Message += text.Plain(fmt.Sprintf("; after a switch to %s on %s, %s", channel.Name(), s.releases[from.version].name, other.Message))
			return stop, nil
		}
	}
	return s.withNoWay(stop, at), nil
}

// ahead returns the first obstacle that a subscription meets as the cluster
// moves on from p, and the last position that it can rest in.
func (s *simulator) ahead(ctx context.Context, p *position, subscription string) (Obstacle, *position, error) {
	for {
		if held := concerning(subscription, s.held(progress{position: p})); held != nil {
			return *held, p, nil
		}
		if p.version == s.lastVersion() {
			message := "it could get through itself, but would hold back the operators that it requires"
			return Obstacle{Subscription: subscription, Version: s.releases[p.version].name, Reason: resolver.ReasonConflict, Message: message}, p, nil
		}
		if blocker := concerning(subscription, s.blockers(p)); blocker != nil {
			return *blocker, p, nil
		}
		next, err := s.settle(ctx, p.version+1, p.request)
		if err != nil {
			return Obstacle{}, nil, err
		}
		if fault := concerning(subscription, next.faults); fault != nil {
			return *fault, p, nil
		}
		p = next
	}
}

// alternative returns, of the other channels that lead somewhere new, the one with the highest head.
func (s *simulator) alternative(p *position, subscription string) *catalog.Channel {
	sub, installed := p.subscription(subscription), p.bundleOf(subscription)
	channels := slices.DeleteFunc(s.releases[p.version].channelsOf(sub), func(c *catalog.Channel) bool {
		return c.Name() == sub.Channel || installed != nil && len(c.AppendSuccessors(nil, installed)) == 0
	})
	if len(channels) == 0 {
		return nil
	}
	return slices.MaxFunc(channels, func(a, b *catalog.Channel) int {
		first, _ := a.Head().Version()
		second, _ := b.Head().Version()
		return first.Compare(second)
	})
}

// withNoWay adds to a stop that no switch would change it.
func (s *simulator) withNoWay(stop Obstacle, at *position) Obstacle {
	installed := at.bundleOf(stop.Subscription)
	if installed == nil || s.alternative(at, stop.Subscription) != nil {
		return stop
	}
	switch stop.Reason {
	case ReasonBlocksClusterUpgrade:
		stop.Message += ", and " + s.releases[at.version].name + "'s catalog has no upgrade from it"
	case resolver.ReasonChannelNotFound, resolver.ReasonChannelInvalid, resolver.ReasonNoUpgradePath:
		stop.Message += ", and no other channel has an upgrade from " + text.Plain(text.Version(installed))
	}
	return stop
}

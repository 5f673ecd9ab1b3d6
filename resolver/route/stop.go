package route

import (
	"context"
	"fmt"
	"slices"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/internal/text"
	"github.com/bulkhead/bulkhead/internal/versions"
	"github.com/bulkhead/bulkhead/resolver"
)

// stop says why a subscription is given up at p: what happens if nothing is done,
// and what if it takes the best other channel that has a way for it.
func (s *simulator) stop(ctx context.Context, p *position, subscription string) (Obstacle, error) {
	stop, at, err := s.ahead(ctx, p, subscription, min(p.version+1, s.lastVersion()))
	switch {
	case err != nil:
		return Obstacle{}, err
	case stop == nil:
		return s.inTheWay(at, subscription), nil
	case subscription == "" || stop.Reason.Transient():
		return *stop, nil
	}
	// A hold can be met by a switch where it arises; a block or a failure only beforehand.
	for _, from := range []*position{at, p} {
		channel := s.alternative(from, subscription)
		if channel == nil {
			continue
		}
		other, err := s.afterSwitch(ctx, from, subscription, channel)
		if err != nil {
			return Obstacle{}, err
		}
		if other != nil && other.Message != stop.Message {
			worded := *stop
			worded.Message += text.Plain(fmt.Sprintf("; after a switch to %s on %s, %s", channel.Name(), s.releases[from.version].name, other.Message))
			return worded, nil
		}
	}
	return s.withNoWay(*stop, at), nil
}

// ahead returns the first obstacle, if any, that a subscription meets as the cluster
// moves on from p as far as a version, and the last position that it can rest in.
func (s *simulator) ahead(ctx context.Context, p *position, subscription string, version int) (*Obstacle, *position, error) {
	for {
		if held := concerning(subscription, s.held(progress{position: p})); held != nil || p.version == version {
			return held, p, nil
		}
		if blocker := concerning(subscription, s.blockers(p)); blocker != nil {
			return blocker, p, nil
		}
		next, err := s.settle(ctx, p.version+1, p.request)
		if err != nil {
			return nil, nil, err
		}
		if fault := concerning(subscription, next.faults); fault != nil {
			return fault, p, nil
		}
		p = next
	}
}

func (s *simulator) afterSwitch(ctx context.Context, p *position, subscription string, channel *catalog.Channel) (*Obstacle, error) {
	switched, _, err := s.apply(ctx, progress{position: p}, move{switchChannel, subscription, channel.Name()})
	if fault := concerning(subscription, switched.faults); fault != nil || err != nil {
		return fault, err
	}
	obstacle, _, err := s.ahead(ctx, switched.position, subscription, s.lastVersion())
	return obstacle, err
}

// inTheWay is the stop of a subscription that is given up for the others' sake.
func (s *simulator) inTheWay(arrived *position, subscription string) Obstacle {
	message := "it would keep others from being up to date"
	if b := arrived.bundleOf(subscription); b != nil && len(b.Requirements()) > 0 {
		requirements := make([]string, len(b.Requirements()))
		for i, r := range b.Requirements() {
			requirements[i] = r.String()
		}
		message += fmt.Sprintf(", since %s requires %s", text.Bundle(b), text.List(requirements, "and", 3))
	}
	return Obstacle{Subscription: subscription, Version: s.releases[arrived.version].name, Reason: resolver.ReasonConflict, Message: text.Plain(message)}
}

// alternative returns, of the other channels that lead somewhere new, the one with the highest head.
func (s *simulator) alternative(p *position, subscription string) *catalog.Channel {
	sub, installed := p.subscription(subscription), p.bundleOf(subscription)
	channels := slices.DeleteFunc(s.releases[p.version].channelsOf(sub), func(c *catalog.Channel) bool {
		return c.Name() == sub.Channel || installed != nil && c.BestSuccessor(installed) == nil
	})
	if len(channels) == 0 {
		return nil
	}
	return slices.MaxFunc(channels, func(a, b *catalog.Channel) int { return versions.Precedence(a.Head(), b.Head()) })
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

package route

import (
	"context"
	"fmt"
	"slices"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/internal/text"
	"github.com/bulkhead/bulkhead/internal/versions"
	"github.com/bulkhead/bulkhead/resolver"
	"github.com/bulkhead/bulkhead/resolver/finding"
)

// stop says why a subscription is given up in some state: what happens if nothing is done,
// and what if it takes the best other channel that has a way for it.
func (s *simulator) stop(ctx context.Context, version int, request resolver.Request, subscription string) (finding.Finding, error) {
	p, err := s.settle(ctx, version, request)
	if err != nil {
		return finding.Finding{}, err
	}
	if fault := concerning(subscription, p.faults); fault != nil {
		return *fault, nil
	}
	stop, at, err := s.ahead(ctx, p, subscription, min(p.version+1, s.lastVersion()))
	switch {
	case err != nil:
		return finding.Finding{}, err
	case stop == nil:
		return s.inTheWay(at, subscription), nil
	case subscription == "" || resolver.Reason(stop.Code).Transient():
		return *stop, nil
	}
	// A hold can be met by a switch where it arises; a block or a failure only beforehand.
	for _, from := range []*position{at, p} {
		channel := s.alternative(from, subscription)
		if channel == nil {
			continue
		}
		if s.avoids(channel) {
			worded := *stop
			worded.Message += text.Plain(fmt.Sprintf("; channel %s has an upgrade on %s, but is to be avoided", channel.Name(), s.releases[from.version].name))
			return worded, nil
		}
		other, err := s.afterSwitch(ctx, from, subscription, channel)
		if err != nil {
			return finding.Finding{}, err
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
func (s *simulator) ahead(ctx context.Context, p *position, subscription string, version int) (*finding.Finding, *position, error) {
	for {
		if held := concerning(subscription, s.held(progress{position: p}, p.result)); held != nil || p.version == version {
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

func (s *simulator) afterSwitch(ctx context.Context, p *position, subscription string, channel *catalog.Channel) (*finding.Finding, error) {
	switched, _, err := s.apply(ctx, progress{position: p}, move{switchChannel, subscription, channel.Name()})
	if fault := concerning(subscription, switched.faults); fault != nil || err != nil {
		return fault, err
	}
	obstacle, _, err := s.ahead(ctx, switched.position, subscription, s.lastVersion())
	return obstacle, err
}

// inTheWay is the stop of a subscription that is given up for the others' sake.
func (s *simulator) inTheWay(arrived *position, subscription string) finding.Finding {
	message := "it would keep others from being up to date"
	if b := arrived.bundleOf(subscription); b != nil && len(b.Requirements()) > 0 {
		requirements := make([]string, len(b.Requirements()))
		for i, r := range b.Requirements() {
			requirements[i] = r.String()
		}
		message += fmt.Sprintf(", since %s requires %s", text.Bundle(b), text.List(requirements, "and", 3))
	}
	return about(arrived.bundleOf(subscription), obstacle(s.releases[arrived.version], subscription, finding.Code(resolver.ReasonConflict), message))
}

// alternative returns, of the other channels that lead somewhere new, the one with
// the highest head. It is an avoided one only if all are.
func (s *simulator) alternative(p *position, subscription string) *catalog.Channel {
	sub, installed := p.subscription(subscription), p.bundleOf(subscription)
	channels := slices.DeleteFunc(s.releases[p.version].channelsOf(sub), func(c *catalog.Channel) bool {
		return c.Name() == sub.Channel || installed != nil && c.BestSuccessor(installed) == nil
	})
	if len(channels) == 0 {
		return nil
	}
	if allowed := slices.DeleteFunc(slices.Clone(channels), s.avoids); len(allowed) > 0 {
		channels = allowed
	}
	return slices.MaxFunc(channels, func(a, b *catalog.Channel) int { return versions.Precedence(a.Head(), b.Head()) })
}

// withNoWay adds to a stop that no switch would change it.
func (s *simulator) withNoWay(stop finding.Finding, at *position) finding.Finding {
	installed := at.bundleOf(stop.Subscription)
	withdrawn := slices.Contains([]resolver.Reason{resolver.ReasonPackageNotFound, resolver.ReasonCatalogNotFound}, resolver.Reason(stop.Code))
	if installed != nil && !withdrawn && slices.Contains(s.pinned, stop.Subscription) {
		stop.Message, stop.Next = stop.Message+", and it is pinned to that version", "choose a later version"
		return stop
	}
	if installed == nil || s.alternative(at, stop.Subscription) != nil {
		return stop
	}
	switch resolver.Reason(stop.Code) {
	case resolver.Reason(finding.BlocksClusterUpgrade):
		stop.Message += ", and " + s.releases[at.version].name + "'s catalog has no upgrade from it"
	case resolver.ReasonChannelNotFound, resolver.ReasonChannelInvalid, resolver.ReasonNoUpgradePath:
		stop.Message += ", and no other channel has an upgrade from " + text.Plain(text.Version(installed))
	}
	return stop
}

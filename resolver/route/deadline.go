package route

import (
	"context"
	"fmt"
	"slices"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/internal/text"
	"github.com/bulkhead/bulkhead/resolver"
	"github.com/bulkhead/bulkhead/resolver/finding"
)

// deadline puts off the switch moves[i], one version at a time, until the route
// breaks or the subscription is left held. It returns the last version that works, and why.
func (s *simulator) deadline(ctx context.Context, course []progress, moves []move, i int) (version int, why string, err error) {
	for {
		m, before := moves[i], course[i]
		next := i + 1 + slices.IndexFunc(moves[i+1:], func(later move) bool {
			return later.kind == upgradeCluster || later.subscription == m.subscription
		})
		switch {
		case next == i || moves[next].kind == giveUp:
			return before.version, s.whyAtEnd(before, m), nil
		case moves[next].kind == switchChannel:
			return before.version, s.whyBefore(before, m, moves[next]), nil
		}
		if why := s.whyAtSight(before, m); why != "" {
			return before.version, why, nil
		}
		postponed := slices.Insert(slices.Delete(slices.Clone(moves), i, i+1), next, m)
		tried, obstacle, err := s.replay(ctx, course[0], postponed)
		if err != nil {
			return 0, "", err
		}
		if len(tried) <= next && postponed[len(tried)-1].kind == switchChannel {
			return before.version, text.Plain(fmt.Sprintf("the switch of subscription %q depends on it", postponed[len(tried)-1].subscription)), nil
		}
		if len(tried) <= next {
			return before.version, wordFor(m.subscription, obstacle), nil
		}
		if obstacle != nil || !tried[next].upToDate(m.subscription) {
			return before.version, s.whyNotAfter(before, tried[next], m, obstacle), nil
		}
		course, moves, i = tried, postponed, next
	}
}

// whyAtSight explains, with no simulation, a switch whose subscription has nothing more
// on offer and cannot go to the next version as it is. It returns "" for any other.
func (s *simulator) whyAtSight(before progress, m move) string {
	v, _ := before.result.Verdict(m.subscription)
	lostChannel := v.Outcome == resolver.OutcomeHeld && v.Reason == resolver.ReasonChannelNotFound
	if v.Outcome != resolver.OutcomeUpToDate && !lostChannel {
		return ""
	}
	next, sub := s.releases[before.version+1], before.subscription(m.subscription)
	switch target := next.channelOf(sub, m.channel); {
	case next.admits(v.Installed) != nil:
		return blocks(v.Installed, sub.Name, next).Message
	case !lostChannel && target != nil && hasWay(target, v.Installed) && sub.Channel != "" && next.packageOf(sub).Channel(sub.Channel) == nil:
		return lacksChannel(next, sub.Name, sub.Channel).Message
	}
	return ""
}

// whyApprove says what goes wrong without moves[i] and the later approvals on its version,
// or returns "" if the group is only carried along by a plan that others need.
func (s *simulator) whyApprove(ctx context.Context, course []progress, moves []move, i int) (string, error) {
	var rest []move
	for j := i; j < len(moves); j++ {
		if moves[j].kind != approve || course[j].version > course[i].version {
			rest = append(rest, moves[j])
		}
	}
	_, obstacle, err := s.replay(ctx, course[i], rest)
	switch {
	case obstacle == nil:
		return "", err
	case isHold(obstacle):
		return wordFor("", obstacle), nil
	}
	return obstacle.Message, nil
}

// whyAtEnd explains a switch on the last version that its subscription reaches.
func (s *simulator) whyAtEnd(before progress, m move) string {
	held := s.unfinished(before)
	if own := concerning(m.subscription, held); own != nil {
		return own.Message
	}
	if other := before.first(held); other != nil {
		return wordFor(m.subscription, other)
	}
	return "a later switch on this version depends on it"
}

// whyBefore explains a switch that another of the same subscription follows on the same version.
func (s *simulator) whyBefore(before progress, m, next move) string {
	installed := before.bundleOf(m.subscription)
	if !hasWay(s.releases[before.version].channelOf(before.subscription(m.subscription), next.channel), installed) {
		return text.Plain(fmt.Sprintf("channel %s, which comes next, has no way from %s", next.channel, text.Version(installed)))
	}
	return text.Plain("it must come before the switch to " + next.channel)
}

// whyNotAfter explains a switch that comes too late once the cluster has arrived on
// its next version. The obstacle is nil if the only harm is a hold.
func (s *simulator) whyNotAfter(before, arrived progress, m move, obstacle *finding.Finding) string {
	r, sub, installed := s.releases[arrived.version], arrived.subscription(m.subscription), arrived.bundleOf(m.subscription)
	held := concerning(m.subscription, s.unfinished(arrived))
	switch {
	case obstacle == nil && !before.upToDate(m.subscription):
		return s.whyAtEnd(before, m)
	case obstacle == nil:
		return held.Message
	case installed != nil && !slices.ContainsFunc(r.channelsOf(sub), func(c *catalog.Channel) bool { return hasWay(c, installed) }):
		return text.Plain(fmt.Sprintf("%s's catalog has no way from %s", r.name, text.Version(installed)))
	case r.channelOf(sub, m.channel) == nil:
		return text.Plain(fmt.Sprintf("the way leads through channel %s, which %s's catalog lacks", m.channel, r.name))
	case obstacle.Subscription != m.subscription:
		return wordFor(m.subscription, obstacle)
	case isHold(obstacle):
		return fmt.Sprintf("if it waited, it would be held on %s: %s", obstacle.Version, obstacle.Message)
	}
	return "if it waited, " + obstacle.Message
}

package route

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/resolver"
	"github.com/bulkhead/bulkhead/resolver/finding"
	"github.com/bulkhead/bulkhead/resolver/internal/upgrades"
)

type moveKind int

const (
	upgradeCluster moveKind = iota
	switchChannel
	approve
	// giveUp is no action, but a decision to plan for the others as if a subscription
	// were out of their way from the next version on. It makes every search end in a route.
	giveUp
	// finish ends a schedule, so that no approval can follow.
	finish
)

type move struct {
	kind         moveKind
	subscription string
	channel      string
}

// progress is how far some moves have brought a group.
type progress struct {
	*position
	givenUp []string // sorted
}

// begin lets the upgrades run that nobody can prevent, and gives up on those that go wrong.
func (s *simulator) begin(ctx context.Context, group resolver.Request) (progress, error) {
	p, err := s.settle(ctx, 0, group)
	if err != nil {
		return progress{}, err
	}
	start := progress{position: p}
	for _, fault := range p.faults {
		start = start.without(fault.Subscription)
	}
	return start, nil
}

func (p progress) without(subscription string) progress {
	if i, found := slices.BinarySearch(p.givenUp, subscription); !found {
		p.givenUp = slices.Insert(slices.Clip(p.givenUp), i, subscription)
	}
	return p
}

func (p progress) serves(subscription string) bool { return !slices.Contains(p.givenUp, subscription) }

// first returns the first of the obstacles that concerns a subscription still served, or nil.
func (p progress) first(obstacles []finding.Finding) *finding.Finding {
	if i := slices.IndexFunc(obstacles, func(o finding.Finding) bool { return p.serves(o.Subscription) }); i >= 0 {
		return &obstacles[i]
	}
	return nil
}

// holds reports whether the verdict is that of a subscription still served, and held or blocked.
func (p progress) holds(v resolver.Verdict) bool {
	return (v.Outcome == resolver.OutcomeHeld || v.Outcome == resolver.OutcomeBlocked) && p.serves(v.Subscription)
}

// finished reports whether a route can end at p.
func (s *simulator) finished(p progress) bool {
	return p.version == s.lastVersion() && p.first(p.ahead) == nil && !slices.ContainsFunc(p.final.Subscriptions, p.holds)
}

// apply makes a move, or returns what forbids it.
func (s *simulator) apply(ctx context.Context, from progress, m move) (progress, *finding.Finding, error) {
	version, request := from.version, from.request
	switch m.kind {
	case giveUp:
		return from.without(m.subscription), nil, nil
	case approve:
		if from.approval == nil { // the plan is for other groups
			return from, nil, nil
		}
		return progress{from.approval.to, from.givenUp}, cmp.Or(from.first(from.approval.faults), from.first(from.approval.to.faults)), nil
	case upgradeCluster:
		if blocker := from.first(s.blockers(from.position)); blocker != nil {
			return from, blocker, nil
		}
		version, request = version+1, s.retire(from)
	case switchChannel:
		if r := s.releases[version]; r.channelOf(from.subscription(m.subscription), m.channel) == nil {
			return from, new(lacksChannel(r, m.subscription, m.channel)), nil
		}
		request = upgrades.WithChannel(request, m.subscription, m.channel)
	}
	to, err := s.settle(ctx, version, request)
	if err != nil {
		return from, nil, err
	}
	return progress{to, from.givenUp}, from.first(to.faults), nil
}

var errGivenUp = errors.New("it has no route")

// retire returns the request with the subscriptions that were given up standing
// still. Their bundles go on providing what they did, but require nothing.
func (s *simulator) retire(p progress) resolver.Request {
	request := p.request
	if len(p.givenUp) == 0 {
		return request
	}
	request.Subscriptions, request.Installed = slices.Clone(request.Subscriptions), slices.Clone(request.Installed)
	for i, sub := range request.Subscriptions {
		if p.serves(sub.Name) || sub.Err != nil {
			continue
		}
		request.Subscriptions[i].Err = errGivenUp
		b := p.bundleOf(sub.Name)
		if b == nil || len(b.Requirements()) == 0 {
			continue
		}
		if s.retired[b] == nil {
			s.retired[b] = withoutRequirements(b)
		}
		j := slices.IndexFunc(request.Installed, func(in resolver.Installed) bool { return in.Bundle.Name() == b.Name() })
		request.Installed[j].Bundle = s.retired[b]
	}
	return request
}

func withoutRequirements(b *catalog.Bundle) *catalog.Bundle {
	properties := slices.DeleteFunc(b.Properties(), func(p catalog.Property) bool {
		return slices.ContainsFunc(b.Requirements(), func(r *catalog.Requirement) bool { return r.Property().Type == p.Type })
	})
	return catalog.NewBundle(catalog.BundleSpec{Package: b.Package(), Name: b.Name(), Properties: properties}, catalog.Limits{})
}

// replay returns the progress before each move and after the last. If the moves are
// no route it goes as far as they do, and returns the first thing in their way.
func (s *simulator) replay(ctx context.Context, start progress, moves []move) ([]progress, *finding.Finding, error) {
	course := append(make([]progress, 0, len(moves)+1), start)
	for _, m := range moves {
		next, obstacle, err := s.apply(ctx, course[len(course)-1], m)
		if obstacle != nil || err != nil {
			return course, obstacle, err
		}
		course = append(course, next)
	}
	end := course[len(course)-1]
	return course, end.first(s.unfinished(end)), nil
}

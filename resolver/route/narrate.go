package route

import (
	"context"
	"maps"
	"slices"

	"github.com/bulkhead/bulkhead/resolver"
)

// plan finds a group's route, and tells it in the public types.
func (s *simulator) plan(ctx context.Context, group resolver.Request) (*Route, error) {
	start, err := s.begin(ctx, group)
	if err != nil {
		return nil, err
	}
	moves, err := s.cheapest(ctx, start)
	if err != nil {
		return nil, err
	}
	course, _, err := s.replay(ctx, start, moves)
	if err != nil {
		return nil, err
	}
	route := &Route{Stages: make([]Stage, len(s.releases)), Histories: [][]resolver.Request{make([]resolver.Request, 0, len(course))}}
	route.Stages[0].Arrival = s.record(route, start)
	for _, name := range start.givenUp {
		route.Stops = append(route.Stops, *concerning(name, start.faults))
	}
	for i, m := range moves {
		from, to := course[i], course[i+1]
		stage := &route.Stages[to.version]
		switch m.kind {
		case upgradeCluster:
			stage.Arrival = s.record(route, to)
		case switchChannel:
			latest, why, err := s.deadline(ctx, course, moves, i)
			if err != nil {
				return nil, err
			}
			sub := from.subscription(m.subscription)
			stage.Switches = append(stage.Switches, Switch{
				Subscription: sub.Name, Package: sub.Package, Channel: s.releases[to.version].channelOf(sub, m.channel),
				Effect: s.record(route, to), Latest: s.releases[latest].name, Why: why,
			})
		case giveUp:
			stop, err := s.stop(ctx, from.position, m.subscription)
			if err != nil {
				return nil, err
			}
			route.Stops = append(route.Stops, stop)
		}
	}
	route.Provisional = slices.Collect(maps.Keys(s.doubts))
	return route, nil
}

// record notes in the route the action that led to p, and returns its effect.
func (s *simulator) record(route *Route, p progress) Effect {
	route.Histories[0] = append(route.Histories[0], p.start)
	effect := Effect{Held: s.held(p)}
	for _, step := range p.steps {
		var changes []resolver.Change
		for _, change := range step {
			if p.serves(change.owner) {
				changes = append(changes, change.Change)
			}
		}
		if changes != nil {
			effect.Steps = append(effect.Steps, changes)
		}
	}
	return effect
}

// held lists the subscriptions that are still served, and not up to date.
func (s *simulator) held(p progress) (held []Obstacle) {
	for _, v := range p.result.Subscriptions {
		if p.lags(v) {
			held = append(held, wordVerdict(s.releases[p.version], p.subscription(v.Subscription), v))
		}
	}
	return held
}

// concerning returns the first of the obstacles that is about a subscription, or nil.
func concerning(subscription string, obstacles []Obstacle) *Obstacle {
	if i := slices.IndexFunc(obstacles, func(o Obstacle) bool { return o.Subscription == subscription }); i >= 0 {
		return &obstacles[i]
	}
	return nil
}

package route

import (
	"context"
	"maps"
	"slices"

	"github.com/bulkhead/bulkhead/resolver"
	"github.com/bulkhead/bulkhead/resolver/finding"
)

// narrate tells a group's route in the public types.
func (g *group) narrate(ctx context.Context) (*Route, error) {
	if g.best == nil {
		return nil, errUndecided
	}
	start, moves := g.start, g.best.moves
	course, _, err := g.replay(ctx, start, moves)
	if err != nil {
		return nil, err
	}
	route := &Route{Stages: make([]Stage, len(g.releases)), Histories: [][]State{make([]State, 0, len(course))}}
	route.Stages[0].Arrival = g.record(route, start.start, start.steps, start)
	for _, name := range start.givenUp {
		route.Stops = append(route.Stops, withNext(*concerning(name, start.faults)))
	}
	for i, m := range moves {
		from, to := course[i], course[i+1]
		stage := &route.Stages[to.version]
		switch m.kind {
		case upgradeCluster:
			stage.Arrival = g.record(route, to.start, to.steps, to)
		case approve:
			var a Approval
			if from.approval != nil {
				a.Effect = g.record(route, from.start, [][]ownedChange{from.approval.changes}, to)
				a.Why, err = g.whyApprove(ctx, course, moves, i)
			}
			stage.Approvals = append(stage.Approvals, a)
		case switchChannel:
			sub, r := from.subscription(m.subscription), g.releases[to.version]
			s := Switch{
				Subscription: sub.Name, Package: sub.Package, Channel: r.channelOf(sub, m.channel), After: len(stage.Approvals),
				Unstable: !g.onUnstable[sub.Name] && r.packageOf(sub).Unstable(m.channel), Effect: g.record(route, to.start, to.steps, to),
			}
			var latest int
			latest, s.Why, err = g.deadline(ctx, course, moves, i)
			s.Latest = g.releases[latest].name
			stage.Switches = append(stage.Switches, s)
		case giveUp:
			var stop finding.Finding
			stop, err = g.automatic().stop(ctx, from.version, from.request, m.subscription)
			route.Stops = append(route.Stops, withNext(stop))
		}
		if err != nil {
			return nil, err
		}
	}
	route.Provisional = slices.Collect(maps.Keys(g.doubts))
	return route, nil
}

// record notes in the route's history the steps that lead from a request to p, and returns them as an effect.
func (s *simulator) record(route *Route, request resolver.Request, steps [][]ownedChange, p progress) Effect {
	effect := Effect{Held: s.held(p, p.result)}
	for i := range effect.Held {
		effect.Held[i].Namespace, effect.Held[i].Severity = request.Namespace, resolver.SeverityWarning
	}
	state := State{Version: s.releases[p.version].name, Request: request, Waits: s.minimal}
	state.Request.Catalogs = s.releases[p.version].catalogs
	for _, step := range steps {
		var all, served []resolver.Change
		for _, change := range step {
			if all = append(all, change.Change); p.serves(change.owner) {
				served = append(served, change.Change)
			}
		}
		if state.Steps = append(state.Steps, all); served != nil {
			effect.Steps = append(effect.Steps, served)
		}
	}
	route.Histories[0] = append(route.Histories[0], state)
	return effect
}

// held lists the subscriptions that are still served, and that a resolution holds or blocks.
func (s *simulator) held(p progress, result *resolver.Result) (held []finding.Finding) {
	for _, v := range result.Subscriptions {
		if p.holds(v) {
			held = append(held, wordVerdict(s.releases[p.version], p.subscription(v.Subscription), v))
		}
	}
	return held
}

// unfinished lists what keeps subscriptions from being up to date once all upgrades are done.
func (s *simulator) unfinished(p progress) []finding.Finding {
	return slices.Concat(p.ahead, s.held(p, p.final))
}

// concerning returns the first of the obstacles that is about a subscription, or nil.
func concerning(subscription string, obstacles []finding.Finding) *finding.Finding {
	if i := slices.IndexFunc(obstacles, func(o finding.Finding) bool { return o.Subscription == subscription }); i >= 0 {
		return &obstacles[i]
	}
	return nil
}

package route

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/bulkhead/bulkhead/internal/text"
	"github.com/bulkhead/bulkhead/resolver"
	"github.com/bulkhead/bulkhead/resolver/extension"
	"github.com/bulkhead/bulkhead/resolver/finding"
)

// narrate fills in the route that leads to a state.
func (p *extensionPlanner) narrate(ctx context.Context, route *Route, end *extensionState) error {
	var course []*extensionState
	for s := end; s != nil; s = s.parent {
		course = append(course, s)
	}
	slices.Reverse(course)
	route.Histories = make([][]State, 1)
	for i, s := range course {
		stage, effect := &route.Stages[s.version], Effect{Steps: s.steps}
		if s.held != nil {
			effect.Held = []finding.Finding{*s.held}
			effect.Held[0].Severity = resolver.SeverityWarning
		}
		state := State{Version: stage.Version, Extension: p.requests[s.version], Steps: s.steps}
		state.Extension.Extensions = []extension.Extension{s.edited}
		route.Histories[0] = append(route.Histories[0], state)
		if i == 0 || s.move.kind == upgradeCluster {
			stage.Arrival = effect
			continue
		}
		why, err := p.without(ctx, s.parent)
		if err != nil {
			return err
		}
		message := "a later step depends on it"
		if why != nil {
			message = why.Message
		}
		if s.move.kind == approve {
			if !p.Minimal {
				message = ""
			}
			stage.Approvals = append(stage.Approvals, Approval{Effect: effect, Why: message})
			continue
		}
		channel, pkg := p.channelOf(s.version, s.move.channel)
		stage.Switches = append(stage.Switches, Switch{
			Package: p.start.Package, Channel: channel, After: len(stage.Approvals), Effect: effect, Latest: stage.Version, Why: message,
			Unstable: pkg.Unstable(channel.Name()) && !slices.ContainsFunc(p.start.Channels, pkg.Unstable),
		})
	}
	if p.upToDate(end) && end.version == len(p.releases)-1 {
		return nil
	}
	stop, err := p.stop(ctx, end)
	route.Stops = []finding.Finding{withNext(stop)}
	return err
}

// without returns the first thing that goes wrong if, from some state on, only the cluster is upgraded.
func (p *extensionPlanner) without(ctx context.Context, s *extensionState) (obstacle *finding.Finding, err error) {
	for {
		if obstacle = cmp.Or(s.fault, s.held, s.ahead); obstacle != nil || s.version == len(p.releases)-1 {
			return obstacle, nil
		}
		if s, err = p.apply(ctx, s, move{kind: upgradeCluster}); err != nil {
			return nil, err
		}
	}
}

// stop says why an extension gets no further than a state.
func (p *extensionPlanner) stop(ctx context.Context, end *extensionState) (finding.Finding, error) {
	stop, err := p.without(ctx, end)
	if err != nil || stop == nil {
		r := p.releases[min(end.version+1, len(p.releases)-1)]
		return *p.own(obstacle(r, "", finding.Code(resolver.ReasonNoUpgradePath), "no version that it can be pinned to stays up to date")), err
	}
	worded := *stop
	if e := end.rest; stop.Code == finding.BlocksClusterUpgrade && e.Version != "" && end.next == nil {
		e.Version = ""
		free, err := p.follow(ctx, end.version, e, end.bundle)
		if err != nil {
			return worded, err
		}
		if free.fault == nil && len(free.steps) > 0 && p.releases[end.version+1].admits(free.bundle) == nil {
			worded.Next = text.Plain(fmt.Sprintf("widen its version %q to take in %s, and plan again", end.rest.Version, text.Version(free.bundle)))
		}
	}
	return worded, nil
}

// own makes the extension a finding's subject.
func (p *extensionPlanner) own(f finding.Finding) *finding.Finding {
	f.Subject = finding.Subject{Extension: p.start.Name}
	f.Cause = finding.Reference{Kind: "ClusterExtension", Name: p.start.Name}
	return &f
}

package route

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/resolver"
	"github.com/bulkhead/bulkhead/resolver/extension"
	"github.com/bulkhead/bulkhead/resolver/finding"
	"github.com/bulkhead/bulkhead/resolver/internal/simulate"
)

// Extensions are a cluster's ClusterExtensions as they are now, and what their routes must respect.
type Extensions struct {
	// Request's Budget is for each extension, and no switch goes to one of its AvoidChannels.
	Request extension.Request
	// Fails, if set, says why a step would fail on a version, beyond [extension.Refusals]. The request has that version's catalogs.
	Fails func(request extension.Request, before extension.Extension, step extension.Verdict, version string) error
	// Minimal moves a pinned version only as far as the cluster's upgrade forces.
	Minimal bool
}

// PlanExtensions is [Plan] under the rules of OLM v1, with a route for each extension in the order given.
// A switch makes one channel the extension's only one, and a pinned version is moved by approvals.
// Any other version range is respected.
func PlanExtensions(ctx context.Context, versions []Version, all Extensions) ([]*Route, error) {
	releases, err := readVersions(versions)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", resolver.ErrInvalidRequest, err)
	}
	requests := make([]extension.Request, len(releases))
	for i, r := range releases {
		requests[i].OnOutage = all.Request.OnOutage
		for _, c := range all.Request.Catalogs {
			if view, kept := r.viewOf(c.View); kept {
				c.View = view
				requests[i].Catalogs = append(requests[i].Catalogs, c)
			}
		}
	}
	routes := make([]*Route, len(all.Request.Extensions))
	for i, e := range all.Request.Extensions {
		p := &extensionPlanner{Extensions: all, releases: releases, requests: requests, start: e, budget: simulate.NewBudget(all.Request.Budget)}
		if routes[i], err = p.plan(ctx); err != nil {
			return nil, fmt.Errorf("extension %q: %w", e.Name, err)
		}
	}
	return routes, nil
}

// extensionPlanner plans one extension. It depends on no other and has few states, so they are tried cheapest first.
type extensionPlanner struct {
	Extensions
	releases []release
	requests []extension.Request // with the catalogs of each release
	start    extension.Extension
	budget   *simulate.Budget
	doubts   []catalog.ID
}

// extensionState is where an extension comes to rest after a move.
type extensionState struct {
	parent  *extensionState
	move    move
	spent   cost
	version int
	// edited is the extension as the move leaves it, and rest as its upgrades then do.
	edited, rest extension.Extension
	bundle       *catalog.Bundle // nil if it has none
	steps        [][]resolver.Change
	// fault makes the state unfit for a route. Held may be passed through.
	fault, held *finding.Finding
	// For a pinned extension, next is the step that waits, and ahead what is wrong once none does.
	next  *catalog.Bundle
	ahead *finding.Finding
}

func (p *extensionPlanner) plan(ctx context.Context) (*Route, error) {
	route := &Route{Extension: p.start.Name, Stages: stagesOf(p.releases)}
	end, err := p.search(ctx)
	if err == nil {
		err = p.narrate(ctx, route, end)
	}
	if errors.Is(err, errUndecided) {
		route, err = &Route{Extension: p.start.Name, Stages: stagesOf(p.releases), Stops: []finding.Finding{*p.own(undecided(p.releases[0]))}}, nil
	}
	route.Provisional = p.doubts
	route.finish(p.budget)
	return route, err
}

// search returns the cheapest state in which the extension is up to date on the latest version that it can be, or else the first.
func (p *extensionPlanner) search(ctx context.Context) (*extensionState, error) {
	first, err := p.settle(ctx, 0, p.start, p.installedBundle())
	if err != nil || first.fault != nil {
		return first, err
	}
	type identity struct {
		version       int
		channel, pin  string
		installedName string
	}
	best, seen := first, map[identity]bool{}
	for open := []*extensionState{first}; len(open) > 0; {
		if len(seen) > freeWork && p.budget.Spent() {
			return nil, errUndecided
		}
		s := open[0]
		open = open[1:]
		id := identity{s.version, "", s.rest.Version, s.rest.Installed.Name}
		if !slices.Equal(s.rest.Channels, p.start.Channels) {
			id.channel = s.rest.Channels[0]
		}
		if seen[id] {
			continue
		}
		seen[id] = true
		if p.upToDate(s) && (s.version > best.version || !p.upToDate(best)) {
			if best = s; s.version == len(p.releases)-1 {
				break
			}
		}
		for _, m := range p.moves(s) {
			next, err := p.apply(ctx, s, m)
			if err != nil {
				return nil, err
			}
			if next.fault == nil {
				at, _ := slices.BinarySearchFunc(open, next, func(a, b *extensionState) int { return cmp.Or(a.spent.compare(b.spent), -1) })
				open = slices.Insert(open, at, next)
			}
		}
	}
	return best, nil
}

// upToDate reports whether a route could end in the state. Unlike a Manual subscription, a pin must itself be in the catalog.
func (p *extensionPlanner) upToDate(s *extensionState) bool {
	return s.fault == nil && s.held == nil && s.ahead == nil && (p.Minimal || s.next == nil)
}

func (p *extensionPlanner) moves(s *extensionState) (moves []move) {
	if s.next != nil {
		moves = append(moves, move{kind: approve})
	}
	if s.version < len(p.releases)-1 && (p.Minimal || s.next == nil || s.ahead != nil) {
		moves = append(moves, move{kind: upgradeCluster})
	}
	for _, c := range p.requests[s.version].Selected(s.rest) {
		if !c.Usable() || c.Snapshot.Package(s.rest.Package) == nil {
			continue
		}
		for _, channel := range c.Snapshot.Package(s.rest.Package).Channels() {
			m := move{kind: switchChannel, channel: channel.Name()}
			if extension.CanName(m.channel) && !channel.Matches(p.Request.AvoidChannels) && !slices.Equal(s.rest.Channels, []string{m.channel}) && !slices.Contains(moves, m) {
				moves = append(moves, m)
			}
		}
	}
	return moves
}

// channelOf returns a channel of the extension's package, and that package, in the first catalog that has it.
func (p *extensionPlanner) channelOf(version int, name string) (*catalog.Channel, *catalog.Package) {
	for _, c := range p.requests[version].Selected(p.start) {
		if !c.Usable() {
			continue
		}
		if pkg := c.Snapshot.Package(p.start.Package); pkg != nil && pkg.Channel(name) != nil {
			return pkg.Channel(name), pkg
		}
	}
	return nil, nil
}

// apply makes a move. One that is forbidden leads to a state with a fault.
func (p *extensionPlanner) apply(ctx context.Context, from *extensionState, m move) (*extensionState, error) {
	version, e, price := from.version, from.rest, cost{}
	switch m.kind {
	case upgradeCluster:
		if version++; from.bundle != nil && p.releases[version].admits(from.bundle) != nil {
			return &extensionState{fault: p.own(blocks(from.bundle, "", p.releases[version]))}, nil //nolint:nilerr // The refusal is the state's fault.
		}
	case approve:
		pin, _ := from.next.Version()
		if e.Version = extension.Pin(pin); p.Minimal {
			price[approvals] = 1
		}
	case switchChannel:
		channel, pkg := p.channelOf(version, m.channel)
		e.Channels, price = []string{m.channel}, switchCost(pkg, channel, slices.ContainsFunc(p.start.Channels, pkg.Unstable))
		price[earliness] = int64(len(p.releases) - 1 - version)
	}
	to, err := p.settle(ctx, version, e, from.bundle)
	if err != nil {
		return nil, err
	}
	if m.kind == switchChannel && len(to.steps) > 0 && from.rest.GoesBack(to.bundle) {
		to.fault = p.own(wouldFail(p.releases[version], "", to.bundle, errors.New("it is a downgrade")))
	}
	if to.held != nil && m.kind == upgradeCluster {
		price[heldOnArrival]++
	}
	to.parent, to.move, to.spent = from, m, from.spent.plus(price).plus(stepCost(from.bundle, to.bundle))
	return to, nil
}

// settle follows the upgrades of an extension as it is and, if it is pinned, those that approvals would add.
func (p *extensionPlanner) settle(ctx context.Context, version int, e extension.Extension, installed *catalog.Bundle) (*extensionState, error) {
	s, err := p.follow(ctx, version, e, installed)
	if err != nil || !e.Pinned() {
		return s, err
	}
	unpinned := s.rest
	unpinned.Version = ""
	free, err := p.follow(ctx, version, unpinned, s.bundle)
	if err != nil {
		return nil, err
	}
	if s.ahead = cmp.Or(free.fault, free.held); len(free.steps) > 0 && !s.rest.GoesBack(free.steps[0][0].Bundle) {
		s.next = free.steps[0][0].Bundle
	}
	return s, nil
}

func (p *extensionPlanner) follow(ctx context.Context, version int, e extension.Extension, installed *catalog.Bundle) (*extensionState, error) {
	r, request := p.releases[version], p.requests[version]
	var path *extension.Path
	var err error
	p.budget.Spend(func(time.Duration) {
		request.Budget = resolver.NoLimit // one path is short, and the search as a whole is bounded
		path, err = extension.UpgradePath(ctx, request, e)
	})
	if err = cmp.Or(err, ctx.Err()); err != nil {
		return nil, err
	}
	s := &extensionState{version: version, edited: e, rest: e, bundle: installed}
	for _, v := range path.Steps {
		if err := p.failure(ctx, version, s.rest, v); err != nil && s.fault == nil {
			s.fault = p.own(wouldFail(r, "", v.Bundle, err))
		}
		s.steps = append(s.steps, []resolver.Change{{Bundle: v.Bundle, Catalog: v.Catalog, Replaces: s.bundle, Deprecations: v.Deprecations}})
		s.rest, s.bundle, p.doubts = s.rest.With(v.Bundle), v.Bundle, append(p.doubts, v.Provisional...)
	}
	end := path.Final
	if p.doubts = append(p.doubts, end.Provisional...); end.Reason == "" {
		return s, nil
	}
	if s.held = p.own(about(s.bundle, obstacle(r, "", finding.Code(end.Reason), end.Message))); len(end.Awaiting) > 0 {
		s.held.Cause, s.held.Action.Supply = finding.Reference{Kind: "ClusterCatalog", Name: end.Awaiting[0].Name}, finding.InputCatalog
		s.fault = cmp.Or(s.fault, s.held)
	}
	return s, nil
}

// failure says why the bundle of a step would not install. OLM v1 does not read minKubeVersion.
func (p *extensionPlanner) failure(ctx context.Context, version int, before extension.Extension, step extension.Verdict) error {
	for _, c := range p.requests[version].Catalogs {
		if c.ID != step.Catalog {
			continue
		}
		if _, failures := simulate.Describe(ctx, []simulate.Choice{{Catalog: c.View, Bundle: step.Bundle}}); failures != nil {
			p.doubts = append(p.doubts, c.ID)
		}
	}
	if refusals := extension.Refusals(step.Bundle); len(refusals) > 0 {
		return errors.New(refusals[0].Message)
	}
	if p.Fails == nil {
		return nil
	}
	return p.Fails(p.requests[version], before, step, p.releases[version].name)
}

// installedBundle returns what is installed, or nil. Only a catalog has its properties, and if none does it has no more than its version.
func (p *extensionPlanner) installedBundle() *catalog.Bundle {
	if p.start.Installed == (extension.Installed{}) {
		return nil
	}
	for _, request := range p.requests {
		if b, _ := request.InstalledBundle(p.start); b != nil {
			return b
		}
	}
	return catalog.NewBundle(catalog.BundleSpec{Package: p.start.Package, Name: p.start.Installed.Name, Version: p.start.Installed.Version}, catalog.Limits{})
}

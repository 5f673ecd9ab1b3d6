package route

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/internal/slice"
	"github.com/bulkhead/bulkhead/resolver"
	"github.com/bulkhead/bulkhead/resolver/finding"
	"github.com/bulkhead/bulkhead/resolver/internal/simulate"
)

// Plan returns each namespace's route through the versions, of which the first is the
// present one. A minor version that is left out is passed through all the same, with
// the catalogs of the one before; [Series] lists them.
//
// A route has the fewest switches to unstable channels, then the fewest switches and,
// if it is minimal, the fewest approvals. Among equals it prefers channels that are not
// deprecated, then default channels, then smaller steps.
//
// Plan works on several namespaces at once, so their rules must be safe for concurrent
// use. It calls [catalog.Snapshot.Describe] for the bundles that it tries. A catalog
// that fails to answer makes provisional the routes that use it.
//
// Plan returns an error only if ctx ends, or one that wraps
// [resolver.ErrInvalidRequest] for malformed input.
func Plan(ctx context.Context, versions []Version, namespaces []Namespace) ([]*Route, error) {
	releases, err := readVersions(versions)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", resolver.ErrInvalidRequest, err)
	}
	for _, namespace := range namespaces {
		if err := validate(namespace.Request); err != nil {
			return nil, fmt.Errorf("namespace %q: %w: %w", namespace.Request.Namespace, resolver.ErrInvalidRequest, err)
		}
	}
	index := newLinkIndex()
	routes, errs := make([]*Route, len(namespaces)), make([]error, len(namespaces))
	var workers errgroup.Group
	workers.SetLimit(runtime.GOMAXPROCS(0))
	for i, namespace := range namespaces {
		seen, budget := seenBy(namespace.Request, releases), simulate.NewBudget(namespace.Request.Budget)
		p := &planner{namespace: namespace, releases: seen, budget: budget}
		for _, request := range index.split(ctx, namespace.Request, seen, budget) {
			p.groups = append(p.groups, &group{simulator: newSimulator(namespace, request, seen), request: request})
		}
		workers.Go(func() error {
			route, err := p.plan(ctx)
			if err != nil {
				errs[i] = fmt.Errorf("namespace %q: %w", namespace.Request.Namespace, err)
			}
			routes[i] = route
			return err
		})
	}
	if workers.Wait() != nil {
		return nil, cmp.Or(errs...)
	}
	return routes, nil
}

// planner plans one namespace.
type planner struct {
	namespace Namespace
	releases  []release
	groups    []*group
	budget    *simulate.Budget
}

// group is some entangled operators, and their route once it is found.
type group struct {
	*simulator
	request resolver.Request
	start   progress
	best    *candidate
}

func (p *planner) plan(ctx context.Context) (*Route, error) {
	if err := p.search(ctx); err != nil {
		return nil, err
	}
	if p.namespace.Minimal {
		if err := p.align(ctx); err != nil {
			return nil, err
		}
	}
	route := &Route{Namespace: p.namespace.Request.Namespace, Stages: stagesOf(p.releases)}
	for _, g := range p.groups {
		part, err := g.narrate(ctx)
		if errors.Is(err, errUndecided) {
			part, err = p.undecided(g), nil
		}
		if err != nil {
			return nil, err
		}
		route.merge(part)
	}
	route.finish(p.budget)
	return route, ctx.Err()
}

// search finds each group's own best route. The groups get equal shares of the budget, and those
// that run out get equal shares of what is left, for as long as that is more than they had.
func (p *planner) search(ctx context.Context) error {
	waiting := slices.Clone(p.groups)
	for had := time.Duration(0); len(waiting) > 0; {
		shares := len(waiting)
		if p.namespace.Minimal && len(p.groups) > 1 {
			shares++ // for aligning their approvals
		}
		share := p.budget.Left()
		if share != resolver.NoLimit {
			share = max(share/time.Duration(shares), 1)
		}
		if share <= had {
			break
		}
		for _, g := range waiting {
			g.budget = simulate.NewBudget(share)
			if err := g.search(ctx); err != nil && !errors.Is(err, errUndecided) {
				return err
			}
			p.budget.Deduct(share - g.budget.Left())
		}
		had, waiting = share, slices.DeleteFunc(waiting, func(g *group) bool { return g.best != nil })
	}
	for _, g := range p.groups {
		g.budget = p.budget
	}
	return nil
}

func (g *group) search(ctx context.Context) (err error) {
	if g.start, err = g.begin(ctx, g.request); err != nil {
		return err
	}
	g.best, err = g.cheapest(ctx, g.start, nil)
	return err
}

// validate finds the faults that splitting a request would trip over or hide.
func validate(request resolver.Request) error {
	subscriptions := map[string]bool{}
	for _, s := range request.Subscriptions {
		if subscriptions[s.Name] || s.Name == "" {
			return fmt.Errorf("subscription name %q is empty or listed twice", s.Name)
		}
		subscriptions[s.Name] = true
	}
	for i, in := range request.Installed {
		if in.Bundle == nil {
			return fmt.Errorf("installed bundle %d is nil", i)
		}
	}
	return nil
}

func (p *planner) undecided(g *group) *Route {
	stop := undecided(p.releases[0])
	if len(g.request.Subscriptions) == 0 {
		return &Route{Stops: []finding.Finding{stop}}
	}
	route := new(Route)
	for _, s := range g.request.Subscriptions {
		stop.Subscription = s.Name
		route.Stops = append(route.Stops, stop)
	}
	return route
}

// merge adds the route of an independent group, whose upgrades run beside the others'.
func (r *Route) merge(part *Route) {
	for i, stage := range part.Stages {
		into := &r.Stages[i]
		into.Arrival.merge(stage.Arrival)
		if stage.unblocks() {
			into.Switches = slices.Concat(stage.Switches, into.Switches)
		} else {
			into.Switches = append(into.Switches, stage.Switches...)
		}
		for n, approval := range stage.Approvals {
			if n == len(into.Approvals) {
				into.Approvals = append(into.Approvals, Approval{})
			}
			into.Approvals[n].Effect.merge(approval.Effect)
			into.Approvals[n].Why = cmp.Or(into.Approvals[n].Why, approval.Why)
		}
	}
	r.Stops = append(r.Stops, part.Stops...)
	r.Provisional = append(r.Provisional, part.Provisional...)
	r.Histories = append(r.Histories, part.Histories...)
}

// unblocks reports whether the stage begins with a hold for which stock OLM refuses the whole namespace.
// Its switches go first, since no other has an effect until they are made.
func (s Stage) unblocks() bool { return slices.ContainsFunc(s.Arrival.Held, StopsNamespace) }

func (e *Effect) merge(other Effect) {
	for n, step := range other.Steps {
		if n == len(e.Steps) {
			e.Steps = append(e.Steps, nil)
		}
		e.Steps[n] = append(e.Steps[n], step...)
	}
	e.Held = append(e.Held, other.Held...)
	slices.SortStableFunc(e.Held, bySubscription)
}

func bySubscription(a, b finding.Finding) int { return cmp.Compare(a.Subscription, b.Subscription) }

func stagesOf(releases []release) []Stage {
	return slice.Map(releases, func(r release) Stage { return Stage{Version: r.name} })
}

// finish puts the merged lists in order, works out the reach, and hands on what is left of the budget.
func (r *Route) finish(budget *simulate.Budget) {
	r.Budget = budget.Left()
	for _, history := range r.Histories {
		for i := range history {
			history[i].Request.Budget, history[i].Extension.Budget = r.Budget, r.Budget
		}
	}
	for i := range r.Stops {
		r.Stops[i].Namespace = r.Namespace
	}
	slices.SortStableFunc(r.Stops, bySubscription)
	slices.SortFunc(r.Provisional, catalog.ID.Compare)
	r.Provisional = slices.Compact(r.Provisional)
	for _, stage := range r.Stages {
		slices.SortStableFunc(stage.Switches, func(a, b Switch) int { return a.After - b.After })
	}
	for _, stage := range r.Stages {
		if slices.ContainsFunc(r.Stops, func(stop finding.Finding) bool { return stop.Version == stage.Version }) {
			break
		}
		r.Reach = stage.Version
	}
}

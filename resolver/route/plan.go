package route

import (
	"cmp"
	"context"
	"fmt"
	"runtime"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/resolver"
	"github.com/bulkhead/bulkhead/resolver/internal/simulate"
	"github.com/bulkhead/bulkhead/resolver/internal/upgrades"
)

// Plan returns each namespace's route through the versions, of which the first is
// the present one. A route has the fewest switches. Among equals it prefers channels
// that are not deprecated, then default channels, then smaller steps.
//
// Plan works on several namespaces at once, so their rules must be safe for concurrent
// use. It calls [catalog.Snapshot.Describe] for the bundles of its steps.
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
		seen := seenBy(namespace.Request, releases)
		groups := index.split(ctx, namespace.Request, seen)
		workers.Go(func() error {
			route, err := planNamespace(ctx, namespace, groups, seen)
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

func planNamespace(ctx context.Context, namespace Namespace, groups []resolver.Request, releases []release) (*Route, error) {
	for {
		route := &Route{Namespace: namespace.Request.Namespace, Stages: make([]Stage, len(releases))}
		for i, r := range releases {
			route.Stages[i].Version = r.name
		}
		for _, group := range groups {
			part, err := planGroup(ctx, group, releases, namespace.Fails)
			if err != nil {
				return nil, err
			}
			route.merge(part)
		}
		if !route.describe(ctx, releases) {
			route.finish()
			return route, ctx.Err()
		}
	}
}

// describe fetches what sources have left out about the bundles of the steps, and
// reports whether it learned anything, for that could make a step fail.
func (r *Route) describe(ctx context.Context, releases []release) (learned bool) {
	for i, stage := range r.Stages {
		all := slices.Clip(stage.Arrival.Steps)
		for _, s := range stage.Switches {
			all = append(all, s.Effect.Steps...)
		}
		more, failures := upgrades.Describe(ctx, releases[i].catalogs, all)
		for _, failure := range failures {
			r.Provisional = append(r.Provisional, failure.Catalog)
		}
		learned = learned || more
	}
	return learned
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

func planGroup(ctx context.Context, group resolver.Request, releases []release, fails resolver.Rule) (*Route, error) {
	limited, cancel := withBudget(ctx, group.Budget)
	defer cancel()
	route, err := newSimulator(releases, fails).plan(limited, group)
	if err != nil && limited.Err() != nil && ctx.Err() == nil {
		return undecided(group, releases[0].name), nil
	}
	return route, err
}

func withBudget(ctx context.Context, budget time.Duration) (context.Context, context.CancelFunc) {
	if budget == resolver.NoLimit {
		return ctx, func() {}
	}
	return context.WithTimeout(ctx, cmp.Or(budget, simulate.DefaultBudget))
}

func undecided(group resolver.Request, version string) *Route {
	stop := Obstacle{Version: version, Reason: resolver.ReasonUndecided}
	stop.Message = fmt.Sprintf("the search used up its budget of %s, so a route may yet exist", group.Budget)
	if len(group.Subscriptions) == 0 {
		return &Route{Stops: []Obstacle{stop}}
	}
	route := new(Route)
	for _, s := range group.Subscriptions {
		stop.Subscription = s.Name
		route.Stops = append(route.Stops, stop)
	}
	return route
}

// merge adds the route of an independent group, whose upgrades run beside the others'.
func (r *Route) merge(part *Route) {
	for i, stage := range part.Stages {
		arrival := &r.Stages[i].Arrival
		for n, step := range stage.Arrival.Steps {
			if n == len(arrival.Steps) {
				arrival.Steps = append(arrival.Steps, nil)
			}
			arrival.Steps[n] = append(arrival.Steps[n], step...)
		}
		arrival.Held = append(arrival.Held, stage.Arrival.Held...)
		r.Stages[i].Switches = append(r.Stages[i].Switches, stage.Switches...)
	}
	r.Stops = append(r.Stops, part.Stops...)
	r.Provisional = append(r.Provisional, part.Provisional...)
	r.Histories = append(r.Histories, part.Histories...)
}

// finish puts the merged lists in order, and works out the reach.
func (r *Route) finish() {
	bySubscription := func(a, b Obstacle) int { return cmp.Compare(a.Subscription, b.Subscription) }
	slices.SortStableFunc(r.Stops, bySubscription)
	slices.SortFunc(r.Provisional, catalog.ID.Compare)
	r.Provisional = slices.Compact(r.Provisional)
	for _, stage := range r.Stages {
		slices.SortFunc(stage.Arrival.Held, bySubscription)
	}
	for _, stage := range r.Stages {
		if slices.ContainsFunc(r.Stops, func(stop Obstacle) bool { return stop.Version == stage.Version }) {
			break
		}
		r.Reach = stage.Version
	}
}

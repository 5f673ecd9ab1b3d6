package route

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/bulkhead/bulkhead/catalog"
)

// schedule is how a minimal route begins, in the moves that all groups of a namespace make
// together: approvals and the cluster's upgrades. Given those, the groups are independent.
type schedule []moveKind

// allows reports whether a move may come next, once part of the schedule is done.
func (s schedule) allows(done int, kind moveKind) bool { return done == len(s) || s[done] == kind }

// after counts what is done once one more move is made.
func (s schedule) after(done int) int { return min(done+1, len(s)) }

func (s schedule) count(kind moveKind) (n int) {
	for _, k := range s {
		if k == kind {
			n++
		}
	}
	return n
}

// straight returns the route that adds to the schedule only the cluster's remaining upgrades.
func (s schedule) straight(lastVersion int) (moves []move) {
	for _, kind := range s {
		if kind != finish {
			moves = append(moves, move{kind: kind})
		}
	}
	return append(moves, slices.Repeat([]move{{kind: upgradeCluster}}, lastVersion-s.count(upgradeCluster))...)
}

func scheduleOf(moves []move) (s schedule) {
	for _, m := range moves {
		if m.kind == upgradeCluster || m.kind == approve {
			s = append(s, m.kind)
		}
	}
	return append(s, finish)
}

// alignment is the start of a schedule, with each group's best route that begins so.
type alignment struct {
	schedule schedule
	// routes are those of a shorter schedule until it is evaluated.
	routes    []*candidate
	evaluated bool
	bound     cost
}

// thoroughSchedules bounds the search for the very best of the schedules that tie in switches and approvals.
const thoroughSchedules = 200

// align makes the groups' minimal routes agree on when to approve, since an approval moves the whole
// namespace. It is a best-first search over schedules. If the budget runs out, no group has a route.
func (p *planner) align(ctx context.Context) error {
	groups := slices.DeleteFunc(slices.Clone(p.groups), func(g *group) bool { return g.best == nil })
	if len(groups) < 2 {
		return nil
	}
	root := &alignment{}
	for _, g := range groups {
		root.routes, g.best = append(root.routes, g.best), nil
	}
	hurried := slices.ContainsFunc(root.routes, func(c *candidate) bool { return c.rough })
	first := func(a, b *alignment) int {
		if hurried {
			return cmp.Or(slices.Compare(a.bound[:approvals+1], b.bound[:approvals+1]), len(b.schedule)-len(a.schedule), a.strays()-b.strays())
		}
		return cmp.Or(a.bound.compare(b.bound), len(b.schedule)-len(a.schedule))
	}
	for open, tried := []*alignment{root}, 0; tried <= thoroughSchedules || !p.budget.Spent(); {
		var a *alignment
		p.budget.Spend(func(time.Duration) { a = slices.MinFunc(open, first) })
		switch {
		case !a.evaluated:
			tried++
			hurried = hurried || tried > thoroughSchedules
			if err := a.evaluate(ctx, groups); errors.Is(err, errUndecided) {
				return nil
			} else if err != nil {
				return err
			}
		case a.schedule.count(finish) > 0:
			for i, g := range groups {
				g.best = a.routes[i]
			}
			return nil
		default:
			open = append(slices.DeleteFunc(open, func(other *alignment) bool { return other == a }), p.extend(a)...)
		}
	}
	return nil
}

func (c *candidate) beginsWith(s schedule) bool {
	own := scheduleOf(c.moves)
	return len(own) >= len(s) && slices.Equal(own[:len(s)], s)
}

// strays counts the routes that do not begin with the schedule.
func (a *alignment) strays() (n int) {
	for _, c := range a.routes {
		if !c.beginsWith(a.schedule) {
			n++
		}
	}
	return n
}

func (a *alignment) evaluate(ctx context.Context, groups []*group) (err error) {
	a.routes, a.evaluated = slices.Clone(a.routes), true
	costs := make(estimates, len(groups))
	for i, g := range groups {
		if !a.routes[i].beginsWith(a.schedule) {
			if a.routes[i], err = g.cheapest(ctx, g.start, a.schedule); err != nil {
				return err
			}
		}
		costs[i] = a.routes[i].cost
		costs[i][approvals] = int64(scheduleOf(a.routes[i].moves).count(approve))
	}
	if a.bound = costs.total(); a.schedule.count(finish) == 0 {
		clear(a.bound[approvals+1:]) // a group may yet do better by the approvals that others need
	}
	return ctx.Err()
}

// extend returns the schedules that are one move longer.
func (p *planner) extend(a *alignment) (longer []*alignment) {
	version, kinds := a.schedule.count(upgradeCluster), []moveKind{upgradeCluster}
	if version == len(p.releases)-1 {
		kinds[0] = finish
	}
	approved := 0
	for approved < len(a.schedule) && a.schedule[len(a.schedule)-1-approved] == approve {
		approved++
	}
	if approved < p.mostSteps(version) {
		kinds = append(kinds, approve)
	}
	for _, kind := range kinds {
		next := &alignment{schedule: append(slices.Clip(a.schedule), kind), routes: a.routes, bound: a.bound}
		next.bound[approvals] = max(next.bound[approvals], int64(next.schedule.count(approve)))
		longer = append(longer, next)
	}
	return longer
}

// mostSteps bounds the approvals that can be of use on a version: each installs another bundle of some package that is in play.
func (p *planner) mostSteps(version int) (most int) {
	for _, g := range p.groups {
		packages := map[string]bool{}
		for _, s := range g.request.Subscriptions {
			packages[s.Package] = true
		}
		for b := range g.bundles {
			packages[b.Package()] = true
		}
		bundles := 0
		for _, view := range p.releases[version].catalogs {
			bundles += countBundles(view, packages)
		}
		most = max(most, bundles)
	}
	return most
}

func countBundles(view catalog.View, packages map[string]bool) (n int) {
	if !view.Usable() {
		return 0
	}
	for name := range packages {
		if p := view.Snapshot.Package(name); p != nil {
			n += len(p.Bundles())
		}
	}
	return n
}

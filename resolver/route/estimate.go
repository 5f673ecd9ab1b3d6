package route

import (
	"context"
	"slices"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/resolver"
)

// estimator gives a lower bound on what the rest of a route costs for one
// subscription. It ignores requirements, and allows for whatever they might do by
// letting the subscription take any successor, or none. The bounds of entangled
// subscriptions add up, which spares the search most of their combinations.
type estimator struct {
	*simulator
	schedule schedule
	// approval is what an approval costs that the schedule does not force.
	approval *cost
	least    map[spot]*cost
}

// spot is where one subscription stands.
type spot struct {
	catalog      catalog.ID
	pkg, channel string
	onUnstable   bool
	version      int
	bundle       *catalog.Bundle
	done         int  // how much of the schedule is behind it
	ended        bool // a minimal route has ended, and only upgrades follow
}

func (s *simulator) spotOf(p *position, sub resolver.Subscription, done int) spot {
	return spot{
		catalog: sub.Catalog, pkg: sub.Package, channel: sub.Channel, onUnstable: s.onUnstable[sub.Name],
		version: p.version, bundle: p.bundleOf(sub.Name), done: done,
	}
}

// from bounds the cost from a spot. If ctx ends, the bounds are worthless.
func (e estimator) from(ctx context.Context, start spot) cost {
	if start.bundle == nil {
		return cost{}
	}
	if known := e.least[start]; known != nil {
		return *known
	}
	type edge struct{ from, to, price *cost }
	var edges []edge
	e.least[start] = new(e.stopping(start))
	for queue := []spot{start}; len(queue) > 0 && ctx.Err() == nil; queue = queue[1:] {
		from := e.least[queue[0]]
		e.eachHop(queue[0], func(next spot, price *cost) {
			to := e.least[next]
			if to == nil {
				to = new(e.stopping(next))
				e.least[next], queue = to, append(queue, next)
			}
			edges = append(edges, edge{from, to, price})
		})
	}
	for improved := true; improved && ctx.Err() == nil; {
		improved = false
		for _, edge := range slices.Backward(edges) {
			if through := edge.to.plus(*edge.price); through.compare(*edge.from) < 0 {
				*edge.from, improved = through, true
			}
		}
	}
	return *e.least[start]
}

func (s spot) subscription() resolver.Subscription {
	return resolver.Subscription{Catalog: s.catalog, Package: s.pkg}
}

func (s spot) follows(c *catalog.Channel) bool { return s.channel == "" || s.channel == c.Name() }

// stopping is the cost of going no further.
func (e estimator) stopping(s spot) cost {
	for _, c := range e.releases[s.version].channelsOf(s.subscription()) {
		if s.follows(c) && c.Head().Name() == s.bundle.Name() {
			return lossCost(e.lastVersion() - s.version)
		}
	}
	return lossCost(len(e.releases))
}

// eachHop visits the spots that are one move or upgrade from s.
func (e estimator) eachHop(s spot, visit func(to spot, price *cost)) {
	free := new(cost)
	if s.ended {
		e.eachUpgrade(s, free, visit)
		return
	}
	r, next := e.releases[s.version], s
	next.done = e.schedule.after(s.done)
	if s.version < e.lastVersion() && e.schedule.allows(s.done, upgradeCluster) && e.releases[s.version+1].admits(s.bundle) == nil {
		later := next
		later.version++
		visit(later, free)
	}
	ways := e.waysFrom(s.version, s.subscription(), s.bundle)
	for _, c := range r.channelsOf(s.subscription()) {
		// There is no upgrade to escape by a channel with no way, since it may take none.
		if switched := s; ways[c.Name()] && c.Name() != s.channel && !e.avoids(c) {
			switched.channel = c.Name()
			visit(switched, new(switchCost(r.packageOf(s.subscription()), c, s.onUnstable)))
		}
	}
	switch {
	case !e.minimal:
		e.eachUpgrade(s, free, visit)
		return
	case s.done == len(e.schedule):
		e.eachUpgrade(s, e.approval, visit)
	case e.schedule[s.done] == approve:
		visit(next, free)
		e.eachUpgrade(next, free, visit)
	}
	s.ended, s.done = true, 0
	visit(s, free)
}

func (e estimator) eachUpgrade(s spot, price *cost, visit func(to spot, price *cost)) {
	r := e.releases[s.version]
	for _, c := range r.channelsOf(s.subscription()) {
		if !s.follows(c) {
			continue
		}
		for _, successor := range c.AppendSuccessors(nil, s.bundle) {
			if upgraded := s; e.failure(r, successor) == nil {
				upgraded.bundle = successor
				visit(upgraded, price)
			}
		}
	}
}

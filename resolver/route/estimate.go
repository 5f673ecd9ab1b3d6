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
	least map[spot]*cost
}

// spot is where one subscription stands.
type spot struct {
	catalog      catalog.ID
	pkg, channel string
	version      int
	bundle       *catalog.Bundle
}

func spotOf(p *position, subscription string) spot {
	s := p.subscription(subscription)
	return spot{s.Catalog, s.Package, s.Channel, p.version, p.bundleOf(subscription)}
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
	r, free := e.releases[s.version], new(cost)
	if s.version < e.lastVersion() && e.releases[s.version+1].admits(s.bundle) == nil {
		later := s
		later.version++
		visit(later, free)
	}
	ways := e.waysFrom(s.version, s.subscription(), s.bundle)
	for _, c := range r.channelsOf(s.subscription()) {
		if !ways[c.Name()] { // there is no upgrade to escape, since it may take none
			continue
		}
		if c.Name() != s.channel {
			switched := s
			switched.channel = c.Name()
			visit(switched, new(switchCost(r.packageOf(s.subscription()), c)))
		}
		if !s.follows(c) {
			continue
		}
		for _, successor := range c.AppendSuccessors(nil, s.bundle) {
			if upgraded := s; e.failure(r, successor) == nil {
				upgraded.bundle = successor
				visit(upgraded, free)
			}
		}
	}
}

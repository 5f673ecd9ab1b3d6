package route

import (
	"container/heap"
	"context"
	"slices"
	"strconv"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/resolver"
)

// search is A* over the moves of one group. A move is simulated only once nothing
// looks cheaper, and its node then goes back in the queue with its true cost.
type search struct {
	*simulator
	start     progress
	estimator *estimator // nil for a lone subscription, which has few states
	queue     queue
	expanded  map[progressID]bool
}

type progressID struct {
	state   stateID
	givenUp string
}

type node struct {
	parent *node
	move   move
	// progress is the parent's until the move is simulated.
	progress  progress
	simulated bool
	spent     cost
	bound     cost // on the whole route
	depth     int
	serial    int
}

// thoroughNodes bounds the search for the very best of the routes that tie in the
// coarse measures, whose number is exponential in that of entangled subscriptions.
const thoroughNodes = 400

// cheapest returns the moves of the best route.
func (s *simulator) cheapest(ctx context.Context, start progress) ([]move, error) {
	straight := make([]move, s.lastVersion())
	if _, obstacle, err := s.replay(ctx, start, straight); obstacle == nil {
		return straight, err
	}
	search := &search{simulator: s, start: start, expanded: map[progressID]bool{}}
	if len(start.request.Subscriptions) > 1 {
		search.estimator = &estimator{s, map[spot]*cost{}}
	}
	return search.run(ctx)
}

func (s *search) run(ctx context.Context) ([]move, error) {
	s.queue.add(&node{progress: s.start, simulated: true})
	for ctx.Err() == nil {
		// Giving up on everything is always a route, so the queue never runs dry.
		n := heap.Pop(&s.queue).(*node)
		id := n.progress.identify()
		switch {
		case !n.simulated:
			if err := s.simulate(ctx, n); err != nil {
				return nil, err
			}
		case s.finished(n.progress):
			return n.moves(), nil
		case !s.expanded[id]:
			s.expanded[id] = true
			s.expand(ctx, n)
			if len(s.expanded) == thoroughNodes && len(n.progress.request.Subscriptions) > 1 {
				s.queue.hurry()
			}
		}
	}
	return nil, ctx.Err()
}

func (p progress) identify() progressID {
	id := progressID{state: p.id}
	for _, name := range p.givenUp {
		id.givenUp += strconv.Quote(name)
	}
	return id
}

func (s *search) simulate(ctx context.Context, n *node) error {
	to, obstacle, err := s.apply(ctx, n.progress, n.move)
	if err != nil || obstacle != nil || s.expanded[to.identify()] {
		return err
	}
	n.spent = n.spent.plus(effectCost(n.progress, to))
	n.progress, n.simulated, n.bound = to, true, n.spent.plus(s.remaining(ctx, to, to.version))
	s.queue.add(n)
	return nil
}

func (s *search) estimate(ctx context.Context, p progress, subscription string, edit func(*spot)) cost {
	if s.estimator == nil || !p.serves(subscription) {
		return cost{}
	}
	at := spotOf(p.position, subscription)
	edit(&at)
	return s.estimator.from(ctx, at)
}

// remaining bounds the cost of the rest of a route, with the group put on a version.
func (s *search) remaining(ctx context.Context, p progress, version int) (sum cost) {
	for _, sub := range p.request.Subscriptions {
		sum = sum.plus(s.estimate(ctx, p, sub.Name, func(at *spot) { at.version = version }))
	}
	return sum
}

// expand queues the moves that may follow a node.
func (s *search) expand(ctx context.Context, n *node) {
	p := n.progress
	offer := func(m move, price, remaining cost) {
		spent := n.spent.plus(price)
		s.queue.add(&node{parent: n, move: m, progress: p, spent: spent, bound: spent.plus(remaining), depth: n.depth + 1})
	}
	r, versionsLeft := s.releases[p.version], s.lastVersion()-p.version
	remaining := s.remaining(ctx, p, p.version)
	if versionsLeft > 0 {
		offer(move{kind: upgradeCluster}, cost{}, s.remaining(ctx, p, p.version+1))
	}
	if versionsLeft > 0 && p.serves("") { // for installed bundles that have no subscription
		offer(move{kind: giveUp}, lossCost(versionsLeft), remaining)
	}
	for _, sub := range p.request.Subscriptions {
		if !p.serves(sub.Name) {
			continue
		}
		others := remaining.minus(s.estimate(ctx, p, sub.Name, func(*spot) {}))
		for _, c := range s.worthTrying(p, sub) {
			price := switchCost(r.packageOf(sub), c).plus(cost{earliness: int64(versionsLeft)})
			own := s.estimate(ctx, p, sub.Name, func(at *spot) { at.channel = c.Name() })
			offer(move{switchChannel, sub.Name, c.Name()}, price, others.plus(own))
		}
		if lost := s.lossAt(p, sub.Name); lost > 0 {
			offer(move{kind: giveUp, subscription: sub.Name}, lossCost(lost), others)
		}
	}
}

// worthTrying returns the channels to which a switch could gain something. Those that never have a way for
// the subscription's bundle serve only to escape an upgrade, and do so alike, so the cheapest stands for all.
func (s *search) worthTrying(p progress, sub resolver.Subscription) []*catalog.Channel {
	r, installed := s.releases[p.version], p.bundleOf(sub.Name)
	others := slices.DeleteFunc(r.channelsOf(sub), func(c *catalog.Channel) bool { return c.Name() == sub.Channel })
	if installed == nil {
		return others
	}
	ways := s.waysFrom(p.version, sub, installed)
	deadEnds := slices.DeleteFunc(slices.Clone(others), func(c *catalog.Channel) bool { return ways[c.Name()] })
	var refuge *catalog.Channel
	if len(deadEnds) > 0 && s.mayUpgrade(p.version, sub, installed) {
		refuge = slices.MinFunc(deadEnds, func(a, b *catalog.Channel) int {
			return switchCost(r.packageOf(sub), a).compare(switchCost(r.packageOf(sub), b))
		})
	}
	return slices.DeleteFunc(others, func(c *catalog.Channel) bool { return !ways[c.Name()] && c != refuge })
}

// mayUpgrade reports whether the subscription's channel could offer its bundle a successor, on this version or a later one.
func (s *search) mayUpgrade(version int, sub resolver.Subscription, installed *catalog.Bundle) bool {
	return sub.Channel == "" || slices.ContainsFunc(s.releases[version:], func(r release) bool {
		present := r.channelOf(sub, sub.Channel)
		return present != nil && present.BestSuccessor(installed) != nil
	})
}

// lossAt counts the versions that a subscription misses if it is given up here. It is 0 if
// this is no place to: one that is never up to date is given up as it stood at the start.
func (s *search) lossAt(p progress, subscription string) int {
	switch {
	case p.upToDate(subscription):
		return s.lastVersion() - p.version
	case p.position == s.start.position || s.start.subscription(subscription).Name == "":
		return len(s.releases)
	}
	return 0
}

func (n *node) moves() (moves []move) {
	for ; n.parent != nil; n = n.parent {
		moves = append(moves, n.move)
	}
	slices.Reverse(moves)
	return moves
}

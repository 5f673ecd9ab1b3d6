package route

import (
	"container/heap"
	"context"
	"slices"
	"strconv"
	"time"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/resolver"
)

// search is A* over the moves of one group. A move is simulated only once nothing
// looks cheaper, and its node then goes back in the queue with its true cost.
type search struct {
	*simulator
	start    progress
	schedule schedule
	// These are nil for a lone subscription, which has few states. The second counts approvals.
	estimator, approver *estimator

	queue    queue
	expanded map[nodeID]bool
	work     int // subscriptions, summed over the moves that were simulated
}

type nodeID struct {
	state   stateID
	givenUp string
	done    int
}

type node struct {
	parent *node
	move   move
	// progress is the parent's until the move is simulated.
	progress  progress
	done      int // how much of the schedule is behind it
	simulated bool
	spent     cost
	bound     cost // on the whole route
	depth     int
	serial    int
}

// candidate is a group's best route under some schedule.
type candidate struct {
	moves []move
	cost  cost
	// rough says that it is the best only in the leading measures.
	rough bool
}

// Limits on a search's work.
const (
	// freeWork is done whatever the budget, so that an easy group is always decided.
	freeWork = 1000
	// thoroughWork bounds the search for the very best of the routes that tie in the
	// coarse measures, whose number is exponential in that of entangled subscriptions.
	thoroughWork = 4000
	// approvalWork likewise bounds the search for the fewest approvals.
	approvalWork = 100_000
)

// cheapest returns the best route that begins with the schedule.
func (s *simulator) cheapest(ctx context.Context, start progress, begins schedule) (*candidate, error) {
	straight := begins.straight(s.lastVersion())
	course, obstacle, err := s.replay(ctx, start, straight)
	if err != nil {
		return nil, err
	}
	if obstacle == nil {
		c := &candidate{moves: straight}
		for i, to := range course[1:] {
			c.cost = c.cost.plus(effectCost(course[i], to))
		}
		return c, nil
	}
	search := &search{simulator: s, start: start, schedule: begins, expanded: map[nodeID]bool{}, queue: queue{exact: measures}}
	if len(start.request.Subscriptions) > 1 {
		search.estimator = &estimator{s, begins, &cost{}, map[spot]*cost{}}
		if s.minimal {
			search.approver = &estimator{s, begins, &cost{approvals: 1}, map[spot]*cost{}}
		}
	}
	return search.run(ctx)
}

func (s *search) run(ctx context.Context) (*candidate, error) {
	s.queue.add(&node{progress: s.start, simulated: true})
	for ctx.Err() == nil {
		if s.queue.Len() == 0 || s.work > freeWork && s.budget.Spent() {
			return nil, errUndecided
		}
		n := heap.Pop(&s.queue).(*node)
		switch id := n.identify(); {
		case !n.simulated:
			if err := s.simulate(ctx, n); err != nil {
				return nil, err
			}
		case s.finished(n.progress) && s.schedule.allows(n.done, finish):
			return &candidate{n.moves(), n.spent, s.queue.exact < measures}, nil
		case !s.expanded[id]:
			s.expanded[id] = true
			s.budget.Spend(func(time.Duration) { s.expand(ctx, n) })
		}
	}
	return nil, ctx.Err()
}

func (n *node) identify() nodeID {
	id := nodeID{state: n.progress.id, done: n.done}
	for _, name := range n.progress.givenUp {
		id.givenUp += strconv.Quote(name)
	}
	return id
}

func (s *search) simulate(ctx context.Context, n *node) error {
	from := n.progress
	s.work += max(len(from.request.Subscriptions), 1)
	switch {
	case len(from.request.Subscriptions) <= 1:
	case s.work > approvalWork && s.minimal:
		s.queue.relax(approvals)
	case s.work > thoroughWork:
		s.queue.relax(coarse)
	}
	to, obstacle, err := s.apply(ctx, from, n.move)
	if n.progress = to; err != nil || obstacle != nil || s.expanded[n.identify()] {
		return err
	}
	s.budget.Spend(func(time.Duration) {
		n.spent = n.spent.plus(effectCost(from, to))
		n.simulated, n.bound = true, n.spent.plus(s.estimates(ctx, to, func(*spot) {}, n.done).total())
		s.queue.add(n)
	})
	return nil
}

// estimates has a bound for each subscription of a group, on the cost of the rest of its route.
type estimates []cost

// total adds them up, but for approvals, which all subscriptions share.
func (e estimates) total() (sum cost) {
	var most int64
	for _, c := range e {
		sum, most = sum.plus(c), max(most, c[approvals])
	}
	sum[approvals] = most
	return sum
}

// totalWith is the total if the ith subscription's bound were another.
func (e estimates) totalWith(i int, own cost) cost {
	defer func(was cost) { e[i] = was }(e[i])
	e[i] = own
	return e.total()
}

func (s *search) estimates(ctx context.Context, p progress, edit func(*spot), done int) estimates {
	all := make(estimates, len(p.request.Subscriptions))
	for i, sub := range p.request.Subscriptions {
		if p.serves(sub.Name) {
			at := s.spotOf(p.position, sub, done)
			edit(&at)
			all[i] = s.estimate(ctx, at)
		}
	}
	return all
}

func (s *search) estimate(ctx context.Context, at spot) (least cost) {
	if s.estimator != nil {
		least = s.estimator.from(ctx, at)
	}
	if s.approver != nil {
		least[approvals] = s.approver.from(ctx, at)[approvals]
	}
	return least
}

// expand queues the moves that may follow a node.
func (s *search) expand(ctx context.Context, n *node) {
	p := n.progress
	offer := func(m move, price, remaining cost) {
		next := &node{parent: n, move: m, progress: p, done: n.done, spent: n.spent.plus(price), depth: n.depth + 1}
		if m.kind == upgradeCluster || m.kind == approve {
			next.done = s.schedule.after(n.done)
		}
		next.bound = next.spent.plus(remaining)
		s.queue.add(next)
	}
	r, versionsLeft := s.releases[p.version], s.lastVersion()-p.version
	each := s.estimates(ctx, p, func(*spot) {}, n.done)
	remaining := each.total()
	if versionsLeft > 0 && s.schedule.allows(n.done, upgradeCluster) {
		offer(move{kind: upgradeCluster}, cost{}, s.estimates(ctx, p, func(at *spot) { at.version++ }, s.schedule.after(n.done)).total())
	}
	switch {
	case !s.schedule.allows(n.done, approve):
	case n.done < len(s.schedule):
		offer(move{kind: approve}, cost{}, remaining)
	case p.approval != nil:
		rest := remaining
		rest[approvals] = max(rest[approvals]-1, 0)
		offer(move{kind: approve}, cost{approvals: 1}, rest)
	}
	if versionsLeft > 0 && p.serves("") { // for installed bundles that have no subscription
		offer(move{kind: giveUp}, lossCost(versionsLeft), remaining)
	}
	for i, sub := range p.request.Subscriptions {
		if !p.serves(sub.Name) {
			continue
		}
		for _, c := range s.worthTrying(p, sub) {
			price := switchCost(r.packageOf(sub), c, s.onUnstable[sub.Name]).plus(cost{earliness: int64(versionsLeft)})
			at := s.spotOf(p.position, sub, n.done)
			at.channel = c.Name()
			offer(move{switchChannel, sub.Name, c.Name()}, price, each.totalWith(i, s.estimate(ctx, at)))
		}
		if lost := s.lossAt(p, sub.Name); lost > 0 {
			offer(move{kind: giveUp, subscription: sub.Name}, lossCost(lost), each.totalWith(i, cost{}))
		}
	}
}

// worthTrying returns the channels to which a switch could gain something. Those that never have a way for
// the subscription's bundle serve only to escape an upgrade, and do so alike, so the cheapest stands for all.
func (s *search) worthTrying(p progress, sub resolver.Subscription) []*catalog.Channel {
	r, installed := s.releases[p.version], p.bundleOf(sub.Name)
	others := slices.DeleteFunc(r.channelsOf(sub), func(c *catalog.Channel) bool { return c.Name() == sub.Channel || s.avoids(c) })
	if installed == nil {
		return others
	}
	ways := s.waysFrom(p.version, sub, installed)
	deadEnds := slices.DeleteFunc(slices.Clone(others), func(c *catalog.Channel) bool { return ways[c.Name()] })
	var refuge *catalog.Channel
	if len(deadEnds) > 0 && s.mayUpgrade(p.version, sub, installed) {
		price := func(c *catalog.Channel) cost { return switchCost(r.packageOf(sub), c, s.onUnstable[sub.Name]) }
		refuge = slices.MinFunc(deadEnds, func(a, b *catalog.Channel) int { return price(a).compare(price(b)) })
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

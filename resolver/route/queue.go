package route

import (
	"cmp"
	"container/heap"
	"slices"
)

// queue is a heap of nodes, cheapest first.
type queue struct {
	nodes  []*node
	serial int
	// exact counts the leading measures in which the route is to be the best. Among nodes that tie
	// in those, the furthest comes first, and the moves of one subscription are compared at a time.
	exact int
}

func (q *queue) add(n *node) {
	q.serial++
	n.serial = q.serial
	heap.Push(q, n)
}

// relax gives up exactness beyond some measures.
func (q *queue) relax(exact int) {
	if exact < q.exact {
		q.exact = exact
		heap.Init(q)
	}
}

func (q *queue) Less(i, j int) bool {
	a, b := q.nodes[i], q.nodes[j]
	if order := slices.Compare(a.bound[:q.exact], b.bound[:q.exact]); order != 0 || q.exact == measures {
		return cmp.Or(order, a.serial-b.serial) < 0
	}
	if a.depth != b.depth {
		return a.depth > b.depth
	}
	return cmp.Or(
		slices.Compare(a.bound[:coarse], b.bound[:coarse]), cmp.Compare(a.move.subscription, b.move.subscription),
		a.bound.compare(b.bound), a.serial-b.serial,
	) < 0
}

func (q *queue) Len() int      { return len(q.nodes) }
func (q *queue) Swap(i, j int) { q.nodes[i], q.nodes[j] = q.nodes[j], q.nodes[i] }
func (q *queue) Push(n any)    { q.nodes = append(q.nodes, n.(*node)) }

func (q *queue) Pop() any {
	last := q.nodes[len(q.nodes)-1]
	q.nodes = q.nodes[:len(q.nodes)-1]
	return last
}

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
	// hurried puts the furthest first among nodes that tie in the coarse measures.
	hurried bool
}

func (q *queue) add(n *node) {
	q.serial++
	n.serial = q.serial
	heap.Push(q, n)
}

func (q *queue) hurry() {
	q.hurried = true
	heap.Init(q)
}

func (q *queue) Less(i, j int) bool {
	a, b := q.nodes[i], q.nodes[j]
	if q.hurried {
		if order := cmp.Or(slices.Compare(a.bound[:coarse], b.bound[:coarse]), b.depth-a.depth); order != 0 {
			return order < 0
		}
	}
	return cmp.Or(a.bound.compare(b.bound), a.serial-b.serial) < 0
}

func (q *queue) Len() int      { return len(q.nodes) }
func (q *queue) Swap(i, j int) { q.nodes[i], q.nodes[j] = q.nodes[j], q.nodes[i] }
func (q *queue) Push(n any)    { q.nodes = append(q.nodes, n.(*node)) }

func (q *queue) Pop() any {
	last := q.nodes[len(q.nodes)-1]
	q.nodes = q.nodes[:len(q.nodes)-1]
	return last
}

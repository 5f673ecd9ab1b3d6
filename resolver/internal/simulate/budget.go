package simulate

import (
	"cmp"
	"math"
	"time"
)

const (
	// DefaultBudget is what a budget of zero stands for.
	DefaultBudget = 2 * time.Second
	// NoLimit is the budget that never runs out.
	NoLimit time.Duration = math.MaxInt64
)

// Budget is the time that several resolutions share. It is not safe for concurrent use.
type Budget struct{ left time.Duration }

// NewBudget takes a request's budget, where zero means the default.
func NewBudget(total time.Duration) *Budget { return &Budget{cmp.Or(total, DefaultBudget)} }

// Left returns what remains. It is never zero, so that it can be a request's budget.
func (b *Budget) Left() time.Duration { return max(b.left, 1) }

// Spent reports whether nothing remains.
func (b *Budget) Spent() bool { return b.left <= 1 }

// Spend gives work what remains, and deducts the time that it takes.
func (b *Budget) Spend(work func(left time.Duration)) {
	if b.left == NoLimit {
		work(NoLimit)
		return
	}
	start := time.Now()
	work(b.Left())
	b.left = b.Left() - time.Since(start)
}

// Deduct charges time that was spent under a share of the budget.
func (b *Budget) Deduct(spent time.Duration) {
	if b.left != NoLimit {
		b.left = b.Left() - spent
	}
}

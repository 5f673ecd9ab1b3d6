package audit

import (
	"cmp"
	"context"
	"time"

	"github.com/bulkhead/bulkhead/resolver"
	"github.com/bulkhead/bulkhead/resolver/internal/simulate"
)

// allowance shares one budget among many resolutions. Each has a thousandth of it
// for nothing, so that easy users are never charged, nor starved by a hard one.
type allowance struct{ left, free time.Duration }

func newAllowance(budget time.Duration) *allowance {
	budget = cmp.Or(budget, simulate.DefaultBudget)
	return &allowance{left: budget, free: max(budget/1000, 1)}
}

func (a *allowance) resolve(ctx context.Context, request resolver.Request) (*resolver.Result, error) {
	defer a.charge(time.Now())
	request.Budget = max(a.left, a.free)
	return resolver.Resolve(ctx, request)
}

func (a *allowance) explain(ctx context.Context, request resolver.Request) (*resolver.Explanation, error) {
	defer a.charge(time.Now())
	request.Budget = max(a.left, a.free)
	return resolver.Explain(ctx, request, userSubscription)
}

func (a *allowance) charge(start time.Time) { a.left -= max(time.Since(start)-a.free, 0) }

package catalog

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/bulkhead/bulkhead/catalog/internal/memo"
)

// FetchPause is how long [Snapshot.Describe] and [Snapshot.Manifests] remember a
// failure. Until it is over they fail at once, with the same error.
const FetchPause = 30 * time.Second

// fetcher goes back to a snapshot's source for what the snapshot leaves out.
type fetcher struct {
	describe  func(context.Context, []*Bundle) ([]BundleSpec, error)
	manifests func(context.Context, *Bundle, Position) ([][]byte, error)
	limits    Limits
	timeout   time.Duration

	turn     chan struct{}          // held during a call; unlike a mutex, it can be given up on
	failures memo.Failures[*Bundle] // under nil, that of the source as a whole
	recent   memo.Manifests[*Bundle]
}

func (b *Builder) newFetcher() *fetcher {
	return &fetcher{
		describe: b.Describe, manifests: b.Manifests, limits: b.Limits.WithDefaults(),
		timeout: cmp.Or(b.FetchTimeout, 15*time.Second), turn: make(chan struct{}, 1),
	}
}

// takeTurn waits until no other call to the source is under way. Unless it fails,
// the caller must call endTurn.
func (f *fetcher) takeTurn(ctx context.Context) error {
	select {
	case f.turn <- struct{}{}:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (f *fetcher) endTurn() { <-f.turn }

// paused returns the recent failure of the bundle or of the whole source, if there is one.
func (f *fetcher) paused(b *Bundle) error { return cmp.Or(f.failures.Get(b), f.failures.Get(nil)) }

// ask makes one call to the source, under the timeout. Blamed says that it failed,
// and not because the caller gave up.
func (f *fetcher) ask(ctx context.Context, call func(context.Context) error) (blamed bool, err error) {
	bounded, cancel := context.WithTimeout(ctx, f.timeout)
	defer cancel()
	switch err := call(bounded); {
	case err == nil:
		return false, nil
	case ctx.Err() != nil:
		return false, ctx.Err()
	case expired(ctx):
		return false, context.DeadlineExceeded
	case expired(bounded):
		return true, &Error{Reason: ReasonTimeout, Err: fmt.Errorf("the catalog did not answer within %v", f.timeout)}
	default:
		return true, err
	}
}

// expired does not wait for ctx to notice its deadline: a server that was told of it may be first.
func expired(ctx context.Context) bool {
	deadline, set := ctx.Deadline()
	return set && !time.Now().Before(deadline)
}

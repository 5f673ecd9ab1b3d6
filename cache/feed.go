package cache

import (
	"context"
	"time"

	"github.com/bulkhead/bulkhead/catalog"
)

// feed fetches one source, for one entry or for all that share a location. It
// runs until its last member leaves.
type feed struct {
	source              catalog.Source
	founder             catalog.ID // the catalog that was declared with source
	refresh, reschedule chan struct{}
	cancel              context.CancelFunc

	// The rest is guarded by Cache.mu.
	members  map[*entry]bool
	asking   map[*entry]bool // refreshed since the latest fetch began
	fetching bool            // a fetch has begun, and its outcome is yet to be delivered
	overdue  error           // the outcome of a fetch whose source has not returned
}

// join gives a new entry its feed. The caller holds c.mu.
func (c *Cache) join(e *entry, source catalog.Source) {
	f := c.shared[e.declared.Location]
	if f == nil || !e.declared.Shared {
		f = c.startFeed(e, source)
	}
	e.feed, f.members[e] = f, true
	if f.overdue != nil {
		c.record(e, outcome{err: f.overdue})
	}
	if !f.fetching {
		signal(f.refresh)
	}
}

func (c *Cache) startFeed(founder *entry, source catalog.Source) *feed {
	ctx, cancel := context.WithCancel(context.Background())
	f := &feed{
		source: source, founder: founder.id, cancel: cancel,
		refresh: make(chan struct{}, 1), reschedule: make(chan struct{}, 1),
		members: map[*entry]bool{}, asking: map[*entry]bool{},
	}
	if founder.declared.Shared {
		c.shared[founder.declared.Location] = f
	}
	c.workers.Go(func() { c.keepFresh(ctx, f) })
	return f
}

// leave ends all changes to an entry. The caller holds c.mu.
func (c *Cache) leave(e *entry) {
	f := e.feed
	delete(f.members, e)
	delete(f.asking, e)
	e.stopExpiry()
	e.settle()
	if len(f.members) > 0 {
		signal(f.reschedule)
		return
	}
	f.cancel()
	if e.declared.Shared {
		delete(c.shared, e.declared.Location)
	}
}

// pollInterval returns the shortest that a member has, or zero.
func (c *Cache) pollInterval(f *feed) (shortest time.Duration) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for e := range f.members {
		if interval := e.declared.PollInterval; interval > 0 {
			shortest = min(interval, positiveOr(shortest, interval))
		}
	}
	return shortest
}

// begin notes the start of a fetch, which answers every refresh so far.
func (c *Cache) begin(f *feed) (asked map[*entry]bool, timeout time.Duration) {
	c.mu.Lock()
	defer c.mu.Unlock()
	select {
	case <-f.refresh:
	default:
	}
	for e := range f.members {
		timeout = max(timeout, positiveOr(e.declared.Timeout, c.options.Timeout))
	}
	asked = f.asking
	f.asking, f.fetching = map[*entry]bool{}, true
	return asked, timeout
}

// deliver records an outcome for each member that would have fetched by itself.
// So one that is neither polled nor refreshed keeps what it has loaded.
func (c *Cache) deliver(f *feed, o outcome, asked map[*entry]bool) (changed []*entry) {
	c.mu.Lock()
	defer c.mu.Unlock()
	f.fetching = false
	if o.err == nil {
		o.snapshot = f.held(o.snapshot)
	}
	for e := range f.members {
		due := asked[e] || e.err != nil || e.declared.PollInterval > 0
		if due && c.record(e, o) {
			changed = append(changed, e)
		}
	}
	return changed
}

// setOverdue gives the catalogs that join a feed this failure, unless it is nil,
// so that they do not wait for a source that may never return.
func (c *Cache) setOverdue(f *feed, failure error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	f.overdue = failure
}

// held returns a member's snapshot of the same content, or else the fresh one.
func (f *feed) held(fresh *catalog.Snapshot) *catalog.Snapshot {
	for e := range f.members {
		if e.snapshot != nil && e.snapshot.Digest() == fresh.Digest() {
			return e.snapshot
		}
	}
	return fresh
}

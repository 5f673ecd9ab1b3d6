package cache

import (
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"github.com/bulkhead/bulkhead/catalog"
)

// entry is one catalog under one UID and location. A catalog that is created
// again gets a new entry, so a late fetch has nowhere to put its result.
type entry struct {
	id      catalog.ID
	status  atomic.Pointer[status]
	settled chan struct{} // closed once its first load has ended, or never will
	settle  func()

	// The rest is guarded by Cache.mu.
	feed                     *feed
	declared                 Declaration
	snapshot                 *catalog.Snapshot // the last good one, while it may be served
	err                      error             // the first of those that tell of the present fault
	latestErr                error             // of the last attempt
	lastAttempt, lastSuccess time.Time
	expiry                   *time.Timer // of a stale snapshot
}

// status is what readers see of an entry. It is immutable.
type status struct {
	view   catalog.View
	health Health
}

func newEntry(d Declaration) *entry {
	e := &entry{
		id: d.ID, settled: make(chan struct{}),
		err: &catalog.Error{Reason: catalog.ReasonLoading, Err: errors.New("its first load has not finished")},
	}
	e.settle = sync.OnceFunc(func() { close(e.settled) })
	e.declare(d)
	e.status.Store(e.statusAfter(Health{}))
	return e
}

func (e *entry) declare(d Declaration) {
	d.Source = nil // the feed has the one that counts
	e.declared = d
}

func (e *entry) statusAfter(before Health) *status {
	view := catalog.View{ID: e.id, Priority: e.declared.Priority, Snapshot: e.snapshot, Err: e.err, Stale: e.err != nil && e.snapshot != nil}
	health := assess(view)
	health.UID, health.LastAttempt, health.LastSuccess = e.declared.UID, e.lastAttempt, e.lastSuccess
	health.follow(before)
	return &status{view, health}
}

func (e *entry) stopExpiry() {
	if e.expiry != nil {
		e.expiry.Stop()
	}
}

// publish shows readers the entry as it is now, and announces any change. It
// drops a stale snapshot that is too old, or arranges to. The caller holds c.mu.
func (c *Cache) publish(e *entry) (changed bool) {
	if e.stopExpiry(); e.err != nil && e.snapshot != nil {
		if age := time.Since(e.lastSuccess); age < c.options.MaxStale {
			e.expiry = time.AfterFunc(c.options.MaxStale-age, func() { c.expire(e) })
		} else {
			e.snapshot = nil
		}
	}
	before := e.status.Load()
	after := e.statusAfter(before.health)
	e.status.Store(after)
	if changed = after.health.differs(before.health) || after.view.Priority != before.view.Priority; changed {
		c.announce(e.id)
	}
	return changed
}

func (c *Cache) expire(e *entry) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if e.feed.members[e] {
		c.publish(e)
	}
}

// record publishes the outcome of a fetch. The caller holds c.mu.
func (c *Cache) record(e *entry, o outcome) (changed bool) {
	e.lastAttempt = time.Now()
	if o.err == nil {
		e.snapshot, e.err, e.lastSuccess = o.snapshot, nil, e.lastAttempt
	} else if !sameFailure(e.err, e.latestErr, o.err) {
		e.err = o.err
	}
	e.latestErr = o.err
	changed = c.publish(e)
	e.settle()
	return changed
}

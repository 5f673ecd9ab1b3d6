package cache

import (
	"context"
	"errors"
	"sync/atomic"
	"time"

	"github.com/bulkhead/bulkhead/catalog"
)

// entry is one catalog under one UID and location. A catalog that is created
// again gets a new entry, so a late fetch has nowhere to put its result.
type entry struct {
	id                  catalog.ID
	status              atomic.Pointer[status]
	refresh, reschedule chan struct{}
	cancel              context.CancelFunc

	// The rest is guarded by Cache.mu.
	declared                 Declaration
	snapshot                 *catalog.Snapshot // the last good one, while it may be served
	err                      error
	lastAttempt, lastSuccess time.Time
	expiry                   *time.Timer // of a stale snapshot
	retired                  bool
}

// status is what readers see of an entry. It is immutable.
type status struct {
	view   catalog.View
	health Health
}

func newEntry(d Declaration, cancel context.CancelFunc) *entry {
	e := &entry{
		id: d.ID, declared: d, cancel: cancel,
		refresh: make(chan struct{}, 1), reschedule: make(chan struct{}, 1),
		err: &catalog.Error{Reason: catalog.ReasonLoading, Err: errors.New("its first load has not finished")},
	}
	e.status.Store(e.statusAfter(Health{}))
	return e
}

func (e *entry) statusAfter(before Health) *status {
	view := catalog.View{ID: e.id, Priority: e.declared.Priority, Snapshot: e.snapshot, Err: e.err, Stale: e.err != nil && e.snapshot != nil}
	health := assess(view)
	health.UID, health.LastAttempt, health.LastSuccess = e.declared.UID, e.lastAttempt, e.lastSuccess
	health.follow(before)
	return &status{view, health}
}

func (e *entry) retire() {
	e.retired = true
	e.cancel()
	e.stopExpiry()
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
	if !e.retired {
		c.publish(e)
	}
}

// record publishes the outcome of a fetch, unless the entry has been retired.
func (c *Cache) record(e *entry, o outcome) (changed bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if e.retired {
		return false
	}
	if e.err, e.lastAttempt = o.err, time.Now(); o.err == nil {
		e.lastSuccess = e.lastAttempt
		if e.snapshot == nil || e.snapshot.Digest() != o.snapshot.Digest() {
			e.snapshot = o.snapshot
		}
	}
	changed = c.publish(e)
	c.endLoading(e)
	return changed
}

func (c *Cache) declaration(e *entry) Declaration {
	c.mu.Lock()
	defer c.mu.Unlock()
	return e.declared
}

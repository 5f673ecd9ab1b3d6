package cache

import (
	"context"
	"slices"

	"github.com/bulkhead/bulkhead/catalog"
)

type subscriber struct {
	changes chan []catalog.ID // holds the one batch not yet received
	stop    func() bool       // stops watching the subscriber's context
}

// Subscribe returns a channel of the IDs of catalogs that change from now on:
// that are declared or removed, or whose content, priority or health, apart from
// its times, is new. Each batch is sorted, and a change can be read by the time
// it is received.
//
// While the receiver is busy, changes merge into one batch, so it delays nothing
// and misses no ID. The channel is closed when ctx ends or the cache is closed.
func (c *Cache) Subscribe(ctx context.Context) <-chan []catalog.ID {
	c.mu.Lock()
	defer c.mu.Unlock()
	s := &subscriber{changes: make(chan []catalog.ID, 1)}
	if c.isClosed() {
		close(s.changes)
		return s.changes
	}
	c.subscribers[s] = true
	s.stop = context.AfterFunc(ctx, func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.unsubscribe(s)
	})
	return s.changes
}

// unsubscribe does nothing the second time. The caller holds c.mu.
func (c *Cache) unsubscribe(s *subscriber) {
	if c.subscribers[s] {
		delete(c.subscribers, s)
		s.stop()
		close(s.changes)
	}
}

// announce adds id to each subscriber's batch. The caller holds c.mu, so no one
// else sends, and the send cannot block.
func (c *Cache) announce(id catalog.ID) {
	for s := range c.subscribers {
		var batch []catalog.ID
		select {
		case batch = <-s.changes:
		default:
		}
		if i, found := slices.BinarySearchFunc(batch, id, catalog.ID.Compare); !found {
			batch = slices.Insert(batch, i, id)
		}
		s.changes <- batch
	}
}

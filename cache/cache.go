// Package cache keeps declared catalogs fresh, tracks their health and announces
// when they change.
//
// Each catalog is fetched on its own, so one that hangs or fails delays no
// other, and reading the cache never waits for a fetch. This module's network
// and ConfigMap sources take turns to parse, and hold no turn while they wait.
package cache

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"slices"
	"sync"
	"time"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/internal/turn"
)

// Options configure a Cache. A duration that is not positive takes its default.
type Options struct {
	// Timeout bounds one fetch, unless the catalog declares its own. Default: 2m.
	Timeout time.Duration
	// MinBackoff is the delay before a failed fetch is retried. It doubles with
	// each further failure, up to MaxBackoff, and is then varied at random by up
	// to a fifth. Defaults: 1s and 1m.
	MinBackoff, MaxBackoff time.Duration
	// MaxStale lets a failed catalog serve its last good snapshot, marked Stale,
	// until this long after its last successful fetch. It should be longer than
	// the poll interval. By default a failed catalog serves nothing.
	MaxStale time.Duration
	// Logger is told when a fetch changes a catalog, and when a source panics.
	// By default nothing is logged.
	Logger *slog.Logger
}

// Declaration tells a Cache about a catalog.
type Declaration struct {
	ID catalog.ID
	// UID and Location complete the catalog's identity: if either changes, it is
	// a new catalog. They are only compared, and Location is never printed. Put
	// in Location whatever Source depends on.
	UID, Location string
	// Shared promises that Location stands for all that Source depends on, its
	// credentials included. Shared catalogs of equal Location are fetched together,
	// with the Source of the first, the shortest PollInterval and the longest
	// Timeout, and hold one snapshot. One that is new joins the fetch under way,
	// or starts one. A change of Shared makes a new catalog too.
	Shared bool
	// Priority is passed on to the catalog's views.
	Priority int
	// Source reads the content. If it is nil, the catalog fails with
	// catalog.ReasonNoLocation.
	Source catalog.Source
	// PollInterval is the time from the end of one fetch to the start of the next,
	// unless a retry is due sooner. If it is not positive, a catalog that has
	// loaded is fetched again only on [Cache.Refresh].
	PollInterval time.Duration
	// Timeout, if positive, overrides Options.Timeout.
	Timeout time.Duration
}

// Cache holds the latest content of some catalogs. Make one with [New]. Its
// methods are safe for concurrent use.
type Cache struct {
	options Options
	closed  chan struct{}
	workers sync.WaitGroup
	parsing turn.Gate

	// mu orders all changes. Readers do not take it, and nothing waits under it.
	mu          sync.Mutex
	table       table
	shared      map[string]*feed // by location
	subscribers map[*subscriber]bool
}

// New returns an empty Cache. Call Close when done with it.
func New(options Options) *Cache {
	options.Timeout = positiveOr(options.Timeout, 2*time.Minute)
	options.MaxBackoff = positiveOr(options.MaxBackoff, max(time.Minute, options.MinBackoff))
	options.MinBackoff = min(positiveOr(options.MinBackoff, time.Second), options.MaxBackoff)
	options.Logger = cmp.Or(options.Logger, slog.New(slog.DiscardHandler))
	const parsers = 4 // each may use every core
	return &Cache{
		options: options, closed: make(chan struct{}), parsing: turn.NewGate(parsers),
		shared: map[string]*feed{}, subscribers: map[*subscriber]bool{},
	}
}

func positiveOr(d, otherwise time.Duration) time.Duration {
	if d > 0 {
		return d
	}
	return otherwise
}

// Set declares a catalog, and starts to load it if it is new.
//
// If the ID is already declared with the same UID and Location, the catalog
// keeps its Source and content, and takes only the new Priority, PollInterval
// and Timeout. Otherwise, once Set returns, nothing that was or is still being
// fetched under that ID is ever served.
func (c *Cache) Set(d Declaration) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.isClosed() {
		return
	}
	old := c.table.get(d.ID)
	if old != nil && old.declared.UID == d.UID && old.declared.Location == d.Location && old.declared.Shared == d.Shared {
		if d.PollInterval != old.declared.PollInterval {
			signal(old.feed.reschedule)
		}
		old.declare(d)
		c.publish(old)
		return
	}
	e := newEntry(d)
	c.table.put(e)
	if old != nil {
		c.leave(old)
	}
	c.join(e, d.Source)
	c.announce(d.ID)
}

// Remove forgets a catalog, if it is declared, and cancels a fetch that no other shares.
func (c *Cache) Remove(id catalog.ID) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if e := c.table.get(id); e != nil && !c.isClosed() {
		c.table.delete(id)
		c.leave(e)
		c.announce(id)
	}
}

// Refresh has a catalog fetched now or, if a fetch is under way, once more after
// it. It does not wait, and does nothing if the catalog is not declared.
func (c *Cache) Refresh(id catalog.ID) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if e := c.table.get(id); e != nil {
		e.feed.asking[e] = true
		signal(e.feed.refresh)
	}
}

// Views returns the catalogs of the namespaces, or all if none is named, sorted
// by ID. It takes no lock and never waits: a catalog on its first load has an
// Err with catalog.ReasonLoading. The caller owns the slice.
func (c *Cache) Views(namespaces ...string) []catalog.View {
	entries := c.table.list(namespaces)
	views := make([]catalog.View, len(entries))
	for i, e := range entries {
		views[i] = e.status.Load().view
	}
	return views
}

// Health returns a catalog's health, and whether it is declared. It never waits.
func (c *Cache) Health(id catalog.ID) (Health, bool) {
	e := c.table.get(id)
	if e == nil {
		return Health{}, false
	}
	return e.status.Load().health.clone(), true
}

// Wait returns nil once no catalog is on its first load; one that has failed
// has finished it. It returns an error if ctx ends or the cache is closed first.
func (c *Cache) Wait(ctx context.Context) error { return c.WaitFor(ctx) }

// WaitFor is like [Cache.Wait], for the catalogs that [Cache.Views] returns for
// the namespaces.
func (c *Cache) WaitFor(ctx context.Context, namespaces ...string) error {
	for {
		loading := slices.DeleteFunc(c.table.list(namespaces), func(e *entry) bool { return !e.status.Load().health.LastAttempt.IsZero() })
		if len(loading) == 0 {
			return nil
		}
		for _, e := range loading {
			select {
			case <-e.settled:
			case <-ctx.Done():
				return ctx.Err()
			}
			if c.isClosed() {
				return errors.New("the cache was closed while catalogs were loading")
			}
		}
	}
}

// Close cancels all fetches, ends all subscriptions and waits for the sources to
// return. It abandons, after five seconds, any that ignores its context.
// Afterwards the cache can be read, but never changes. Close may be called again.
func (c *Cache) Close() {
	c.mu.Lock()
	if !c.isClosed() {
		close(c.closed)
		for _, e := range c.table.list(nil) {
			c.leave(e)
		}
		for s := range c.subscribers {
			c.unsubscribe(s)
		}
	}
	c.mu.Unlock()
	c.workers.Wait()
}

func (c *Cache) isClosed() bool {
	select {
	case <-c.closed:
		return true
	default:
		return false
	}
}

// signal leaves a token in a channel of capacity one.
func signal(tokens chan<- struct{}) {
	select {
	case tokens <- struct{}{}:
	default:
	}
}

package cache

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"runtime/debug"
	"time"

	"github.com/cenkalti/backoff/v5"

	"github.com/bulkhead/bulkhead/catalog"
)

// abandonAfter is how long a source that nothing needs any more is waited for.
const abandonAfter = 5 * time.Second

// outcome has either a snapshot or a *catalog.Error.
type outcome struct {
	snapshot *catalog.Snapshot
	err      error
}

func failed(reason catalog.Reason, cause error) outcome {
	return outcome{err: &catalog.Error{Reason: reason, Err: cause}}
}

// keepFresh runs a feed, one fetch at a time, until ctx ends.
func (c *Cache) keepFresh(ctx context.Context, f *feed) {
	retries := backoff.ExponentialBackOff{InitialInterval: c.options.MinBackoff, MaxInterval: c.options.MaxBackoff, Multiplier: 2, RandomizationFactor: 0.2}
	for ctx.Err() == nil {
		var retry <-chan time.Time
		if c.fetch(ctx, f) {
			retries.Reset()
		} else {
			retry = time.After(retries.NextBackOff())
		}
		c.rest(ctx, f, retry)
	}
}

// rest returns when the next fetch is due, or ctx ends.
func (c *Cache) rest(ctx context.Context, f *feed, retry <-chan time.Time) {
	since := time.Now()
	for {
		var poll <-chan time.Time
		if interval := c.pollInterval(f); interval > 0 {
			poll = time.After(interval - time.Since(since))
		}
		select {
		case <-f.reschedule:
			continue
		case <-f.refresh:
		case <-poll:
		case <-retry:
		case <-ctx.Done():
		}
		return
	}
}

// fetch reads a feed's source, and delivers the outcome by its deadline. It
// returns only when the source has, or has been abandoned after ctx ended.
func (c *Cache) fetch(ctx context.Context, f *feed) (succeeded bool) {
	asked, timeout := c.begin(f)
	readCtx, cancel := context.WithTimeout(c.parsing.Attach(ctx), timeout)
	defer cancel()
	returned := make(chan struct{})
	var read outcome
	go func() {
		defer close(returned)
		c.read(readCtx, f, &read)
	}()

	o := failed(catalog.ReasonTimeout, fmt.Errorf("it was not read within %v: %w", timeout, context.DeadlineExceeded))
	select {
	case <-returned:
		if readCtx.Err() == nil { // otherwise the message would depend on who noticed first
			o = read
		}
	case <-readCtx.Done():
		c.setOverdue(f, o.err)
		defer c.setOverdue(f, nil)
	}
	for _, e := range c.deliver(f, o, asked) {
		c.log(ctx, e)
	}

	select {
	case <-returned:
	case <-ctx.Done():
		select {
		case <-returned:
		case <-time.After(abandonAfter):
		}
	}
	return o.err == nil
}

// read calls the source, and sets o however the call ends.
func (c *Cache) read(ctx context.Context, f *feed, o *outcome) {
	if f.source == nil {
		*o = failed(catalog.ReasonNoLocation, errors.New("it is declared without a source"))
		return
	}
	*o = failed(catalog.ReasonUnreachable, errors.New("its source returned neither a snapshot nor an error"))
	defer func() {
		if value := recover(); value != nil {
			*o = failed(catalog.ReasonUnreachable, fmt.Errorf("its source panicked: %v", value))
			c.options.Logger.ErrorContext(ctx, "catalog source panicked", "catalog", f.founder.String(), "panic", value, "stack", string(debug.Stack()))
		}
	}()
	switch snapshot, err := f.source.Snapshot(ctx); {
	case err != nil:
		*o = failed(catalog.ReasonOf(err), fmt.Errorf("%w", err)) // worded here, where a panic is caught
	case snapshot != nil:
		snapshot.Digest() // computed once: here, not under the lock
		*o = outcome{snapshot: snapshot}
	}
}

func (c *Cache) log(ctx context.Context, e *entry) {
	health, level := e.status.Load().health, slog.LevelWarn
	if health.State == StateReady {
		level = slog.LevelInfo
	}
	c.options.Logger.Log(ctx, level, "catalog changed", "catalog", e.id.String(),
		"state", health.State, "reason", health.Reason, "message", health.Message, "stale", health.Stale, "digest", health.Digest)
}

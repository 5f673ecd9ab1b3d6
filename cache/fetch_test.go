package cache_test

import (
	"bytes"
	"context"
	"errors"
	"log/slog"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/bulkhead/bulkhead/cache"
	"github.com/bulkhead/bulkhead/catalog"
)

func TestPollAnnouncesOnlyChanges(t *testing.T) {
	withCache(t, cache.Options{}, func(t *testing.T, c *cache.Cache) {
		source, changes := &script{next: serving("cart")}, c.Subscribe(t.Context())
		c.Set(cache.Declaration{ID: shop, Source: source, PollInterval: time.Minute})
		wantChanges(t, changes, shop)
		first := c.Views()[0].Snapshot

		time.Sleep(3 * time.Minute)
		source.wantCalls(t, 4)
		wantChanges(t, changes)
		if h := wantShop(t, c, "cart"); c.Views()[0].Snapshot != first || h.Digest != first.Digest() || !h.LastSuccess.Equal(time.Now()) {
			t.Errorf("want the first snapshot and a success just now; got %+v", h)
		}

		source.set(serving("db"))
		time.Sleep(time.Minute)
		wantChanges(t, changes, shop)
		success := wantShop(t, c, "db").LastSuccess

		source.set(failing)
		time.Sleep(time.Minute)
		wantChanges(t, changes, shop)
		if h := wantShop(t, c, "Unreachable"); !h.LastSuccess.Equal(success) || !h.LastAttempt.Equal(time.Now()) || !errors.Is(c.Views()[0].Err, errDown) {
			t.Errorf("health = %+v", h)
		}
		time.Sleep(time.Hour)
		wantChanges(t, changes)
	})
}

func TestRefreshDuringAFetch(t *testing.T) {
	withCache(t, cache.Options{}, func(t *testing.T, c *cache.Cache) {
		source := &script{next: slow(time.Second, serving("cart"))}
		c.Set(cache.Declaration{ID: shop, Source: source})
		source.wantCalls(t, 1)
		source.set(serving("db"))
		for range 10 {
			c.Refresh(shop)
		}
		source.wantCalls(t, 1)
		time.Sleep(time.Hour)
		source.wantCalls(t, 2)
		wantShop(t, c, "db")
	})
}

func TestBackoff(t *testing.T) {
	withCache(t, cache.Options{MinBackoff: 10 * time.Second, MaxBackoff: 40 * time.Second}, func(t *testing.T, c *cache.Cache) {
		source := &script{next: failing}
		c.Set(cache.Declaration{ID: shop, Source: source})
		time.Sleep(10 * time.Minute)
		calls, delays := source.times(), map[time.Duration]bool{}
		for i := range len(calls) - 1 {
			delay, want := calls[i+1].Sub(calls[i]), 10*time.Second<<min(i, 2)
			if delays[delay] = true; (delay - want).Abs() > want/5 {
				t.Errorf("retry %d came after %v, want about %v", i+1, delay, want)
			}
		}
		if len(delays) < 10 {
			t.Errorf("only %d different delays: there is no jitter", len(delays))
		}

		source.set(serving("cart"))
		time.Sleep(time.Minute)
		wantShop(t, c, "cart")
		source.set(failing)
		before := len(source.times())
		c.Refresh(shop)
		time.Sleep(13 * time.Second)
		source.wantCalls(t, before+2) // the success has reset the delay
	})
}

func TestSourceThatIgnoresItsDeadline(t *testing.T) {
	withCache(t, cache.Options{}, func(t *testing.T, c *cache.Cache) {
		source := &script{next: slow(time.Hour, serving("late"))}
		c.Set(cache.Declaration{ID: shop, Source: source, Timeout: time.Second, PollInterval: time.Minute})
		time.Sleep(time.Second)
		if h := wantShop(t, c, "Timeout"); !strings.Contains(h.Message, "within 1s") {
			t.Errorf("message = %q", h.Message)
		}
		source.set(slow(time.Millisecond, serving("cart")))
		c.Refresh(shop)
		time.Sleep(time.Hour - 2*time.Second)
		source.wantCalls(t, 1)
		time.Sleep(time.Second)
		wantShop(t, c, "Timeout")
		time.Sleep(time.Second)
		wantShop(t, c, "cart")
	})
}

func TestHealthOfEachOutcome(t *testing.T) {
	returning := func(snapshot *catalog.Snapshot, err error) catalog.SourceFunc {
		return func(context.Context) (*catalog.Snapshot, error) { return snapshot, err }
	}
	for want, source := range map[string]catalog.Source{
		`Ready  `: serving("cart"),
		`Degraded InvalidContent package "cart": a`:              serving("cart", "a"),
		`Degraded InvalidContent package "cart": a (and 2 more)`: serving("cart", "c", "b", "a"),
		`Failed TooLarge down`:                                   returning(new(catalog.Snapshot), &catalog.Error{Reason: catalog.ReasonTooLarge, Err: errDown}),
		`Failed NoLocation it is declared without a source`:      nil,
		`Failed Loading its first load has not finished`:         catalog.SourceFunc(hanging),
		`Failed Unreachable its source panicked: boom`: catalog.SourceFunc(func(context.Context) (*catalog.Snapshot, error) {
			panic("boom")
		}),
		`Failed Unreachable its source panicked: runtime error`: returning(nil, (*catalog.Error)(nil)),
		`Failed Unreachable its source returned neither`:        returning(nil, nil),
		`Failed Unreachable its source returned`: catalog.SourceFunc(func(context.Context) (*catalog.Snapshot, error) {
			runtime.Goexit()
			return nil, errDown
		}),
	} {
		withCache(t, cache.Options{}, func(t *testing.T, c *cache.Cache) {
			c.Set(cache.Declaration{ID: shop, Source: source})
			time.Sleep(time.Millisecond)
			h, _ := c.Health(shop)
			if got := string(h.State) + " " + string(h.Reason) + " " + h.Message; !strings.HasPrefix(got, want) {
				t.Errorf("got  %s\nwant %s", got, want)
			}
			if usable := c.Views()[0].Usable(); usable == (h.State == cache.StateFailed) {
				t.Errorf("%s: usable = %t", want, usable)
			}
		})
	}
}

func TestStaleContent(t *testing.T) {
	withCache(t, cache.Options{MaxStale: 10 * time.Minute, Timeout: time.Hour}, func(t *testing.T, c *cache.Cache) {
		source := &script{next: serving("cart")}
		c.Set(cache.Declaration{ID: shop, Source: source, PollInterval: time.Minute})
		wantShop(t, c, "cart")
		source.set(failing)
		time.Sleep(time.Minute)
		wantShop(t, c, "stale cart, Unreachable")

		source.set(hanging) // the content must expire even during a fetch
		changes := c.Subscribe(t.Context())
		time.Sleep(9*time.Minute - time.Nanosecond)
		wantChanges(t, changes)
		time.Sleep(time.Nanosecond)
		wantChanges(t, changes, shop)
		wantShop(t, c, "Unreachable")
	})
}

func TestHistoryOfAFlappingCatalog(t *testing.T) {
	var logged bytes.Buffer
	withCache(t, cache.Options{MaxStale: time.Minute, Logger: slog.New(slog.NewTextHandler(&logged, nil))}, func(t *testing.T, c *cache.Cache) {
		source := &script{next: serving("cart")}
		c.Set(cache.Declaration{ID: shop, Location: "secret", Source: source})
		wantShop(t, c, "cart")
		for range 20 {
			source.set(failing)
			c.Refresh(shop)
			wantShop(t, c, "stale cart, Unreachable")
			source.set(serving("cart"))
			time.Sleep(2 * time.Second)
			wantShop(t, c, "cart")
		}
		time.Sleep(time.Hour) // recovery has called off the expiry
		clear(wantShop(t, c, "cart").History)
		h := wantShop(t, c, "cart")
		if len(h.History) != 10 || h.History[8].Message != "down" || h.History[9].State != cache.StateReady || !h.History[9].Time.Equal(h.LastSuccess) {
			t.Errorf("history = %+v", h.History)
		}
	})
	if log := logged.String(); strings.Count(log, "catalog=olm/shop") != 41 || strings.Contains(log, "secret") {
		t.Errorf("want 41 changes and no location in the log:\n%s", log)
	}
}

package cache_test

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/bulkhead/bulkhead/cache"
	"github.com/bulkhead/bulkhead/catalog"
)

func TestViews(t *testing.T) {
	withCache(t, cache.Options{}, func(t *testing.T, c *cache.Cache) {
		for _, id := range []string{"by", "cx", "bx", "az", "bz", "dx"} {
			c.Set(cache.Declaration{ID: catalog.ID{Namespace: id[:1], Name: id[1:]}, Source: serving("cart")})
		}
		for _, id := range []string{"bz", "dx", "dx", "ba"} {
			c.Remove(catalog.ID{Namespace: id[:1], Name: id[1:]})
		}
		for want, namespaces := range map[string][]string{
			"[a/z b/x b/y c/x]": nil,
			"[b/x b/y c/x]":     {"c", "b", "c", "none"},
			"[]":                {"d"},
		} {
			var ids []catalog.ID
			for _, view := range c.Views(namespaces...) {
				ids = append(ids, view.ID)
			}
			if got := fmt.Sprint(ids); got != want {
				t.Errorf("Views(%q) = %s, want %s", namespaces, got, want)
			}
		}
		if _, declared := c.Health(catalog.ID{Namespace: "d", Name: "x"}); declared {
			t.Error("a removed catalog has health")
		}
	})
}

func TestReadersShareOneFetch(t *testing.T) {
	withCache(t, cache.Options{}, func(t *testing.T, c *cache.Cache) {
		source := &script{next: slow(time.Second, serving("cart"))}
		var readers sync.WaitGroup
		for range 500 {
			readers.Go(func() {
				c.Set(cache.Declaration{ID: shop, Source: source})
				before := describe(c.Views("olm")[0])
				err := c.Wait(t.Context())
				if after := describe(c.Views("olm")[0]); before != "Loading" || err != nil || after != "cart" {
					t.Errorf("got %s, then %v, then %s", before, err, after)
				}
			})
		}
		readers.Wait()
		source.wantCalls(t, 1)
	})
}

func TestHungCatalogsDelayNoOther(t *testing.T) {
	withCache(t, cache.Options{Timeout: time.Minute}, func(t *testing.T, c *cache.Cache) {
		for i := range 1000 {
			c.Set(cache.Declaration{ID: catalog.ID{Namespace: "hung", Name: strconv.Itoa(i)}, Source: catalog.SourceFunc(hanging)})
		}
		start := time.Now()
		c.Set(cache.Declaration{ID: shop, Source: serving("cart")})
		wantShop(t, c, "cart")
		if err := c.Wait(t.Context()); err != nil || time.Since(start) != time.Minute {
			t.Errorf("Wait returned %v after %v, want nil at the deadline", err, time.Since(start))
		}
		for _, view := range c.Views("hung") {
			if describe(view) != "Timeout" || !errors.Is(view.Err, context.DeadlineExceeded) {
				t.Fatalf("%v: %v", view.ID, view.Err)
			}
		}
	})
}

func TestSetAgain(t *testing.T) {
	withCache(t, cache.Options{}, func(t *testing.T, c *cache.Cache) {
		source := &script{next: serving("cart")}
		d := cache.Declaration{ID: shop, UID: "1", Location: "here", Source: source}
		c.Set(d)
		wantShop(t, c, "cart")
		changes := c.Subscribe(t.Context())

		d.Source = serving("other")
		c.Set(d)
		wantChanges(t, changes)

		d.Priority = 7
		c.Set(d)
		wantChanges(t, changes, shop)
		if got := c.Views()[0].Priority; got != 7 {
			t.Errorf("priority = %d", got)
		}

		time.Sleep(time.Minute)
		d.PollInterval = time.Hour
		c.Set(d)
		time.Sleep(58 * time.Minute)
		source.wantCalls(t, 1)
		time.Sleep(time.Minute)
		source.wantCalls(t, 2)

		d.PollInterval = 0
		c.Set(d)
		time.Sleep(24 * time.Hour)
		source.wantCalls(t, 2)
		wantChanges(t, changes)
	})
}

func TestNewIdentityInheritsNothing(t *testing.T) {
	for _, next := range []cache.Declaration{{UID: "2"}, {Location: "elsewhere"}} {
		withCache(t, cache.Options{MaxStale: time.Hour}, func(t *testing.T, c *cache.Cache) {
			c.Set(cache.Declaration{ID: shop, Source: serving("cart")})
			wantShop(t, c, "cart")
			next.ID, next.Source = shop, slow(time.Second, failing)
			c.Set(next)
			wantShop(t, c, "Loading")
			time.Sleep(time.Second)
			if h := wantShop(t, c, "Unreachable"); h.UID != next.UID || !h.LastSuccess.IsZero() || len(h.History) != 2 {
				t.Errorf("health = %+v", h)
			}
		})
	}
}

func TestRecreationNeverServesOldContent(t *testing.T) {
	withCache(t, cache.Options{MaxStale: time.Hour}, func(t *testing.T, c *cache.Cache) {
		var declared, served atomic.Int64 // the latest round whose Set has returned; reads with content
		read := func() {
			oldest := declared.Load()
			for _, view := range c.Views() {
				if view.Snapshot != nil {
					served.Add(1)
					if round, _ := strconv.ParseInt(describe(view), 10, 64); round < oldest {
						t.Errorf("in round %d, got %s", oldest, describe(view))
					}
				}
			}
		}
		ctx, stop := context.WithCancel(t.Context())
		var readers sync.WaitGroup
		for range 4 {
			readers.Go(func() {
				for ; ctx.Err() == nil; time.Sleep(time.Millisecond) {
					read()
				}
			})
		}
		random := rand.New(rand.NewPCG(1, 2))
		pause := func() time.Duration { return time.Duration(random.IntN(5)) * time.Millisecond }
		for round := range int64(1000) {
			uid := strconv.FormatInt(round, 10)
			c.Set(cache.Declaration{ID: shop, UID: uid, Source: slow(pause(), serving(uid))})
			declared.Store(round)
			read()
			time.Sleep(pause())
			if c.Refresh(shop); random.IntN(2) == 0 {
				c.Remove(shop)
				if time.Sleep(pause()); len(c.Views()) > 0 {
					t.Fatalf("round %d is back after its removal", round)
				}
			}
		}
		stop()
		readers.Wait()
		if served.Load() < 1000 {
			t.Errorf("only %d reads found content", served.Load())
		}
	})
}

func TestWait(t *testing.T) {
	withCache(t, cache.Options{Timeout: time.Hour}, func(t *testing.T, c *cache.Cache) {
		if err := c.Wait(t.Context()); err != nil {
			t.Errorf("with no catalog: %v", err)
		}
		hung := cache.Declaration{ID: shop, Source: catalog.SourceFunc(hanging)}
		c.Set(hung)
		time.AfterFunc(time.Second, func() { c.Set(cache.Declaration{ID: shop, UID: "2", Source: hung.Source}) })
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		defer cancel()
		if err := c.Wait(ctx); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("across a re-creation: %v", err)
		}
		start := time.Now()
		time.AfterFunc(time.Second, func() { c.Remove(shop) })
		if err := c.Wait(t.Context()); err != nil || time.Since(start) != time.Second {
			t.Errorf("on removal: %v after %v", err, time.Since(start))
		}
		c.Set(hung)
		time.AfterFunc(time.Second, c.Close)
		if err := c.Wait(t.Context()); err == nil {
			t.Error("on closing: no error")
		}
	})
}

func TestSlowSubscriber(t *testing.T) {
	withCache(t, cache.Options{}, func(t *testing.T, c *cache.Cache) {
		ctx, unsubscribe := context.WithCancel(t.Context())
		idle, prompt := c.Subscribe(ctx), c.Subscribe(t.Context())
		for i := range 100 {
			c.Set(cache.Declaration{ID: shop, UID: strconv.Itoa(i), Source: serving("cart")})
			wantChanges(t, prompt, shop)
		}
		gone := catalog.ID{Namespace: "a", Name: "gone"}
		c.Set(cache.Declaration{ID: gone})
		wantChanges(t, prompt, gone)
		c.Remove(gone)
		wantChanges(t, prompt, gone)
		wantChanges(t, idle, gone, shop)

		unsubscribe()
		if _, open := <-idle; open {
			t.Error("a change arrived after unsubscribing")
		}
	})
}

func TestClose(t *testing.T) {
	withCache(t, cache.Options{}, func(t *testing.T, c *cache.Cache) {
		var cleanedUp atomic.Bool
		source := &script{next: serving("cart")}
		c.Set(cache.Declaration{ID: shop, Source: source})
		wantShop(t, c, "cart")
		source.set(func(ctx context.Context) (*catalog.Snapshot, error) {
			defer cleanedUp.Store(true)
			defer time.Sleep(time.Second)
			return hanging(ctx)
		})
		c.Refresh(shop)
		synctest.Wait()
		changes := c.Subscribe(context.Background())

		if c.Close(); !cleanedUp.Load() {
			t.Error("Close did not wait for the source")
		}
		c.Set(cache.Declaration{ID: shop, UID: "2", Source: source})
		c.Refresh(shop)
		c.Remove(shop)
		wantShop(t, c, "cart")
		source.wantCalls(t, 2)
		for _, changes := range []<-chan []catalog.ID{changes, c.Subscribe(t.Context())} {
			if ids, open := <-changes; open {
				t.Errorf("got changes %v after closing", ids)
			}
		}
	})
}

func TestCloseAbandonsADeafSource(t *testing.T) {
	withCache(t, cache.Options{}, func(t *testing.T, c *cache.Cache) {
		c.Set(cache.Declaration{ID: shop, Source: slow(time.Hour, failing)})
		synctest.Wait()
		start := time.Now()
		if c.Close(); time.Since(start) != 5*time.Second {
			t.Errorf("Close took %v", time.Since(start))
		}
		time.Sleep(time.Hour)
	})
}

func BenchmarkViews(b *testing.B) {
	for _, others := range []int{1, 10_000} {
		b.Run(fmt.Sprintf("namespaces=%d", others), func(b *testing.B) {
			c := cache.New(cache.Options{})
			defer c.Close()
			c.Set(cache.Declaration{ID: shop, Source: serving("cart")})
			for i := range others {
				c.Set(cache.Declaration{ID: catalog.ID{Namespace: strconv.Itoa(i)}, Source: serving("cart")})
			}
			if err := c.Wait(b.Context()); err != nil {
				b.Fatal(err)
			}
			b.ResetTimer()
			b.RunParallel(func(pb *testing.PB) {
				for pb.Next() {
					c.Views("0", "olm")
				}
			})
		})
	}
}

func BenchmarkDeclare5000InOneNamespace(b *testing.B) {
	for b.Loop() {
		c := cache.New(cache.Options{})
		c.Subscribe(b.Context())
		for i := range 5000 {
			c.Set(cache.Declaration{ID: catalog.ID{Namespace: "olm", Name: strconv.Itoa(i)}, Source: serving("cart")})
		}
		if err := c.Wait(b.Context()); err != nil {
			b.Fatal(err)
		}
		c.Close()
	}
}

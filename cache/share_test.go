package cache_test

import (
	"context"
	"errors"
	"io"
	"strconv"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/bulkhead/bulkhead/cache"
	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/internal/turn"
)

func sharing(namespace string, source catalog.Source) cache.Declaration {
	return cache.Declaration{ID: catalog.ID{Namespace: namespace, Name: "shop"}, Location: "here", Shared: true, Source: source}
}

// wantViews lets the cache settle, and checks all of its catalogs in order.
func wantViews(t *testing.T, c *cache.Cache, want string) {
	t.Helper()
	synctest.Wait()
	var got []string
	for _, view := range c.Views() {
		got = append(got, describe(view))
	}
	if strings.Join(got, " ") != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestSharedCatalogsHaveOneFetchAndSnapshot(t *testing.T) {
	withCache(t, cache.Options{}, func(t *testing.T, c *cache.Cache) {
		source := &script{next: slow(time.Second, serving("cart"))}
		for i := range 100 {
			d := sharing(strconv.Itoa(i), source)
			d.Priority, d.PollInterval = i, time.Duration(i+1)*time.Hour
			c.Set(d)
		}
		time.Sleep(time.Minute)
		source.wantCalls(t, 1)
		c.Set(sharing("100", source))
		time.Sleep(time.Minute)
		source.wantCalls(t, 2)
		time.Sleep(time.Hour)
		source.wantCalls(t, 3)
		views := c.Views()
		for _, view := range views {
			if n, _ := strconv.Atoi(view.ID.Namespace); !view.Usable() || view.Snapshot != views[0].Snapshot || view.Priority != n%100 {
				t.Fatalf("got %+v, want its own priority and the snapshot of the first", view)
			}
		}
		c.Remove(views[0].ID)
		time.Sleep(90 * time.Minute)
		source.wantCalls(t, 3)
		time.Sleep(30 * time.Minute)
		source.wantCalls(t, 4)
	})
}

func TestSharingIsOnlyAsDeclared(t *testing.T) {
	withCache(t, cache.Options{}, func(t *testing.T, c *cache.Cache) {
		for _, name := range []string{"a", "b", "c", "d", "e"} {
			d := sharing(name, serving(name))
			d.Shared = name == "b" || name == "d" || name == "e"
			if name == "e" {
				d.Location = "here, with other credentials"
			}
			c.Set(d)
		}
		wantViews(t, c, "a b c b e")
		alone := sharing("d", serving("d"))
		alone.Shared = false
		c.Set(alone)
		wantViews(t, c, "a b c d e")
	})
}

func TestUnpolledSharerKeepsItsContent(t *testing.T) {
	withCache(t, cache.Options{}, func(t *testing.T, c *cache.Cache) {
		source := &script{next: serving("cart")}
		polled, unpolled := sharing("a", source), sharing("b", source)
		polled.PollInterval = time.Minute
		c.Set(polled)
		c.Set(unpolled)
		wantViews(t, c, "cart cart")
		source.set(failing)
		time.Sleep(time.Minute)
		wantViews(t, c, "Unreachable cart")
		source.set(serving("db"))
		time.Sleep(time.Minute)
		wantViews(t, c, "db cart")
		c.Refresh(unpolled.ID)
		wantViews(t, c, "db db")
	})
}

func TestSharedFetchLastsAsLongAsItIsNeeded(t *testing.T) {
	withCache(t, cache.Options{}, func(t *testing.T, c *cache.Cache) {
		cancelled := make(chan struct{})
		a, b := sharing("a", catalog.SourceFunc(func(ctx context.Context) (*catalog.Snapshot, error) {
			defer close(cancelled)
			return hanging(ctx)
		})), sharing("b", nil)
		c.Set(a)
		c.Set(b)
		c.Remove(a.ID)
		time.Sleep(time.Second)
		select {
		case <-cancelled:
			t.Error("the fetch ended with its first catalog")
		default:
		}
		c.Remove(b.ID)
		start := time.Now()
		<-cancelled
		if time.Since(start) != 0 {
			t.Error("the fetch outlasted its last catalog")
		}
		c.Set(sharing("a", serving("db")))
		wantViews(t, c, "db")
	})
}

func TestNewSharerOfAFailedSource(t *testing.T) {
	withCache(t, cache.Options{Timeout: time.Minute, MinBackoff: 24 * time.Hour}, func(t *testing.T, c *cache.Cache) {
		source := &script{next: slow(time.Hour, failing)}
		c.Set(sharing("a", source))
		time.Sleep(2 * time.Minute)
		c.Set(sharing("b", source))
		wantViews(t, c, "Timeout Timeout") // b does not wait for a source that ignores its deadline
		time.Sleep(3 * time.Hour)
		source.set(slow(time.Second, serving("cart")))
		c.Set(sharing("c", source))
		wantViews(t, c, "Timeout Timeout Loading") // c gets an attempt of its own
		time.Sleep(time.Second)
		wantViews(t, c, "cart cart cart")
	})
}

func TestWaitForSomeNamespaces(t *testing.T) {
	withCache(t, cache.Options{}, func(t *testing.T, c *cache.Cache) {
		c.Set(cache.Declaration{ID: shop, Source: slow(time.Second, serving("cart"))})
		c.Set(cache.Declaration{ID: catalog.ID{Namespace: "far"}, Source: catalog.SourceFunc(hanging)})
		start := time.Now()
		if err := c.WaitFor(t.Context(), "olm", "empty"); err != nil || time.Since(start) != time.Second {
			t.Errorf("got %v after %v, want nil after a second", err, time.Since(start))
		}
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		defer cancel()
		if err := c.WaitFor(ctx, "olm", "far"); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("with the hung catalog's namespace: %v", err)
		}
	})
}

func TestParsingIsBoundedAndHungCatalogsHoldNoTurn(t *testing.T) {
	withCache(t, cache.Options{}, func(t *testing.T, c *cache.Cache) {
		stalled := catalog.SourceFunc(func(ctx context.Context) (*catalog.Snapshot, error) {
			silence, w := io.Pipe()
			context.AfterFunc(ctx, func() { _ = w.CloseWithError(ctx.Err()) })
			return nil, turn.Stream(ctx, io.MultiReader(strings.NewReader("{"), silence), func(r io.Reader) error {
				_, err := io.ReadAll(r)
				return err
			})
		})
		parsing := catalog.SourceFunc(func(ctx context.Context) (snapshot *catalog.Snapshot, err error) {
			err = turn.Do(ctx, func() error {
				snapshot, err = slow(time.Second, serving("cart"))(ctx)
				return err
			})
			return snapshot, err
		})
		for i := range 12 {
			c.Set(cache.Declaration{ID: catalog.ID{Namespace: "hung", Name: strconv.Itoa(i)}, Source: stalled})
		}
		synctest.Wait()
		for i := range 12 {
			c.Set(cache.Declaration{ID: catalog.ID{Namespace: "olm", Name: strconv.Itoa(i)}, Source: parsing})
		}
		start := time.Now()
		if err := c.WaitFor(t.Context(), "olm"); err != nil || time.Since(start) != 3*time.Second {
			t.Errorf("got %v after %v, want twelve catalogs parsed four at a time", err, time.Since(start))
		}
	})
}

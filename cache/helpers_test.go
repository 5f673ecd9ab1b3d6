package cache_test

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"go.uber.org/goleak"

	"github.com/bulkhead/bulkhead/cache"
	"github.com/bulkhead/bulkhead/catalog"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

var (
	shop    = catalog.ID{Namespace: "olm", Name: "shop"}
	errDown = errors.New("down")
)

// serving returns a source of one package, which builds a new snapshot each time.
func serving(pkg string, problems ...string) catalog.SourceFunc {
	return func(context.Context) (*catalog.Snapshot, error) {
		var b catalog.Builder
		b.AddPackage(catalog.PackageSpec{Name: pkg, DefaultChannel: "stable"})
		b.AddChannel(catalog.ChannelSpec{Package: pkg, Name: "stable", Entries: []catalog.EntrySpec{{Name: "v1"}}})
		b.AddBundle(catalog.BundleSpec{Package: pkg, Name: "v1", Version: "1.0.0", Manifests: [][]byte{[]byte("{}")}})
		for _, message := range problems {
			b.AddProblem(catalog.Problem{Package: pkg, Message: message})
		}
		return b.Build(), nil
	}
}

func failing(context.Context) (*catalog.Snapshot, error) { return nil, errDown }

func hanging(ctx context.Context) (*catalog.Snapshot, error) {
	<-ctx.Done()
	return nil, ctx.Err()
}

// slow delays a source, whatever becomes of its context.
func slow(delay time.Duration, then catalog.SourceFunc) catalog.SourceFunc {
	return func(ctx context.Context) (*catalog.Snapshot, error) {
		time.Sleep(delay)
		return then(ctx)
	}
}

// script is a source that a test can change, and that notes when it is called.
type script struct {
	mu    sync.Mutex
	next  catalog.SourceFunc
	calls []time.Time
}

func (s *script) Snapshot(ctx context.Context) (*catalog.Snapshot, error) {
	s.mu.Lock()
	next := s.next
	s.calls = append(s.calls, time.Now())
	s.mu.Unlock()
	return next(ctx)
}

func (s *script) set(next catalog.SourceFunc) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.next = next
}

func (s *script) times() []time.Time {
	synctest.Wait()
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.calls
}

func (s *script) wantCalls(t *testing.T, want int) {
	t.Helper()
	if got := len(s.times()); got != want {
		t.Errorf("got %d fetches, want %d", got, want)
	}
}

// withCache runs a test on a fake clock.
func withCache(t *testing.T, options cache.Options, test func(*testing.T, *cache.Cache)) {
	synctest.Test(t, func(t *testing.T) {
		c := cache.New(options)
		defer c.Close()
		test(t, c)
	})
}

// describe gives a view's package, its error's reason, or both if it is stale.
func describe(v catalog.View) string {
	switch {
	case !v.Usable():
		return string(catalog.ReasonOf(v.Err))
	case v.Stale:
		return fmt.Sprintf("stale %s, %s", v.Snapshot.Packages()[0].Name(), catalog.ReasonOf(v.Err))
	default:
		return v.Snapshot.Packages()[0].Name()
	}
}

// wantShop lets the cache settle, checks its one catalog and returns its health.
func wantShop(t *testing.T, c *cache.Cache, want string) cache.Health {
	t.Helper()
	synctest.Wait()
	view := c.Views(shop.Namespace)[0]
	if got := describe(view); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	health, _ := c.Health(shop)
	if (health.State == cache.StateFailed) != (view.Err != nil) || health.Stale != view.Stale || (health.Digest != "") != view.Usable() {
		t.Errorf("health %+v disagrees with view %+v", health, view)
	}
	return health
}

func wantChanges(t *testing.T, changes <-chan []catalog.ID, want ...catalog.ID) {
	t.Helper()
	synctest.Wait()
	var got []catalog.ID
	select {
	case got = <-changes:
	default:
	}
	if fmt.Sprint(got) != fmt.Sprint(want) {
		t.Errorf("got changes %v, want %v", got, want)
	}
}

package cache_test

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"sync/atomic"
	"syscall"
	"testing"
	"testing/synctest"

	"github.com/bulkhead/bulkhead/cache"
	"github.com/bulkhead/bulkhead/catalog"
)

func TestOnlyAnotherFaultIsAChange(t *testing.T) {
	answer := func(status int, words string) error {
		return fmt.Errorf("pulling: %w", &catalog.Error{Reason: catalog.ReasonUnreachable, Status: status, Err: errors.New(words)})
	}
	dial := func(port int, err error) error {
		return &net.OpError{Op: "dial", Net: "tcp", Addr: &net.TCPAddr{Port: port}, Err: err}
	}
	invalid := func(words string) error {
		return &catalog.Error{Reason: catalog.ReasonInvalidContent, Err: errors.New(words)}
	}
	words := errors.New
	for _, test := range []struct {
		attempts []error
		shown    int
	}{
		{[]error{answer(503, "request 9"), answer(503, "request 10"), answer(503, "request 10")}, 0},
		{[]error{dial(1, syscall.ECONNREFUSED), dial(2, syscall.ECONNREFUSED), dial(2, syscall.ECONNREFUSED)}, 0},
		{[]error{words("request 9"), words("request 10"), words("request 11")}, 0},
		{[]error{words("it is blocked"), words("no such login"), words("no such login")}, 2},
		{[]error{answer(503, "later"), answer(401, "never")}, 1},
		{[]error{dial(1, syscall.ECONNREFUSED), dial(1, syscall.EHOSTUNREACH)}, 1},
		{[]error{dial(1, words("reset")), dial(1, &net.DNSError{Err: "no such host"})}, 1},
		{[]error{words("EOF"), &tls.CertificateVerificationError{Err: words("expired")}}, 1},
		{[]error{words("EOF"), invalid("a tab")}, 1},
		{[]error{invalid("v1.yaml: line 3: a tab"), invalid("v1.yaml: line 7: a tab")}, 1},
	} {
		withCache(t, cache.Options{}, func(t *testing.T, c *cache.Cache) {
			var calls atomic.Int32
			c.Set(cache.Declaration{ID: shop, Source: catalog.SourceFunc(func(context.Context) (*catalog.Snapshot, error) {
				return nil, test.attempts[calls.Add(1)-1]
			})})
			synctest.Wait()
			changes := c.Subscribe(t.Context())
			for range test.attempts[1:] {
				c.Refresh(shop)
				synctest.Wait()
			}
			health, _ := c.Health(shop)
			want := test.attempts[test.shown].Error()
			if announced := len(changes) > 0; announced != (test.shown > 0) || health.Message != want || c.Views()[0].Err.Error() != want {
				t.Errorf("%q: announced = %t, and the message is %q", test.attempts, announced, health.Message)
			}
		})
	}
}

func TestMalformedRelatedImageIsHealthy(t *testing.T) {
	withCache(t, cache.Options{}, func(t *testing.T, c *cache.Cache) {
		var b catalog.Builder
		b.AddPackage(catalog.PackageSpec{Name: "cart", DefaultChannel: "stable"})
		b.AddChannel(catalog.ChannelSpec{Package: "cart", Name: "stable", Entries: []catalog.EntrySpec{{Name: "v1"}}})
		b.AddBundle(catalog.BundleSpec{Package: "cart", Name: "v1", Version: "1.0.0", Image: "example.com/cart:v1", RelatedImages: []string{"not an image"}})
		snapshot := b.Build()
		c.Set(cache.Declaration{ID: shop, Source: catalog.SourceFunc(func(context.Context) (*catalog.Snapshot, error) { return snapshot, nil })})
		if h := wantShop(t, c, "cart"); len(snapshot.Problems()) != 1 || h.State != cache.StateReady || h.Message != "" {
			t.Errorf("with the problems %v, the health is %+v", snapshot.Problems(), h)
		}
	})
}

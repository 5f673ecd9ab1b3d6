package cache_test

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/bulkhead/bulkhead/cache"
	"github.com/bulkhead/bulkhead/catalog"
)

func failingWith(reason catalog.Reason, message string) catalog.SourceFunc {
	return func(context.Context) (*catalog.Snapshot, error) {
		return nil, &catalog.Error{Reason: reason, Err: errors.New(message)}
	}
}

func TestOnlyAnotherFaultIsAChange(t *testing.T) {
	for _, test := range []struct {
		first, second string
		reason        catalog.Reason
		changed       bool
	}{
		{first: "503 Service Unavailable: request 9", second: "503 Service Unavailable: request 10"},
		{first: "failed (3f2b8c1e-aaaa-4bcd-9e21-0c1d2e3f4a5b)", second: "failed (b7e0d4aa-1c2d-4f00-8aaa-ffeeddccbbaa)"},
		{first: "<RequestId>KXQWZ</RequestId><HostId>a/b+c==</HostId>", second: "<RequestId>7HJ2M</RequestId><HostId>Zz9+/q==</HostId>"},
		{first: `{"x-request-id":"abcdef"}`, second: `{"x-request-id":"ghijkl"}`},
		{first: "ref QWERTYUIOPASDFGHJKLZXCVBNM", second: "ref QWERTY2IOPASDFGHJKLZXCVBN7"},
		{first: "read tcp 10.0.0.1:40123->10.0.9.2:443: reset", second: "read tcp 10.0.0.1:51->10.0.17.40:443: reset"},
		{first: "dial tcp [fd00::a]:443: timeout", second: "dial tcp [fd00:1::b]:443: timeout"},
		{first: "expired: current time 2031-01-01T09:59:59Z", second: "expired: current time 2031-01-02T10:00:00.25+01:00"},
		{first: "retry after Sun, 31 Aug 2031 23:59:59 GMT", second: "retry after Mon, 01 Sep 2031 00:00:01 GMT"},
		{first: "gave up after 950µs", second: "gave up after 1m2.5s"},
		{first: "status 503", second: "status 401", changed: true},
		{first: "GET /v2/: 503 Service Unavailable", second: "GET /v2/: 401 Unauthorized", changed: true},
		{first: "dial tcp 10.0.0.1:443: connection refused", second: "dial tcp 10.0.0.1:443: no route to host", changed: true},
		{first: "v1.yaml: line 3: a tab", second: "v2.yaml: line 7: a tab", reason: catalog.ReasonInvalidContent, changed: true},
	} {
		withCache(t, cache.Options{}, func(t *testing.T, c *cache.Cache) {
			source := &script{next: failingWith(test.reason, test.first)}
			c.Set(cache.Declaration{ID: shop, Source: source})
			source.wantCalls(t, 1)
			changes := c.Subscribe(t.Context())
			source.set(failingWith(test.reason, test.second))
			time.Sleep(time.Minute)
			source.times()
			want := test.first
			if test.changed {
				want = test.second
			}
			health, _ := c.Health(shop)
			if announced := len(changes) > 0; announced != test.changed || health.Message != want || c.Views()[0].Err.Error() != want {
				t.Errorf("%q, then %q: announced = %t, and the message is %q", test.first, test.second, announced, health.Message)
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

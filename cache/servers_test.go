package cache_test

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"sync"
	"testing"
	"testing/fstest"
	"time"

	"go.uber.org/goleak"

	"github.com/bulkhead/bulkhead/cache"
	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/catalog/catalogd"
	"github.com/bulkhead/bulkhead/catalog/registry"
	"github.com/bulkhead/bulkhead/internal/test/registrytest"
)

const cartFile = `{schema: olm.package, name: cart, defaultChannel: stable}
---
{schema: olm.channel, package: cart, name: stable, entries: [{name: cart.v1}]}
---
{schema: olm.bundle, package: cart, name: cart.v1, image: example.com/cart:v1, properties: [{type: olm.package, value: {packageName: cart, version: 1.0.0}}]}
`

// listen returns the address of a server that hands each connection to handle.
func listen(t *testing.T, handle func(net.Conn)) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	var serving sync.WaitGroup
	serving.Go(func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			serving.Go(func() {
				handle(conn)
				_ = conn.Close()
			})
		}
	})
	t.Cleanup(func() {
		_ = listener.Close()
		serving.Wait()
	})
	return listener.Addr().String()
}

func ignore(conn net.Conn) { _, _ = io.Copy(io.Discard, conn) }

// cutAfter relays a server's first bytes, and then drops the connection.
func cutAfter(size int64, address string) func(net.Conn) {
	return func(client net.Conn) {
		server, err := net.Dial("tcp", address)
		if err != nil {
			return
		}
		go func() {
			_, _ = io.Copy(server, client)
			_ = server.Close()
		}()
		_, _ = io.CopyN(client, server, size)
	}
}

func TestBrokenServersBesideAHealthyOne(t *testing.T) {
	files := fstest.MapFS{"cart.yaml": {Data: []byte(cartFile)}}
	healthy, flapping, refused := registrytest.Serve(t, files), registrytest.Serve(t, files), registrytest.Serve(t, files)
	web := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "<html>") }))
	defer web.Close()
	hung, cut := listen(t, ignore), listen(t, cutAfter(200, healthy.Address))
	refused.Stop()
	listening := goleak.IgnoreCurrent()

	c := cache.New(cache.Options{Timeout: time.Hour, MinBackoff: 10 * time.Millisecond, MaxBackoff: 50 * time.Millisecond})
	defer c.Close()
	changes := c.Subscribe(t.Context())
	want := map[string]string{}
	declare := func(name string, source catalog.Source, timeout time.Duration, outcome string) {
		c.Set(cache.Declaration{ID: catalog.ID{Name: name}, Source: source, Timeout: timeout, PollInterval: 20 * time.Millisecond})
		want[name] = outcome
	}
	await := func() {
		t.Helper()
		for giveUp := time.After(time.Minute); ; {
			got := map[string]string{}
			for _, view := range c.Views() {
				got[view.ID.Name] = describe(view)
			}
			if fmt.Sprint(got) == fmt.Sprint(want) {
				return
			}
			select {
			case <-changes:
			case <-giveUp:
				t.Fatalf("got  %v\nwant %v", got, want)
			}
		}
	}
	declare("hung", registry.Source{Address: hung}, 50*time.Millisecond, "Timeout")
	declare("hung for good", &catalogd.Source{URL: "http://" + hung}, 0, "Loading")
	declare("refused", registry.Source{Address: refused.Address}, 0, "Unreachable")
	declare("cut off", registry.Source{Address: cut}, 0, "Unreachable")
	declare("garbage", &catalogd.Source{URL: web.URL}, 0, "InvalidContent")
	declare("not gRPC", registry.Source{Address: web.Listener.Addr().String()}, 0, "Unreachable")
	declare("flapping", registry.Source{Address: flapping.Address}, 0, "cart")
	declare("healthy", registry.Source{Address: healthy.Address}, 0, "cart")
	await()
	for range 3 {
		flapping.Stop()
		want["flapping"] = "Unreachable"
		await()
		if err := flapping.Start(); err != nil {
			t.Fatal(err)
		}
		want["flapping"] = "cart"
		await()
	}
	if h, _ := c.Health(catalog.ID{Name: "healthy"}); len(h.History) != 2 {
		t.Errorf("the healthy catalog was disturbed: %+v", h.History)
	}

	c.Close()
	flapping.Stop()
	goleak.VerifyNone(t, listening) // an open connection would keep its server's goroutine
}

package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"k8s.io/apimachinery/pkg/util/uuid"

	"github.com/bulkhead/bulkhead/internal/test/clustertest"
)

func TestEvents(t *testing.T) {
	c := newSite(t)
	s := c.Serve(clustertest.Package("cart", 1))
	c.AddCatalog(c.Global, "shop", s)
	c.Subscribe("cart", c.Global, "shop")
	c.Subscribe("carr", c.Global, "shop")
	p := c.start("--poll-interval=200ms")
	c.Await(c.events(c.Local), "cart Normal Install", "carr Warning PackageNotFound")
	c.AddCSV(c.Local, "cart.v1", "", "version: 1.0.0")
	c.Await(c.events(c.Local), "cart Normal UpToDate")

	var before string
	c.writesDuring(func() {
		before = c.events(c.Local)()
		p.Stop()
		c.start("--poll-interval=200ms")
		c.Await(c.events(c.Global), "CatalogReady")
		reads := s.Reads.Load()
		c.Await(func() string { return fmt.Sprint("polled: ", s.Reads.Load() > reads+2) }, "polled: true")
	})
	if after := c.events(c.Local)(); after != before || strings.Count(after, "cart Normal Install") != 1 {
		t.Errorf("want each verdict once, and none again on a restart; got\n%sand then\n%s", before, after)
	}

	s.Stop()
	c.Await(c.events(c.Global), "shop Warning CatalogFailed: Unreachable")
	c.Await(c.events(c.Local), "cart Warning CatalogUnavailable")
	next := c.Serve(clustertest.Package("cart", 2))
	next.Stop()
	next.Address = s.Address
	c.Must(next.Start())
	c.Await(c.events(c.Local), "cart Normal Upgrade")
	c.Await(func() string {
		contents := map[string]bool{}
		for line := range strings.Lines(c.events(c.Global)()) {
			if strings.HasPrefix(line, "shop Normal CatalogReady: serving content") {
				contents[line] = true
			}
		}
		return fmt.Sprint("contents: ", len(contents))
	}, "contents: 2")
}

func TestErrorThatDiffersOnlyInARequestID(t *testing.T) {
	c := newSite(t)
	var refusals atomic.Int64
	registry := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if strings.Contains(r.URL.Path, "/manifests/") {
			refusals.Add(1)
			http.Error(w, fmt.Sprintf(`{"errors": [{"code": "DENIED", "message": "quota exceeded, request ID %s"}]}`, uuid.NewUUID()), http.StatusForbidden)
		}
	}))
	defer registry.Close()
	c.Createf(clustertest.Object, "CatalogSource", c.Global, "shop", "",
		fmt.Sprintf("sourceType: grpc, image: %q, updateStrategy: {registryPoll: {interval: 100ms}}", registry.Listener.Addr().String()+"/shop:v1"))
	c.Subscribe("cart", c.Global, "shop")
	c.start()
	c.Await(c.catalog(c.Global, "shop"), "TRANSIENT_FAILURE", "request ID")
	c.Await(c.subscription("cart"), "ResolutionFailed")
	writes := c.writesDuring(func() {
		before := refusals.Load()
		c.Await(func() string { return fmt.Sprint("refused again: ", refusals.Load() > before+5) }, "true")
	})
	if events := c.events(c.Global)(); len(writes) > 0 || strings.Count(events, "CatalogFailed") != 1 {
		t.Errorf("the same failure caused the writes %v, and the events\n%s", writes, events)
	}
}

func TestStaleContent(t *testing.T) {
	c := newSite(t)
	s := c.Serve(clustertest.Package("cart", 1), clustertest.Package("gauge", 1))
	c.AddCatalog(c.Global, "shop", s)
	c.Subscribe("cart", c.Global, "shop")
	c.start("--max-stale=1h", "--poll-interval=200ms")
	c.Await(c.plans, "<[cart.v1] Automatic Installing>")
	s.Stop()
	c.Await(c.catalog(c.Global, "shop"), "TRANSIENT_FAILURE (Unreachable)")
	c.Subscribe("gauge", c.Global, "shop")
	c.Await(c.plans, "<[cart.v1] Automatic Installing; [gauge.v1] Automatic Installing>")
	c.Await(c.subscription("gauge"), "UpgradePending current=gauge.v1 installed= true=[CatalogSourcesUnhealthy]")
}

func TestHardNamespacesHoldNoWorker(t *testing.T) {
	c := newSite(t)
	c.AddCatalog(c.Global, "shop", c.Serve(clustertest.Pigeonholes(), clustertest.Package("cart", 1)))
	p := c.start("--workers=2", "--budget=500ms")
	easy := c.Local
	var hard []string
	for range 4 {
		c.Local = c.Namespace()
		hard = append(hard, c.Local)
		c.Subscribe("hard", c.Global, "shop")
	}
	for _, c.Local = range hard {
		c.Await(p.Log, "msg=undecided namespace="+c.Local+" pause=")
		c.Await(c.events(c.Local), "hard Warning Undecided")
		c.Await(c.subscription("hard"), "None current= installed= true=[ResolutionFailed]")
	}
	// An easy subscription goes ahead elsewhere, and also beside a hard one that is backing off.
	for _, c.Local = range []string{easy, hard[0]} {
		c.Subscribe("cart", c.Global, "shop")
		c.Await(c.plans, "<[cart.v1] Automatic Installing>")
	}
}

package registry_test

import (
	"context"
	"os"
	"strings"
	"sync/atomic"
	"testing"
	"testing/fstest"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/catalog/registry"
	"github.com/bulkhead/bulkhead/internal/test/registrytest"
	"github.com/bulkhead/bulkhead/internal/test/sourcetest"
)

func TestManifests(t *testing.T) {
	const csv = `{"kind":"ClusterServiceVersion","spec":{"install":{"spec":{"deployments":[]}}}}`
	const metadata = `"properties":[{"type":"olm.csv.metadata","value":{"apiServiceDefinitions":{"owned":[{"kind":"Log"}]}}},`
	content := sourcetest.WithObjects("cart", csv, `{"kind":"Service"}`) + sourcetest.WithObjects("db", csv) + sourcetest.WithObjects("lost", csv) +
		sourcetest.Package("bare") + strings.Replace(sourcetest.Package("log"), `"properties":[`, metadata, 1)
	var fetched atomic.Int32
	server := registrytest.Serve(t, fstest.MapFS{"all.json": {Data: []byte(content)}}, intercepting(func(method, request string) error {
		if strings.HasSuffix(method, "GetBundle") && fetched.Add(1) > 0 && strings.Contains(request, "lost") {
			return status.Error(codes.Internal, "injected")
		}
		return nil
	}))
	s := sourcetest.Read(t, registry.Source{Address: server.Address})
	for range 2 {
		sourcetest.WantManifests(t, s, "lost", nil, "injected")
		sourcetest.WantManifests(t, s, "cart", nil, "["+csv+` {"kind":"Service"}] <nil>`)
		sourcetest.WantManifests(t, s, "db", nil, "["+csv+"] <nil>")
		sourcetest.WantManifests(t, s, "bare", nil, catalog.ErrNoManifests.Error())
		sourcetest.WantManifests(t, s, "log", nil, catalog.ErrNoManifests.Error())
	}
	if fetched.Load() != 5 {
		t.Errorf("five bundles took %d calls", fetched.Load())
	}

	s = sourcetest.Read(t, registry.Source{Address: server.Address})
	if _, err := s.Describe(t.Context(), s.Package("lost").Bundles()...); err == nil {
		t.Error("a bundle that the server refused was described")
	}
	log := s.Package("log").Bundle("log.v1")
	if _, err := s.Describe(t.Context(), log); err != nil || !log.OwnsAPIServices() {
		t.Errorf("got error %v, and owned API services: %t", err, log.OwnsAPIServices())
	}
}

func TestGetBundleHangs(t *testing.T) {
	hang, _ := registrytest.HangingGetBundle()
	server := registrytest.Serve(t, os.DirFS("testdata"), hang)
	calls := 0
	counting := grpc.WithUnaryInterceptor(func(ctx context.Context, method string, request, reply any, conn *grpc.ClientConn, invoke grpc.UnaryInvoker, options ...grpc.CallOption) error {
		if strings.HasSuffix(method, "GetBundle") {
			calls++
		}
		return invoke(ctx, method, request, reply, conn, options...)
	})
	s := sourcetest.Read(t, registry.Source{Address: server.Address, FetchTimeout: 300 * time.Millisecond, DialOptions: []grpc.DialOption{counting}})
	_, first := s.Describe(t.Context(), s.Package("db").Bundle("db.v1.0.0"))
	asked := calls
	_, second := s.Describe(t.Context(), s.Package("cart").Bundles()...)
	_, third := s.Manifests(t.Context(), s.Package("cart").Bundle("cart.v2.0.0"), nil)
	for _, err := range []error{first, second, third} {
		if catalog.ReasonOf(err) != catalog.ReasonTimeout || calls != asked {
			t.Errorf("got %v, after %d further calls", err, calls-asked)
		}
	}
}

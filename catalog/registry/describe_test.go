package registry_test

import (
	"context"
	"fmt"
	"os"
	"strings"
	"sync/atomic"
	"testing"
	"testing/fstest"

	"go.uber.org/goleak"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/catalog/registry"
	"github.com/bulkhead/bulkhead/internal/test/registrytest"
	"github.com/bulkhead/bulkhead/internal/test/sourcetest"
)

const unknownMetadata, cartMetadata = " [] false [] false", "1.30.0 [AllNamespaces] true [example.com/till:v2] true"

func wantMetadata(t *testing.T, b *catalog.Bundle, want string) {
	t.Helper()
	if got := b.MinKubeVersion() + " " + fmt.Sprint(b.InstallModes()) + " " + fmt.Sprint(b.RelatedImages()); got != want {
		t.Errorf("%s has the metadata %q, want %q", b.Name(), got, want)
	}
}

// intercepting lets a test see, and refuse, each unary call.
func intercepting(check func(method, request string) error) grpc.ServerOption {
	return grpc.UnaryInterceptor(func(ctx context.Context, request any, info *grpc.UnaryServerInfo, handle grpc.UnaryHandler) (any, error) {
		if err := check(info.FullMethod, fmt.Sprint(request)); err != nil {
			return nil, err
		}
		return handle(ctx, request)
	})
}

func TestDescribeFetchesOnlyWhatIsAsked(t *testing.T) {
	var fetched atomic.Int32
	server := registrytest.Serve(t, os.DirFS("testdata"), intercepting(func(method, _ string) error {
		if strings.HasSuffix(method, "GetBundle") {
			fetched.Add(1)
		}
		return nil
	}))
	listening := goleak.IgnoreCurrent()
	snapshot := sourcetest.Read(t, registry.Source{Address: server.Address})
	head := snapshot.Package("cart").Bundle("cart.v2.0.0")
	wantMetadata(t, head, unknownMetadata)
	for _, first := range []bool{true, false} {
		if learned, err := snapshot.Describe(t.Context(), head); learned != first || err != nil || fetched.Load() != 1 {
			t.Errorf("got %t and %v after %d calls, want %t after one", learned, err, fetched.Load(), first)
		}
	}
	wantMetadata(t, head, cartMetadata)
	wantMetadata(t, snapshot.Package("db").Bundle("db.v1.0.0"), unknownMetadata)
	goleak.VerifyNone(t, listening)
}

func TestDescribeKeepsWhatItGot(t *testing.T) {
	server := registrytest.Serve(t, os.DirFS("testdata"), intercepting(func(_, request string) error {
		if strings.Contains(request, "cart.v1.0.0") {
			return status.Error(codes.Internal, "injected")
		}
		return nil
	}))
	snapshot := sourcetest.Read(t, registry.Source{Address: server.Address})
	cart := snapshot.Package("cart")
	if learned, err := snapshot.Describe(t.Context(), cart.Bundles()...); !learned || !strings.Contains(fmt.Sprint(err), `getting bundle "cart.v1.0.0"`) {
		t.Errorf("got %t and %v", learned, err)
	}
	wantMetadata(t, cart.Bundle("cart.v1.0.0"), unknownMetadata)
	wantMetadata(t, cart.Bundle("cart.v2.0.0"), cartMetadata)
}

func TestDescribeInventsNothing(t *testing.T) {
	serve := func(content string) *registrytest.Server {
		return registrytest.Serve(t, fstest.MapFS{"cart.json": {Data: []byte(content)}})
	}
	server := serve(sourcetest.Package("cart"))
	describe := func(snapshot *catalog.Snapshot) error {
		b := snapshot.Package("cart").Bundle("cart.v1")
		_, err := snapshot.Describe(t.Context(), b)
		wantMetadata(t, b, unknownMetadata)
		return err
	}
	if err := describe(sourcetest.Read(t, registry.Source{Address: server.Address})); err != nil {
		t.Errorf("a bundle without a CSV: %v", err)
	}

	snapshot := sourcetest.Read(t, registry.Source{Address: server.Address})
	rebuilt := serve(strings.NewReplacer("cart:v1", "cart:rebuilt", `"properties":[`, `"properties":[{"type":"olm.csv.metadata","value":{"minKubeVersion":"1.30.0"}},`).Replace(sourcetest.Package("cart")))
	server.Stop()
	rebuilt.Stop()
	rebuilt.Address = server.Address
	if err := rebuilt.Start(); err != nil {
		t.Fatal(err)
	}
	if err := describe(snapshot); !strings.Contains(fmt.Sprint(err), "has changed since") {
		t.Errorf("another bundle of the same name: %v", err)
	}
}

func TestOneFaultAlwaysReadsTheSame(t *testing.T) {
	server := registrytest.Serve(t, os.DirFS("testdata"), intercepting(func(string, string) error { return status.Error(codes.Internal, "injected") }))
	for range 20 {
		sourcetest.WantFailure(t, registry.Source{Address: server.Address}, catalog.ReasonUnreachable, `getting package "cart"`)
	}
}

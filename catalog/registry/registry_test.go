package registry_test

import (
	"context"
	"encoding/base64"
	"fmt"
	"os"
	"strings"
	"testing"
	"testing/fstest"

	"go.uber.org/goleak"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/catalog/fbc"
	"github.com/bulkhead/bulkhead/catalog/registry"
	"github.com/bulkhead/bulkhead/internal/test/registrytest"
	"github.com/bulkhead/bulkhead/internal/test/sourcetest"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func TestSameContentAsFiles(t *testing.T) {
	files := os.DirFS("testdata")
	s := registry.Source{Address: registrytest.Serve(t, files).Address, FetchMinKubeVersion: true}
	listening := goleak.IgnoreCurrent()
	got, want := sourcetest.WantPackages(t, s, "cart db"), sourcetest.Read(t, fbc.Source{FS: files})
	if got.Digest() != want.Digest() {
		t.Error("the digests differ")
	}
	cart := got.Package("cart")
	head := cart.DefaultChannel().Head()
	if got := fmt.Sprint(head.Requirements()); got != `[db >=1.0.0 <2.0.0 label durable Table (db.example.io/v1) a bundle for which properties.exists(p, p.type == "certified")]` {
		t.Errorf("requirements: %s", got)
	}
	if got := fmt.Sprintln(head.MinKubeVersion(), cart.Deprecation(), cart.Channel("old").Deprecation(), cart.Bundle("cart.v1.0.0").Deprecation()); got != "1.30.0 Use basket. Use stable. It loses orders.\n" {
		t.Errorf("minKubeVersion and deprecations: %s", got)
	}
	goleak.VerifyNone(t, listening)
}

func TestFailedCallFailsTheCatalog(t *testing.T) {
	address := registrytest.Serve(t, os.DirFS("testdata")).Address
	failing := func(call string, code codes.Code) registry.Source {
		intercept := func(ctx context.Context, method string, request, reply any, conn *grpc.ClientConn, invoke grpc.UnaryInvoker, options ...grpc.CallOption) error {
			if strings.HasSuffix(method, call) && strings.Contains(fmt.Sprint(request), "db") {
				return status.Error(code, "injected")
			}
			return invoke(ctx, method, request, reply, conn, options...)
		}
		return registry.Source{Address: address, FetchMinKubeVersion: true, DialOptions: []grpc.DialOption{grpc.WithUnaryInterceptor(intercept)}}
	}
	sourcetest.WantFailure(t, failing("GetPackage", codes.Unknown), catalog.ReasonUnreachable, `getting package "db"`)
	sourcetest.WantFailure(t, failing("GetPackage", codes.ResourceExhausted), catalog.ReasonUnreachable, "injected")
	sourcetest.WantFailure(t, failing("GetPackage", codes.DeadlineExceeded), catalog.ReasonTimeout, `getting package "db"`)

	s := failing("GetBundle", codes.Unknown)
	sourcetest.WantFailure(t, s, catalog.ReasonUnreachable, `getting bundle "db.v1.0.0"`)
	s.FetchMinKubeVersion = false
	if got := sourcetest.Read(t, s).Package("cart").Bundle("cart.v2.0.0").MinKubeVersion(); got != "" {
		t.Errorf("got minKubeVersion %q without asking for it", got)
	}
}

// tamperedStream lets a test decide what becomes of each message sent.
type tamperedStream struct {
	grpc.ServerStream
	send func(grpc.ServerStream, any) error
}

func (s tamperedStream) SendMsg(message any) error { return s.send(s.ServerStream, message) }

func TestIncompleteStream(t *testing.T) {
	for name, test := range map[string]struct {
		call string
		end  error
		text string
	}{
		"cut bundles":    {"ListBundles", status.Error(codes.Unavailable, "cut"), "listing bundles"},
		"cut packages":   {"ListPackages", status.Error(codes.Unavailable, "cut"), "listing packages"},
		"short bundles":  {"ListBundles", nil, `lacks "db.v1.0.0", the head of channel "stable"`},
		"short packages": {"ListPackages", nil, `list of packages is incomplete: it lacks "db"`},
	} {
		t.Run(name, func(t *testing.T) {
			server := registrytest.Serve(t, os.DirFS("testdata"), grpc.StreamInterceptor(
				func(service any, stream grpc.ServerStream, info *grpc.StreamServerInfo, handle grpc.StreamHandler) error {
					return handle(service, tamperedStream{stream, func(stream grpc.ServerStream, message any) error {
						if strings.HasSuffix(info.FullMethod, test.call) && !strings.Contains(fmt.Sprint(message), "cart") {
							return test.end
						}
						return stream.SendMsg(message)
					}})
				}))
			sourcetest.WantFailure(t, registry.Source{Address: server.Address}, catalog.ReasonUnreachable, test.text)
		})
	}
}

func TestLargeInlineBundleAndLimits(t *testing.T) {
	manifest := fmt.Sprintf(`{"apiVersion":"v1","kind":"ConfigMap","data":{"filler":%q}}`, strings.Repeat("x", 4<<20))
	content := strings.Replace(sourcetest.Package("cart"), `"image":"example.com/cart:v1","properties":[`,
		`"properties":[{"type":"deep","value":[[[[1]]]]},{"type":"olm.bundle.object","value":{"data":"`+base64.StdEncoding.EncodeToString([]byte(manifest))+`"}},`, 1)
	s := registry.Source{Address: registrytest.Serve(t, fstest.MapFS{"cart.json": {Data: []byte(content)}}).Address}
	if got := sourcetest.WantPackages(t, s, "cart").Package("cart").Bundle("cart.v1").Manifests(); len(got) != 1 || string(got[0]) != manifest {
		t.Errorf("got %d manifests, want the one that was served", len(got))
	}
	for text, limits := range map[string]catalog.Limits{
		"a message is over the limit of 1000 bytes":  {ObjectBytes: 1000},
		"total size is over the limit of 1000 bytes": {CatalogBytes: 1000},
		"nesting is over the limit of 3 levels":      {Depth: 3},
	} {
		s.Limits = limits
		sourcetest.WantFailure(t, s, catalog.ReasonTooLarge, text)
	}
}

func TestNoServer(t *testing.T) {
	refused, hung := sourcetest.Refused(t), sourcetest.Hung(t)
	sourcetest.WantFailure(t, registry.Source{}, catalog.ReasonNoLocation, "no address")
	sourcetest.WantFailure(t, registry.Source{Address: "me:secret@" + refused}, catalog.ReasonSpecInvalidError, "host:port")
	sourcetest.WantFailure(t, registry.Source{Address: refused}, catalog.ReasonUnreachable, refused+": listing packages")
	sourcetest.WantFailure(t, sourcetest.Hurried(registry.Source{Address: hung}), catalog.ReasonTimeout, hung)
}

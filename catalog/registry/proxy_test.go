package registry_test

import (
	"bufio"
	"io"
	"net"
	"os"
	"sync"
	"testing"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/catalog/registry"
	"github.com/bulkhead/bulkhead/internal/test/registrytest"
	"github.com/bulkhead/bulkhead/internal/test/sourcetest"
)

// socksProxy returns the address of a SOCKS5 proxy that knows one host name.
func socksProxy(t *testing.T, name, backend string) string {
	return sourcetest.Accepting(t, func(conn net.Conn) {
		in := bufio.NewReader(conn)
		counted := func(skip int) string {
			_, _ = in.Discard(skip)
			size, _ := in.ReadByte()
			field := make([]byte, size)
			_, _ = io.ReadFull(in, field)
			return string(field)
		}
		counted(1) // the ways to authenticate
		_, _ = conn.Write([]byte{5, 0})
		if host := counted(4); host != name {
			t.Errorf("the proxy was asked for %q", host)
			return
		}
		_, _ = in.Discard(2) // the port
		onward, err := net.Dial("tcp", backend)
		if err != nil {
			t.Error(err)
			return
		}
		_, _ = conn.Write([]byte{5, 0, 0, 1, 0, 0, 0, 0, 0, 0})
		var answers sync.WaitGroup
		answers.Go(func() { _, _ = io.Copy(conn, onward) })
		_, _ = io.Copy(onward, in)
		_ = onward.Close()
		answers.Wait()
	})
}

func TestProxy(t *testing.T) {
	direct := registrytest.Serve(t, os.DirFS("testdata")).Address
	inCluster := registry.Source{Address: "shop.olm.invalid:50051"}
	t.Setenv("NO_PROXY", "other.invalid")
	t.Setenv("GRPC_PROXY", "socks5://"+socksProxy(t, "shop.olm.invalid", direct))
	snapshot := sourcetest.WantPackages(t, inCluster, "cart db")
	if _, err := snapshot.Describe(t.Context(), snapshot.Package("cart").Bundles()...); err != nil {
		t.Error(err)
	}

	refused := sourcetest.Refused(t)
	t.Setenv("GRPC_PROXY", "socks5://me:secret@"+refused)
	sourcetest.WantFailure(t, inCluster, catalog.ReasonUnreachable, "refused")
	sourcetest.WantPackages(t, registry.Source{Address: direct}, "cart db") // loopback is never proxied

	t.Setenv("GRPC_PROXY", "http://me:secret@"+refused)
	sourcetest.WantFailure(t, inCluster, catalog.ReasonSpecInvalidError, "socks5://host:port")
}

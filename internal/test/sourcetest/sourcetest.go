// Package sourcetest holds what the tests of the catalog sources have in common.
package sourcetest

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/bulkhead/bulkhead/catalog"
)

// Package returns a file-based catalog of one package, as three lines of JSON.
func Package(name string) string {
	return fmt.Sprintf(`{"schema":"olm.package","name":"%[1]s","defaultChannel":"stable"}
{"schema":"olm.channel","package":"%[1]s","name":"stable","entries":[{"name":"%[1]s.v1"}]}
{"schema":"olm.bundle","package":"%[1]s","name":"%[1]s.v1","image":"example.com/%[1]s:v1","properties":[{"type":"olm.package","value":{"packageName":"%[1]s","version":"1.0.0"}}]}
`, name)
}

// Read returns the source's snapshot, or ends the test.
func Read(t testing.TB, s catalog.Source) *catalog.Snapshot {
	t.Helper()
	snapshot, err := s.Snapshot(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return snapshot
}

// WantPackages checks that the source has just these packages, and no problem.
func WantPackages(t testing.TB, s catalog.Source, want string) *catalog.Snapshot {
	t.Helper()
	snapshot := Read(t, s)
	var names []string
	for _, p := range snapshot.Packages() {
		names = append(names, p.Name())
	}
	if got := strings.Join(names, " "); got != want || len(snapshot.Problems()) > 0 {
		t.Errorf("got packages %q and problems %v, want %q and none", got, snapshot.Problems(), want)
	}
	return snapshot
}

// WantFailure checks that the source fails for the reason, with a message that
// holds the text and never the word "secret". A limit that it mentions must be named.
func WantFailure(t testing.TB, s catalog.Source, reason catalog.Reason, text string) {
	t.Helper()
	snapshot, err := s.Snapshot(t.Context())
	typed, ok := errors.AsType[*catalog.Error](err)
	if snapshot != nil || !ok {
		t.Fatalf("got snapshot %t and error %v, want only a *catalog.Error", snapshot != nil, err)
	}
	if message := err.Error(); typed.Reason != reason || !strings.Contains(message, text) || strings.Contains(message, "secret") {
		t.Errorf("got %s: %s\nwant %s: ...%s..., without any secret", typed.Reason, message, reason, text)
	}
	if named := catalog.LimitOf(err) != ""; named != strings.Contains(err.Error(), "over the limit") {
		t.Errorf("%v names the limit %q", err, catalog.LimitOf(err))
	}
}

// Hurried returns s with a deadline that a hung server will soon miss.
func Hurried(s catalog.Source) catalog.Source {
	return catalog.SourceFunc(func(ctx context.Context) (*catalog.Snapshot, error) {
		ctx, cancel := context.WithTimeout(ctx, 100*time.Millisecond)
		defer cancel()
		return s.Snapshot(ctx)
	})
}

// Refused returns a loopback address at which nothing listens.
func Refused(t testing.TB) string {
	listener := listen(t)
	_ = listener.Close()
	return listener.Addr().String()
}

// Hung returns the address of a server that never answers. The test cannot end
// until its clients have closed their connections.
func Hung(t testing.TB) string {
	return Accepting(t, func(conn net.Conn) { _, _ = io.Copy(io.Discard, conn) })
}

// Accepting returns the loopback address of a server that hands each connection
// to serve, and then closes it. The test's end waits for that.
func Accepting(t testing.TB, serve func(net.Conn)) string {
	listener := listen(t)
	var serving sync.WaitGroup
	serving.Go(func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			accepted := conn
			serving.Go(func() {
				serve(accepted)
				_ = accepted.Close()
			})
		}
	})
	t.Cleanup(func() {
		_ = listener.Close()
		serving.Wait()
	})
	return listener.Addr().String()
}

func listen(t testing.TB) net.Listener {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	return listener
}

// Package registry reads a catalog over the gRPC API of operator-registry, which
// opm serve and the pods of CatalogSources offer.
package registry

import (
	"context"
	"strings"
	"time"

	"github.com/operator-framework/operator-registry/pkg/api"
	"google.golang.org/grpc"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/catalog/internal/source"
	"github.com/bulkhead/bulkhead/internal/turn"
)

// Source reads a catalog from a registry server.
type Source struct {
	// Address is host:port, or any other gRPC target. As in OLM, host:port is
	// reached through the SOCKS proxy in GRPC_PROXY, unless NO_PROXY lists it.
	Address string
	// DialOptions override the defaults, among which is a plaintext connection.
	DialOptions []grpc.DialOption
	// FetchMinKubeVersion makes one more call for each bundle that has an image,
	// to learn its minKubeVersion, install modes and related images, which the
	// server leaves out of its list. [catalog.Snapshot.Describe] does so for a few.
	FetchMinKubeVersion bool
	// FetchTimeout bounds each wait of a snapshot's Describe and Manifests. Default: 15s.
	FetchTimeout time.Duration
	// Limits.ObjectBytes bounds each message, and Limits.CatalogBytes their sum.
	Limits catalog.Limits
}

// Snapshot implements [catalog.Source]. It opens a connection and closes it
// before returning, as each [catalog.Snapshot.Describe] of the result does. If a
// call to the server fails, so does Snapshot.
func (s Source) Snapshot(ctx context.Context) (*catalog.Snapshot, error) {
	var snapshot *catalog.Snapshot
	builder := &catalog.Builder{Limits: s.Limits.WithDefaults(), FetchTimeout: s.FetchTimeout}
	builder.Manifests = func(ctx context.Context, b *catalog.Bundle, _ catalog.Position) ([][]byte, error) {
		return s.manifests(ctx, snapshot, b)
	}
	if !s.FetchMinKubeVersion {
		builder.Describe = func(ctx context.Context, bundles []*catalog.Bundle) ([]catalog.BundleSpec, error) {
			return s.describe(ctx, snapshot, bundles)
		}
	}
	err := s.withClient(ctx, func(c *client) error {
		l := loader{client: c, builder: builder, fetchMetadata: s.FetchMinKubeVersion}
		if err := l.load(ctx); err != nil {
			return err
		}
		return turn.Do(ctx, func() error {
			snapshot = builder.Build()
			return nil
		})
	})
	return snapshot, err
}

func (s Source) withClient(ctx context.Context, use func(*client) error) error {
	switch {
	case s.Address == "":
		return source.Errorf(catalog.ReasonNoLocation, "no address is given")
	case strings.Contains(s.Address, "@"):
		return source.Errorf(catalog.ReasonSpecInvalidError, "the address holds credentials: want host:port")
	}
	limits := s.Limits.WithDefaults()
	conn, err := dial(s.Address, limits, s.DialOptions)
	if err != nil {
		return source.Failure(ctx, s.Address, &catalog.Error{Reason: catalog.ReasonSpecInvalidError, Err: err})
	}
	defer func() { _ = conn.Close() }()
	if err := use(&client{registry: api.NewRegistryClient(conn), limits: limits}); err != nil {
		return source.Failure(ctx, s.Address, err)
	}
	return nil
}

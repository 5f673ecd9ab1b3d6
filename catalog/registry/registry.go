// Package registry reads a catalog over the gRPC API of operator-registry, which
// opm serve and the pods of CatalogSources offer.
package registry

import (
	"context"
	"math"
	"strings"

	"github.com/operator-framework/operator-registry/pkg/api"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/catalog/internal/source"
)

// Source reads a catalog from a registry server.
type Source struct {
	// Address is host:port, or any other gRPC target.
	Address string
	// DialOptions override the defaults, among which is a plaintext connection.
	DialOptions []grpc.DialOption
	// FetchMinKubeVersion makes one more call for each bundle that has an image,
	// to learn its minKubeVersion, which the server leaves out of its list.
	FetchMinKubeVersion bool
	// Limits.ObjectBytes bounds each message, and Limits.CatalogBytes their sum.
	Limits catalog.Limits
}

// Snapshot implements [catalog.Source]. It opens a connection and closes it
// before returning. If any call to the server fails, so does Snapshot.
func (s Source) Snapshot(ctx context.Context) (*catalog.Snapshot, error) {
	switch {
	case s.Address == "":
		return nil, source.Errorf(catalog.ReasonNoLocation, "no address is given")
	case strings.Contains(s.Address, "@"):
		return nil, source.Errorf(catalog.ReasonSpecInvalidError, "the address holds credentials: want host:port")
	}
	limits := s.Limits.WithDefaults()
	conn, err := grpc.NewClient(s.Address, append([]grpc.DialOption{
		grpc.WithTransportCredentials(insecure.NewCredentials()),
		grpc.WithDisableServiceConfig(), // it costs a DNS query, and no registry has one
		grpc.WithDefaultCallOptions(grpc.MaxCallRecvMsgSize(int(min(limits.ObjectBytes, math.MaxInt32)))),
	}, s.DialOptions...)...)
	if err != nil {
		return nil, source.Failure(ctx, s.Address, &catalog.Error{Reason: catalog.ReasonSpecInvalidError, Err: err})
	}
	defer func() { _ = conn.Close() }()

	l := loader{
		client:              &client{registry: api.NewRegistryClient(conn), limits: limits},
		builder:             catalog.Builder{Limits: limits},
		fetchMinKubeVersion: s.FetchMinKubeVersion,
	}
	if err := l.load(ctx); err != nil {
		return nil, source.Failure(ctx, s.Address, err)
	}
	return l.builder.Build(), nil
}

package registry

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"strings"
	"sync/atomic"

	"github.com/operator-framework/operator-registry/pkg/api"
	"golang.org/x/sync/errgroup"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/encoding"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/catalog/internal/source"
	"github.com/bulkhead/bulkhead/internal/document"
)

// client counts what the server sends against the limits, and types its errors.
type client struct {
	registry api.RegistryClient
	limits   catalog.Limits
	received atomic.Int64
}

func (c *client) listPackages(ctx context.Context, visit func(name string)) error {
	stream, err := c.registry.ListPackages(ctx, &api.ListPackageRequest{})
	if err == nil {
		var p api.PackageName
		err = drain(stream, &p, func() error {
			visit(p.Name)
			return c.count(proto.Size(&p))
		})
	}
	return c.explain("listing packages", err)
}

func (c *client) listBundles(ctx context.Context, visit func(*row) error) error {
	stream, err := c.registry.ListBundles(ctx, &api.ListBundlesRequest{}, grpc.ForceCodecV2(rowCodec{encoding.GetCodecV2("proto")}))
	if err == nil {
		var r row
		err = drain(stream, &r, func() error {
			if err := c.count(len(r.wire)); err != nil {
				return err
			}
			return visit(&r)
		})
	}
	return c.explain("listing bundles", err)
}

func (c *client) getPackage(ctx context.Context, name string) (*api.Package, error) {
	p, err := c.registry.GetPackage(ctx, &api.GetPackageRequest{Name: name})
	if err == nil {
		err = c.count(proto.Size(p))
	}
	return p, c.explain(fmt.Sprintf("getting package %q", name), err)
}

func (c *client) getBundle(ctx context.Context, pkg, channel, name string) (*api.Bundle, error) {
	b, err := c.registry.GetBundle(ctx, &api.GetBundleRequest{PkgName: pkg, ChannelName: channel, CsvName: name})
	if err == nil {
		err = c.count(proto.Size(b))
	}
	return b, c.explain(fmt.Sprintf("getting bundle %q", name), err)
}

// absent reports whether the server answered that it has no such thing. Only the
// words tell: it gives every error the code Unknown.
func absent(err error) bool {
	code := status.Code(err)
	return code == codes.NotFound ||
		code == codes.Unknown && (strings.HasSuffix(err.Error(), " not found") || strings.Contains(err.Error(), "no entry found for "))
}

// drain receives each message into the same value, and then calls received.
func drain(stream grpc.ClientStream, message any, received func() error) error {
	for {
		err := stream.RecvMsg(message)
		if err == io.EOF { //nolint:errorlint // only a bare EOF says that the stream is complete
			return nil
		} else if err != nil {
			return err
		}
		if err := received(); err != nil {
			return err
		}
	}
}

func (c *client) count(messageBytes int) error {
	const overhead = 128 // even an empty message takes memory
	if c.received.Add(int64(messageBytes)+overhead) > c.limits.CatalogBytes {
		return source.TooLarge("total size", document.CatalogBytes, c.limits.CatalogBytes)
	}
	return nil
}

// explain says what was being done when err occurred. It returns nil for nil.
func (c *client) explain(doing string, err error) error {
	if err == nil {
		return nil
	}
	s, fromGRPC := status.FromError(err)
	switch {
	case !fromGRPC:
	case s.Code() == codes.ResourceExhausted && strings.Contains(s.Message(), "larger than max"):
		err = source.TooLarge("a message", document.ObjectBytes, c.limits.ObjectBytes)
	case s.Code() == codes.Internal && strings.Contains(s.Message(), "failed to unmarshal"):
		err = &catalog.Error{Reason: catalog.ReasonInvalidContent, Err: err}
	case s.Code() == codes.DeadlineExceeded:
		err = context.DeadlineExceeded
	default:
		err = &catalog.Error{Reason: catalog.ReasonUnreachable, Status: int(s.Code()), Err: err}
	}
	return fmt.Errorf("%s: %w", doing, err)
}

// callEach makes a few calls at a time, and starts no more once one has failed.
// It returns the error of the earliest item, so that one fault always reads the same.
func callEach[T any](ctx context.Context, items []T, call func(context.Context, T) error) error {
	const atOnce = 8
	errs := make([]error, len(items))
	calls, starting := errgroup.WithContext(ctx)
	calls.SetLimit(atOnce)
	for i := 0; i < len(items) && starting.Err() == nil; i++ {
		calls.Go(func() error {
			errs[i] = call(ctx, items[i])
			return errs[i]
		})
	}
	if calls.Wait() != nil {
		return cmp.Or(errs...)
	}
	return ctx.Err()
}

package registrytest

import (
	"context"
	"strings"
	"sync/atomic"

	"google.golang.org/grpc"
)

// HangingGetBundle returns an option with which a server answers no GetBundle, and the number of those calls so far.
func HangingGetBundle() (grpc.ServerOption, *atomic.Int32) {
	asked := new(atomic.Int32)
	return grpc.UnaryInterceptor(func(ctx context.Context, request any, info *grpc.UnaryServerInfo, handle grpc.UnaryHandler) (any, error) {
		if !strings.HasSuffix(info.FullMethod, "/GetBundle") {
			return handle(ctx, request)
		}
		asked.Add(1)
		<-ctx.Done()
		return nil, ctx.Err()
	}), asked
}

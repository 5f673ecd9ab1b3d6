package registry

import (
	"cmp"
	"context"
	"errors"
	"math"
	"net"
	"net/url"
	"os"
	"regexp"

	"golang.org/x/net/http/httpproxy"
	"golang.org/x/net/proxy"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"

	"github.com/bulkhead/bulkhead/catalog"
)

func dial(address string, limits catalog.Limits, overrides []grpc.DialOption) (*grpc.ClientConn, error) {
	const window = 4 << 20 // the server need not pause while gRPC learns how much may be in flight
	options := []grpc.DialOption{
		grpc.WithTransportCredentials(insecure.NewCredentials()),
		grpc.WithDisableServiceConfig(), // it costs a DNS query, and no registry has one
		grpc.WithStaticStreamWindowSize(window), grpc.WithStaticConnWindowSize(2 * window),
		grpc.WithDefaultCallOptions(grpc.MaxCallRecvMsgSize(int(min(limits.ObjectBytes, math.MaxInt32)))),
	}
	through, err := proxyFor(address)
	if err != nil {
		return nil, err
	}
	if through != nil {
		address = "passthrough:///" + address // only the proxy may know the name
		options = append(options, grpc.WithContextDialer(func(ctx context.Context, address string) (net.Conn, error) {
			return through.DialContext(ctx, "tcp", address)
		}))
	}
	return grpc.NewClient(address, append(options, overrides...)...)
}

var hostAndPort = regexp.MustCompile(`^[^/]+:\d+$`)

// proxyFor returns the proxy through which OLM would reach the address, or nil.
func proxyFor(address string) (proxy.ContextDialer, error) {
	setting := cmp.Or(os.Getenv("GRPC_PROXY"), os.Getenv("grpc_proxy"))
	if setting == "" || !hostAndPort.MatchString(address) {
		return nil, nil
	}
	invalid := errors.New("GRPC_PROXY is not of the form socks5://host:port") // the libraries' errors may quote a password
	config := httpproxy.Config{HTTPProxy: setting, NoProxy: httpproxy.FromEnvironment().NoProxy}
	location, err := config.ProxyFunc()(&url.URL{Scheme: "http", Host: address})
	if err != nil {
		return nil, invalid
	}
	if location == nil {
		return nil, nil
	}
	dialer, _ := proxy.FromURL(location, proxy.Direct)
	through, usable := dialer.(proxy.ContextDialer)
	if !usable {
		return nil, invalid
	}
	return through, nil
}

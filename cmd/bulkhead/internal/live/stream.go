package live

import (
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"strconv"
	"sync/atomic"
	"time"

	corev1 "k8s.io/api/core/v1"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/portforward"
	"k8s.io/client-go/transport/spdy"
	"k8s.io/streaming/pkg/httpstream"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// podPort is a port of a pod. It is a net.Addr.
type podPort struct {
	pod  client.ObjectKey
	port int32
	// digest is that of the catalog's image, if the pod runs one and says which.
	digest string
}

func (podPort) Network() string  { return "portforward" }
func (p podPort) String() string { return p.pod.String() + ":" + strconv.Itoa(int(p.port)) }

// dial opens one connection to the port. It stands in for client-go's forwarder,
// which listens on a local port that any other user of the machine could reach.
func (p podPort) dial(ctx context.Context, config *rest.Config) (net.Conn, error) {
	type opened struct {
		conn net.Conn
		err  error
	}
	done := make(chan opened)
	go func() { // client-go's dialers take no context
		conn, err := p.open(config)
		select {
		case done <- opened{conn, err}:
		case <-ctx.Done():
			if err == nil {
				_ = conn.Close()
			}
		}
	}()
	select {
	case o := <-done:
		return o.conn, o.err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func (p podPort) open(config *rest.Config) (net.Conn, error) {
	tunnel, err := p.tunnel(config)
	if err != nil {
		return nil, err
	}
	create := func(streamType string) (httpstream.Stream, error) {
		headers := http.Header{}
		headers.Set(corev1.StreamType, streamType)
		headers.Set(corev1.PortHeader, strconv.Itoa(int(p.port)))
		headers.Set(corev1.PortForwardRequestIDHeader, "0")
		return tunnel.CreateStream(headers)
	}
	complaints, err := create(corev1.StreamTypeError)
	if err != nil {
		return nil, errors.Join(err, tunnel.Close())
	}
	data, err := create(corev1.StreamTypeData)
	if err != nil {
		return nil, errors.Join(err, tunnel.Close())
	}
	stream := &podStream{ReadWriter: data, tunnel: tunnel, address: p}
	go stream.closeOnComplaint(complaints)
	return stream, nil
}

// tunnel tries a WebSocket, which passes more proxies, and then SPDY, which older servers need.
func (p podPort) tunnel(config *rest.Config) (httpstream.Connection, error) {
	core, err := corev1client.NewForConfig(config)
	if err != nil {
		return nil, err
	}
	url := core.RESTClient().Post().Namespace(p.pod.Namespace).Resource("pods").Name(p.pod.Name).SubResource("portforward").URL()
	overWebSocket, err := portforward.NewSPDYOverWebsocketDialerForStreaming(url, config)
	if err != nil {
		return nil, err
	}
	transport, upgrader, err := spdy.RoundTripperFor(config)
	if err != nil {
		return nil, err
	}
	overSPDY := spdy.NewDialerForStreaming(upgrader, &http.Client{Transport: transport}, http.MethodPost, url)
	tunnel, _, err := portforward.NewFallbackDialerForStreaming(overWebSocket, overSPDY, func(error) bool { return true }).Dial(portforward.PortForwardProtocolV1Name)
	return tunnel, err
}

// podStream is a net.Conn without deadlines: Close ends its reads and writes.
type podStream struct {
	io.ReadWriter
	tunnel    httpstream.Connection
	address   podPort
	complaint atomic.Pointer[string]
}

// closeOnComplaint waits for the kubelet to say why it cannot forward.
func (s *podStream) closeOnComplaint(complaints io.Reader) {
	const longest = 1024
	if message, _ := io.ReadAll(io.LimitReader(complaints, longest)); len(message) > 0 {
		s.complaint.Store(new(string(message)))
		_ = s.Close()
	}
}

func (s *podStream) Read(p []byte) (int, error) {
	n, err := s.ReadWriter.Read(p)
	if complaint := s.complaint.Load(); err != nil && complaint != nil {
		err = errors.New(*complaint)
	}
	return n, err
}

func (s *podStream) Close() error                   { return s.tunnel.Close() }
func (s *podStream) LocalAddr() net.Addr            { return s.address }
func (s *podStream) RemoteAddr() net.Addr           { return s.address }
func (*podStream) SetDeadline(time.Time) error      { return nil }
func (*podStream) SetReadDeadline(time.Time) error  { return nil }
func (*podStream) SetWriteDeadline(time.Time) error { return nil }

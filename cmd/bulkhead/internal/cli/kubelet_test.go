package cli

import (
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/tools/portforward"
	"k8s.io/streaming/pkg/httpstream"
	"k8s.io/streaming/pkg/httpstream/spdy"
)

// startKubelet stands in for the kubelet's end of port forwarding, and returns its port.
// Listeners gives the address behind each NAMESPACE/POD:PORT.
func startKubelet(t *testing.T, listeners map[string]string) int {
	t.Helper()
	kubelet := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		pod, ok := strings.CutPrefix(r.URL.Path, "/portForward/")
		if !ok {
			http.NotFound(w, r)
			return
		}
		if _, err := httpstream.Handshake(r, w, []string{portforward.PortForwardProtocolV1Name}); err != nil {
			return
		}
		opened := make(chan httpstream.Stream, 2)
		tunnel := spdy.NewResponseUpgrader().UpgradeResponse(w, r, func(stream httpstream.Stream, replied <-chan struct{}) error {
			go func() {
				<-replied
				opened <- stream
			}()
			return nil
		})
		if tunnel == nil {
			return
		}
		defer func() { _ = tunnel.Close() }()
		streams := map[string]httpstream.Stream{}
		for len(streams) < 2 {
			select {
			case stream := <-opened:
				streams[stream.Headers().Get(corev1.StreamType)] = stream
			case <-tunnel.CloseChan():
				return
			}
		}
		data := streams[corev1.StreamTypeData]
		if address := listeners[pod+":"+data.Headers().Get(corev1.PortHeader)]; address == "" {
			_, _ = io.WriteString(streams[corev1.StreamTypeError], "nothing listens in the pod")
			_ = streams[corev1.StreamTypeError].Close()
		} else if server, err := net.Dial("tcp", address); err == nil {
			defer func() { _ = server.Close() }()
			go func() { _, _ = io.Copy(server, data) }()
			go func() { _, _ = io.Copy(data, server) }()
		}
		<-tunnel.CloseChan()
	}))
	t.Cleanup(kubelet.Close)
	return kubelet.Listener.Addr().(*net.TCPAddr).Port
}

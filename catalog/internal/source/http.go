package source

import (
	"net"
	"net/http"
	"slices"
	"time"
)

// NewTransport returns a transport that keeps no connection past its request.
// Call CloseIdleConnections afterwards, to end any dial that was abandoned.
func NewTransport() *http.Transport {
	const patience = 30 * time.Second // so that a dead mirror leaves time for the next
	return &http.Transport{
		Proxy: http.ProxyFromEnvironment, DisableKeepAlives: true,
		DialContext: (&net.Dialer{Timeout: patience}).DialContext, TLSHandshakeTimeout: patience, ForceAttemptHTTP2: true,
	}
}

// Retrying repeats a request without a body, up to three times in about a
// second, while the server answers with a fault that may pass.
type Retrying struct{ Next http.RoundTripper }

var transientStatuses = []int{http.StatusInternalServerError, http.StatusBadGateway, http.StatusServiceUnavailable, http.StatusGatewayTimeout}

// RoundTrip implements [http.RoundTripper].
func (r Retrying) RoundTrip(request *http.Request) (*http.Response, error) {
	for pause := 100 * time.Millisecond; ; pause *= 3 {
		response, err := r.Next.RoundTrip(request)
		if err != nil || pause > time.Second || request.Body != nil || !slices.Contains(transientStatuses, response.StatusCode) {
			return response, err
		}
		_ = response.Body.Close()
		select {
		case <-time.After(pause):
		case <-request.Context().Done():
			return nil, request.Context().Err()
		}
	}
}

package source

import (
	"net"
	"net/http"
	"slices"
	"time"

	"github.com/cenkalti/backoff/v5"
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
	pauses := backoff.ExponentialBackOff{InitialInterval: 100 * time.Millisecond, Multiplier: 3, MaxInterval: time.Second}
	for retries := 3; ; retries-- {
		response, err := r.Next.RoundTrip(request)
		if err != nil || retries == 0 || request.Body != nil || !slices.Contains(transientStatuses, response.StatusCode) {
			return response, err
		}
		_ = response.Body.Close()
		select {
		case <-time.After(pauses.NextBackOff()):
		case <-request.Context().Done():
			return nil, request.Context().Err()
		}
	}
}

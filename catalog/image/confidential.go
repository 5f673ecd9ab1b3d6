package image

import (
	"errors"
	"net/http"
	"net/netip"
)

var errPlainHTTP = errors.New("credentials are not sent over plain HTTP unless registries.conf marks the registry insecure")

// confidential is the transport of a pull that has credentials. It keeps them off
// plain HTTP, to which go-containerregistry falls back for private addresses.
type confidential struct {
	registry string // host and port
	next     http.RoundTripper
}

// RoundTrip refuses even a bare request to the registry, whose answer says where
// credentials are to go. A layer may still come from other storage, since its digest is checked.
func (c confidential) RoundTrip(r *http.Request) (*http.Response, error) {
	sensitive := r.URL.Host == c.registry || r.Header.Get("Authorization") != "" || r.Method != http.MethodGet
	if r.URL.Scheme == "https" || isLoopback(r.URL.Hostname()) || !sensitive {
		return c.next.RoundTrip(r)
	}
	if r.Body != nil {
		_ = r.Body.Close()
	}
	return nil, errPlainHTTP
}

func isLoopback(host string) bool {
	address, err := netip.ParseAddr(host)
	return host == "localhost" || err == nil && address.IsLoopback()
}

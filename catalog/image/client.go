package image

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net/http"
	"slices"

	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/remote/transport"

	"github.com/bulkhead/bulkhead/catalog/internal/source"
)

// client talks to registries for the length of one pull.
type client struct {
	pullSecrets [][]byte
	keychain    authn.Keychain
	transport   http.RoundTripper // nil unless the caller gave one
	opened      []*http.Transport
}

func newClient(s *Source) *client {
	c := &client{pullSecrets: s.PullSecrets, keychain: s.Keychain, transport: s.Transport}
	if c.keychain == nil {
		c.keychain = savedLogins()
	}
	return c
}

func (c *client) close() {
	for _, t := range c.opened {
		t.CloseIdleConnections()
	}
}

// manifest returns that of the first endpoint to have the image. The rest of
// the image is then fetched from there.
func (c *client) manifest(ctx context.Context, ref name.Reference) (*remote.Descriptor, error) {
	logins, err := parsePullSecrets(c.pullSecrets)
	if err != nil {
		return nil, err
	}
	endpoints, err := endpointsOf(ref)
	if err != nil {
		return nil, err
	}
	var failures error
	for _, e := range endpoints {
		manifest, err := c.manifestAt(ctx, e, logins)
		if err == nil {
			return manifest, nil
		}
		if e.ref.Name() != ref.Name() {
			err = fmt.Errorf("mirror %s: %w", e.ref.Context(), err)
		}
		if failures != nil {
			err = fmt.Errorf("%w; %w", failures, err)
		}
		failures = err
	}
	return nil, failures
}

// refusals are the answers that other credentials might change. Some registries
// deny that a private repository exists.
var refusals = []int{http.StatusUnauthorized, http.StatusForbidden, http.StatusNotFound}

func (c *client) manifestAt(ctx context.Context, e endpoint, logins []login) (*remote.Descriptor, error) {
	if e.blocked {
		return nil, errors.New("registries.conf blocks it")
	}
	get := func(credentials remote.Option) (*remote.Descriptor, error) {
		return remote.Get(e.ref, credentials, remote.WithContext(ctx), remote.WithTransport(source.Retrying{Next: c.transportTo(e)}),
			remote.WithRetryBackoff(remote.Backoff{Steps: 1})) // its own pauses between retries would ignore ctx
	}
	var refused error
	for _, l := range logins {
		if !l.covers(e.ref.Context()) {
			continue
		}
		manifest, err := get(remote.WithAuth(authn.FromConfig(l.credentials)))
		answer, answered := errors.AsType[*transport.Error](err)
		if !answered || !slices.Contains(refusals, answer.StatusCode) {
			return manifest, err
		}
		refused = err
	}
	manifest, err := get(remote.WithAuthFromKeychain(c.keychain))
	if err != nil && refused != nil {
		return nil, fmt.Errorf("with the pull secret: %w", refused)
	}
	return manifest, err
}

func (c *client) transportTo(e endpoint) http.RoundTripper {
	if c.transport != nil {
		return c.transport
	}
	t := source.NewTransport()
	t.TLSClientConfig = &tls.Config{InsecureSkipVerify: e.insecure}
	c.opened = append(c.opened, t)
	return t
}

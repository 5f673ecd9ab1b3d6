package image

import (
	"cmp"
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
	mirrors     []Mirror
	transport   http.RoundTripper // nil unless the caller gave one
	opened      []*http.Transport
}

func newClient(s *Source) *client {
	c := &client{pullSecrets: s.PullSecrets, keychain: s.Keychain, mirrors: s.Mirrors, transport: s.Transport}
	if s.OnlyPullSecrets {
		c.keychain = authn.NewMultiKeychain()
	} else if c.keychain == nil {
		c.keychain = savedLogins()
	}
	return c
}

func (c *client) close() {
	for _, t := range c.opened {
		t.CloseIdleConnections()
	}
}

// offer is an image's manifest, and the repository that gave it.
type offer struct {
	*remote.Descriptor
	from name.Repository
}

// manifest returns that of the first endpoint to have the image. The rest of
// the image is then fetched from there.
func (c *client) manifest(ctx context.Context, ref name.Reference) (offer, error) {
	logins, err := parsePullSecrets(c.pullSecrets)
	if err != nil {
		return offer{}, err
	}
	endpoints, err := endpointsOf(ref, c.mirrors)
	if err != nil {
		return offer{}, err
	}
	var failures error
	for _, e := range endpoints {
		manifest, err := c.manifestAt(ctx, e, logins)
		if err == nil {
			return offer{manifest, e.ref.Context()}, nil
		}
		if e.ref.Name() != ref.Name() {
			err = fmt.Errorf("mirror %s: %w", e.ref.Context(), err)
		}
		if failures != nil {
			err = fmt.Errorf("%w; %w", failures, err)
		}
		failures = err
	}
	return offer{}, failures
}

// refused reports whether other credentials might change the answer. Some
// registries deny that a private repository exists.
func refused(err error) bool {
	answer, answered := errors.AsType[*transport.Error](err)
	return answered && slices.Contains([]int{http.StatusUnauthorized, http.StatusForbidden, http.StatusNotFound}, answer.StatusCode)
}

func (c *client) manifestAt(ctx context.Context, e endpoint, logins []login) (*remote.Descriptor, error) {
	if e.forbidden != nil {
		return nil, e.forbidden
	}
	var refusal error
	for _, l := range logins {
		if !l.covers(e.ref.Context()) {
			continue
		}
		manifest, err := c.manifestAs(ctx, e, authn.FromConfig(l.credentials))
		if !refused(err) {
			return manifest, err
		}
		refusal = fmt.Errorf("with the pull secret: %w", err)
	}
	credentials, err := authn.Resolve(ctx, c.keychain, e.ref.Context())
	if err != nil {
		return nil, cmp.Or(refusal, err)
	}
	manifest, err := c.manifestAs(ctx, e, credentials)
	if err != nil {
		return nil, cmp.Or(refusal, err)
	}
	return manifest, nil
}

// manifestAs asks with the credentials or, if they could be overheard, without them.
func (c *client) manifestAs(ctx context.Context, e endpoint, credentials authn.Authenticator) (*remote.Descriptor, error) {
	var next http.RoundTripper = source.Retrying{Next: c.transportTo(e)}
	if credentials != authn.Anonymous && !e.insecure {
		next = confidential{registry: e.ref.Context().RegistryStr(), next: next}
	}
	manifest, err := remote.Get(e.ref, remote.WithAuth(credentials), remote.WithContext(ctx), remote.WithTransport(next),
		remote.WithRetryBackoff(remote.Backoff{Steps: 1})) // its own pauses between retries would ignore ctx
	if !errors.Is(err, errPlainHTTP) {
		return manifest, err
	}
	manifest, err = c.manifestAs(ctx, e, authn.Anonymous)
	if refused(err) {
		return nil, fmt.Errorf("%w: %w", errPlainHTTP, err)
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

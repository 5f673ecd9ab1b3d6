package cluster

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"sync"
	"sync/atomic"
	"weak"

	"golang.org/x/sync/semaphore"
	corev1 "k8s.io/api/core/v1"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/catalog/fbc"
	"github.com/bulkhead/bulkhead/catalog/image"
	"github.com/bulkhead/bulkhead/internal/text"
	"github.com/bulkhead/bulkhead/resolver/kube"
)

// image returns the source of a catalog that is pulled, and all that it depends on.
func (s *Sources) image(spec kube.CatalogSpec, ownCredentials bool) (location string, source catalog.Source) {
	if s.pullers == nil {
		s.pullers = &pullers{byKey: map[pullKey]weak.Pointer[puller]{}}
	}
	location = fmt.Sprintf("image %q %q %q %t %v", spec.Image, spec.CatalogDir, spec.Service, ownCredentials, s.Mirrors)
	if len(spec.Secrets) > 0 {
		location += fmt.Sprintf(" %q %q", spec.ID.Namespace, spec.Secrets)
	}
	return location, &imageCatalog{sources: *s, spec: spec, ownCredentials: ownCredentials}
}

// imageCatalog reads its pull secrets at each fetch, so that one which is created
// or replaced later takes effect.
type imageCatalog struct {
	sources Sources
	spec    kube.CatalogSpec
	// ownCredentials says that the process's logins may be used.
	ownCredentials bool
	// latest keeps alive the puller that has its snapshot.
	latest atomic.Pointer[puller]
}

func (c *imageCatalog) Snapshot(ctx context.Context) (*catalog.Snapshot, error) {
	p, unread := c.puller(ctx)
	snapshot, err := p.pull(ctx)
	switch {
	case errors.Is(err, image.ErrSQLite) && c.spec.Service != "":
		// Only its own server can read it. In any other case the service may be a leftover.
		served, serverErr := c.sources.server(c.spec.Service).Snapshot(ctx)
		if serverErr != nil {
			return nil, fmt.Errorf("%w; %w", err, serverErr)
		}
		return served, nil
	case err != nil && unread != nil:
		return nil, fmt.Errorf("%w; tried without %s", err, text.List(unread, "and", 2))
	}
	return snapshot, err
}

// Walk implements [fbc.Walker].
func (c *imageCatalog) Walk(ctx context.Context, visit func(fbc.Object) error) error {
	p, _ := c.puller(ctx)
	return p.source.Walk(ctx, visit)
}

// puller leaves out a secret that cannot be read, as the kubelet does, and says why.
func (c *imageCatalog) puller(ctx context.Context) (p *puller, unread []string) {
	source := &image.Source{
		Reference: c.spec.Image, Folder: c.spec.CatalogDir, OnlyPullSecrets: !c.ownCredentials,
		Limits: c.sources.Limits, CacheDir: c.sources.CacheDir, Mirrors: c.sources.Mirrors,
	}
	for _, name := range c.spec.Secrets {
		content, err := c.pullSecret(ctx, name)
		if err != nil {
			unread = append(unread, fmt.Sprintf("pull secret %q (%v)", name, err))
		} else {
			source.PullSecrets = append(source.PullSecrets, content)
		}
	}
	p = c.sources.pullers.of(source)
	c.latest.Store(p)
	return p, unread
}

func (c *imageCatalog) pullSecret(ctx context.Context, name string) ([]byte, error) {
	if c.sources.Reader == nil {
		return nil, errors.New("no cluster is being read")
	}
	secret, err := get[corev1.Secret](ctx, c.sources.Reader, secretKind, c.spec.ID.Namespace, name)
	if err != nil {
		return nil, err
	}
	for _, key := range []string{corev1.DockerConfigJsonKey, corev1.DockerConfigKey} {
		if len(secret.Data[key]) > 0 {
			return secret.Data[key], nil
		}
	}
	return nil, fmt.Errorf("it has no key %s", corev1.DockerConfigJsonKey)
}

// pullers has one puller for each image and credentials that are in use.
type pullers struct {
	mu    sync.Mutex
	byKey map[pullKey]weak.Pointer[puller]
}

type pullKey struct {
	reference, folder string
	onlyPullSecrets   bool
	credentials       [sha256.Size]byte
}

// of returns the puller of an equal source, or else a new one of this source.
func (all *pullers) of(source *image.Source) *puller {
	key := pullKey{source.Reference, source.Folder, source.OnlyPullSecrets, sha256.Sum256(fmt.Appendf(nil, "%q", source.PullSecrets))}
	all.mu.Lock()
	defer all.mu.Unlock()
	maps.DeleteFunc(all.byKey, func(_ pullKey, p weak.Pointer[puller]) bool { return p.Value() == nil })
	p := cmp.Or(all.byKey[key].Value(), &puller{source: source, turn: semaphore.NewWeighted(1)})
	all.byKey[key] = weak.Make(p)
	return p
}

// puller has its callers take turns, so that all but the first find the digest
// unchanged and are given the same snapshot.
type puller struct {
	source *image.Source
	turn   *semaphore.Weighted
}

func (p *puller) pull(ctx context.Context) (*catalog.Snapshot, error) {
	if err := p.turn.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	defer p.turn.Release(1)
	return p.source.Snapshot(ctx)
}

package image

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/google/go-containerregistry/pkg/name"
	"go.podman.io/image/v5/docker/reference"
	"go.podman.io/image/v5/pkg/sysregistriesv2"
)

// Mirror redirects pulls, as one entry of an ImageDigestMirrorSet,
// ImageTagMirrorSet or ImageContentSourcePolicy does. Only the Mirrors with the
// longest Source that matches an image apply to it.
type Mirror struct {
	// Source is a host, a repository or a path between the two, or else *.domain.
	Source string
	// Locations each stand in for Source, and are tried in order.
	Locations []string
	// ByTag makes them serve pulls by tag. Otherwise they serve pulls by digest.
	ByTag bool
	// NeverContactSource forbids any pull from Source itself, by tag or by digest.
	NeverContactSource bool
}

// rest returns what follows the part of the image that Source matches.
func (m Mirror) rest(image string) (rest string, matches bool) {
	if domain, wild := strings.CutPrefix(m.Source, "*"); wild {
		host := image[:strings.IndexAny(image, ":/")]
		return image[len(host):], strings.HasPrefix(domain, ".") && strings.HasSuffix(host, domain)
	}
	rest, matches = strings.CutPrefix(image, m.Source)
	startsTag := strings.HasPrefix(rest, ":") && strings.Contains(m.Source, "/") // after a host it is a port
	return rest, matches && (rest == "" || rest[0] == '/' || rest[0] == '@' || startsTag)
}

// endpoint is one place from which an image may be pulled.
type endpoint struct {
	ref       name.Reference
	insecure  bool
	forbidden error // why it must not be contacted
}

// endpointsOf returns the given mirrors of the image, then those of
// registries.conf, and then the image itself.
func endpointsOf(ref name.Reference, mirrors []Mirror) ([]endpoint, error) {
	image := canonicalHost(ref.Name())
	configured, err := configuredEndpoints(image)
	if err != nil {
		return nil, fmt.Errorf("registries.conf: %w", err)
	}
	if len(configured) == 0 {
		configured = []endpoint{{ref: ref}}
	}
	_, byTag := ref.(name.Tag)
	var endpoints []endpoint
	for _, m := range closestMirrors(image, mirrors) {
		for i, e := range configured {
			if m.NeverContactSource && e.ref.Name() == ref.Name() {
				configured[i].forbidden = fmt.Errorf("the mirrors of %s say never to contact it", m.Source)
			}
		}
		if m.ByTag != byTag {
			continue
		}
		rest, _ := m.rest(image)
		for _, location := range m.Locations {
			e, err := newEndpoint(location+rest, false)
			if err != nil {
				e = endpoint{ref: ref, forbidden: fmt.Errorf("a mirror of %s is not of the form host/path", m.Source)}
			}
			if !slices.Contains(endpoints, e) {
				endpoints = append(endpoints, e)
			}
		}
	}
	return append(endpoints, configured...), nil
}

// closestMirrors returns those with the most specific Source that matches the image.
func closestMirrors(image string, mirrors []Mirror) []Mirror {
	var closest []Mirror
	for _, m := range mirrors {
		switch _, matches := m.rest(image); {
		case !matches:
		case closest == nil || len(m.Source) > len(closest[0].Source):
			closest = []Mirror{m}
		case len(m.Source) == len(closest[0].Source):
			closest = append(closest, m)
		}
	}
	return closest
}

func configuredEndpoints(image string) ([]endpoint, error) {
	if _, err := sysregistriesv2.TryUpdatingCache(nil); err != nil { // else an edit would take a restart
		return nil, err
	}
	registry, err := sysregistriesv2.FindRegistry(nil, image)
	if err != nil || registry == nil {
		return nil, err
	}
	named, err := reference.ParseNamed(image)
	if err != nil {
		return nil, err
	}
	sources, err := registry.PullSourcesFromReference(named)
	if err != nil {
		return nil, err
	}
	endpoints := make([]endpoint, len(sources))
	for i, s := range sources {
		endpoints[i], err = newEndpoint(s.Reference.String(), s.Endpoint.Insecure)
		if err != nil {
			return nil, err
		}
	}
	return endpoints, nil
}

// newEndpoint asks registries.conf about the endpoint's own name: a blocked
// registry's mirrors still serve.
func newEndpoint(image string, insecure bool) (endpoint, error) {
	own, err := sysregistriesv2.FindRegistry(nil, image)
	if err != nil {
		return endpoint{}, err
	}
	// An entry whose location differs from its prefix marks the location as insecure, not the prefix.
	e := endpoint{insecure: insecure || own != nil && own.Insecure && (own.Location == "" || own.Location == own.Prefix)}
	if own != nil && own.Blocked {
		e.forbidden = errors.New("registries.conf blocks it")
	}
	var options []name.Option
	if e.insecure {
		options = append(options, name.Insecure)
	}
	e.ref, err = name.ParseReference(image, options...)
	return e, err
}

// canonicalHost gives Docker Hub the name that configuration files use for it.
func canonicalHost(image string) string {
	if rest, onHub := strings.CutPrefix(image, name.DefaultRegistry+"/"); onHub {
		return "docker.io/" + rest
	}
	return image
}

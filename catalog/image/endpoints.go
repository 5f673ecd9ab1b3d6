package image

import (
	"fmt"
	"strings"

	"github.com/google/go-containerregistry/pkg/name"
	"go.podman.io/image/v5/docker/reference"
	"go.podman.io/image/v5/pkg/sysregistriesv2"
)

// endpoint is one place from which an image may be pulled.
type endpoint struct {
	ref               name.Reference
	insecure, blocked bool
}

// endpointsOf applies registries.conf: it returns the image's mirrors, then the
// image itself.
func endpointsOf(ref name.Reference) ([]endpoint, error) {
	endpoints, err := configuredEndpoints(canonicalHost(ref.Name()))
	if err != nil {
		return nil, fmt.Errorf("registries.conf: %w", err)
	}
	if len(endpoints) == 0 {
		return []endpoint{{ref: ref}}, nil
	}
	return endpoints, nil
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
		endpoints[i], err = newEndpoint(s)
		if err != nil {
			return nil, err
		}
	}
	return endpoints, nil
}

// newEndpoint asks about the endpoint's own name: a blocked registry's mirrors still serve.
func newEndpoint(s sysregistriesv2.PullSource) (endpoint, error) {
	own, err := sysregistriesv2.FindRegistry(nil, s.Reference.String())
	if err != nil {
		return endpoint{}, err
	}
	var options []name.Option
	if s.Endpoint.Insecure {
		options = append(options, name.Insecure)
	}
	ref, err := name.ParseReference(s.Reference.String(), options...)
	return endpoint{ref: ref, insecure: s.Endpoint.Insecure, blocked: own != nil && own.Blocked}, err
}

// canonicalHost gives Docker Hub the name that configuration files use for it.
func canonicalHost(image string) string {
	if rest, onHub := strings.CutPrefix(image, name.DefaultRegistry+"/"); onHub {
		return "docker.io/" + rest
	}
	return image
}

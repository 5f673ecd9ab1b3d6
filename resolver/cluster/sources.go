package cluster

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"time"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/bulkhead/bulkhead/cache"
	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/catalog/configmap"
	"github.com/bulkhead/bulkhead/catalog/image"
	"github.com/bulkhead/bulkhead/catalog/registry"
	"github.com/bulkhead/bulkhead/resolver/kube"
)

const defaultPollInterval = 2 * time.Minute

// Sources says how to reach the content that CatalogSources name.
type Sources struct {
	// Reader gets the ConfigMaps and Secrets that they name.
	Reader client.Reader
	// Objects supplies the ConfigMaps if there is no Reader.
	Objects *kube.Objects
	// OLMPods has an image read from the pod in which OLM serves it, and never
	// pulled. It works only inside a cluster in which OLM is running.
	OLMPods bool
	// Catalogd, if set, reads a ClusterCatalog from catalogd, whose certificate it
	// must trust. Otherwise the catalog's image is pulled, at the digest that catalogd serves.
	Catalogd *http.Client
	// ShareCredentials lets every catalog be pulled with the process's own registry logins.
	// Otherwise those serve only the global namespace's catalogs, since whoever can create
	// a CatalogSource can read what it pulls. Set it only if they are all trusted.
	ShareCredentials bool
	// Mirrors redirect the pulls of images, as an OpenShift cluster's mirror sets do.
	Mirrors []image.Mirror
	// PollInterval is how often a server or a ConfigMap is read, if its
	// CatalogSource sets no interval. Default: 2m.
	PollInterval time.Duration
	// Limits bound each catalog.
	Limits catalog.Limits
	// CacheDir, if set, is where pulled catalogs are kept on disk.
	CacheDir string

	pullers *pullers
}

// Declaration returns the source of a catalog, with all else that a cache needs to
// know of it. Catalogs of equal location and credentials share one snapshot. It does
// no I/O, takes no namespace to be global, and is not safe for concurrent use.
func (s *Sources) Declaration(spec kube.CatalogSpec) cache.Declaration {
	return s.declaration(spec, false)
}

func (s *Sources) declaration(spec kube.CatalogSpec, global bool) cache.Declaration {
	d := cache.Declaration{ID: spec.ID, UID: spec.UID, Priority: spec.Priority, Shared: true}
	// Only a read shows that a server has died or changed.
	d.PollInterval = cmp.Or(spec.PollInterval, s.PollInterval, defaultPollInterval)
	switch {
	case spec.Err != nil:
		d.Location, d.Source = unreadable(spec.Err)
	case spec.ConfigMap != "":
		d.Location, d.Source = "configmap "+spec.ID.Namespace+"/"+spec.ConfigMap, s.configMap(spec)
	case spec.Address != "":
		d.Location, d.Source = "grpc "+spec.Address, s.server(spec.Address)
	case s.OLMPods && spec.Service == "":
		d.Location, d.Source = unreadable(errors.New("OLM has not started a pod for it: its status has no registryService"))
	case s.OLMPods:
		d.Location, d.Source = "grpc "+spec.Service+" "+spec.Image, s.server(spec.Service)
	default:
		d.Location, d.Source = s.image(spec, global || s.ShareCredentials)
		d.PollInterval = spec.PollInterval
	}
	return d
}

func unreadable(cause error) (location string, source catalog.Source) {
	return "unreadable " + cause.Error(), catalog.SourceFunc(func(context.Context) (*catalog.Snapshot, error) { return nil, cause })
}

func (s *Sources) server(address string) catalog.Source {
	return registry.Source{Address: address, Limits: s.Limits}
}

func (s *Sources) configMap(spec kube.CatalogSpec) catalog.Source {
	return configmap.Source{Limits: s.Limits, Get: func(ctx context.Context) (map[string]string, error) {
		if s.Reader == nil {
			return cmp.Or(s.Objects, new(kube.Objects)).ConfigMapData(spec.ID.Namespace, spec.ConfigMap)
		}
		m, err := get[corev1.ConfigMap](ctx, s.Reader, configMapKind, spec.ID.Namespace, spec.ConfigMap)
		return m.Data, err
	}}
}

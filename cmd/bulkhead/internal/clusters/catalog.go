package clusters

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/bulkhead/bulkhead/cache"
	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/catalog/image"
	"github.com/bulkhead/bulkhead/cmd/bulkhead/internal/catalogs"
	"github.com/bulkhead/bulkhead/internal/platform"
	"github.com/bulkhead/bulkhead/internal/redact"
	"github.com/bulkhead/bulkhead/resolver/cluster"
	"github.com/bulkhead/bulkhead/resolver/kube"
)

// VersionMark stands, in a location, for a minor version of OpenShift.
const VersionMark = "{version}"

// Catalog is one that a cluster could use.
type Catalog struct {
	Spec kube.CatalogSpec
	// Location is from --catalog, and overrides the spec's.
	Location string
	// Pull says that it is not to be read from a live cluster's pod.
	Pull bool
	// Attempt is set once it is loaded.
	catalogs.Attempt

	// pattern is Location as it was typed.
	pattern string
	cluster *Cluster
}

// candidates settles the global namespace, and returns the catalogs that a location without a name could be.
func (c *Cluster) candidates(given catalogs.Locations) ([]catalog.ID, error) {
	if len(c.GlobalNamespaces) == 0 {
		named := c.Cluster
		for id := range given {
			named.Catalogs = append(named.Catalogs, catalog.View{ID: id})
		}
		global, err := named.GlobalNamespace()
		if err != nil {
			return nil, fmt.Errorf("%w: say which, with --global-namespace", err)
		}
		c.GlobalNamespaces = []string{global}
	}
	return append(c.unlocated(c.specs(given)), c.undeclaredClusterCatalogs(given)...), nil
}

func (c *Cluster) specs(given catalogs.Locations) []kube.CatalogSpec {
	return append(c.Objects.CatalogSpecs(), c.clusterCatalogs(given)...)
}

// declare lists the CatalogSources and ClusterCatalogs that could be used, and the catalogs that only --catalog
// names. The candidates are those of the whole fleet, so that a location never stands for different catalogs.
func (c *Cluster) declare(given catalogs.Locations, candidates []catalog.ID) error {
	specs, given := c.specs(given), maps.Clone(given)
	if err := given.Name("--catalog", candidates, c.DefaultCatalog()); err != nil {
		return err
	}
	for id := range given {
		i := slices.IndexFunc(specs, func(spec kube.CatalogSpec) bool { return spec.ID == id })
		if i < 0 {
			specs = append(specs, kube.CatalogSpec{ID: id})
		} else if !slices.ContainsFunc(c.Objects.Errors(), func(e *kube.ObjectError) bool { return errors.Is(specs[i].Err, e.Err) }) {
			specs[i].Err = nil // it was readable, and what it says of its location no longer matters
		}
		c.Required = append(c.Required, id)
	}
	specs = append(specs, c.mirrored(specs)...)
	slices.SortFunc(specs, func(a, b kube.CatalogSpec) int { return a.ID.Compare(b.ID) })
	for _, spec := range specs {
		if location := given[spec.ID]; location != "" || c.inScope(spec.ID) || spec.ID.Namespace == unusedNamespace {
			c.Declared = append(c.Declared, &Catalog{Spec: spec, Location: location, Pull: c.inputs.Originals, pattern: location, cluster: c})
		}
	}
	if loader := c.inputs.Loader; c.Server != nil && len(c.Server.Mirrors) > 0 {
		c.Puller = &image.Source{Limits: loader.Limits, CacheDir: loader.CacheDir, Mirrors: c.Server.Mirrors}
	} else if c.mayPull() {
		c.Puller = loader.Puller()
	}
	return nil
}

func (c *Cluster) mayPull() bool { return c.Server != nil || c.inputs.Connect }

func (c *Cluster) inScope(id catalog.ID) bool {
	only := c.inputs.Namespace
	return only == "" || id.Namespace == "" || id.Namespace == only || slices.Contains(c.GlobalNamespaces, id.Namespace)
}

// unlocated lists the catalogs that are declared or subscribed to, and whose content is not among the objects.
func (c *Cluster) unlocated(specs []kube.CatalogSpec) (ids []catalog.ID) {
	inline := map[catalog.ID]bool{}
	for _, spec := range specs {
		ids, inline[spec.ID] = append(ids, spec.ID), spec.ConfigMap != ""
	}
	for _, namespace := range c.Objects.Namespaces() {
		for _, subscription := range c.Objects.Subscriptions(namespace) {
			asked := c.inputs.Namespace == "" || c.inputs.Namespace == namespace
			if spec := subscription.Spec; asked && spec != nil && spec.CatalogSource != "" && spec.CatalogSourceNamespace != "" {
				ids = append(ids, catalog.ID{Namespace: spec.CatalogSourceNamespace, Name: spec.CatalogSource})
			}
		}
	}
	return slices.DeleteFunc(ids, func(id catalog.ID) bool { return inline[id] || !c.inScope(id) })
}

// DefaultCatalog is the name of a catalog that nothing else names.
func (c *Cluster) DefaultCatalog() catalog.ID {
	return catalog.ID{Namespace: c.GlobalNamespaces[0], Name: "catalog"}
}

// Catalog returns the declared one of that ID, or nil.
func (c *Cluster) Catalog(id catalog.ID) *Catalog {
	if i := slices.IndexFunc(c.Declared, func(d *Catalog) bool { return d.Spec.ID == id }); i >= 0 {
		return c.Declared[i]
	}
	return nil
}

// fillIn puts the cluster's version in its locations.
func (c *Cluster) fillIn() error {
	version := platform.MinorName(c.OpenShiftVersion)
	if len(c.Stages) > 0 {
		version = c.Stages[0].CatalogsOf
	}
	for _, d := range c.Declared {
		if version == "" && strings.Contains(d.pattern, VersionMark) {
			return fmt.Errorf("the location of %s has %s, but the cluster's version is not known: give --openshift-version, or its ClusterVersion", d.Spec.ID, VersionMark)
		}
		d.Location = strings.ReplaceAll(d.pattern, VersionMark, version)
		d.preferUpstream(version)
	}
	return nil
}

// Image returns the catalog's image, less any credentials, or "" if that is not known.
func (d *Catalog) Image() string {
	given, _ := strings.CutPrefix(d.Location, "docker://")
	if given == d.Location {
		given = ""
	}
	return redact.Location(cmp.Or(given, d.Spec.Image))
}

// Source reads the catalog from where it is kept, and never from a pod that serves it.
func (d *Catalog) Source() catalog.Source { return d.declaration().Source }

// forwarded reads it from a live cluster's pod where it can.
func (d *Catalog) forwarded() cache.Declaration {
	declaration := d.declaration()
	if server := d.cluster.Server; server != nil && d.Location == "" && !d.Pull && !d.isInline() {
		declaration.Source, declaration.Shared = server.Forward(d.Spec, d.cluster.inputs.Loader.Limits, declaration.Source), false
	}
	return declaration
}

func (d *Catalog) declaration() cache.Declaration {
	c, spec, loader := d.cluster, d.Spec, d.cluster.inputs.Loader
	sources := &cluster.Sources{Objects: c.Objects, Limits: loader.Limits, CacheDir: loader.CacheDir, ShareCredentials: true}
	if c.Server != nil && !d.isInline() {
		sources.Reader, sources.Mirrors = c.Server.Reader, c.Server.Mirrors
	}
	if spec.ResolvedImage != "" && spec.PollInterval == 0 {
		spec.Image = spec.ResolvedImage // catalogd will never see where the tag has moved
	}
	declaration := sources.Declaration(spec)
	// The names of ConfigMaps and Secrets mean something else in each cluster.
	declaration.Shared = spec.ConfigMap == "" && len(spec.Secrets) == 0
	switch {
	case spec.Err != nil:
	case d.Location != "":
		given := loader.Declare(spec.ID, d.Location)
		declaration.Source, declaration.Location, declaration.Shared = given.Source, given.Location, true
	case spec.ConfigMap == "" && !c.mayPull():
		cause := errors.New("its content was not fetched: give --catalog " + spec.ID.String() + "=LOCATION, or --connect")
		declaration.Source, declaration.Shared = catalogs.Failing(&catalog.Error{Reason: catalog.ReasonNoLocation, Err: cause}), false
	}
	return declaration
}

// isInline reports whether the content is among the objects, from -f.
func (d *Catalog) isInline() bool {
	_, err := d.cluster.Objects.ConfigMapData(d.Spec.ID.Namespace, d.Spec.ConfigMap)
	return err == nil
}

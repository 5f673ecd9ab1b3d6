package clusters

import (
	"path"
	"slices"
	"strings"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/internal/platform"
	"github.com/bulkhead/bulkhead/internal/text"
	"github.com/bulkhead/bulkhead/resolver/imageset"
	"github.com/bulkhead/bulkhead/resolver/kube"
)

// unusedNamespace holds the catalogs that a cluster's ImageSetConfiguration names, and that the cluster does not have.
const unusedNamespace = "oc-mirror"

// imageSets returns those among the objects, if the images that they name may be pulled.
func (c *Cluster) imageSets() (configs []*imageset.Config) {
	for _, file := range c.Objects.ImageSets() {
		if config, err := imageset.Read(file.Position.File, file.Text); err == nil && c.mayPull() { // the survey reports the error
			configs = append(configs, config)
		}
	}
	return configs
}

// upstream returns the registry's image from which a catalog is mirrored, or "".
func (c *Cluster) upstream(id catalog.ID, image, version string) string {
	for _, config := range c.imageSets() {
		if from := config.Upstream(id, image, version); from != "" && !strings.HasPrefix(from, "oci://") {
			return strings.TrimPrefix(from, "docker://")
		}
	}
	return ""
}

// preferUpstream reads a mirrored catalog from where oc-mirror does. The cluster's copy has been filtered already.
func (d *Catalog) preferUpstream(version string) {
	if from := d.cluster.upstream(d.Spec.ID, d.Spec.Image, version); from != "" && d.pattern == "" && d.Spec.ConfigMap == "" {
		d.Location = "docker://" + from
	}
}

// mirrored returns the catalogs that only an ImageSetConfiguration locates: those that are subscribed to, and then the rest.
func (c *Cluster) mirrored(declared []kube.CatalogSpec) (more []kube.CatalogSpec) {
	version, taken := platform.MinorName(c.OpenShiftVersion), map[string]bool{}
	isKnown := func(id catalog.ID) bool {
		return slices.ContainsFunc(slices.Concat(declared, more), func(spec kube.CatalogSpec) bool { return spec.ID == id })
	}
	for _, id := range c.unlocated(nil) {
		if !c.Live && !isKnown(id) && c.upstream(id, "", version) != "" {
			more = append(more, kube.CatalogSpec{ID: id})
		}
	}
	for _, spec := range slices.Concat(declared, more) {
		taken[c.upstream(spec.ID, spec.Image, version)] = true
	}
	namespace := unusedNamespace
	if len(c.Objects.Namespaces()) == 0 {
		namespace = c.GlobalNamespaces[0] // for --install
	}
	for _, config := range c.imageSets() {
		for _, image := range config.Images() {
			image = strings.TrimPrefix(image, "docker://")
			id := catalog.ID{Namespace: namespace, Name: text.ObjectName(path.Base(image))}
			for isKnown(id) {
				id.Name += "-other"
			}
			if !taken[image] && !strings.HasPrefix(image, "oci://") {
				more, taken[image] = append(more, kube.CatalogSpec{ID: id, Image: image}), true
			}
		}
	}
	return more
}

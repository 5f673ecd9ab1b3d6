package check

import (
	"fmt"
	"slices"
	"strings"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/internal/platform"
	"github.com/bulkhead/bulkhead/internal/slice"
	"github.com/bulkhead/bulkhead/resolver"
	"github.com/bulkhead/bulkhead/resolver/route"
)

// CatalogFate is what becomes of a catalog when its cluster is upgraded. It is zero for one that stays as it is.
type CatalogFate struct {
	// Image is what it then has. It is empty if that is not known.
	Image string
	// Automatic says that the cluster moves it. Otherwise its image must be edited.
	Automatic bool
	// Dropped says that the cluster no longer has it.
	Dropped bool
}

// imageTemplate is the annotation with which OLM keeps a CatalogSource's image in step with Kubernetes.
const imageTemplate = "olm.catalogImageTemplate"

// CatalogOn says what becomes of a catalog between two versions of OpenShift. It follows the annotation
// olm.catalogImageTemplate; failing that, an image tagged with the present version, as 4.18 or v4.18, gets the other's tag.
func (c Cluster) CatalogOn(id catalog.ID, present, version string) (fate CatalogFate) {
	image, template := "", ""
	for _, spec := range slices.Concat(c.Objects.CatalogSpecs(), c.Objects.ClusterCatalogSpecs()) {
		if spec.ID == id {
			image = spec.Image
		}
	}
	for _, source := range c.Objects.CatalogSources() {
		if source.Namespace == id.Namespace && source.Name == id.Name {
			template = source.Annotations[imageTemplate]
		}
	}
	if template != "" {
		kube, _ := platform.KubeVersionOf(version)
		major, minor, _ := strings.Cut(kube, ".")
		image = strings.NewReplacer("{kube_major_version}", major, "{kube_minor_version}", minor).Replace(template)
		if strings.Contains(image, "{") { // such as the patch level, which a minor version does not settle
			image = ""
		}
		return CatalogFate{Image: image, Automatic: true}
	}
	if name, shipped := defaultCatalog(id, image); shipped && platform.ShipsCatalog(present, name) {
		fate.Automatic, fate.Dropped = true, !platform.ShipsCatalog(version, name)
	}
	for _, separator := range []string{":v", ":"} {
		if repository, tagged := strings.CutSuffix(image, separator+platform.MinorName(present)); tagged && !fate.Dropped {
			fate.Image = repository + separator + platform.MinorName(version)
		}
	}
	return fate
}

// defaultCatalog reports whether a catalog is one that OpenShift manages, and returns its name as a CatalogSource.
// One of the same name with an image from elsewhere is the user's own.
func defaultCatalog(id catalog.ID, image string) (name string, shipped bool) {
	name, prefixed := strings.CutPrefix(id.Name, "openshift-")
	placed := id.Namespace == "" && prefixed || id.Namespace == openShiftGlobal && !prefixed
	return name, placed && (image == "" || strings.HasPrefix(image, "registry.redhat.io/redhat/")) &&
		slices.Contains([]string{"redhat-operators", "certified-operators", "community-operators", "redhat-marketplace"}, name)
}

// everyVersion fills in the versions between those given, and says which catalogs each has dropped.
func (c Cluster) everyVersion(given []route.Version) (versions []route.Version, err error) {
	series, err := route.Series(slice.Map(given, func(v route.Version) string { return v.Name })...)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", resolver.ErrInvalidRequest, err)
	}
	present := series[0].Name
	if c.OpenShiftVersion != "" && !platform.SameRelease(c.OpenShiftVersion, present) {
		return nil, fmt.Errorf("%w: the cluster is on %s, and its route starts on %s", resolver.ErrInvalidRequest, c.OpenShiftVersion, present)
	}
	var v route.Version
	for _, minor := range series {
		if platform.SameRelease(given[0].Name, minor.Name) {
			v, given = given[0], given[1:]
		}
		v.Name, v.Dropped = minor.Name, slices.Clone(v.Dropped)
		for _, view := range c.Catalogs {
			if c.CatalogOn(view.ID, present, v.Name).Dropped && !slices.Contains(v.Dropped, view.ID) {
				v.Dropped = append(v.Dropped, view.ID)
			}
		}
		versions = append(versions, v)
	}
	return versions, nil
}

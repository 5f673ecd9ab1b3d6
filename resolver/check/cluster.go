package check

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/resolver/finding"
	"github.com/bulkhead/bulkhead/resolver/kube"
)

// Cluster is what is known of one cluster, live or in files.
type Cluster struct {
	// Name tells its findings from those of other clusters.
	Name    string
	Objects *kube.Objects
	// Catalogs are all of its catalogs, failed ones included. One that was never
	// fetched has an error of reason [catalog.ReasonNoLocation].
	Catalogs []catalog.View
	// Images has the image of each catalog for which that is known.
	Images map[catalog.ID]string
	// Required names the catalogs whose failure is an error even if nothing needs them.
	Required []catalog.ID
	// Puller, if set, gets the manifests of a bundle being judged, where its catalog does not hold them.
	Puller catalog.Puller
	// GlobalNamespaces, if there are any, stand in for [Cluster.GlobalNamespace].
	GlobalNamespaces []string
	// KubeVersion and OpenShiftVersion may be unknown. The second defaults to that of the objects' ClusterVersion.
	KubeVersion, OpenShiftVersion string

	// Live says that the objects were listed from an API server, so that what is not among them does not exist.
	Live bool
	// OpenShift says that a live cluster runs OpenShift, even if its version is unknown.
	OpenShift bool
	// Unlisted has a Kind and a Namespace for each list request that was forbidden.
	// An empty Namespace means the request across all namespaces.
	Unlisted []finding.Reference
	// Findings are what its reader has to say, beyond what Objects do.
	Findings []finding.Finding
	// Err says why the cluster could not be read at all.
	Err error
}

// The namespaces in which OLM keeps its global catalogs.
const (
	upstreamGlobal  = "olm"
	openShiftGlobal = "openshift-marketplace"
)

// ErrTwoGlobals says that files leave it open which namespace is global.
var ErrTwoGlobals = errors.New("the input uses catalogs in both " + upstreamGlobal + " and " + openShiftGlobal + ", but only one namespace is global")

// GlobalNamespace returns the one whose catalogs all others see: openshift-marketplace on OpenShift and
// olm on any other live cluster. For files with no ClusterVersion it is whichever of the two their CatalogSources
// and Subscriptions use or, failing that, the IDs of Catalogs.
func (c Cluster) GlobalNamespace() (string, error) {
	objects := cmp.Or(c.Objects, new(kube.Objects))
	switch {
	case c.OpenShift || objects.OpenShiftVersion() != "":
		return openShiftGlobal, nil
	case c.Live:
		return upstreamGlobal, nil
	}
	used := map[string]bool{}
	for _, source := range objects.CatalogSources() {
		used[source.Namespace] = true
	}
	for _, namespace := range objects.Namespaces() {
		for _, s := range objects.Subscriptions(namespace) {
			if s.Spec != nil {
				used[s.Spec.CatalogSourceNamespace] = true
			}
		}
	}
	if !used[upstreamGlobal] && !used[openShiftGlobal] {
		for _, view := range c.Catalogs {
			used[view.ID.Namespace] = true
		}
	}
	switch {
	case used[upstreamGlobal] && used[openShiftGlobal]:
		return "", ErrTwoGlobals
	case used[openShiftGlobal]:
		return openShiftGlobal, nil
	}
	return upstreamGlobal, nil
}

// Empty reports whether the objects hold nothing to survey, and no fault either.
func (c Cluster) Empty() bool {
	o := cmp.Or(c.Objects, new(kube.Objects))
	v1 := o.ExtensionRequest(nil)
	return len(v1.Extensions)+len(v1.Catalogs)+len(o.Namespaces())+len(o.CatalogSources())+len(o.ImageSets())+len(o.Errors())+len(finding.Gaps(o.InputFindings())) == 0
}

// completed fills in what was left to be worked out.
func (c Cluster) completed(ctx context.Context) (Cluster, error) {
	c.Objects = cmp.Or(c.Objects, new(kube.Objects)).Placed(ctx, c.Catalogs)
	c.OpenShiftVersion = cmp.Or(c.OpenShiftVersion, c.Objects.OpenShiftVersion())
	if len(c.GlobalNamespaces) > 0 {
		return c, nil
	}
	global, err := c.GlobalNamespace()
	c.GlobalNamespaces = []string{global}
	return c, err
}

func (c Cluster) isGlobal(namespace string) bool {
	return slices.Contains(c.GlobalNamespaces, namespace)
}

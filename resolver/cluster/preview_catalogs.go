package cluster

import (
	"cmp"
	"context"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/resolver/check"
	"github.com/bulkhead/bulkhead/resolver/kube"
)

// neighbourPatience is short, so that one tenant's hung catalog does not hold up another's preview.
const neighbourPatience = 5 * time.Second

// loadNeighbours has the cache read the catalogs of other namespaces. One that may not be listed, or is late, shows as a note of the survey.
func (c *Catalogs) loadNeighbours(ctx, patience context.Context, namespaces []string) error {
	if len(namespaces) == 0 {
		return nil
	}
	for _, namespace := range namespaces {
		if _, _, err := c.sync(ctx, c.live, new(kube.Objects), namespace); err != nil && !apierrors.IsForbidden(err) {
			return err
		}
	}
	patience, cancel := context.WithTimeout(patience, neighbourPatience)
	defer cancel()
	return c.await(patience, namespaces...)
}

// await waits for the first loads of the namespaces' catalogs. It is no error if patience ends first.
func (c *Catalogs) await(patience context.Context, namespaces ...string) error {
	if err := c.cache.WaitFor(patience, namespaces...); err != nil && patience.Err() == nil {
		return err
	}
	return nil
}

// readProposed reads the catalogs whose content a proposal may change: those that it applies, and those whose ConfigMaps
// it applies or deletes. None is global yet, so none gets the process's own credentials.
func (c *Catalogs) readProposed(ctx context.Context, stored *kube.Objects, proposal check.Proposal) (views []catalog.View) {
	applied, touched, after := holding(proposal.Apply), holding(slices.Concat(proposal.Apply, proposal.Delete)), stored.Clone()
	after.Delete(proposal.Delete...)
	after.Apply(proposal.Apply...)
	appliedSpecs, storedSpecs := specsOf(applied), specsOf(stored)
	fromProposal := Sources{Objects: applied, Limits: c.options.Sources.Limits}
	for _, spec := range specsOf(after) {
		sameID := func(other kube.CatalogSpec) bool { return other.ID == spec.ID }
		if _, err := touched.ConfigMapData(spec.ID.Namespace, spec.ConfigMap); err == nil && spec.Err == nil {
			views = append(views, c.load(ctx, spec, fromProposal.configMap(spec)))
			continue
		}
		if !slices.ContainsFunc(appliedSpecs, sameID) {
			continue
		}
		// The status is the stored one's, and says where the old image is served.
		if !slices.ContainsFunc(storedSpecs, func(old kube.CatalogSpec) bool {
			return sameID(old) && old.Image == spec.Image && old.CatalogDir == spec.CatalogDir
		}) {
			spec.Service = ""
		}
		views = append(views, c.load(ctx, spec, nil))
	}
	return views
}

func holding(objects []runtime.Object) *kube.Objects {
	held := new(kube.Objects)
	held.Add(objects...)
	return held
}

func specsOf(objects *kube.Objects) []kube.CatalogSpec {
	return slices.Concat(objects.CatalogSpecs(), objects.ClusterCatalogSpecs())
}

// load reads a catalog once, past the cache: from the source or, if that is nil, from where its spec says.
func (c *Catalogs) load(ctx context.Context, spec kube.CatalogSpec, source catalog.Source) catalog.View {
	ctx, cancel := context.WithTimeout(ctx, cmp.Or(c.options.Cache.Timeout, 2*time.Minute))
	defer cancel()
	view := catalog.View{ID: spec.ID, Priority: spec.Priority}
	if source == nil {
		if view.Err = c.declaring.Acquire(ctx, 1); view.Err != nil {
			return view
		}
		source = c.options.Sources.declaration(spec, false).Source
		c.declaring.Release(1)
	}
	view.Snapshot, view.Err = source.Snapshot(ctx)
	return view
}

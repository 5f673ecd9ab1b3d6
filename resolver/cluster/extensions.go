package cluster

import (
	"cmp"
	"context"
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/bulkhead/bulkhead/cache"
	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/catalog/catalogd"
	"github.com/bulkhead/bulkhead/resolver/check"
	"github.com/bulkhead/bulkhead/resolver/kube"
)

// isOfV1 reports whether an object is a ClusterExtension or a ClusterCatalog.
func isOfV1(object client.Object) bool {
	return !isNil(object) && slices.ContainsFunc(kube.ExtensionKinds(), func(k kube.Kind) bool {
		return k.GroupKind() == object.GetObjectKind().GroupVersionKind().GroupKind()
	})
}

// readExtensions adds OLM v1's objects and catalogs to a cluster. It waits for their first loads while patience lasts.
func (c *Catalogs) readExtensions(ctx, patience context.Context, cluster *check.Cluster) error {
	if err := c.syncClusterCatalogs(ctx, cluster.Objects); err != nil {
		return err
	}
	if err := c.await(patience, metav1.NamespaceNone); err != nil {
		return err
	}
	cluster.Catalogs = append(cluster.Catalogs, c.cache.Views(metav1.NamespaceNone)...)
	return nil
}

// syncClusterCatalogs lists OLM v1's objects, and declares exactly the ClusterCatalogs among them.
func (c *Catalogs) syncClusterCatalogs(ctx context.Context, objects *kube.Objects) error {
	if err := c.declaring.Acquire(ctx, 1); err != nil {
		return err
	}
	defer c.declaring.Release(1)
	for _, kind := range kube.ExtensionKinds() {
		if err := addListed(ctx, c.live, objects, kind.GroupVersionKind, metav1.NamespaceNone); meta.IsNoMatchError(err) {
			return errNoV1
		} else if err != nil {
			return err
		}
	}
	declared := map[catalog.ID]bool{}
	for _, spec := range objects.ClusterCatalogSpecs() {
		c.cache.Set(c.options.Sources.clusterCatalog(spec))
		declared[spec.ID] = true
	}
	for _, view := range c.cache.Views(metav1.NamespaceNone) {
		if !declared[view.ID] {
			c.cache.Remove(view.ID)
		}
	}
	return nil
}

// clusterCatalog reads what catalogd serves. Only an administrator can create a ClusterCatalog, so it counts as global.
func (s *Sources) clusterCatalog(spec kube.CatalogSpec) cache.Declaration {
	spec.Image = cmp.Or(spec.ResolvedImage, spec.Image)
	d := s.declaration(spec, true)
	if s.Catalogd != nil && spec.URL != "" && spec.Err == nil {
		d.Location, d.Source = "catalogd "+spec.URL+" "+spec.Image, &catalogd.Source{URL: spec.URL, Client: s.Catalogd, Limits: s.Limits}
	}
	return d
}

package clusters

import (
	"cmp"
	"slices"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/cmd/bulkhead/internal/catalogs"
	"github.com/bulkhead/bulkhead/resolver/extension"
	"github.com/bulkhead/bulkhead/resolver/kube"
)

// clusterCatalogs returns those that are worth reading. OpenShift has several large ones, whether or not it has an extension.
func (c *Cluster) clusterCatalogs(given catalogs.Locations) []kube.CatalogSpec {
	request := c.Objects.ExtensionRequest(nil)
	// Files with no operator are a question about their catalogs.
	all := !c.Live && len(request.Extensions)+len(c.Objects.Namespaces()) == 0
	selected := map[catalog.ID]bool{}
	for _, e := range request.Extensions {
		own := request.Selected(e)
		all = all || len(own) == 0 // any of them may be its remedy
		for _, each := range own {
			selected[each.ID] = true
		}
	}
	return slices.DeleteFunc(c.Objects.ClusterCatalogSpecs(), func(spec kube.CatalogSpec) bool {
		return !all && !selected[spec.ID] && given[spec.ID] == ""
	})
}

// undeclaredClusterCatalogs names one for each extension that selects none, if the input declares none at all.
func (c *Cluster) undeclaredClusterCatalogs(given catalogs.Locations) (ids []catalog.ID) {
	var views []catalog.View
	for id := range given {
		if id.Name != "" {
			views = append(views, catalog.View{ID: id})
		}
	}
	request := c.Objects.ExtensionRequest(views)
	for _, e := range request.Extensions {
		if name := e.Selector.MatchLabels[extension.NameLabel]; len(request.Selected(e)) == 0 && len(c.Objects.ClusterCatalogSpecs()) == 0 {
			ids = append(ids, catalog.ID{Name: cmp.Or(name, c.DefaultCatalog().Name)})
		}
	}
	return ids
}

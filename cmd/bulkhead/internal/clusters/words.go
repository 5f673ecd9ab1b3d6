package clusters

import (
	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/cmd/bulkhead/internal/report"
	"github.com/bulkhead/bulkhead/resolver"
	"github.com/bulkhead/bulkhead/resolver/finding"
	"github.com/bulkhead/bulkhead/resolver/imageset"
)

// Word puts the next steps of the fleet's findings in terms of flags, which the library cannot know.
func (f *Fleet) Word(findings []finding.Finding) {
	for i := range findings {
		each := &findings[i]
		report.Word(each)
		id := catalog.ID{Namespace: each.Cause.Namespace, Name: each.Cause.Name}
		var declared *Catalog
		if c := f.Cluster(each.Cluster); c != nil {
			declared = c.Catalog(id)
		}
		supply := "give --catalog " + id.String() + "=LOCATION"
		ofCatalog := each.Code == finding.Code(resolver.ReasonCatalogUnavailable) && each.Subject == finding.Subject{Cluster: each.Cluster}
		switch {
		case each.Action.Supply == finding.InputCatalog && each.Cause.Kind == imageset.Kind:
			each.Next = "give --connect, or its content as --catalog NS/NAME=LOCATION, with a NAME like the image's"
		case each.Action.Supply == finding.InputCatalog && id.Name != "" && each.Code != finding.NotChecked:
			if each.Next = supply; declared != nil {
				each.Next += ", or --connect"
			}
		case ofCatalog && declared != nil && declared.Location != "":
			each.Next = "correct the catalog, or its location in --catalog"
		case ofCatalog:
			each.Next = "repair it, or " + supply
		}
	}
}

// ReportOptions returns those for a report on the fleet.
func (f *Fleet) ReportOptions() report.Options {
	options := report.Options{Clusters: len(f.Clusters), Kubectl: map[string][]string{}, Positions: f.inputs.HasFolder()}
	for _, c := range f.Clusters {
		options.Kubectl[c.Name] = c.Kubectl
	}
	return options
}

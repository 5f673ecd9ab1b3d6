package imagelist

import (
	"slices"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/cmd/bulkhead/internal/report"
	"github.com/bulkhead/bulkhead/internal/slice"
	"github.com/bulkhead/bulkhead/resolver"
	"github.com/bulkhead/bulkhead/resolver/finding"
	"github.com/bulkhead/bulkhead/resolver/mirror"
)

// Data is the output that scripts read. Fields may be added, never changed.
type Data struct {
	Complete  bool                `json:"complete"`
	Bundles   []string            `json:"bundles"`
	Images    []string            `json:"images"`
	Tagged    []string            `json:"tagged,omitempty"`
	Malformed []string            `json:"malformedImages,omitempty"`
	UsedBy    map[string][]string `json:"usedBy,omitempty"`
	Needs     []neededData        `json:"needs,omitempty"`
	Gaps      []report.Finding    `json:"gaps,omitempty"`
	Findings  []report.Finding    `json:"findings,omitempty"`
	Written   []writtenData       `json:"written,omitempty"`
}

type neededData struct {
	Bundle   string     `json:"bundle"`
	Catalog  string     `json:"catalog"`
	Version  string     `json:"version,omitempty"`
	NeededBy []needData `json:"neededBy,omitempty"`
}

type needData struct {
	Cluster      string           `json:"cluster,omitempty"`
	Namespace    string           `json:"namespace,omitempty"`
	Subscription string           `json:"subscription,omitempty"`
	Extension    string           `json:"extension,omitempty"`
	Channel      string           `json:"channel,omitempty"`
	Outcome      resolver.Outcome `json:"outcome"`
	RequiredBy   string           `json:"requiredBy,omitempty"`
}

type writtenData struct {
	Catalog  string   `json:"catalog"`
	Version  string   `json:"version,omitempty"`
	Folder   string   `json:"folder"`
	Rejected []string `json:"rejected,omitempty"`
	Dropped  []string `json:"dropped,omitempty"`
}

// Data returns what -o json and -o yaml print.
func (l *List) Data() Data {
	d := Data{
		Complete: l.Complete(), Bundles: append([]string{}, l.bundleNames()...), Images: []string{}, UsedBy: map[string][]string{},
		Needs: slice.Map(l.Bundles, func(b mirror.Bundle) neededData {
			return neededData{b.Bundle.Name(), b.Catalog.ID.String(), l.Version(b.Catalog), slice.Map(b.Needs, needDataOf)}
		}),
		Gaps: l.Options.JSON(l.Gaps()), Findings: l.Options.JSON(slices.DeleteFunc(slices.Clone(l.Findings), finding.Finding.IsGap)),
		Written: slice.Map(l.Written, func(w mirror.Written) writtenData {
			return writtenData{w.Catalog.ID.String(), l.Version(w.Catalog), w.Folder, slice.Map(w.Rejected, catalog.Problem.String), w.Dropped}
		}),
	}
	for _, image := range l.Images {
		if d.UsedBy[image.Reference] = image.Bundles; image.Malformed {
			d.Malformed = append(d.Malformed, image.Reference)
			continue
		}
		if d.Images = append(d.Images, image.Reference); image.Tagged {
			d.Tagged = append(d.Tagged, image.Reference)
		}
	}
	return d
}

func needDataOf(n mirror.Need) needData {
	d := needData{n.Cluster, n.Namespace, n.Subscription, n.Extension, "", n.Outcome, report.NameOf(n.RequiredBy)}
	if n.Channel != nil {
		d.Channel = n.Channel.Name()
	}
	return d
}

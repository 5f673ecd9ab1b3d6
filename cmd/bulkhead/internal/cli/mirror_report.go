package cli

import (
	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/cmd/bulkhead/internal/report"
	"github.com/bulkhead/bulkhead/internal/slice"
	"github.com/bulkhead/bulkhead/resolver/finding"
	"github.com/bulkhead/bulkhead/resolver/mirror"
)

type cargoReport struct {
	Complete  bool                `json:"complete"`
	Bundles   []string            `json:"bundles"`
	Images    []string            `json:"images"`
	Malformed []string            `json:"malformedImages,omitempty"`
	UsedBy    map[string][]string `json:"usedBy,omitempty"`
	Needs     []neededReport      `json:"needs,omitempty"`
	Gaps      []gapReport         `json:"gaps,omitempty"`
	Written   []writtenReport     `json:"written,omitempty"`
}

type neededReport struct {
	Bundle   string       `json:"bundle"`
	Catalog  string       `json:"catalog"`
	Version  string       `json:"version,omitempty"`
	NeededBy []needReport `json:"neededBy,omitempty"`
}

type needReport struct {
	Namespace    string `json:"namespace"`
	Subscription string `json:"subscription,omitempty"`
	Channel      string `json:"channel"`
	Outcome      string `json:"outcome"`
	RequiredBy   string `json:"requiredBy,omitempty"`
}

type gapReport struct {
	Namespace    string `json:"namespace"`
	Subscription string `json:"subscription,omitempty"`
	Message      string `json:"message"`
}

type writtenReport struct {
	Catalog  string   `json:"catalog"`
	Version  string   `json:"version,omitempty"`
	Folder   string   `json:"folder"`
	Rejected []string `json:"rejected,omitempty"`
}

func (a *cargo) report() cargoReport {
	report := cargoReport{
		Complete: a.complete(), Bundles: a.bundleNames(), Images: []string{}, UsedBy: map[string][]string{},
		Needs: slice.Map(a.bundles, func(b mirror.Bundle) neededReport {
			return neededReport{b.Bundle.Name(), b.Catalog.ID.String(), a.editionOf(b.Catalog).version, slice.Map(b.Needs, reportNeed)}
		}),
		Gaps: slice.Map(a.set.Gaps, func(g finding.Finding) gapReport { return gapReport{g.Namespace, g.Subscription, g.Message} }),
		Written: slice.Map(a.written, func(w mirror.Written) writtenReport {
			return writtenReport{w.Catalog.ID.String(), a.editionOf(w.Catalog).version, w.Folder, slice.Map(w.Rejected, catalog.Problem.String)}
		}),
	}
	for _, image := range a.images {
		report.UsedBy[image.Reference] = image.Bundles
		if image.Malformed {
			report.Malformed = append(report.Malformed, image.Reference)
		} else {
			report.Images = append(report.Images, image.Reference)
		}
	}
	return report
}

func reportNeed(n mirror.Need) needReport {
	return needReport{n.Namespace, n.Subscription, n.Channel.Name(), string(n.Outcome), report.NameOf(n.RequiredBy)}
}

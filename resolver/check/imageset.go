package check

import (
	"context"
	"slices"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/internal/platform"
	"github.com/bulkhead/bulkhead/internal/slice"
	"github.com/bulkhead/bulkhead/resolver"
	"github.com/bulkhead/bulkhead/resolver/finding"
	"github.com/bulkhead/bulkhead/resolver/imageset"
	"github.com/bulkhead/bulkhead/resolver/mirror"
)

// reviewImageSets says what oc-mirror would make of each ImageSetConfiguration among the objects, and whom that strands.
func (r *Report) reviewImageSets(ctx context.Context, users mirror.Cluster, sources []imageset.Source) (findings []finding.Finding, err error) {
	files := r.Cluster.Objects.ImageSets()
	if len(files) == 0 {
		return nil, nil
	}
	set, err := mirror.PlanClusters(ctx, users)
	if err != nil {
		return nil, err
	}
	for _, file := range files {
		config, err := imageset.Read(file.Position.File, file.Text)
		if err != nil {
			findings = append(findings, finding.Finding{
				Code: finding.UnreadableObject, Severity: resolver.SeverityError, Message: err.Error(),
				Cause: finding.Reference{Kind: imageset.Kind}, Position: file.Position,
			})
			continue
		}
		own, err := set.Review(ctx, config, sources, r.Options.policy().Budget)
		if err != nil {
			return nil, err
		}
		findings = append(findings, own...)
	}
	return findings, nil
}

// withoutImageSets leaves out what a review found, for one that knows more to take its place.
func withoutImageSets(findings []finding.Finding) []finding.Finding {
	return slices.DeleteFunc(slices.Clone(findings), func(f finding.Finding) bool { return f.Cause.Kind == imageset.Kind })
}

// sources returns the cluster's present catalogs.
func (r *Report) sources() []imageset.Source {
	return slice.Map(r.Cluster.Catalogs, func(view catalog.View) imageset.Source {
		return imageset.Source{View: view, Image: r.Cluster.Images[view.ID], Version: platform.MinorName(r.Cluster.OpenShiftVersion)}
	})
}

// sources returns the catalogs of every version. One that serves them all has no Version.
func (r *Route) sources() (sources []imageset.Source) {
	add := func(view catalog.View, version string) {
		if slices.ContainsFunc(sources, func(s imageset.Source) bool { return s.ID == view.ID && s.Snapshot == view.Snapshot }) {
			return
		}
		image, later := r.options.Images[view.Snapshot]
		if !later && (version == "" || version == r.Versions[0]) {
			image = r.Report.Cluster.Images[view.ID]
		}
		sources = append(sources, imageset.Source{View: view, Image: image, Version: version})
	}
	for _, v := range r.options.Versions {
		for _, view := range v.Catalogs {
			add(view, v.Name)
		}
	}
	for _, view := range r.Report.Cluster.Catalogs {
		add(view, "")
	}
	return sources
}

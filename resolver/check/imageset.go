package check

import (
	"context"
	"slices"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/internal/platform"
	"github.com/bulkhead/bulkhead/internal/slice"
	"github.com/bulkhead/bulkhead/internal/text"
	"github.com/bulkhead/bulkhead/resolver"
	"github.com/bulkhead/bulkhead/resolver/finding"
	"github.com/bulkhead/bulkhead/resolver/imageset"
	"github.com/bulkhead/bulkhead/resolver/mirror"
)

// reviewImageSets says what oc-mirror would make of each ImageSetConfiguration among the objects, and whom that strands.
func (r *Report) reviewImageSets(ctx context.Context, users mirror.Cluster, own []imageset.Source) (findings []finding.Finding, err error) {
	files := r.Cluster.Objects.ImageSets()
	if len(files) == 0 {
		return nil, nil
	}
	set, err := mirror.PlanClusters(ctx, users)
	if err != nil {
		return nil, err
	}
	sources := r.withOtherVersions(own)
	var configs []*imageset.Config
	for _, file := range files {
		config, err := imageset.Read(file.Position.File, file.Text)
		if err != nil {
			findings = append(findings, finding.Finding{
				Code: finding.UnreadableObject, Severity: resolver.SeverityError, Message: err.Error(),
				Cause: finding.Reference{Kind: imageset.Kind}, Position: file.Position,
			})
			continue
		}
		reviewed, err := set.Review(ctx, config, sources, r.Options.policy().Budget)
		if err != nil {
			return nil, err
		}
		findings, configs = append(findings, reviewed...), append(configs, config)
	}
	if len(configs) == len(files) {
		findings = append(findings, r.unnamedCatalogs(set, configs, own, sources)...)
	}
	return findings, nil
}

// unnamedCatalogs reports the needed catalogs that no configuration names. A later version of one that they do name, or another cluster's, is an error.
// Any other may be mirrored by other means, and gets a warning if something is to be installed from it.
func (r *Report) unnamedCatalogs(set *mirror.Set, configs []*imageset.Config, own, sources []imageset.Source) (findings []finding.Finding) {
	named := func(s imageset.Source) bool {
		return slices.ContainsFunc(configs, func(c *imageset.Config) bool { return c.ImageOf(s.View) != "" })
	}
	installs := func(b mirror.Bundle) bool {
		return slices.ContainsFunc(b.Needs, func(n mirror.Need) bool {
			return n.Outcome == resolver.OutcomeInstall || n.Outcome == resolver.OutcomeUpgrade
		})
	}
	for _, c := range set.Catalogs {
		i := indexOfSource(sources, c.View())
		if i < 0 || len(c.Bundles) == 0 || named(sources[i]) {
			continue
		}
		name, severity, first := c.ID.String(), resolver.SeverityWarning, slices.IndexFunc(c.Bundles, installs)
		otherVersion := func(s imageset.Source) bool { return s.ID == c.ID && named(s) }
		isLater := slices.ContainsFunc(sources[:i], otherVersion)
		if first < 0 && !isLater {
			continue
		}
		// A cluster's own present version may well be mirrored already, but the file is for a fleet's every cluster.
		if isLater || slices.ContainsFunc(r.Options.fleet, func(s imageset.Source) bool { return otherVersion(s) && indexOfSource(own, s.View) < 0 }) {
			name, severity, first = name+" for "+sources[i].Version, resolver.SeverityError, max(first, 0)
		}
		findings = append(findings, finding.Finding{
			Code: finding.NotMirrored, Severity: severity, Bundles: []string{c.Bundles[first].Bundle.Name()},
			Cause: finding.Reference{Kind: imageset.Kind, Name: name}, Position: r.Cluster.Objects.ImageSets()[0].Position,
			Message: text.Plain("oc-mirror would copy nothing of catalog " + name + ", which " + text.Bundle(c.Bundles[first].Bundle) + " needs"),
			Next:    "add that catalog, unless it is mirrored by other means",
		})
	}
	return findings
}

// withoutImageSets leaves out what a review found, for one that knows more to take its place.
func withoutImageSets(findings []finding.Finding) []finding.Finding {
	return slices.DeleteFunc(slices.Clone(findings), func(f finding.Finding) bool { return f.Cause.Kind == imageset.Kind })
}

// indexOfSource returns the place of the source that has a catalog's ID and content, or -1.
func indexOfSource(sources []imageset.Source, view catalog.View) int {
	return slices.IndexFunc(sources, func(s imageset.Source) bool { return s.ID == view.ID && s.Snapshot == view.Snapshot })
}

// withOtherVersions adds the fleet's other versions of the same catalogs, so that none is taken for another. The oldest come first.
func (r *Report) withOtherVersions(sources []imageset.Source) []imageset.Source {
	all := slices.Clone(sources)
	for _, other := range r.Options.fleet {
		same := func(s imageset.Source) bool { return s.ID == other.ID }
		if other.Version != "" && other.Usable() && slices.ContainsFunc(sources, same) && indexOfSource(all, other.View) < 0 &&
			!slices.ContainsFunc(all, func(s imageset.Source) bool { return same(s) && s.Version == other.Version }) {
			all = append(all, other)
		}
	}
	if len(all) > len(sources) {
		slices.SortStableFunc(all, func(a, b imageset.Source) int { return platform.Compare(a.Version, b.Version) })
	}
	return all
}

func (c Cluster) sources() []imageset.Source {
	version := c.OpenShiftVersion
	if version == "" && c.Objects != nil {
		version = c.Objects.OpenShiftVersion()
	}
	return slice.Map(c.Catalogs, func(view catalog.View) imageset.Source {
		return imageset.Source{View: view, Image: c.Images[view.ID], Version: platform.MinorName(version)}
	})
}

// sources returns the cluster's present catalogs.
func (r *Report) sources() []imageset.Source {
	sources := r.Cluster.sources()
	for _, c := range r.ExtensionRequest.Catalogs { // with AsV1, a ClusterCatalog stands for each CatalogSource
		i := slices.IndexFunc(sources, func(s imageset.Source) bool { return s.Usable() && s.Snapshot == c.Snapshot })
		if i >= 0 && !slices.ContainsFunc(sources, func(s imageset.Source) bool { return s.ID == c.ID }) {
			sources = append(sources, imageset.Source{View: c.View, Image: sources[i].Image, Version: sources[i].Version})
		}
	}
	return sources
}

// sources returns the catalogs of every version. One that serves them all has no Version.
func (r *Route) sources() (sources []imageset.Source) {
	add := func(view catalog.View, version string) {
		if indexOfSource(sources, view) >= 0 {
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

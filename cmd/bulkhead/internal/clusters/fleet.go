package clusters

import (
	"context"
	"slices"
	"strings"

	"github.com/bulkhead/bulkhead/cache"
	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/cmd/bulkhead/internal/live"
	"github.com/bulkhead/bulkhead/cmd/bulkhead/internal/usage"
	"github.com/bulkhead/bulkhead/internal/slice"
	"github.com/bulkhead/bulkhead/resolver"
	"github.com/bulkhead/bulkhead/resolver/check"
	"github.com/bulkhead/bulkhead/resolver/finding"
)

// Fleet is the clusters of one run, of which there may be just one. That one has no name.
type Fleet struct {
	Clusters []*Cluster

	inputs *Inputs
	// sole is the name that an only cluster was given.
	sole string
}

// Cluster is one of them. If its Err is set, nothing else but its Name is.
type Cluster struct {
	check.Cluster
	// Server is nil unless it is live.
	Server *live.Cluster
	// Kubectl has the flags with which kubectl reaches it, if it is live.
	Kubectl []string
	// Declared are its catalogs on its present version, by ID.
	Declared []*Catalog
	// Stages are the versions of its route, once [Fleet.Route] has planned it.
	Stages []Stage

	inputs *Inputs
}

func (c *Cluster) note(message string) {
	f := finding.Finding{Code: finding.NotChecked, Severity: resolver.SeverityNote, Message: message}
	if !slices.ContainsFunc(c.Findings, func(known finding.Finding) bool { return known.Message == message }) {
		c.Findings = append(slices.Clip(c.Findings), f)
	}
}

// failure returns the error that ends the run: an only cluster's, or a mistake in the arguments.
func (f *Fleet) failure() error {
	for _, c := range f.Clusters {
		if c.Err != nil && (len(f.Clusters) == 1 || usage.Is(c.Err)) {
			return c.Err
		}
	}
	return nil
}

// Load reads every cluster's declared catalogs. In a location, {version} stands for the cluster's own minor version.
func (f *Fleet) Load(ctx context.Context) error {
	var all []*Catalog
	for _, c := range f.Clusters {
		if c.Err == nil {
			c.Err = c.fillIn()
		}
		if c.Err == nil {
			all = append(all, c.Declared...)
		}
	}
	if err := f.failure(); err != nil {
		return err
	}
	if err := f.load(ctx, all); err != nil {
		return err
	}
	for _, c := range f.Clusters {
		c.Catalogs = slice.Map(c.Declared, func(d *Catalog) catalog.View { return d.View })
		c.Images = map[catalog.ID]string{}
		for _, d := range c.Declared {
			if image := d.Image(); image != "" {
				c.Images[d.Spec.ID] = image
			}
		}
		if c.Server != nil {
			for _, note := range c.Server.Notes() {
				c.note(note)
			}
		}
	}
	return nil
}

// load reads catalogs side by side. One that fails says so in its view.
func (f *Fleet) load(ctx context.Context, catalogs []*Catalog) error {
	attempts, err := f.inputs.Loader.Load(ctx, slice.Map(catalogs, func(c *Catalog) cache.Declaration { return c.forwarded() }))
	for i, a := range attempts {
		catalogs[i].Attempt = a
	}
	return err
}

// Survey returns a report for each of the loaded clusters, in the same order. The namespace is that of the inputs.
func (f *Fleet) Survey(ctx context.Context, options check.Options) ([]*check.Report, error) {
	if f.inputs.Namespace != "" {
		options.Namespaces = []string{f.inputs.Namespace}
	}
	options.Accept.Baseline = slices.Clone(options.Accept.Baseline)
	for i, known := range options.Accept.Baseline {
		if known.Cluster == f.sole {
			options.Accept.Baseline[i].Cluster = "" // so that a fleet's baseline serves each of its clusters
		}
	}
	if len(f.Clusters) > 1 {
		return check.Fleet(ctx, slice.Map(f.Clusters, func(c *Cluster) check.Cluster { return c.Cluster }), options)
	}
	report, err := check.Run(ctx, f.Clusters[0].Cluster, options)
	return []*check.Report{report}, err
}

// Cluster returns the one of that name, or nil.
func (f *Fleet) Cluster(name string) *Cluster {
	if i := slices.IndexFunc(f.Clusters, func(c *Cluster) bool { return c.Name == name }); i >= 0 {
		return f.Clusters[i]
	}
	return nil
}

// Catalogs returns those of all the clusters, on every version.
func (f *Fleet) Catalogs() (all []*Catalog) {
	for _, c := range f.Clusters {
		all = append(all, c.Declared...)
		for _, stage := range c.Stages {
			all = append(all, stage.Catalogs...)
		}
	}
	return all
}

// Paths returns the files and folders that the fleet is read from.
func (f *Fleet) Paths() []string {
	paths := f.inputs.paths()
	for _, d := range f.Catalogs() {
		paths = append(paths, d.Location)
	}
	return slices.DeleteFunc(paths, func(path string) bool { return path == "" || path == "-" || strings.Contains(path, "://") })
}

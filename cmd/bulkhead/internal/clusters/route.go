package clusters

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/cmd/bulkhead/internal/usage"
	"github.com/bulkhead/bulkhead/internal/platform"
	"github.com/bulkhead/bulkhead/internal/slice"
	"github.com/bulkhead/bulkhead/resolver/check"
	"github.com/bulkhead/bulkhead/resolver/route"
)

// Upgrade says where a fleet is to go.
type Upgrade struct {
	// Versions is a series, of which each cluster takes the part from its own version on.
	Versions []route.Minor
	// Anywhere lets a cluster start before the series, or be past it. Otherwise an only cluster starts with it.
	Anywhere bool
	Minimal  bool
}

// Stage is one version on a cluster's route.
type Stage struct {
	route.Minor
	// Catalogs are those whose content depends on the version, as it has them.
	Catalogs []*Catalog
}

// Route loads the fleet's catalogs for every version, surveys each cluster, and plans its upgrade. It
// takes the place of Load and Survey. Of several clusters, one that cannot be planned has that as its gap.
func (f *Fleet) Route(ctx context.Context, upgrade Upgrade, options check.Options) ([]*check.Route, error) {
	for _, c := range f.Clusters {
		if c.Err == nil {
			c.Err = c.setStages(upgrade, len(f.Clusters) == 1)
		}
	}
	if err := f.loadStages(ctx); err != nil {
		return nil, err
	}
	reports, err := f.Survey(ctx, options)
	if err != nil {
		return nil, err
	}
	if s := check.Summarize(reports...); s.Namespaces+s.Extensions+s.OtherErrors == 0 {
		return nil, errors.New("there are no operators to plan for")
	}
	routes := make([]*check.Route, len(reports))
	for i, r := range reports {
		versions := slice.Map(f.Clusters[i].Stages, func(s Stage) route.Version {
			return route.Version{Name: s.Name, Catalogs: slice.Map(s.Catalogs, func(d *Catalog) catalog.View { return d.View })}
		})
		images := map[*catalog.Snapshot]string{}
		for _, s := range f.Clusters[i].Stages {
			for _, d := range s.Catalogs {
				images[d.View.Snapshot] = d.Image()
			}
		}
		if routes[i], err = r.Route(ctx, check.RouteOptions{Versions: versions, Minimal: upgrade.Minimal, Images: images}); err != nil {
			return nil, err
		}
	}
	return routes, nil
}

// setStages settles the versions that the cluster passes through.
func (c *Cluster) setStages(upgrade Upgrade, only bool) error {
	series, own := upgrade.Versions, platform.MinorName(c.OpenShiftVersion)
	from := slices.IndexFunc(series, func(m route.Minor) bool { return platform.Compare(m.Name, own) >= 0 })
	switch {
	case own == "" && upgrade.Anywhere:
		return errors.New("its version is not known: give --openshift-version, or add its ClusterVersion to the input")
	case own == "":
		c.OpenShiftVersion = series[0].Name
	case !upgrade.Anywhere && only && !platform.SameRelease(own, series[0].Name):
		return usage.Errorf("the cluster is on %s, so --versions must start with %s", c.OpenShiftVersion, own)
	case from < 0 && only:
		return usage.Errorf("the cluster is on %s, which is past %s", c.OpenShiftVersion, series[len(series)-1].Name)
	case from < 0:
		series = []route.Minor{{Name: own, CatalogsOf: own}}
	case platform.SameRelease(own, series[from].Name):
		series = series[from:]
	default:
		before, err := route.Series(own, series[0].Name)
		if err != nil {
			return err
		}
		series = slices.Concat(before[:len(before)-1], series)
	}
	c.Stages = slice.Map(series, func(m route.Minor) Stage { return Stage{Minor: m} })
	return nil
}

// loadStages reads the catalogs of every stage. A cluster fails if one that --catalog locates does.
func (f *Fleet) loadStages(ctx context.Context) error {
	if err := f.Load(ctx); err != nil {
		return err
	}
	var later []*Catalog
	for _, c := range f.Clusters {
		for i := range c.Stages {
			for _, d := range c.Declared {
				switch moved := d.on(c.Stages[i].Minor); {
				case moved == nil:
				case i == 0 || c.Stages[i].CatalogsOf == c.Stages[0].CatalogsOf:
					c.Stages[i].Catalogs = append(c.Stages[i].Catalogs, d)
				default:
					c.Stages[i].Catalogs, later = append(c.Stages[i].Catalogs, moved), append(later, moved)
				}
			}
		}
	}
	if err := f.load(ctx, later); err != nil {
		return err
	}
	for _, c := range f.Clusters {
		if c.Err == nil {
			c.Err = c.unreadLocation()
		}
	}
	return f.failure()
}

func (c *Cluster) unreadLocation() error {
	for i, stage := range c.Stages {
		for _, d := range stage.Catalogs {
			if d.Location == "" || d.View.Usable() {
				continue
			}
			hint := ""
			if i > 0 && i < len(c.Stages)-1 && stage.Name == stage.CatalogsOf {
				hint = fmt.Sprintf("; a cluster passes through every minor version, and %s=%s keeps the earlier catalogs on it", stage.Name, c.Stages[i-1].CatalogsOf)
			}
			return fmt.Errorf("catalog %s for %s: %w%s", d.Spec.ID, stage.Name, d.View.Err, hint)
		}
	}
	for _, d := range c.Declared {
		if d.Location != "" && !d.View.Usable() {
			return fmt.Errorf("catalog %s: %w", d.Spec.ID, d.View.Err)
		}
	}
	return nil
}

// on returns the catalog, not yet loaded, as some version has it, or nil if that is as it is now or not at all.
func (d *Catalog) on(version route.Minor) *Catalog {
	c, present := d.cluster, d.cluster.Stages[0]
	moved := &Catalog{Spec: d.Spec, Location: strings.ReplaceAll(d.pattern, VersionMark, version.CatalogsOf), Pull: true, pattern: d.pattern, cluster: c}
	fate := c.CatalogOn(d.Spec.ID, present.CatalogsOf, version.CatalogsOf)
	switch {
	case c.CatalogOn(d.Spec.ID, present.Name, version.Name).Dropped:
		return nil
	case strings.Contains(d.pattern, VersionMark):
		moved.Spec.Image = fate.Image
	case d.pattern == "" && d.Spec.Image == "" && d.Location != "": // only an ImageSetConfiguration locates it
		if moved.preferUpstream(version.CatalogsOf); moved.Location == d.Location {
			return nil
		}
	case d.pattern != "" || fate == check.CatalogFate{}:
		return nil
	case fate.Image == "":
		moved.Spec.Err = &catalog.Error{Reason: catalog.ReasonNoLocation, Err: errors.New("its image on that version is not known")}
	default:
		moved.Spec.Image, moved.Spec.Service = fate.Image, "" // no server in the cluster has that content yet
		moved.preferUpstream(version.CatalogsOf)
	}
	return moved
}

// Constant returns the catalogs that were read, and that serve each of the several versions of the cluster's route.
func (c *Cluster) Constant() []*Catalog {
	if c.Err != nil || len(c.Stages) < 2 {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(c.Declared), func(d *Catalog) bool { return !d.View.Usable() || slices.Contains(c.Stages[0].Catalogs, d) })
}

// Stay is Load and Survey for clusters that keep their versions. Like Route, it fails a cluster whose --catalog cannot be read.
func (f *Fleet) Stay(ctx context.Context, options check.Options) ([]*check.Report, error) {
	if err := f.loadStages(ctx); err != nil {
		return nil, err
	}
	return f.Survey(ctx, options)
}

package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/catalog/fbc"
	"github.com/bulkhead/bulkhead/cmd/bulkhead/internal/catalogs"
	"github.com/bulkhead/bulkhead/cmd/bulkhead/internal/clusters"
	"github.com/bulkhead/bulkhead/cmd/bulkhead/internal/imagelist"
	"github.com/bulkhead/bulkhead/cmd/bulkhead/internal/usage"
	"github.com/bulkhead/bulkhead/internal/slice"
	"github.com/bulkhead/bulkhead/resolver/check"
	"github.com/bulkhead/bulkhead/resolver/mirror"
)

// mirrorFlags say for whom a mirror is, and what to do with its plan.
type mirrorFlags struct {
	from      clusterFlags
	way       routeFlags
	have      []string // as typed
	folder    string
	configure bool
}

func (f *mirrorFlags) list(ctx context.Context, c Console) (*imagelist.List, error) {
	have, err := catalogs.ParseLocations("--have", f.have)
	if err != nil {
		return nil, err
	}
	f.from.inputs.Originals = f.folder != ""
	fleet, m, err := f.plan(ctx, c)
	if err != nil {
		return nil, err
	}
	l := &imagelist.List{Mirror: m, Compared: len(have) > 0, Options: fleet.ReportOptions()}
	present, paths, err := f.readMirrors(ctx, fleet, m, have)
	if err != nil {
		return nil, err
	}
	if f.configure {
		if l.Configuration, err = m.Configure(ctx); err != nil {
			return nil, err
		}
	}
	for _, needed := range m.Set.Catalogs {
		l.Bundles = append(l.Bundles, needed.Bundles...)
		if f.folder != "" { // a catalog must offer nothing that is not mirrored
			l.Bundles = append(l.Bundles, needed.Between...)
		}
	}
	if _, err := mirror.Images(ctx, l.Bundles); err != nil { // before anything is written
		return nil, err
	}
	if f.folder != "" {
		if l.Written, err = f.write(ctx, fleet, m, paths); err != nil {
			return nil, err
		}
	}
	if l.Compared {
		if _, err := m.Compare(ctx, func(c *mirror.Catalog) *catalog.Snapshot { return present[c] }); err != nil {
			return nil, err
		}
		l.Bundles = slices.DeleteFunc(l.Bundles, func(b mirror.Bundle) bool { return len(mirror.Lacking([]mirror.Bundle{b}, present[b.Catalog])) == 0 })
	}
	l.Images, err = m.Images(ctx, l.Bundles)
	fleet.Word(m.Findings)
	return l, err
}

func (f *mirrorFlags) plan(ctx context.Context, c Console) (*clusters.Fleet, *check.Mirror, error) {
	if f.way.given() {
		fleet, routes, err := f.way.plan(ctx, c, &f.from)
		if err != nil {
			return nil, nil, err
		}
		m, err := check.MirrorForRoutes(ctx, routes...)
		return fleet, m, err
	}
	if f.way.minimal || len(f.way.avoid) > 0 {
		return nil, nil, usage.Errorf("--minimal and --avoid-channel are about a route: give --to")
	}
	fleet, options, err := f.from.open(ctx, c)
	if err != nil {
		return nil, nil, err
	}
	reports, err := fleet.Stay(ctx, options)
	if err != nil {
		return nil, nil, err
	}
	mends := f.configure && len(reports[0].Cluster.Objects.ImageSets()) > 0
	if s := check.Summarize(reports...); s.Namespaces+s.Extensions+s.OtherErrors == 0 && !mends {
		return nil, nil, usage.Errorf("nothing to mirror: give subscriptions with -f, or packages with --install; an ImageSetConfiguration alone is for check, or -o imageset")
	}
	m, err := check.MirrorFor(ctx, reports...)
	return fleet, m, err
}

// readMirrors returns what the present mirror has in place of each catalog, and the paths that it read.
func (f *mirrorFlags) readMirrors(ctx context.Context, fleet *clusters.Fleet, m *check.Mirror, have catalogs.Locations) (present map[*mirror.Catalog]*catalog.Snapshot, paths []string, err error) {
	for id := range have {
		if id != (catalog.ID{}) && !slices.ContainsFunc(fleet.Catalogs(), func(d *clusters.Catalog) bool { return d.Spec.ID == id }) {
			return nil, nil, usage.Errorf("--have %s: there is no such catalog", id)
		}
	}
	needed := slice.Map(m.Set.Catalogs, func(c *mirror.Catalog) catalog.ID { return c.ID })
	if err := have.Name("--have", needed, catalog.ID{Name: "unused"}); err != nil {
		return nil, nil, err
	}
	present = map[*mirror.Catalog]*catalog.Snapshot{}
	for _, c := range m.Set.Catalogs {
		location, version := have[c.ID], m.Version(c)
		if present[c] = new(catalog.Snapshot); location == "" {
			continue
		}
		if version == "" {
			version = onlyVersion(m, c.ID)
		}
		if version == "" && strings.Contains(location, clusters.VersionMark) {
			return nil, nil, usage.Errorf("--have has %s, but catalog %s is the same on every version", clusters.VersionMark, c.ID)
		}
		location = strings.ReplaceAll(location, clusters.VersionMark, version)
		snapshots, err := f.from.inputs.Loader.Read(ctx, location)
		if err != nil {
			return nil, nil, err
		}
		if present[c] = snapshots[0]; !strings.Contains(location, "://") {
			paths = append(paths, location)
		}
	}
	return present, paths, nil
}

// onlyVersion returns the version of OpenShift on which a catalog is used, or "" if there are none or several.
func onlyVersion(m *check.Mirror, id catalog.ID) (version string) {
	for _, s := range m.Sources {
		switch {
		case s.ID != id:
		case version != "" && version != s.Version:
			return ""
		default:
			version = s.Version
		}
	}
	return version
}

func (f *mirrorFlags) write(ctx context.Context, fleet *clusters.Fleet, m *check.Mirror, inputs []string) ([]mirror.Written, error) {
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP) // so that it cleans up
	defer stop()
	all, loader := fleet.Catalogs(), f.from.inputs.Loader
	written, err := m.Write(ctx, f.folder, func(c *mirror.Catalog) (mirror.Origin, error) {
		read := all[slices.IndexFunc(all, func(d *clusters.Catalog) bool { return d.Spec.ID == c.ID && d.View.Snapshot == c.Snapshot })]
		objects, ok := read.Source().(fbc.Walker)
		if !ok {
			return mirror.Origin{}, errors.New("its source does not keep the original objects: give --catalog its image or its files")
		}
		return mirror.Origin{Objects: objects, Limits: loader.Limits, Timeout: loader.Timeout, Version: m.Version(c)}, nil
	}, append(inputs, fleet.Paths()...)...)
	if gaps := m.Gaps(); errors.Is(err, mirror.ErrIncomplete) && len(gaps) > 0 {
		err = fmt.Errorf("%w; first repair %s", err, gaps[0])
	}
	return written, err
}

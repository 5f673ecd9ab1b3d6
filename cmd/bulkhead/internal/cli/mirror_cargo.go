package cli

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"slices"
	"syscall"

	"github.com/bulkhead/bulkhead/catalog/fbc"
	"github.com/bulkhead/bulkhead/cmd/bulkhead/internal/catalogs"
	"github.com/bulkhead/bulkhead/cmd/bulkhead/internal/usage"
	"github.com/bulkhead/bulkhead/internal/slice"
	"github.com/bulkhead/bulkhead/resolver"
	"github.com/bulkhead/bulkhead/resolver/check"
	"github.com/bulkhead/bulkhead/resolver/mirror"
)

// cargo is what to copy into a mirror.
type cargo struct {
	state          *state
	presentVersion string // "" without --versions
	editions       []edition
	set            *mirror.Set
	// bundles and images are those to list: under --have, only what is lacking.
	bundles []mirror.Bundle
	images  []mirror.Image
	written []mirror.Written
	// compared says that --have was given, and lacking that its mirror is short of a step.
	compared, lacking bool
}

func (f *mirrorFlags) answer(ctx context.Context, c Console) (*cargo, error) {
	have, err := catalogs.ParseLocations("--have", f.have)
	if err != nil {
		return nil, err
	}
	s, err := f.versions.open(ctx, c, &f.state)
	if err != nil {
		return nil, err
	}
	for i := range s.Declared {
		s.Declared[i].Pull = f.folder != "" // a pod does not serve the original objects
	}
	a, err := s.planCargo(ctx, c, f.versions)
	if err != nil {
		return nil, err
	}
	if err := a.choose(ctx, have, f.folder != ""); err != nil {
		return nil, err
	}
	if a.images, err = mirror.Images(ctx, a.bundles); err != nil {
		return nil, err
	}
	if f.folder != "" {
		ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM) // so that it cleans up
		defer stop()
		a.written, err = a.set.Write(ctx, f.folder, a.origin)
	}
	return a, err
}

func (s *state) planCargo(ctx context.Context, c Console, versions []string) (a *cargo, err error) {
	a = &cargo{state: s}
	if a.editions, err = s.loadEditions(ctx, c, versions); err != nil {
		return nil, err
	}
	if len(s.report.Namespaces) == 0 && !s.Live {
		return nil, usage.Errorf("nothing to mirror: give subscriptions with -f, or packages with --install")
	}
	if len(versions) == 0 {
		a.set, err = s.planPresent(ctx)
		return a, err
	}
	routes, err := s.planRoutes(ctx, versions, a.editions)
	if err != nil {
		return nil, err
	}
	a.presentVersion = versions[0]
	a.set, err = mirror.PlanRoutes(ctx, routes...)
	return a, err
}

// planPresent is for a cluster that stays on its version.
func (s *state) planPresent(ctx context.Context) (*mirror.Set, error) {
	return mirror.Plan(ctx, slice.Map(s.report.Namespaces, func(ns check.Namespace) resolver.Request { return ns.Request })...)
}

func (a *cargo) editionOf(c *mirror.Catalog) edition {
	return a.editions[slices.IndexFunc(a.editions, func(e edition) bool { return e.Spec.ID == c.ID && e.View.Snapshot == c.Snapshot })]
}

func (a *cargo) origin(c *mirror.Catalog) (mirror.Origin, error) {
	e := a.editionOf(c)
	objects, ok := e.Source().(fbc.Walker)
	if !ok {
		return mirror.Origin{}, errors.New("its source does not keep the original objects: give --catalog its image or its files")
	}
	return mirror.Origin{Objects: objects, Limits: a.state.loader.Limits, Version: e.version}, nil
}

func (a *cargo) complete() bool {
	rejected := slices.ContainsFunc(a.written, func(w mirror.Written) bool { return len(w.Rejected) > 0 })
	return len(a.set.Gaps) == 0 && !a.lacking && !rejected && len(a.state.report.Cluster.Objects.Errors()) == 0
}

// bundleNames lists a bundle once, however many catalogs have it.
func (a *cargo) bundleNames() []string {
	names := slice.Map(a.bundles, func(b mirror.Bundle) string { return b.Bundle.Name() })
	slices.Sort(names)
	return slices.Compact(names)
}

func (a *cargo) validImages() []mirror.Image {
	return slices.DeleteFunc(slices.Clone(a.images), func(i mirror.Image) bool { return i.Malformed })
}

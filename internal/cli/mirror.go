package cli

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/catalog/fbc"
	"github.com/bulkhead/bulkhead/resolver"
	"github.com/bulkhead/bulkhead/resolver/mirror"
)

const mirrorHelp = `List the bundles and images that a disconnected cluster needs: those of every upgrade and
dependency, for a cluster, for --install packages alone, or with --versions for a whole route.

` + locationHelp + `
` + versionHelp + `

Exit status: 0; 1 if the list falls short, or the mirror of --have lacks something; 2 if the command could not run.`

type mirrorFlags struct {
	state    stateFlags
	versions versionsFlag
	have     []string // as typed
	folder   string
}

func newMirrorCommand(c Console) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "mirror",
		Short: "List the images that a disconnected cluster needs, and write a pruned catalog",
		Long:  mirrorHelp,
		Example: `  bulkhead mirror -o images
  bulkhead mirror --install ledger --catalog docker://registry.example/catalog:v4.18 -o imageset
  bulkhead mirror -f cluster.yaml --versions 4.18,4.19 --catalog 'catalogs/v{version}' --write-catalog pruned`,
		Args: arguments(0, 0, "name packages with --install, and files with -f"),
	}
	var flags mirrorFlags
	flags.versions.addTo(cmd)
	cmd.Flags().StringArrayVar(&flags.have, "have", nil, "list only what the present mirror's catalog at `[NS/NAME=]LOCATION` lacks (repeatable)")
	cmd.Flags().StringVar(&flags.folder, "write-catalog", "", "write each pruned catalog to `DIR`/NS/NAME")
	output := addOutput(cmd, withData((*cargo).report, formats[*cargo]{
		"table":    writeCargo,
		"images":   func(p printer, a *cargo) error { return writeImages(c, p, a) },
		"imageset": func(p printer, a *cargo) error { return writeImageSet(c, p, a) },
	}))
	flags.state.addTo(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if cmd.Flags().Changed("write-catalog") && flags.folder == "" {
			return usagef("--write-catalog needs a folder")
		}
		a, err := flags.answer(cmd.Context(), c)
		if err != nil {
			return err
		}
		if err := output.write(c, a); err != nil {
			return err
		}
		if !a.complete() {
			return errFound
		}
		return nil
	}
	return cmd
}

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
	have, err := parseLocations("--have", f.have)
	if err != nil {
		return nil, err
	}
	s, err := f.versions.open(ctx, c, &f.state)
	if err != nil {
		return nil, err
	}
	for i := range s.declared {
		s.declared[i].pull = f.folder != "" // a pod does not serve the original objects
	}
	a, err := s.planCargo(ctx, c, f.versions)
	if err != nil {
		return nil, err
	}
	if err := a.choose(ctx, c, have, f.folder != ""); err != nil {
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
	if len(s.objects.Namespaces()) == 0 && s.live == nil {
		return nil, usagef("nothing to mirror: give subscriptions with -f, or packages with --install")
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
	// Stock OLM passes over no bundle for the cluster's version, so one that was only learned makes no rule.
	asked, err := s.flags.policy(s.flags.kubeVersion, s.flags.openShiftVersion)
	if err != nil {
		return nil, err
	}
	views := viewsOf(s.catalogs)
	return mirror.Plan(ctx, each(s.namespaces(), func(namespace string) resolver.Request {
		request := s.request(namespace, views)
		request.Rules = asked.Rules
		return request
	})...)
}

// choose sets the bundles to list. A catalog that is written must offer none that is not mirrored.
func (a *cargo) choose(ctx context.Context, c Console, have locations, writing bool) error {
	present, err := a.readMirrors(ctx, c, have)
	if err != nil {
		return err
	}
	a.compared = len(have) > 0
	for _, needed := range a.set.Catalogs {
		bundles := needed.Bundles
		if writing {
			bundles = slices.Concat(bundles, needed.Between)
		}
		a.bundles = append(a.bundles, mirror.Lacking(bundles, present[needed])...)
	}
	a.lacking = a.compared && slices.ContainsFunc(a.bundles, func(b mirror.Bundle) bool { return len(b.Needs) > 0 })
	return nil
}

// readMirrors returns what the present mirror has in place of each catalog: nothing, unless --have says.
func (a *cargo) readMirrors(ctx context.Context, c Console, have locations) (map[*mirror.Catalog]*catalog.Snapshot, error) {
	needed := each(a.set.Catalogs, func(c *mirror.Catalog) catalog.ID { return c.ID })
	for id := range have {
		if _, known := a.state.catalog(id); !known && id != (catalog.ID{}) {
			return nil, usagef("--have %s: there is no such catalog", id)
		}
	}
	if err := have.name("--have", needed, a.state.defaultCatalog()); err != nil {
		return nil, err
	}
	present, read := map[*mirror.Catalog]*catalog.Snapshot{}, map[string]*catalog.Snapshot{"": {}}
	for _, needed := range a.set.Catalogs {
		location, version := have[needed.ID], a.editionOf(needed).version
		if version == "" && strings.Contains(location, versionMark) {
			return nil, usagef("--have has %s, but catalog %s is the same on every version", versionMark, needed.ID)
		}
		location = strings.ReplaceAll(location, versionMark, version)
		if read[location] == nil {
			snapshots, err := a.state.flags.sources.read(ctx, c, location)
			if err != nil {
				return nil, err
			}
			read[location] = snapshots[0]
		}
		present[needed] = read[location]
	}
	return present, nil
}

func (a *cargo) editionOf(c *mirror.Catalog) edition {
	return a.editions[slices.IndexFunc(a.editions, func(e edition) bool { return e.spec.ID == c.ID && e.view.Snapshot == c.Snapshot })]
}

func (a *cargo) origin(c *mirror.Catalog) (mirror.Origin, error) {
	e := a.editionOf(c)
	objects, ok := a.state.source(e.declared).(fbc.Walker)
	if !ok {
		return mirror.Origin{}, errors.New("its source does not keep the original objects: give --catalog its image or its files")
	}
	return mirror.Origin{Objects: objects, Limits: a.state.flags.sources.limits, Version: e.version}, nil
}

func (a *cargo) complete() bool {
	rejected := slices.ContainsFunc(a.written, func(w mirror.Written) bool { return len(w.Rejected) > 0 })
	return len(a.set.Gaps) == 0 && !a.lacking && !rejected && len(a.state.objects.Errors()) == 0
}

package cli

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/bulkhead/bulkhead/resolver/route"

	"github.com/bulkhead/bulkhead/cmd/bulkhead/internal/catalogs"
	"github.com/bulkhead/bulkhead/cmd/bulkhead/internal/clusters"
	"github.com/bulkhead/bulkhead/cmd/bulkhead/internal/usage"
	"github.com/bulkhead/bulkhead/internal/slice"
	"github.com/bulkhead/bulkhead/internal/text"
	"github.com/bulkhead/bulkhead/resolver/check"
)

// state is a surveyed cluster.
type state struct {
	*clusters.Cluster
	fleet   *clusters.Fleet
	options check.Options
	loader  *catalogs.Loader
	report  *check.Report // once loadEditions has set it
}

type subject struct{ namespace, subscription string }

func (s subject) String() string {
	if s.subscription == "" {
		return s.namespace
	}
	return s.namespace + "/" + s.subscription
}

func wordSubjects(subjects []subject) string {
	return text.List(slice.Map(subjects, subject.String), "and", 6)
}

// edition is a catalog as one version of the cluster has it.
type edition struct {
	*clusters.Catalog
	// version is "" if the catalog serves them all.
	version string
}

func (e edition) String() string {
	if e.version == "" {
		return e.Spec.ID.String()
	}
	return e.Spec.ID.String() + " for " + e.version
}

// loadEditions loads each catalog once or for each version, and surveys the cluster on the present ones.
// It fails if a --catalog cannot be read, and warns of any other catalog.
func (s *state) loadEditions(ctx context.Context, c Console, versions []string) (editions []edition, err error) {
	if len(s.fleet.Clusters) > 1 {
		return nil, usage.Errorf("give one cluster")
	}
	if len(versions) == 0 {
		versions = []string{""}
	}
	if err := s.fleet.Load(ctx, versions[0]); err != nil {
		return nil, err
	}
	var later []*clusters.Catalog
	for i, version := range versions {
		for _, d := range s.Declared {
			switch moved, varies := d.On(version, versions[0]); {
			case i == 0 && varies:
				editions = append(editions, edition{d, version})
			case i == 0:
				editions = append(editions, edition{d, ""})
			case varies:
				editions, later = append(editions, edition{moved, version}), append(later, moved)
			}
		}
	}
	if err := s.fleet.LoadMore(ctx, later); err != nil {
		return nil, err
	}
	for _, e := range editions {
		if !e.View.Usable() && e.Location != "" {
			return nil, fmt.Errorf("catalog %s: %w", e, e.View.Err)
		} else if !e.View.Usable() {
			c.warn(fmt.Sprintf("catalog %s: %v", e, e.View.Err))
		}
	}
	reports, err := s.fleet.Survey(ctx, s.options)
	if err != nil {
		return nil, err
	}
	s.report = reports[0]
	c.warnOfInput(s.report.Cluster.Objects.InputFindings())
	return editions, nil
}

// versionsFlag is the flag --versions.
type versionsFlag []string

func (v *versionsFlag) addTo(cmd *cobra.Command) {
	cmd.Flags().StringSliceVar((*[]string)(v), "versions", nil, "the OpenShift versions to pass through, the present one first, as `V,V...`")
}

// open checks the versions, before and after it opens the state.
func (v versionsFlag) open(ctx context.Context, c Console, flags *clusterFlags) (*state, error) {
	for i := range v {
		v[i] = strings.TrimPrefix(strings.TrimSpace(v[i]), "v")
	}
	if len(v) > 0 {
		if _, err := route.Plan(ctx, slice.Map(v, func(name string) route.Version { return route.Version{Name: name} }), nil); err != nil {
			return nil, usage.Errorf("--versions: %s", strings.TrimPrefix(err.Error(), "invalid request: "))
		}
	}
	fleet, options, err := flags.open(ctx, c)
	if err != nil {
		return nil, err
	}
	s := &state{Cluster: fleet.Clusters[0], fleet: fleet, options: options, loader: flags.inputs.Loader}
	if present := clusters.MinorOf(s.OpenShiftVersion); len(v) > 0 && present != "" && present != clusters.MinorOf(v[0]) {
		return nil, usage.Errorf("the cluster is on %s, so --versions must start with %s", s.OpenShiftVersion, present)
	}
	return s, nil
}

func (s *state) planRoutes(ctx context.Context, names []string, editions []edition) ([]*route.Route, error) {
	versions := slice.Map(names, func(name string) route.Version {
		version := route.Version{Name: name}
		for _, e := range editions {
			if e.version == name {
				version.Catalogs = append(version.Catalogs, e.View)
			}
		}
		return version
	})
	foresee := s.report.Cluster.Objects.Foresee()
	return route.Plan(ctx, versions, slice.Map(s.report.Namespaces, func(ns check.Namespace) route.Namespace {
		request := ns.Request
		request.Rules = nil // they are about the present version
		return route.Namespace{Request: request, Fails: foresee(ns.Name)}
	}))
}

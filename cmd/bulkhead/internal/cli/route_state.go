package cli

import (
	"context"
	"fmt"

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

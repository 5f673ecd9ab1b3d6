package mirror

import (
	"context"
	"fmt"
	"slices"

	"github.com/bulkhead/bulkhead/internal/slice"
	"github.com/bulkhead/bulkhead/internal/text"
	"github.com/bulkhead/bulkhead/resolver"
	"github.com/bulkhead/bulkhead/resolver/extension"
	"github.com/bulkhead/bulkhead/resolver/finding"
	"github.com/bulkhead/bulkhead/resolver/route"
)

// Cluster is one of the clusters that a mirror serves.
type Cluster struct {
	// Name is put in the subjects of its needs and gaps. It can be empty if there is no other.
	Name string
	// Requests are the namespaces of a cluster that stays on its version.
	Requests []resolver.Request
	// Extensions are its ClusterExtensions.
	Extensions extension.Request
	// Routes are those of a cluster that is to be upgraded. Each stop is a gap.
	Routes []*route.Route
}

// Plan is [PlanClusters] for the namespaces of one cluster.
func Plan(ctx context.Context, namespaces ...resolver.Request) (*Set, error) {
	return PlanClusters(ctx, Cluster{Requests: namespaces})
}

// PlanRoutes is [PlanClusters] for the routes of one cluster.
func PlanRoutes(ctx context.Context, routes ...*route.Route) (*Set, error) {
	return PlanClusters(ctx, Cluster{Routes: routes})
}

// PlanClusters follows all upgrades of the clusters, and returns the union of what they need.
// All that is done for a namespace, here and by the set's methods, shares that namespace's
// budget, so the methods must not be called concurrently. Its errors are those of [resolver.Resolve].
func PlanClusters(ctx context.Context, clusters ...Cluster) (*Set, error) {
	s := new(Set)
	for _, cluster := range clusters {
		if err := s.add(ctx, cluster); err != nil {
			return nil, err
		}
	}
	slices.SortStableFunc(s.Catalogs, func(a, b *Catalog) int { return a.ID.Compare(b.ID) })
	if err := s.prune(ctx); err != nil {
		return nil, err
	}
	for _, c := range s.Catalogs {
		c.list()
	}
	return s, nil
}

func (s *Set) add(ctx context.Context, cluster Cluster) error {
	for _, request := range cluster.Requests {
		n := &namespace{set: s, subject: finding.Subject{Cluster: cluster.Name, Namespace: request.Namespace}}
		if err := n.addHistory(ctx, []state{{request: request}}); err != nil {
			return fmt.Errorf("namespace %q: %w", request.Namespace, err)
		}
	}
	for _, e := range cluster.Extensions.Extensions {
		alone := cluster.Extensions
		alone.Extensions = []extension.Extension{e}
		if err := s.addExtension(ctx, cluster.Name, []route.State{{Extension: alone}}); err != nil {
			return fmt.Errorf("extension %q: %w", e.Name, err)
		}
	}
	for _, r := range cluster.Routes {
		if err := s.addRoute(ctx, cluster.Name, r); err != nil {
			return fmt.Errorf("the route of %q: %w", r.Namespace+r.Extension, err)
		}
	}
	return nil
}

func (s *Set) addRoute(ctx context.Context, cluster string, r *route.Route) (err error) {
	for _, stop := range r.Stops {
		stop.Cluster = cluster
		s.addGap(stop)
	}
	n := &namespace{set: s, subject: finding.Subject{Cluster: cluster, Namespace: r.Namespace}}
	for _, history := range r.Histories {
		if r.Extension != "" {
			err = s.addExtension(ctx, cluster, history)
		} else {
			err = n.addHistory(ctx, slice.Map(history, func(s route.State) state {
				return state{request: s.Request, version: s.Version, waits: s.Waits, approved: len(s.Steps)}
			}))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// addGap keeps a subject's first gap.
func (s *Set) addGap(gap finding.Finding) {
	if !s.hasGap(gap.Subject) {
		gap.Severity, gap.Message, gap.Next = resolver.SeverityError, text.Plain(gap.Message), text.Plain(gap.Next)
		s.Gaps = append(s.Gaps, gap)
	}
}

func (s *Set) hasGap(subject finding.Subject) bool {
	return slices.ContainsFunc(s.Gaps, func(gap finding.Finding) bool { return gap.Subject == subject })
}

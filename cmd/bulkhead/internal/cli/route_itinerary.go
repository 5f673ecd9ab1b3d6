package cli

import (
	"context"
	"slices"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"

	"github.com/bulkhead/bulkhead/internal/slice"
	"github.com/bulkhead/bulkhead/resolver/check"
	"github.com/bulkhead/bulkhead/resolver/route"
)

// itinerary is the routes of a cluster's namespaces.
type itinerary struct {
	state    *state
	versions []string
	editions []edition
	routes   []*route.Route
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

// reach is the last version on which every subscription can be up to date, or "".
func (it *itinerary) reach() string {
	reached := len(it.versions) - 1
	for _, r := range it.routes {
		reached = min(reached, slices.Index(it.versions, r.Reach))
	}
	if reached < 0 {
		return ""
	}
	return it.versions[reached]
}

// constant lists the catalogs that serve each of several versions.
func (it *itinerary) constant() (catalogs []string) {
	for _, e := range it.editions {
		if e.version == "" && e.View.Usable() && len(it.versions) > 1 {
			catalogs = append(catalogs, e.String())
		}
	}
	return catalogs
}

// unchecked lists the namespaces whose new bundles could not be held against an OperatorGroup.
func (it *itinerary) unchecked() (namespaces []string) {
	for _, r := range it.routes {
		installs := slices.ContainsFunc(r.Stages, func(s route.Stage) bool { return len(s.Arrival.Steps)+len(s.Switches) > 0 })
		if installs && it.state.report.Cluster.Objects.InstallModeRule(r.Namespace) == nil {
			namespaces = append(namespaces, r.Namespace)
		}
	}
	return namespaces
}

// manual reports whether a namespace's InstallPlans wait for approval, as they all do if one subscription is Manual.
func (it *itinerary) manual(namespace string) bool {
	return slices.ContainsFunc(it.state.report.Cluster.Objects.Subscriptions(namespace), func(s *v1alpha1.Subscription) bool {
		return s.Spec != nil && s.GetInstallPlanApproval() == v1alpha1.ApprovalManual
	})
}

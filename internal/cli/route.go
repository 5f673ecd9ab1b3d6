package cli

import (
	"context"
	"slices"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	"github.com/spf13/cobra"

	"github.com/bulkhead/bulkhead/resolver/route"
)

const routeHelp = `Plan a cluster upgrade: the fewest channel switches that take every subscription
through a series of OpenShift versions, as a runbook. Nothing is changed.

` + locationHelp + `
` + versionHelp + `

Exit status: 0; 1 if a namespace has no route, or an object was unreadable; 2 if the command could not run.`

func newRouteCommand(c Console) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "route --versions V,V...",
		Short: "Plan the channel switches that a cluster upgrade needs",
		Long:  routeHelp,
		Example: `  bulkhead route --versions 4.18,4.19,4.20
  bulkhead route --versions 4.18,4.19,4.20 -f cluster.yaml --catalog 'docker://registry.example/catalog:v{version}'`,
		Args: arguments(0, 0, "give the versions as --versions 4.18,4.19, and name files with -f"),
	}
	var flags stateFlags
	var versions versionsFlag
	versions.addTo(cmd)
	output := addOutput(cmd, withData((*itinerary).report, formats[*itinerary]{"table": writeRunbook}))
	flags.addTo(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if len(versions) == 0 {
			return usagef("give the cluster's present version and those that it is to reach, as --versions 4.18,4.19")
		}
		s, err := versions.open(cmd.Context(), c, &flags)
		if err != nil {
			return err
		}
		editions, err := s.loadEditions(cmd.Context(), c, versions)
		if err != nil {
			return err
		}
		routes, err := s.planRoutes(cmd.Context(), versions, editions)
		if err != nil {
			return err
		}
		if err := output.write(c, &itinerary{s, versions, editions, routes}); err != nil {
			return err
		}
		if len(s.objects.Errors()) > 0 || slices.ContainsFunc(routes, func(r *route.Route) bool { return len(r.Stops) > 0 }) {
			return errFound
		}
		return nil
	}
	return cmd
}

// itinerary is the routes of a cluster's namespaces.
type itinerary struct {
	state    *state
	versions []string
	editions []edition
	routes   []*route.Route
}

func (s *state) planRoutes(ctx context.Context, names []string, editions []edition) ([]*route.Route, error) {
	versions := each(names, func(name string) route.Version {
		version := route.Version{Name: name}
		for _, e := range editions {
			if e.version == name {
				version.Catalogs = append(version.Catalogs, e.view)
			}
		}
		return version
	})
	foresee := s.objects.Foresee()
	return route.Plan(ctx, versions, each(s.namespaces(), func(namespace string) route.Namespace {
		request := s.request(namespace, viewsOf(s.catalogs))
		request.Rules = nil // they are about the present version
		return route.Namespace{Request: request, Fails: foresee(namespace)}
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

// unchecked lists the namespaces whose new bundles could not be held against an OperatorGroup.
func (it *itinerary) unchecked() (namespaces []string) {
	for _, r := range it.routes {
		installs := slices.ContainsFunc(r.Stages, func(s route.Stage) bool { return len(s.Arrival.Steps)+len(s.Switches) > 0 })
		if installs && it.state.objects.InstallModeRule(r.Namespace) == nil {
			namespaces = append(namespaces, r.Namespace)
		}
	}
	return namespaces
}

// manual reports whether a namespace's InstallPlans wait for approval, as they all do if one subscription is Manual.
func (it *itinerary) manual(namespace string) bool {
	return slices.ContainsFunc(it.state.objects.Subscriptions(namespace), func(s *v1alpha1.Subscription) bool {
		return s.Spec != nil && s.GetInstallPlanApproval() == v1alpha1.ApprovalManual
	})
}

package cli

import (
	"slices"

	"github.com/spf13/cobra"

	"github.com/bulkhead/bulkhead/cmd/bulkhead/internal/catalogs"
	"github.com/bulkhead/bulkhead/cmd/bulkhead/internal/usage"
	"github.com/bulkhead/bulkhead/resolver/route"
)

const routeHelp = `Plan a cluster upgrade: the fewest channel switches that take every subscription
through a series of OpenShift versions, as a runbook. Nothing is changed.

` + catalogs.Help + `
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
	var flags clusterFlags
	var versions versionsFlag
	versions.addTo(cmd)
	output := addOutput(cmd, withData((*itinerary).report, formats[*itinerary]{"table": writeRunbook}))
	flags.addTo(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if len(versions) == 0 {
			return usage.Errorf("give the cluster's present version and those that it is to reach, as --versions 4.18,4.19")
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
		if len(s.Objects.Errors()) > 0 || slices.ContainsFunc(routes, func(r *route.Route) bool { return len(r.Stops) > 0 }) {
			return errFound
		}
		return nil
	}
	return cmd
}

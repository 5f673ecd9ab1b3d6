package cli

import (
	"github.com/spf13/cobra"

	"github.com/bulkhead/bulkhead/cmd/bulkhead/internal/catalogs"
	"github.com/bulkhead/bulkhead/cmd/bulkhead/internal/runbook"
)

const routeHelp = `Plan the upgrade of a cluster or a fleet: the repairs, channel switches and approvals that take
every operator through each version of OpenShift on the way, as a runbook. Nothing is changed.

` + catalogs.Help + `
` + versionHelp + `

Exit status: 0 if the runbook is complete; 1 if a repair comes first, or an operator has no route;
2 if the command could not run.`

const routeExamples = `  bulkhead route --to 4.20 --minimal
  bulkhead route --to 4.20 --context east --context west
  bulkhead route --versions 4.18,4.20 -f cluster.yaml --catalog 'docker://registry.example/catalog:v{version}'`

var routeFormats = withData((*runbook.Runbook).Data, formats[*runbook.Runbook]{"table": runbook.Table, "wide": runbook.Wide})

func newRouteCommand(c Console) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "route --to VERSION",
		Short:   "Plan the channel switches and approvals that a cluster upgrade needs",
		Long:    routeHelp,
		Example: routeExamples,
		Args:    arguments(0, 0, "give the version as --to 4.20, and name files with -f"),
	}
	var way routeFlags
	var from clusterFlags
	way.addTo(cmd)
	output := addOutput(cmd, routeFormats)
	from.addTo(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		fleet, routes, err := way.plan(cmd.Context(), c, &from)
		if err != nil {
			return err
		}
		book, err := runbook.New(cmd.Context(), fleet, routes)
		if err != nil {
			return err
		}
		from.accept.warnOfTypos(c, book.Findings())
		if err := output.write(c, book); err != nil {
			return err
		}
		if !book.Complete() {
			return errFound
		}
		return nil
	}
	return cmd
}

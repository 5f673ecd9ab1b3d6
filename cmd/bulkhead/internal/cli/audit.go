package cli

import (
	"github.com/spf13/cobra"

	"github.com/bulkhead/bulkhead/cmd/bulkhead/internal/catalogs"
	"github.com/bulkhead/bulkhead/internal/slice"
	"github.com/bulkhead/bulkhead/resolver/audit"
	"github.com/bulkhead/bulkhead/resolver/finding"
)

func newAuditCommand(c Console) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "audit LOCATION",
		Short: "Find whom a catalog leaves unable to install or upgrade",
		Long: "Follow the upgrades of everyone who could be using a catalog, and report who is stranded,\n" +
			"what cannot be installed, and what is lost on the way.\n\n" + catalogs.Help,
		Example: "  bulkhead audit ./catalog --since docker://registry.example/catalog:latest",
		Args:    arguments(1, 1, "give the LOCATION of one catalog"),
	}
	var flags auditFlags
	var threshold failOn
	since := cmd.Flags().String("since", "", "report only what is new since the catalog at `LOCATION`, whose users count too")
	cmd.Flags().StringSliceVar(&flags.packages, "package", nil, "report only on these `PACKAGES`")
	output := addOutput(cmd, withData(func(r auditReport) auditReport { return r },
		formats[auditReport]{"table": writeAuditTable, "markdown": writeAuditMarkdown}))
	threshold.addTo(cmd)
	flags.addTo(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		locations := args
		if cmd.Flags().Changed("since") { // even if empty, as from an unset variable
			locations = append(locations, *since)
		}
		request, err := flags.read(cmd.Context(), c, locations...)
		if err != nil {
			return err
		}
		flags.describe(cmd.Context(), c, request.Catalog, request.Since)
		found, err := audit.Run(cmd.Context(), request)
		if err != nil {
			return err
		}
		if err := output.write(c, newAuditReport(request, found, args[0])); err != nil {
			return err
		}
		return threshold.judge(slice.Map(found.Findings, func(f audit.Finding) finding.Finding { return finding.Finding{Severity: f.Severity} }))
	}
	return cmd
}

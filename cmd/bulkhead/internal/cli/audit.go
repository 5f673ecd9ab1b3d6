package cli

import (
	"github.com/spf13/cobra"

	"github.com/bulkhead/bulkhead/cmd/bulkhead/internal/catalogs"
	"github.com/bulkhead/bulkhead/resolver/audit"
	"github.com/bulkhead/bulkhead/resolver/kube"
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
	var accepted acceptFlags
	since := cmd.Flags().String("since", "", "report only what is new since the catalog at `LOCATION`, whose users count too")
	cmd.Flags().StringSliceVar(&flags.packages, "package", nil, "report only on these `PACKAGES`")
	asV1 := cmd.Flags().Bool("as-v1", false, "follow the users by the rules of OLM v1")
	cmd.Flags().BoolVar(&flags.connect, "connect", false, "pull bundles' images to look inside upgrades; with --since, only those that are new")
	output := addOutput(cmd, auditFormats)
	threshold.addTo(cmd)
	accepted.addTo(cmd)
	flags.addTo(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		locations := args
		if cmd.Flags().Changed("since") { // even if empty, as from an unset variable
			locations = append(locations, *since)
		}
		accept, err := accepted.read(cmd.Context(), flags.sources.Limits)
		if err != nil {
			return err
		}
		request, err := flags.read(cmd.Context(), c, locations...)
		if err != nil {
			return err
		}
		request.AsV1, request.CRDCheck = *asV1, kube.UnsafeCRDChanges
		found, err := audit.Run(cmd.Context(), request)
		if err != nil {
			return err
		}
		answer := newAuditAnswer(request, found, args[0])
		answer.accept(accept)
		accepted.warnOfTypos(c, answer.Findings)
		if err := output.write(c, answer); err != nil {
			return err
		}
		return threshold.judge(answer.Findings)
	}
	return cmd
}

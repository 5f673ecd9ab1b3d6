package cli

import (
	"slices"

	"github.com/spf13/cobra"

	"github.com/bulkhead/bulkhead/resolver"
)

func newCheckCommand(c Console) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "check",
		Short: "Show what is stuck in a cluster, what will fail, and what to do",
		Args:  arguments(0, 0, "name files with -f"),
	}
	var flags stateFlags
	var threshold failOn
	output := addOutput(cmd, resolveFormats)
	withPath := cmd.Flags().Bool("path", false, pathHelp)
	threshold.addTo(cmd)
	flags.addTo(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		s, err := flags.read(cmd.Context(), c)
		if err != nil {
			return err
		}
		a, err := s.answer(cmd.Context(), c.Now, *withPath)
		if err != nil {
			return err
		}
		if err := output.write(c, a); err != nil {
			return err
		}
		if len(s.objects.Errors()) > 0 || slices.ContainsFunc(a.resolved, resolved.blocked) {
			return threshold.judge([]resolver.Severity{resolver.SeverityError})
		}
		return nil
	}
	return cmd
}

package cli

import (
	"context"
	"slices"

	"github.com/spf13/cobra"

	"github.com/bulkhead/bulkhead/resolver"
)

const resolveHelp = `Show what would be installed and upgraded in a cluster, and why. Nothing is changed.

` + locationHelp + `
A Subscription's annotation bulkhead/version-range limits its versions.

Exit status: 0; 1 if a subscription is Blocked or an object was unreadable;
2 if the command could not run. A failed catalog alone is 0.`

const resolveExamples = `  kubectl get catsrc,sub,csv,og,operatorconditions -A -o yaml > cluster.yaml
  resolve -f cluster.yaml --connect
  resolve -f cluster.yaml --catalog olm/community=./catalog -n shop --path
  resolve -f cluster.yaml --catalog olm/community=grpc://localhost:50051 -o dot | dot -Tsvg
  resolve --catalog olm/mine=./catalog      # check a catalog alone`

const pathHelp = `follow upgrades until nothing changes, and list the bundles' own images; for all that a mirror needs, see "bulkhead mirror"`

var resolveFormats = withData((*answer).report, formats[*answer]{
	"table":     writeWide,
	"manifests": writeManifests,
	"dot":       writeDOT,
	"mermaid":   writeMermaid,
})

// Resolve runs the resolve program, and returns its exit status. It is check
// without findings, and never reads a cluster.
func Resolve(ctx context.Context, args []string, c Console) int {
	c.program = "resolve"
	cmd := &cobra.Command{
		Use:     "resolve -f PATH... [--catalog NS/NAME=LOCATION]...",
		Long:    resolveHelp,
		Example: resolveExamples,
		Args:    arguments(0, 0, "name files with -f"),

		CompletionOptions: cobra.CompletionOptions{DisableDefaultCmd: true},
	}
	var flags stateFlags
	output := addOutput(cmd, resolveFormats)
	withPath := cmd.Flags().Bool("path", false, pathHelp)
	flags.addResolveFlags(cmd)
	cmd.RunE = func(*cobra.Command, []string) error {
		s, err := flags.read(ctx, c)
		if err != nil {
			return err
		}
		a, err := s.answer(ctx, c.Now, *withPath)
		if err != nil {
			return err
		}
		if err := output.write(c, a); err != nil {
			return err
		}
		if len(s.objects.Errors()) > 0 || slices.ContainsFunc(a.resolved, resolved.blocked) {
			return errFound
		}
		return nil
	}
	return run(ctx, cmd, args, c)
}

func (ns resolved) blocked() bool {
	return slices.ContainsFunc(ns.Subscriptions, func(v resolver.Verdict) bool { return v.Outcome == resolver.OutcomeBlocked })
}

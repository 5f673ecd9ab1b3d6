package cli

import (
	"context"
	"slices"

	"github.com/spf13/cobra"

	"github.com/bulkhead/bulkhead/internal/slice"
	"github.com/bulkhead/bulkhead/resolver"
	"github.com/bulkhead/bulkhead/resolver/finding"
)

const checkHelp = `Show what is stuck in a cluster, what will fail there, and what to do about it.

With neither -f nor --catalog, it reads the cluster of the current kubectl context.
With --context or --kubeconfig, it reads that cluster and puts any -f on top.
It changes nothing there.

` + locationHelp + `

Exit status: 0; 1 for a finding at or above --fail-on; 2 if it could not run.`

const checkExamples = `  bulkhead check                                       # the current cluster
  bulkhead check -n shop --install ledger/stable       # what would that bring in, and disturb?
  bulkhead check --context prod -f subscription.yaml   # what if this were applied?
  bulkhead check -f ./gitops --catalog docker://registry.example/catalog:v4.18 --openshift-version 4.18
  bulkhead check -n shop -o wide                       # every verdict, with its full explanation`

var checkFormats = withData((*answer).report, formats[*answer]{
	"table":     writeBrief,
	"wide":      writeWide,
	"manifests": writeManifests,
	"dot":       writeDOT,
	"mermaid":   writeMermaid,
})

func newCheckCommand(c Console) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "check",
		Short:   "Show what is stuck in a cluster, what will fail, and what to do",
		Long:    checkHelp,
		Example: checkExamples,
		Args:    arguments(0, 0, "name files with -f"),
	}
	var flags stateFlags
	var threshold failOn
	output := addOutput(cmd, checkFormats)
	threshold.addTo(cmd)
	withPath := cmd.Flags().Bool("path", false, "follow upgrades until nothing changes, and list the steps")
	flags.addTo(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		flags.reportsRemarks = output.format == "table" || output.format == "wide"
		s, err := flags.read(cmd.Context(), c)
		if err != nil {
			return err
		}
		a, err := s.answer(cmd.Context(), c.Now, *withPath)
		if err != nil {
			return err
		}
		if err := a.check(cmd.Context()); err != nil {
			return err
		}
		if err := output.write(c, a); err != nil {
			return err
		}
		return threshold.judge(slice.Map(a.allFindings, func(f finding.Finding) resolver.Severity { return f.Severity }))
	}
	return cmd
}

// check adds to an answer what resolve does not have.
func (a *answer) check(ctx context.Context) (err error) {
	a.allFindings, err = a.find(ctx)
	if err != nil {
		return err
	}
	a.findings = map[subject][]finding.Finding{}
	for _, f := range a.allFindings {
		a.findings[subjectOf(f)] = append(a.findings[subjectOf(f)], f)
	}
	if a.proposal != nil {
		i := slices.IndexFunc(a.resolved, func(ns resolved) bool { return ns.request.Namespace == a.proposal.before.Namespace })
		a.effect, err = a.proposal.effectOn(ctx, a.resolved[i].Result)
	}
	return err
}

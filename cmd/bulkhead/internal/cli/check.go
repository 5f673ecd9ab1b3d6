package cli

import (
	"cmp"
	"slices"

	"github.com/spf13/cobra"

	"github.com/bulkhead/bulkhead/cmd/bulkhead/internal/catalogs"
	"github.com/bulkhead/bulkhead/cmd/bulkhead/internal/checkreport"
	"github.com/bulkhead/bulkhead/resolver/check"
	"github.com/bulkhead/bulkhead/resolver/finding"
)

const checkHelp = `Show what is stuck in a cluster or a fleet, what will fail there, and what to do about it.

With no -f, --cluster or --catalog, it reads the cluster of the current kubectl context.
It changes nothing there. Any -f is applied on top of each cluster, in simulation.

` + catalogs.Help + `
{version} in a location stands for each cluster's own minor version of OpenShift.

Exit status: 0; 1 for a finding at or above --fail-on that was not accepted; 2 if it could not run.`

const checkExamples = `  bulkhead check                                       # the current cluster
  bulkhead check -n shop --install ledger/stable       # what would that bring in, and disturb?
  bulkhead check --context prod -f subscription.yaml   # what if this were applied?
  bulkhead check --context east --context west         # a fleet
  bulkhead check --as-v1                               # who could move to OLM v1?
  bulkhead check -f ./gitops --catalog docker://registry.example/catalog:v4.18 --baseline last.json -o markdown`

var checkFormats = withData((*checkreport.Answer).Data, formats[*checkreport.Answer]{
	"table":     checkreport.Table,
	"wide":      checkreport.Wide,
	"markdown":  checkreport.Markdown,
	"sarif":     checkreport.SARIF,
	"manifests": checkreport.Manifests,
	"dot":       checkreport.DOT,
	"mermaid":   checkreport.Mermaid,
})

func newCheckCommand(c Console) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "check",
		Short:   "Show what is stuck in a cluster, what will fail, and what to do",
		Long:    checkHelp,
		Example: checkExamples,
		Args:    arguments(0, 0, "name files with -f"),
	}
	var flags clusterFlags
	var threshold failOn
	output := addOutput(cmd, checkFormats)
	threshold.addTo(cmd)
	withPath := cmd.Flags().Bool("path", false, "follow upgrades until nothing changes, and list the steps")
	asV1 := cmd.Flags().Bool("as-v1", false, "judge each Subscription as the ClusterExtension that would replace it; -o manifests prints those")
	flags.addTo(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		fleet, options, err := flags.open(cmd.Context(), c)
		if err != nil {
			return err
		}
		if err := fleet.Load(cmd.Context()); err != nil {
			return err
		}
		options.VersionRules, options.Path, options.AsV1 = !*asV1, *withPath, *asV1
		reports, err := fleet.Survey(cmd.Context(), options)
		if err != nil {
			return err
		}
		a := checkreport.New(fleet, reports, c.Now)
		a.Place = cmp.Or(slices.DeleteFunc(slices.Clone(flags.inputs.Files), func(file string) bool { return file == "-" })...)
		if s := check.Summarize(reports...); s.Namespaces+s.Extensions == 0 && len(finding.Gaps(a.Findings))+len(reports[0].Cluster.Objects.ImageSets()) == 0 {
			c.warn("there are no subscriptions, so only catalogs are checked")
		}
		if slices.Contains([]string{"manifests", "dot", "mermaid"}, output.format) {
			c.warnOfInput(a.Findings)
		}
		flags.accept.warnOfTypos(c, a.Findings)
		if err := output.write(c, a); err != nil {
			return err
		}
		return threshold.judge(a.Findings)
	}
	return cmd
}

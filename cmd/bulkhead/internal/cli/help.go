package cli

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/bulkhead/bulkhead/cmd/bulkhead/internal/printer"
)

// groupFlags has --help list a command's own flags first, and then those that commands share, by subject.
func groupFlags(cmd *cobra.Command) {
	type group struct {
		title string
		names []string
	}
	groups := []group{
		{"Flags", nil},
		{"Findings", []string{"fail-on", "ignore", "baseline"}},
		{"Clusters", []string{"context", "kubeconfig", "cluster", "filename", "exclude", "namespace", "kube-version", "openshift-version"}},
		{"Catalogs", []string{"catalog", "with", "connect", "global-namespace", "cache-dir"}},
		{"Resolution", []string{"own-resolver", "on-outage", "provided-api", "no-adoption"}},
		{"Limits", []string{"budget", "catalog-timeout", "request-timeout", "sat-only"}},
	}
	cmd.InitDefaultHelpFlag()
	cmd.Flags().SortFlags = false
	sets := make([]pflag.FlagSet, len(groups))
	cmd.Flags().VisitAll(func(flag *pflag.Flag) {
		i := slices.IndexFunc(groups, func(g group) bool { return slices.Contains(g.names, flag.Name) })
		if strings.HasPrefix(flag.Name, "max-") {
			i = len(groups) - 1
		}
		sets[max(i, 0)].AddFlag(flag)
	})
	var sections []string
	for i, g := range groups {
		if sets[i].HasFlags() {
			sections = append(sections, g.title+":\n"+strings.TrimRight(sets[i].FlagUsagesWrapped(printer.PageWidth), "\n"))
		}
	}
	const ungrouped = "Flags:\n{{.LocalFlags.FlagUsages | trimTrailingWhitespaces}}"
	cmd.SetUsageTemplate(strings.Replace(cmd.UsageTemplate(), ungrouped, strings.Join(sections, "\n\n"), 1))
}

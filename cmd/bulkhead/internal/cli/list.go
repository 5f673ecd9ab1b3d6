package cli

import (
	"context"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/cmd/bulkhead/internal/catalogs"
	"github.com/bulkhead/bulkhead/cmd/bulkhead/internal/printer"
	"github.com/bulkhead/bulkhead/cmd/bulkhead/internal/usage"
	"github.com/bulkhead/bulkhead/internal/redact"
	"github.com/bulkhead/bulkhead/internal/slice"
	"github.com/bulkhead/bulkhead/resolver"
	"github.com/bulkhead/bulkhead/resolver/audit"
	"github.com/bulkhead/bulkhead/resolver/finding"
)

// listing is the answer of list. With neither a package nor a kind, it is of every package.
type listing struct {
	snapshot *catalog.Snapshot
	kind     string

	pkg      *catalog.Package
	channels []*catalog.Channel
	stranded map[string][]string // bundles by channel
}

func newListCommand(c Console) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "list LOCATION [PACKAGE]",
		Short: "Show a catalog's packages, or one package's channels and upgrade graph",
		Long:  "Show a catalog's packages, one package's channels and upgrade graph, or who provides a kind.\n\n" + catalogs.Help,
		Example: "  bulkhead list ./catalog --provides Certificate\n" +
			"  bulkhead list ./catalog ledger -o dot | dot -Tpng -o ledger.png",
		Args: arguments(1, 2, "give the LOCATION of a catalog, and perhaps a PACKAGE"),
	}
	var flags auditFlags
	kind := cmd.Flags().String("provides", "", "list the packages that provide `KIND`, or KIND.GROUP")
	channels := cmd.Flags().StringSlice("channel", nil, "show only these `CHANNELS` of the package")
	output := addOutput(cmd, withData(listing.report, formats[listing]{
		"table":   writeListing,
		"dot":     func(p *printer.Page, l listing) { p.Verbatim(l.draw().DOT()) },
		"mermaid": func(p *printer.Page, l listing) { p.Verbatim(l.draw().Mermaid()) },
	}))
	flags.addTo(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		hasPackage := len(args) > 1
		switch {
		case hasPackage && *kind != "":
			return usage.Errorf("give a PACKAGE or --provides, not both")
		case !hasPackage && len(*channels) > 0:
			return usage.Errorf("--channel needs a PACKAGE")
		case !hasPackage && (output.format == "dot" || output.format == "mermaid"):
			return usage.Errorf("-o %s draws one package: give a PACKAGE", output.format)
		}
		flags.packages = args[1:]
		request, err := flags.read(cmd.Context(), c, args[0])
		if err != nil {
			return err
		}
		if !hasPackage {
			return output.write(c, listing{snapshot: request.Catalog, kind: *kind})
		}
		l, err := listPackage(cmd.Context(), c, request, *channels)
		if err != nil {
			return err
		}
		return output.write(c, l)
	}
	return cmd
}

// listPackage lists the one package of an audit, with all its channels if none is wanted.
func listPackage(ctx context.Context, c Console, request audit.Request, wanted []string) (listing, error) {
	l := listing{snapshot: request.Catalog, pkg: request.Catalog.Package(request.Packages[0]), stranded: map[string][]string{}}
	for _, name := range wanted {
		if l.pkg.Channel(name) == nil {
			near := suggestName(name, slice.Map(l.pkg.Channels(), (*catalog.Channel).Name))
			return listing{}, fmt.Errorf("package %s has no channel %s%s", l.pkg.Name(), redact.Quote(name), near)
		}
	}
	l.channels = slices.DeleteFunc(slices.Clone(l.pkg.Channels()), func(channel *catalog.Channel) bool {
		return len(wanted) > 0 && !slices.Contains(wanted, channel.Name())
	})
	found, err := audit.Run(ctx, request)
	if err != nil {
		return listing{}, err
	}
	for _, f := range found.Findings {
		switch {
		case f.Reason == resolver.ReasonUndecided:
			c.warn("channel " + f.Channel + ": " + f.Message + "; raise --budget")
		case f.Unchecked == finding.DropsInstallMode:
			c.warn(f.Message)
		case f.Code == finding.Stranded:
			l.stranded[f.Channel] = append(l.stranded[f.Channel], f.Bundles...)
		}
	}
	return l, nil
}

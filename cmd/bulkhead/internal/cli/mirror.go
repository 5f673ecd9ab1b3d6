package cli

import (
	"github.com/spf13/cobra"

	"github.com/bulkhead/bulkhead/cmd/bulkhead/internal/catalogs"
	"github.com/bulkhead/bulkhead/cmd/bulkhead/internal/imagelist"
	"github.com/bulkhead/bulkhead/cmd/bulkhead/internal/printer"
	"github.com/bulkhead/bulkhead/cmd/bulkhead/internal/usage"
	"github.com/bulkhead/bulkhead/internal/text"
)

const mirrorHelp = `List the bundles and images that disconnected clusters need: those of every upgrade and
dependency, for a cluster or a fleet, for --install packages alone, or with --to for a whole route.
-o imageset writes oc-mirror's configuration, or edits the one that -f gives.

` + catalogs.Help + `
` + versionHelp + `

Exit status: 0 if the list is complete; 1 if a repair comes first, or the mirror of --have lacks
something; 2 if the command could not run.`

const mirrorExamples = `  bulkhead mirror -o images
  bulkhead mirror --install ledger --catalog docker://registry.example/catalog:v4.18 -o imageset
  bulkhead mirror -f cluster.yaml -f imageset.yaml --connect --to 4.20 -o imageset
  bulkhead mirror -f cluster.yaml --to 4.19 --catalog 'catalogs/v{version}' --write-catalog pruned`

var mirrorFormats = withData((*imagelist.List).Data, formats[*imagelist.List]{
	"table": imagelist.Table, "images": imagelist.Images, "imageset": imagelist.ImageSet,
})

func newMirrorCommand(c Console) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "mirror",
		Short:   "List the images that a disconnected cluster needs, and write a pruned catalog",
		Long:    mirrorHelp,
		Example: mirrorExamples,
		Args:    arguments(0, 0, "name packages with --install, and files with -f"),
	}
	var flags mirrorFlags
	flags.way.addTo(cmd)
	cmd.Flags().StringArrayVar(&flags.have, "have", nil, "list only what the present mirror's catalog at `[NS/NAME=]LOCATION` lacks (repeatable)")
	cmd.Flags().StringVar(&flags.folder, "write-catalog", "", "write each pruned catalog to `DIR`/NS/NAME")
	output := addOutput(cmd, mirrorFormats)
	flags.from.addTo(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if cmd.Flags().Changed("write-catalog") && flags.folder == "" {
			return usage.Errorf("--write-catalog needs a folder")
		}
		flags.configure = output.format == "imageset"
		list, err := flags.list(cmd.Context(), c)
		if err != nil {
			return err
		}
		flags.from.accept.warnOfTypos(c, list.Findings)
		if flags.configure || output.format == "images" { // another program reads those
			if err := c.warnOfList(list); err != nil {
				return err
			}
		}
		if err := output.write(c, list); err != nil {
			return err
		}
		if !list.Complete() {
			return errFound
		}
		return nil
	}
	return cmd
}

func (c Console) warnOfList(list *imagelist.List) error {
	if list.Configuration != nil {
		for _, edit := range list.Configuration.Edits {
			c.warn("edited " + edit.String())
		}
	}
	for _, w := range list.Written {
		if len(w.Dropped) > 0 {
			c.warn(w.Folder + " no longer has " + text.List(w.Dropped, "or", len(w.Dropped)))
		}
	}
	p := printer.New(c.Stderr, false)
	imagelist.Findings(p, list)
	return p.Flush()
}

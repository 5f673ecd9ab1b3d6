package cli

import (
	"github.com/spf13/cobra"

	"github.com/bulkhead/bulkhead/cmd/bulkhead/internal/catalogs"
	"github.com/bulkhead/bulkhead/cmd/bulkhead/internal/printer"
	"github.com/bulkhead/bulkhead/cmd/bulkhead/internal/usage"
)

const mirrorHelp = `List the bundles and images that a disconnected cluster needs: those of every upgrade and
dependency, for a cluster, for --install packages alone, or with --versions for a whole route.

` + catalogs.Help + `
` + versionHelp + `

Exit status: 0; 1 if the list falls short, or the mirror of --have lacks something; 2 if the command could not run.`

type mirrorFlags struct {
	state    clusterFlags
	versions versionsFlag
	have     []string // as typed
	folder   string
}

func newMirrorCommand(c Console) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "mirror",
		Short: "List the images that a disconnected cluster needs, and write a pruned catalog",
		Long:  mirrorHelp,
		Example: `  bulkhead mirror -o images
  bulkhead mirror --install ledger --catalog docker://registry.example/catalog:v4.18 -o imageset
  bulkhead mirror -f cluster.yaml --versions 4.18,4.19 --catalog 'catalogs/v{version}' --write-catalog pruned`,
		Args: arguments(0, 0, "name packages with --install, and files with -f"),
	}
	var flags mirrorFlags
	flags.versions.addTo(cmd)
	cmd.Flags().StringArrayVar(&flags.have, "have", nil, "list only what the present mirror's catalog at `[NS/NAME=]LOCATION` lacks (repeatable)")
	cmd.Flags().StringVar(&flags.folder, "write-catalog", "", "write each pruned catalog to `DIR`/NS/NAME")
	output := addOutput(cmd, withData((*cargo).report, formats[*cargo]{
		"table":    writeCargo,
		"images":   func(p *printer.Page, a *cargo) { writeImages(c, p, a) },
		"imageset": func(p *printer.Page, a *cargo) { writeImageSet(c, p, a) },
	}))
	flags.state.addTo(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if cmd.Flags().Changed("write-catalog") && flags.folder == "" {
			return usage.Errorf("--write-catalog needs a folder")
		}
		a, err := flags.answer(cmd.Context(), c)
		if err != nil {
			return err
		}
		if err := output.write(c, a); err != nil {
			return err
		}
		if !a.complete() {
			return errFound
		}
		return nil
	}
	return cmd
}

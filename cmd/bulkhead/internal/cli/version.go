package cli

import (
	"runtime"
	"runtime/debug"

	"github.com/spf13/cobra"

	"github.com/bulkhead/bulkhead/cmd/bulkhead/internal/printer"
)

type versionReport struct {
	Version  string `json:"version"`
	Go       string `json:"go"`
	Platform string `json:"platform"`
}

func newVersionCommand(c Console) *cobra.Command {
	cmd := &cobra.Command{Use: "version", Short: "Print the version", Args: arguments(0, 0, "version takes none")}
	output := addOutput(cmd, withData(func(v versionReport) versionReport { return v }, formats[versionReport]{
		"table": func(p *printer.Page, v versionReport) {
			p.Line(printer.Plain, "bulkhead "+v.Version+" ("+v.Go+", "+v.Platform+")")
		},
	}))
	cmd.RunE = func(*cobra.Command, []string) error {
		return output.write(c, versionReport{buildVersion(), runtime.Version(), runtime.GOOS + "/" + runtime.GOARCH})
	}
	return cmd
}

func buildVersion() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}

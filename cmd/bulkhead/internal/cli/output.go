package cli

import (
	"maps"
	"slices"

	"github.com/spf13/cobra"

	"github.com/bulkhead/bulkhead/cmd/bulkhead/internal/printer"
	"github.com/bulkhead/bulkhead/internal/text"
)

// formats are the ways to print a command's answer, by name. One is "table".
type formats[Answer any] map[string]func(*printer.Page, Answer)

// withData adds the formats json and yaml, which print what report returns.
func withData[Answer, Report any](report func(Answer) Report, others formats[Answer]) formats[Answer] {
	all := maps.Clone(others)
	all["json"] = func(p *printer.Page, a Answer) { p.JSON(report(a)) }
	all["yaml"] = func(p *printer.Page, a Answer) { p.YAML(report(a)) }
	return all
}

// output is the flag -o.
type output[Answer any] struct {
	format  string
	formats formats[Answer]
}

func addOutput[Answer any](cmd *cobra.Command, all formats[Answer]) *output[Answer] {
	others := slices.DeleteFunc(slices.Sorted(maps.Keys(all)), func(name string) bool { return name == "table" })
	names := append([]string{"table"}, others...)
	o := &output[Answer]{formats: all}
	addChoice(cmd, &o.format, "output", "o", "`FORMAT`: "+text.List(names, "or", len(names)), names...)
	return o
}

func (o *output[Answer]) write(c Console, a Answer) error {
	p := printer.New(c.Stdout, c.Colour)
	o.formats[o.format](p, a)
	return p.Flush()
}

package cli

import (
	"strings"

	"github.com/bulkhead/bulkhead/cmd/bulkhead/internal/printer"
)

// writeWide puts before the report the full explanation of each verdict that is less than the best.
func writeWide(p *printer.Page, a *answer) {
	r := a.report()
	for _, c := range r.Catalogs {
		// With no namespace to show, the catalogs are what was asked about.
		for i := 0; len(r.Namespaces) == 0 && i < len(c.Problems); i++ {
			p.Line(printer.Yellow, c.Catalog+": "+c.Problems[i].Message)
		}
	}
	for _, ns := range r.Namespaces {
		heading := "namespace " + ns.Namespace
		for _, s := range ns.Subscriptions {
			if s.Explanation == "" {
				continue
			}
			if heading != "" {
				p.Line(printer.Bold, heading)
				heading = ""
			}
			first, rest, _ := strings.Cut(s.Explanation, "\n")
			p.Line(printer.StyleOf(s.Outcome), "  "+first)
			for line := range strings.Lines(rest) {
				p.Line(printer.Plain, "  "+strings.TrimSuffix(line, "\n"))
			}
			p.Line(printer.Plain, "")
		}
	}
	writeBrief(p, a)
}

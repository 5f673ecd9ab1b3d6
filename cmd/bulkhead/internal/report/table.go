package report

import "github.com/bulkhead/bulkhead/cmd/bulkhead/internal/printer"

// Table prints entries for a terminal.
func (o Options) Table(p *printer.Page, entries []Entry) {
	const widestTitle, gap, labelWidth = 30, 2, 9
	column := 0
	for _, e := range entries {
		if w := printer.Width(e.heading()); w <= widestTitle {
			column = max(column, w+gap)
		}
	}
	for _, e := range entries {
		heading := e.heading()
		if printer.Width(heading) > widestTitle {
			p.Line(printer.Bold, heading)
			heading = ""
		}
		p.Paragraph(e.headline(), printer.Label(printer.Bold, printer.Pad(heading, column)), printer.Label(printer.StyleOf(e.Label), printer.Pad(e.Label, labelWidth)))
		for _, d := range o.details(e) {
			label := printer.Label(printer.Faint, printer.Pad("", column)+printer.Pad(d.label+":", labelWidth))
			if d.isCommand {
				p.Command(d.words, label)
			} else {
				p.Paragraph(d.words, label)
			}
		}
	}
}

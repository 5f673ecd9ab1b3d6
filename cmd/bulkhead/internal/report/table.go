package report

import "github.com/bulkhead/bulkhead/cmd/bulkhead/internal/printer"

// Table prints entries for a terminal.
func (o Options) Table(p *printer.Page, entries []Entry) {
	const widestTitle, gap = 30, 2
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
		o.Details(p, e, column)
	}
}

const labelWidth = 9

// Details prints the labelled lines that follow an entry's headline.
func (o Options) Details(p *printer.Page, e Entry, indent int) {
	for _, d := range o.details(e) {
		label := printer.Label(printer.Faint, printer.Pad("", indent)+printer.Pad(d.label+":", labelWidth))
		if d.isCommand {
			p.Command(d.words, label)
		} else {
			p.Paragraph(d.words, label)
		}
	}
}

// String gives whom an entry concerns, and its headline.
func (e Entry) String() string { return e.heading() + ": " + e.headline() }

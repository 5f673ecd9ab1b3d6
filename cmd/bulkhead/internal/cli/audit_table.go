package cli

import (
	"cmp"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/cmd/bulkhead/internal/printer"
	"github.com/bulkhead/bulkhead/internal/group"
	"github.com/bulkhead/bulkhead/internal/slice"
	"github.com/bulkhead/bulkhead/internal/text"
	"github.com/bulkhead/bulkhead/resolver"
	"github.com/bulkhead/bulkhead/resolver/audit"
)

// auditItem is a finding as people read it: once for all the channels that have it.
type auditItem struct {
	auditFinding
	channels []string
}

func (r auditReport) items() []auditItem {
	type wording struct {
		severity           resolver.Severity
		pkg, message, next string
	}
	alike := group.By(r.Findings, func(f auditFinding) wording { return wording{f.Severity, f.Package, f.Message, f.Next} })
	return slice.Map(alike, func(findings []auditFinding) auditItem {
		return auditItem{findings[0], slice.Map(findings, func(f auditFinding) string { return f.Channel })}
	})
}

// sections gathers the items that have one next step, so that it is said once. Those of a code stay together.
func (r auditReport) sections() (sections [][]auditItem) {
	type kind struct {
		severity resolver.Severity
		code     audit.Code
	}
	for _, items := range group.By(r.items(), func(item auditItem) kind { return kind{item.Severity, item.Code} }) {
		sections = append(sections, group.By(items, func(item auditItem) string { return item.Next })...)
	}
	return sections
}

func (item auditItem) String() string {
	subject := cmp.Or(item.Package, "catalog")
	if item.Channel != "" {
		subject += "/" + text.List(item.channels, "and", 12)
	}
	source := string(item.Code)
	if at := (catalog.Position{File: item.File, Line: item.Line}).String(); at != "" {
		source += ", " + at
	}
	return subject + ": " + item.Message + " (" + source + ")"
}

func writeAuditTable(p *printer.Page, r auditReport) {
	const margin = len("warning  ")
	for _, section := range r.sections() {
		for _, item := range section {
			p.Paragraph(item.String(), printer.Label(printer.StyleOf(string(item.Severity)), printer.Pad(string(item.Severity), margin)))
		}
		p.Paragraph(section[0].Next, printer.Label(printer.Faint, printer.Pad("next:", margin)))
		p.Line(printer.Plain, "")
	}
	for _, remark := range r.Remarks {
		p.Line(printer.Faint, remark)
	}
	p.Line(printer.Bold, r.Summary)
}

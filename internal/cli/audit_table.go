package cli

import (
	"cmp"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/internal/group"
	"github.com/bulkhead/bulkhead/internal/text"
	"github.com/bulkhead/bulkhead/resolver"
)

// auditItem is a finding as people read it: once for all the channels that have it.
type auditItem struct {
	auditFinding
	channels []string
}

// sections gathers the items that have one severity and next step, so that the step is said once.
func (r auditReport) sections() [][]auditItem {
	type likeness struct {
		severity           resolver.Severity
		next, pkg, message string
	}
	alike := group.By(r.Findings, func(f auditFinding) likeness { return likeness{f.Severity, f.Next, f.Package, f.Message} })
	items := each(alike, func(findings []auditFinding) auditItem {
		return auditItem{findings[0], each(findings, func(f auditFinding) string { return f.Channel })}
	})
	return group.By(items, func(item auditItem) likeness { return likeness{severity: item.Severity, next: item.Next} })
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

func writeAuditTable(p printer, r auditReport) {
	const margin = len("warning  ")
	for _, section := range r.sections() {
		for _, item := range section {
			p.paragraph(item.String(), cell{stateStyles[string(item.Severity)], pad(string(item.Severity), margin)})
		}
		p.paragraph(section[0].Next, cell{faint, pad("next:", margin)})
		p.line(plain, "")
	}
	for _, remark := range r.Remarks {
		p.line(faint, remark)
	}
	p.line(bold, r.Summary)
}

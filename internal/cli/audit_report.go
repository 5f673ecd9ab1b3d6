package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/internal/text"
	"github.com/bulkhead/bulkhead/resolver"
	"github.com/bulkhead/bulkhead/resolver/audit"
)

type auditReport struct {
	Findings []auditFinding `json:"findings"`
	Summary  string         `json:"summary"`
	// Remarks say what was not checked, and which flags bear on the findings.
	Remarks []string `json:"remarks,omitempty"`
}

type auditFinding struct {
	Code     audit.Code        `json:"code"`
	Severity resolver.Severity `json:"severity"`
	Package  string            `json:"package,omitempty"`
	Channel  string            `json:"channel,omitempty"`
	Bundles  []string          `json:"bundles,omitempty"`
	Reason   resolver.Reason   `json:"reason,omitempty"`
	File     string            `json:"file,omitempty"`
	Line     int               `json:"line,omitempty"`
	Message  string            `json:"message"`
	Next     string            `json:"next"`
	Edit     []entryReport     `json:"edit,omitempty"`
}

// entryReport is an entry as a file-based catalog writes it.
type entryReport struct {
	Name      string   `json:"name"`
	Replaces  string   `json:"replaces,omitempty"`
	Skips     []string `json:"skips,omitempty"`
	SkipRange string   `json:"skipRange,omitempty"`
}

func reportEntries(entries []catalog.EntrySpec) []entryReport {
	return each(entries, func(e catalog.EntrySpec) entryReport { return entryReport(e) })
}

func newAuditReport(request audit.Request, found *audit.Report, location string) auditReport {
	r := auditReport{Summary: summarizeAudit(found, request.Since != nil)}
	r.Findings = each(found.Findings, func(f audit.Finding) auditFinding {
		at := positionIn(location, f.Position)
		return auditFinding{f.Code, f.Severity, f.Package, f.Channel, f.Bundles, f.Reason, at.File, at.Line, f.Message, f.Next, reportEntries(f.Edit)}
	})
	has := func(reason resolver.Reason) bool {
		return slices.ContainsFunc(found.Findings, func(f audit.Finding) bool { return f.Reason == reason })
	}
	if has(resolver.ReasonMissingDependency) && len(request.Background) == 0 {
		r.Remarks = append(r.Remarks, "if dependencies come from another catalog, name it with --with")
	}
	if has(resolver.ReasonUndecided) {
		r.Remarks = append(r.Remarks, fmt.Sprintf("some packages needed more than --budget %s", request.Budget))
	}
	if found.UnknownModes > 0 {
		r.Remarks = append(r.Remarks, "install modes were not checked for "+count(found.UnknownModes, "upgrade")+": the bundles have no CSV metadata that lists them")
	}
	return r
}

func summarizeAudit(found *audit.Report, onlyNew bool) string {
	var counts []string
	for _, severity := range []resolver.Severity{resolver.SeverityError, resolver.SeverityWarning, resolver.SeverityNote} {
		others := func(f audit.Finding) bool { return f.Severity != severity }
		if n := len(slices.DeleteFunc(slices.Clone(found.Findings), others)); n > 0 {
			counts = append(counts, count(n, string(severity)))
		}
	}
	if counts == nil {
		counts = []string{"no findings"}
	}
	summary := count(found.Users, "user") + " of " + count(found.Packages, "package") + ": " + strings.Join(counts, ", ")
	if onlyNew {
		summary += " since the older catalog"
	}
	return summary
}

// auditItem is a finding as people read it: once for all the channels that have it.
type auditItem struct {
	auditFinding
	channels []string
	// lastOfItsNext is false if the following item has the same next step, and so says it for both.
	lastOfItsNext bool
}

func (r auditReport) items() (items []auditItem) {
	type likeness struct {
		severity           resolver.Severity
		pkg, message, next string
	}
	indexes := map[likeness]int{}
	for _, f := range r.Findings {
		key := likeness{f.Severity, f.Package, f.Message, f.Next}
		if _, known := indexes[key]; !known {
			indexes[key], items = len(items), append(items, auditItem{auditFinding: f})
		}
		if f.Channel != "" {
			items[indexes[key]].channels = append(items[indexes[key]].channels, f.Channel)
		}
	}
	for i := range items {
		items[i].lastOfItsNext = i == len(items)-1 || items[i+1].Next != items[i].Next || items[i+1].Severity != items[i].Severity ||
			items[i].Edit != nil && items[i+1].Package != items[i].Package
	}
	return items
}

func (item auditItem) subject() string {
	switch {
	case item.Package == "":
		return "catalog"
	case len(item.channels) == 0:
		return item.Package
	}
	return item.Package + "/" + text.List(item.channels, "and", 4)
}

// source gives its code, and its file and line if those are known.
func (item auditItem) source() string {
	return strings.TrimSuffix(string(item.Code)+", "+catalog.Position{File: item.File, Line: item.Line}.String(), ", ")
}

func writeAuditTable(p printer, r auditReport) error {
	const margin = len("warning  ")
	for _, item := range r.items() {
		p.paragraph(item.subject()+": "+item.Message+" ("+item.source()+")", cell{stateStyles[string(item.Severity)], pad(string(item.Severity), margin)})
		if item.lastOfItsNext {
			p.paragraph(item.Next, cell{faint, pad("next:", margin)})
			p.line(plain, "")
		}
	}
	for _, remark := range r.Remarks {
		p.line(faint, remark)
	}
	p.line(bold, r.Summary)
	return nil
}

package cli

import (
	"cmp"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/cmd/bulkhead/internal/printer"
	"github.com/bulkhead/bulkhead/cmd/bulkhead/internal/report"
	"github.com/bulkhead/bulkhead/internal/group"
	"github.com/bulkhead/bulkhead/internal/slice"
	"github.com/bulkhead/bulkhead/internal/text"
	"github.com/bulkhead/bulkhead/resolver"
	"github.com/bulkhead/bulkhead/resolver/audit"
	"github.com/bulkhead/bulkhead/resolver/finding"
)

// auditAnswer is an audit's report, in the terms of the command line.
type auditAnswer struct {
	*audit.Report
	request  audit.Request
	location string
}

var auditFormats = withData(auditAnswer.data, formats[auditAnswer]{
	"table": func(p *printer.Page, a auditAnswer) {
		report.Options{Positions: true}.Table(p, a.entries())
		p.Line(printer.Bold, a.summary())
	},
	"markdown": func(p *printer.Page, a auditAnswer) {
		report.Options{}.Markdown(p, "Catalog audit", a.summary(), a.entries())
	},
	"sarif": func(p *printer.Page, a auditAnswer) {
		findings := slices.Concat(a.Findings, a.NotChecked)
		for i := range findings {
			findings[i].Cause = finding.Reference{} // each channel's annotation keeps its own words
		}
		report.Options{}.SARIF(p, findings, a.path())
	},
})

func newAuditAnswer(request audit.Request, found *audit.Report, location string) auditAnswer {
	a := auditAnswer{found, request, location}
	for i := range a.Findings {
		f := &a.Findings[i]
		f.Position.File = a.fileOf(f.Position.File)
		report.Word(f)
	}
	for i, note := range a.NotChecked {
		if note.Action.Supply == finding.InputManifests {
			a.NotChecked[i].Next = "give --connect, to pull the bundles of the upgrades that are new --since an older catalog"
		}
	}
	return a
}

// accept marks findings. A reason stands for a code too, since that is how a missing provider is shown.
func (a auditAnswer) accept(accept finding.Accept) {
	accept.Mark(a.Findings)
	for i, f := range a.Findings {
		if f.Reason != "" && slices.Contains(accept.Codes, finding.Code(f.Reason)) {
			a.Findings[i].Accepted = finding.Ignored
		}
	}
}

// path is the location if that is a file or a folder, and otherwise "".
func (a auditAnswer) path() string {
	if strings.Contains(a.location, "://") {
		return ""
	}
	return a.location
}

// fileOf names a catalog's file as the user would reach it from the working directory.
func (a auditAnswer) fileOf(name string) string {
	root, err := filepath.Abs(a.path())
	if name == "" || a.path() == "" || err != nil {
		return name
	}
	return filepath.ToSlash(filepath.Join(a.path(), strings.TrimPrefix(name, filepath.Base(root))))
}

func (a auditAnswer) entries() []report.Entry {
	entries := slice.Map(audit.ByCause(slices.Concat(a.Findings, a.NotChecked)), func(g finding.Group) report.Entry {
		e := report.Entry{Group: g, Label: cmp.Or(string(g.Accepted), string(g.Severity))}
		if g.Reason == resolver.ReasonMissingDependency && len(a.request.Background) == 0 {
			e.Next += " (--with names another catalog)"
		}
		if g.Package == "" {
			e.Title, e.Subjects = "catalog", nil
		}
		return e
	})
	report.Sort(entries)
	return entries
}

func (a auditAnswer) summary() string {
	var counts []string
	for _, same := range group.By(a.entries(), func(e report.Entry) string { return e.Label }) {
		same = slices.DeleteFunc(same, func(e report.Entry) bool { return e.Code == finding.NotChecked && e.Package == "" })
		switch {
		case len(same) == 0:
		case same[0].Accepted != "":
			counts = append(counts, strconv.Itoa(len(same))+" "+same[0].Label)
		default:
			counts = append(counts, text.Count(len(same), same[0].Label))
		}
	}
	summary := text.Count(a.Users, "user") + " of " + text.Count(a.Packages, "package")
	if a.request.AsV1 {
		summary += ", on OLM v1"
	}
	summary += ": " + cmp.Or(strings.Join(counts, ", "), "no findings")
	if a.request.Since != nil {
		summary += " since the older catalog"
	}
	return summary
}

// auditReport is an audit as scripts read it.
type auditReport struct {
	Findings []auditFinding `json:"findings"`
	Summary  string         `json:"summary"`
	// Remarks say what was not checked.
	Remarks []string `json:"remarks,omitempty"`
}

type auditFinding struct {
	report.Finding
	Reason   resolver.Reason `json:"reason,omitempty"`
	Edit     []entryReport   `json:"edit,omitempty"`
	SwitchTo string          `json:"switchTo,omitempty"`
}

func (a auditAnswer) data() auditReport {
	r := auditReport{Findings: []auditFinding{}, Summary: a.summary(), Remarks: slice.Map(a.NotChecked, func(f finding.Finding) string { return f.Message })}
	for i, shared := range (report.Options{}).JSON(a.Findings) {
		f := auditFinding{Finding: shared, Reason: a.Findings[i].Reason, Edit: reportEntries(a.Findings[i].Action.Entries)}
		if remedy := a.Findings[i].Action.Remedy; remedy != nil {
			f.SwitchTo = remedy.Subscription.Channel
		}
		r.Findings = append(r.Findings, f)
	}
	return r
}

// entryReport is an entry as a file-based catalog writes it.
type entryReport struct {
	Name      string   `json:"name"`
	Replaces  string   `json:"replaces,omitempty"`
	Skips     []string `json:"skips,omitempty"`
	SkipRange string   `json:"skipRange,omitempty"`
}

func reportEntries(entries []catalog.EntrySpec) []entryReport {
	return slice.Map(entries, func(e catalog.EntrySpec) entryReport { return entryReport(e) })
}

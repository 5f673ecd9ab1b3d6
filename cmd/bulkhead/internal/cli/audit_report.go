package cli

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/internal/slice"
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
	return slice.Map(entries, func(e catalog.EntrySpec) entryReport { return entryReport(e) })
}

func newAuditReport(request audit.Request, found *audit.Report, location string) auditReport {
	var r auditReport
	r.Findings = slice.Map(found.Findings, func(f audit.Finding) auditFinding {
		at := positionIn(location, f.Position)
		return auditFinding{f.Code, f.Severity, f.Package, f.Channel, f.Bundles, f.Reason, at.File, at.Line, f.Message, f.Next, reportEntries(f.Edit)}
	})
	r.Summary = summarizeAudit(found, r.items(), request.Since != nil)
	has := func(reason resolver.Reason) bool {
		return slices.ContainsFunc(found.Findings, func(f audit.Finding) bool { return f.Reason == reason })
	}
	if len(request.Catalog.Packages()) == 0 {
		r.Remarks = append(r.Remarks, "the catalog has no packages: check its location")
	}
	if has(resolver.ReasonMissingDependency) && len(request.Background) == 0 {
		r.Remarks = append(r.Remarks, "if dependencies come from another catalog, name it with --with")
	}
	if has(resolver.ReasonUndecided) {
		r.Remarks = append(r.Remarks, fmt.Sprintf("some packages needed more than --budget %s", request.Budget))
	}
	if found.UnknownModes > 0 {
		r.Remarks = append(r.Remarks, "install modes were not checked for "+text.Count(found.UnknownModes, "upgrade")+": the bundles have no CSV metadata that lists them")
	}
	return r
}

func summarizeAudit(found *audit.Report, items []auditItem, onlyNew bool) string {
	var counts []string
	for _, severity := range []resolver.Severity{resolver.SeverityError, resolver.SeverityWarning, resolver.SeverityNote} {
		others := func(item auditItem) bool { return item.Severity != severity }
		if n := len(slices.DeleteFunc(slices.Clone(items), others)); n > 0 {
			counts = append(counts, text.Count(n, string(severity)))
		}
	}
	if counts == nil {
		counts = []string{"no findings"}
	}
	summary := text.Count(found.Users, "user") + " of " + text.Count(found.Packages, "package") + ": " + strings.Join(counts, ", ")
	if onlyNew {
		summary += " since the older catalog"
	}
	return summary
}

// positionIn names a file as the user would reach it from the working directory.
func positionIn(location string, at catalog.Position) catalog.Position {
	path, err := filepath.Abs(location)
	if at.File != "" && err == nil && !strings.Contains(location, "://") {
		at.File = filepath.ToSlash(filepath.Join(location, strings.TrimPrefix(at.File, filepath.Base(path))))
	}
	return at
}

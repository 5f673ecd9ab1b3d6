package report

import (
	"cmp"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/cmd/bulkhead/internal/printer"
	"github.com/bulkhead/bulkhead/internal/group"
	"github.com/bulkhead/bulkhead/internal/text"
	"github.com/bulkhead/bulkhead/resolver"
	"github.com/bulkhead/bulkhead/resolver/finding"
)

// The parts of SARIF 2.1.0 that annotations need.
type (
	sarifLog struct {
		Version string     `json:"version"`
		Runs    []sarifRun `json:"runs"`
	}
	sarifRun struct {
		Tool struct {
			Driver struct {
				Name  string      `json:"name"`
				Rules []sarifRule `json:"rules,omitempty"`
			} `json:"driver"`
		} `json:"tool"`
		Results []sarifResult `json:"results"`
	}
	sarifRule struct {
		ID finding.Code `json:"id"`
	}
	sarifResult struct {
		RuleID  finding.Code      `json:"ruleId"`
		Level   resolver.Severity `json:"level"`
		Message struct {
			Text string `json:"text"`
		} `json:"message"`
		Locations    []sarifLocation    `json:"locations,omitempty"`
		Suppressions []sarifSuppression `json:"suppressions,omitempty"`
	}
	sarifLocation struct {
		Physical struct {
			Artifact struct {
				URI string `json:"uri"`
			} `json:"artifactLocation"`
			Region struct {
				StartLine int `json:"startLine"`
			} `json:"region"`
		} `json:"physicalLocation"`
	}
	sarifSuppression struct {
		Kind          string             `json:"kind"`
		Justification finding.Acceptance `json:"justification"`
	}
)

// SARIF prints one result for each place that an error or a warning has, and one for each kind of
// note. A finding that no file declares is put at the top of the path fallback, if that is set.
// One that was accepted is a suppressed note, since not every reader heeds suppressions.
func (o Options) SARIF(p *printer.Page, findings []finding.Finding, fallback string) {
	run := sarifRun{Results: []sarifResult{}}
	run.Tool.Driver.Name = "bulkhead"
	isNote := func(f finding.Finding) bool { return f.Severity == resolver.SeverityNote }
	groups := slices.Concat(
		finding.ByCause(slices.DeleteFunc(slices.Clone(findings), isNote)),
		finding.Fold(finding.ByCause(slices.DeleteFunc(slices.Clone(findings), func(f finding.Finding) bool { return !isNote(f) }))))
	for _, g := range groups {
		if !slices.Contains(run.Tool.Driver.Rules, sarifRule{g.Code}) {
			run.Tool.Driver.Rules = append(run.Tool.Driver.Rules, sarifRule{g.Code})
		}
		places := group.By(g.Findings, func(f finding.Finding) catalog.Position { return f.Position })
		if isNote(g.Finding) {
			places = [][]finding.Finding{g.Findings}
		}
		for _, same := range places {
			run.Results = append(run.Results, o.sarifResult(g, same, fallback))
		}
	}
	p.JSON(sarifLog{Version: "2.1.0", Runs: []sarifRun{run}})
}

// sarifText keeps a name from being read as a link or a placeholder.
var sarifText = strings.NewReplacer(`\`, `\\`, "[", `\[`, "]", `\]`, "{", "{{", "}", "}}")

func (o Options) sarifResult(g finding.Group, here []finding.Finding, fallback string) sarifResult {
	e := Entry{Group: g}
	e.Findings, e.Subjects = nil, nil
	for _, f := range here {
		e.Subjects = append(e.Subjects, f.Subject)
	}
	lines := []string{e.heading() + ": " + e.Message}
	for _, d := range o.details(e) {
		lines = append(lines, d.label+": "+d.words)
	}
	r := sarifResult{RuleID: g.Code, Level: g.Severity}
	for i, line := range lines {
		lines[i] = sarifText.Replace(text.Clip(text.Plain(line), printer.LongestText))
	}
	r.Message.Text = strings.Join(lines, "\n")
	if g.Accepted != "" {
		r.Level, r.Suppressions = resolver.SeverityNote, []sarifSuppression{{"external", g.Accepted}}
	}
	if at := cmp.Or(here[0].Position, catalog.Position{File: fallback}); at.File != "" {
		var location sarifLocation
		location.Physical.Artifact.URI, location.Physical.Region.StartLine = uriOf(at.File), max(at.Line, 1)
		r.Locations = []sarifLocation{location}
	}
	return r
}

// uriOf is relative for a file below the working folder, which is how forges find it in a repository.
func uriOf(file string) string {
	folder, _ := os.Getwd()
	if below, err := filepath.Rel(folder, file); err == nil && filepath.IsLocal(below) {
		file = below
	}
	uri := url.URL{Path: filepath.ToSlash(filepath.Clean(file))}
	if filepath.IsAbs(file) {
		uri.Scheme = "file"
	}
	return uri.String()
}

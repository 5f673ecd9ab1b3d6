package runbook

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/bulkhead/bulkhead/cmd/bulkhead/internal/printer"
	"github.com/bulkhead/bulkhead/cmd/bulkhead/internal/report"
	"github.com/bulkhead/bulkhead/internal/group"
	"github.com/bulkhead/bulkhead/internal/slice"
	"github.com/bulkhead/bulkhead/internal/text"
	"github.com/bulkhead/bulkhead/resolver"
	"github.com/bulkhead/bulkhead/resolver/check"
	"github.com/bulkhead/bulkhead/resolver/finding"
)

// Table prints the runbook for a terminal.
func Table(p *printer.Page, b *Runbook) { b.print(p, false) }

// Wide is Table, with nothing left out.
func Wide(p *printer.Page, b *Runbook) { b.print(p, true) }

func (b *Runbook) print(p *printer.Page, wide bool) {
	t := &table{Runbook: b, page: p, options: b.options}
	t.options.Wide = wide
	gaps := t.options.Entries(finding.Gaps(b.findings))
	report.Sort(gaps)
	t.heading = "first"
	for _, e := range gaps {
		t.number("repair " + e.String())
		t.options.Details(p, e, indent)
	}
	for _, version := range b.versions {
		t.heading = "on " + version
		for _, a := range b.actions(version) {
			t.action(a)
		}
	}
	if t.numbered > 0 {
		p.Line(printer.Plain, "")
	}
	t.notes()
	t.summary(len(gaps))
}

type table struct {
	*Runbook
	page    *printer.Page
	options report.Options
	// heading stands before the next action, and is then cleared.
	heading  string
	numbered int
}

const (
	headingWidth = len("on 4.18  ")
	indent       = headingWidth + len("100. ")
	labelWidth   = len("approve: ")
)

func (t *table) number(words string) {
	t.numbered++
	t.page.Paragraph(words, printer.Label(printer.Bold, printer.Pad(t.heading, headingWidth)), printer.Label(printer.Plain, printer.Pad(strconv.Itoa(t.numbered)+".", indent-headingWidth)))
	t.heading = ""
}

func (t *table) action(a *action) {
	t.number(a.words)
	if len(t.clusters) > 1 {
		t.detail("in", t.wordClusters(a.clusters))
	}
	for _, label := range []string{labelStop, labelWhyNow, labelWhy, labelWarning, labelEdit, labelRun, labelHeld, labelThen, labelApprove} {
		own := slices.DeleteFunc(slices.Clone(a.details), func(d detail) bool { return d.label != label })
		lines := group.By(own, func(d detail) string { return d.words })
		for i, same := range lines {
			if i == mostLines && len(lines) > mostLines+1 && len(t.clusters) > 1 && !t.options.Wide {
				t.detail(label, fmt.Sprintf("and %d more; -o wide lists them", len(lines)-i))
				break
			}
			words := same[0].words
			if clusters := slices.Compact(slice.Map(same, func(d detail) string { return d.cluster })); len(clusters) < len(a.clusters) && label != labelRun {
				words += " (" + t.wordClusters(clusters) + ")"
			}
			if label == labelRun {
				t.page.Command(words, labelOf(label))
			} else {
				t.detail(label, words)
			}
		}
	}
}

// mostLines bounds those of one label under a fleet's action.
const mostLines = 3

func (t *table) wordClusters(names []string) string {
	switch {
	case len(names) == len(t.clusters) && len(names) > 2:
		return "all " + text.Count(len(names), "cluster")
	case t.options.Wide:
		return text.List(names, "and", len(names))
	}
	return text.List(names, "and", 8)
}

func (t *table) detail(label, words string) { t.page.Paragraph(words, labelOf(label)) }

func labelOf(label string) printer.Cell {
	style := printer.Faint
	switch label {
	case labelStop:
		style = printer.Red
	case labelWarning, labelHeld, labelApprove:
		style = printer.Yellow
	}
	return printer.Label(style, printer.Pad("", indent)+printer.Pad(label+":", labelWidth))
}

// notes prints the findings that are no gaps, less those that the actions answer, and what the route assumes.
func (t *table) notes() {
	entries := t.options.Entries(slices.DeleteFunc(slices.Clone(t.findings), func(f finding.Finding) bool {
		return f.IsGap() || f.Code == finding.AwaitingApproval || f.Code == finding.StartingCSVIsNoPin
	}))
	var remarks []report.Entry
	for _, c := range t.clusters {
		for _, declared := range c.input.Constant() {
			remark := report.Remark(finding.Subject{Cluster: c.input.Name}, string(resolver.SeverityNote), "the route assumes that it stays the same on every version")
			if c.input.CatalogOn(declared.Spec.ID, c.Versions[0], c.Versions[1]).Automatic {
				remark.Label, remark.Message = string(resolver.SeverityWarning), remark.Message+", but the cluster replaces it at each upgrade"
			}
			remark.Title, remark.Next = declared.Spec.ID.String(), "to plan with each version's content, put {version} in its --catalog"
			remarks = append(remarks, remark)
		}
	}
	entries = append(entries, report.Merge(remarks)...)
	report.Sort(entries)
	t.options.Table(t.page, entries)
}

func (t *table) summary(gaps int) {
	if t.fewest < t.approvals {
		t.page.Paragraph(fmt.Sprintf("--minimal would save %d of the %s", t.approvals-t.fewest, text.Count(t.approvals, "approval")))
	}
	var stops []finding.Finding
	switches, operators := 0, 0
	for _, c := range t.clusters {
		counted := check.Summarize(c.Report)
		operators += counted.Subscriptions + counted.Extensions
		for _, r := range c.Routes {
			stops = append(stops, r.Stops...)
			for _, stage := range r.Stages {
				switches += len(stage.Switches)
			}
		}
	}
	var words []string
	if len(t.clusters) > 1 {
		words = append(words, text.Count(len(t.clusters), "cluster"))
	}
	if len(t.versions) > 0 {
		words = append(words, strings.Join(slices.Compact([]string{t.versions[0], t.versions[len(t.versions)-1]}), " to "))
	}
	line := strings.Join(append(words, text.Count(operators, "operator")), ", ") + ": " + text.Count(switches, "switch")
	if t.approvals > 0 {
		line += " and " + text.Count(t.approvals, "approval")
	}
	if len(stops) > 0 {
		line += "; no route for " + text.Count(len(stops), "operator") + ". " + wordReach(stops, t.reach(), t.versions[0])
	}
	t.page.Paragraph(line)
	switch gaps {
	case 0:
		t.page.Line(printer.Green, "complete")
	case 1:
		t.page.Line(printer.Red, "not complete: 1 repair comes first")
	default:
		t.page.Line(printer.Red, fmt.Sprintf("not complete: %d repairs come first", gaps))
	}
}

// wordReach says how far a cluster can go, given at least one stop.
func wordReach(stops []finding.Finding, reach, present string) string {
	certain := slices.ContainsFunc(stops, func(stop finding.Finding) bool {
		return stop.Action.Supply == "" && !resolver.Reason(stop.Code).Transient()
	})
	switch {
	case !certain && (reach == "" || reach == present):
		return "How far the cluster can go is not known"
	case !certain:
		return "With every operator up to date, the cluster can go at least as far as " + reach
	case reach == "":
		return "Not every operator is up to date even on " + present
	case reach == present:
		return "With every operator up to date, the cluster cannot leave " + present
	}
	return "With every operator up to date, the cluster can go as far as " + reach
}

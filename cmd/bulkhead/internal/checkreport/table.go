package checkreport

import (
	"fmt"
	"slices"
	"strings"

	"github.com/bulkhead/bulkhead/cmd/bulkhead/internal/printer"
	"github.com/bulkhead/bulkhead/cmd/bulkhead/internal/report"
	"github.com/bulkhead/bulkhead/internal/slice"
	"github.com/bulkhead/bulkhead/resolver"
	"github.com/bulkhead/bulkhead/resolver/check"
)

// Table prints what is wrong, what will change, what is worth knowing, and a summary.
func Table(p *printer.Page, a *Answer) { a.table(p, a.options) }

// Markdown prints the same as a comment for a pull request.
func Markdown(p *printer.Page, a *Answer) {
	a.options.Markdown(p, "Operator check", a.summary.String(), a.entries(a.options))
}

// SARIF prints the findings as annotations.
func SARIF(p *printer.Page, a *Answer) { a.options.SARIF(p, a.Findings, a.Place) }

func (a *Answer) table(p *printer.Page, options report.Options) {
	entries := a.entries(options)
	options.Table(p, entries)
	separate := len(entries) > 0
	section := func(heading string) {
		if separate {
			p.Line(printer.Plain, "")
		}
		if separate = true; heading != "" {
			p.Line(printer.Bold, heading)
		}
	}
	hasImages := false
	for _, c := range a.Clusters {
		for _, ns := range c.Namespaces {
			if ns.Path != nil && len(ns.Path.Steps) > 0 {
				section("path of " + c.place(ns.Name))
				writeSteps(p, ns.Path)
				hasImages = hasImages || len(ns.Path.Images) > 0
			}
		}
		for _, e := range c.Extensions {
			if c.Options.Path && len(e.Path.Steps) > 0 {
				section("path of extension " + c.place(e.Name))
				writeExtensionSteps(p, e.Path)
			}
		}
	}
	if hasImages {
		p.Line(printer.Faint, `for the images that a mirror needs on the way, run "bulkhead mirror"`)
	}
	for _, c := range a.Clusters {
		for _, e := range c.effects() {
			section("--install in namespace " + c.place(e.Namespace))
			a.writeEffect(p, c, e)
		}
	}
	section("")
	p.Paragraph(a.summary.String())
}

func writeSteps(p *printer.Page, path *resolver.Path) {
	for i, step := range path.Steps {
		p.Paragraph(strings.Join(slice.Map(step, report.WordChange), ", "), printer.Label(printer.Faint, fmt.Sprintf("  step %d: ", i+1)))
	}
	if path.Loops {
		p.Line(printer.Red, "  the last step returns to an earlier state, so upgrades never end")
	}
}

func (a *Answer) writeEffect(p *printer.Page, c Cluster, e check.Effect) {
	line := func(s printer.Style, label, words string) {
		p.Paragraph(words, printer.Label(s, printer.Pad("  "+label, 14)))
	}
	if e.Group != nil {
		line(printer.Plain, "needs", "an OperatorGroup there that targets "+strings.Join(e.Group.Spec.TargetNamespaces, " and ")+", since it cannot watch all namespaces")
	}
	for _, v := range e.Proposed {
		switch {
		case a.hasError(c.subject(e.Namespace, v.Subscription)):
			line(printer.Red, "will fail", v.Subscription+": see its errors above")
		case v.Outcome != resolver.OutcomeInstall && v.Outcome != resolver.OutcomeUpgrade:
			line(printer.Plain, "leaves", v.Subscription+": "+v.Message)
		}
	}
	for _, change := range e.Added {
		line(printer.Green, "brings in", describeChange(change))
	}
	for _, d := range e.Verdicts {
		line(printer.Yellow, "disturbs", d.Subscription+": "+wordVerdict(d.Before)+" without it, "+wordVerdict(d.After)+" with it")
	}
	for _, change := range e.Dropped {
		told := slices.ContainsFunc(e.Verdicts, func(d resolver.VerdictDifference) bool { return slices.Contains(change.Subscriptions, d.Subscription) })
		if !told {
			line(printer.Plain, "instead of", report.WordChange(change))
		}
	}
	for _, problem := range e.Problems {
		line(printer.Yellow, "disturbs", problem.Message)
	}
	if len(e.Verdicts)+len(e.Problems) == 0 {
		line(printer.Plain, "disturbs", "no other subscription's outcome there")
	}
}

func wordVerdict(v resolver.Verdict) string {
	switch v.Outcome {
	case resolver.OutcomeInstall, resolver.OutcomeUpgrade:
		return strings.ToLower(string(v.Outcome)) + "s " + report.WordChange(resolver.Change{Bundle: v.Bundle, Replaces: v.Installed})
	case resolver.OutcomeUpToDate:
		return "up to date"
	}
	return strings.ToLower(string(v.Outcome)) + " (" + string(v.Reason) + ")"
}

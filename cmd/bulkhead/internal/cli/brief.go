package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/bulkhead/bulkhead/cmd/bulkhead/internal/printer"
	"github.com/bulkhead/bulkhead/internal/slice"
	"github.com/bulkhead/bulkhead/internal/text"
	"github.com/bulkhead/bulkhead/resolver"
)

// writeBrief is the report of check: what is wrong, what will change, what is worth knowing, and a summary.
func writeBrief(p *printer.Page, a *answer) {
	entries := foldAlike(slices.Concat(a.withDetails(a.findingEntries()), a.changeEntries(), a.remarkEntries()))
	slices.SortStableFunc(entries, entry.compare)
	writeEntries(p, entries)
	separate := len(entries) > 0
	section := func(heading string) {
		if separate {
			p.Line(printer.Plain, "")
		}
		if separate = true; heading != "" {
			p.Line(printer.Bold, heading)
		}
	}
	for _, ns := range a.resolved {
		if ns.path != nil && len(ns.path.Steps) > 0 {
			section("path of " + ns.request.Namespace)
			writeSteps(p, ns.path)
		}
	}
	if slices.ContainsFunc(a.resolved, func(ns resolved) bool { return ns.path != nil && len(ns.path.Images) > 0 }) {
		p.Line(printer.Faint, `for the images that a mirror needs on the way, run "bulkhead mirror"`)
	}
	if a.effect != nil {
		section("--install in namespace " + a.effect.namespace)
		writeEffect(p, a)
	}
	section("")
	p.Paragraph(a.summary())
}

func writeEntries(p *printer.Page, entries []entry) {
	const widestTitle, gap, labelWidth = 30, 2, 9
	column := 0
	for _, e := range entries {
		if w := printer.Width(e.heading()); w <= widestTitle {
			column = max(column, w+gap)
		}
	}
	for _, e := range entries {
		heading, message := e.heading(), e.message
		if printer.Width(heading) > widestTitle {
			p.Line(printer.Bold, heading)
			heading = ""
		}
		if e.code != "" {
			message += " [" + string(e.code) + "]"
		}
		p.Paragraph(message, printer.Label(printer.Bold, printer.Pad(heading, column)), printer.Label(printer.StyleOf(e.label), printer.Pad(e.label, labelWidth)))
		detail := func(label string) printer.Cell {
			return printer.Label(printer.Faint, printer.Pad("", column)+printer.Pad(label, labelWidth))
		}
		// A catalog that was merely not given has no next step apart, and is not worth a list.
		if len(e.subjects) > 1 && e.title == "" || len(e.subjects) > 0 && e.title != "" && e.next != "" {
			p.Paragraph(wordSubjects(e.subjects), detail("affects:"))
		}
		if e.upgrade != "" {
			p.Paragraph(e.upgrade, detail("upgrade:"))
		}
		if e.consequences != nil {
			p.Paragraph(strings.Join(e.consequences, ", "), detail("hence:"))
		}
		if strings.HasPrefix(e.next, "kubectl ") {
			p.Command(e.next, detail("next:"))
		} else if e.next != "" {
			p.Paragraph(e.next, detail("next:"))
		}
	}
}

func (e entry) heading() string {
	switch {
	case e.title != "":
		return e.title
	case len(e.subjects) == 0:
		return "input"
	case len(e.subjects) == 1:
		return e.subjects[0].String()
	case !slices.ContainsFunc(e.subjects, func(s subject) bool { return s.namespace != e.namespace() }):
		return e.namespace()
	case e.subjects[0].subscription == "":
		return text.Count(len(e.subjects), "namespace")
	}
	return text.Count(len(e.subjects), "subscription")
}

func writeSteps(p *printer.Page, path *resolver.Path) {
	for i, step := range path.Steps {
		p.Paragraph(strings.Join(slice.Map(step, wordChange), ", "), printer.Label(printer.Faint, fmt.Sprintf("  step %d: ", i+1)))
	}
	if path.Loops {
		p.Line(printer.Red, "  the last step returns to an earlier state, so upgrades never end")
	}
}

func writeEffect(p *printer.Page, a *answer) {
	e := a.effect
	line := func(s printer.Style, label, words string) {
		p.Paragraph(words, printer.Label(s, printer.Pad("  "+label, 14)))
	}
	for _, v := range e.proposed {
		switch {
		case a.has(subject{e.namespace, v.Subscription}, resolver.SeverityError):
			line(printer.Red, "will fail", v.Subscription+": see its errors above")
		case v.Outcome != resolver.OutcomeInstall && v.Outcome != resolver.OutcomeUpgrade:
			line(printer.Plain, "leaves", v.Subscription+": "+v.Message)
		}
	}
	for _, change := range e.Added {
		line(printer.Green, "brings in", changeEntry(subject{}, change).message)
	}
	for _, d := range e.Verdicts {
		line(printer.Yellow, "disturbs", d.Subscription+": "+wordVerdict(d.Before)+" without it, "+wordVerdict(d.After)+" with it")
	}
	for _, change := range e.Dropped {
		told := slices.ContainsFunc(e.Verdicts, func(d resolver.VerdictDifference) bool { return slices.Contains(change.Subscriptions, d.Subscription) })
		if !told {
			line(printer.Plain, "instead of", wordChange(change))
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
		return strings.ToLower(string(v.Outcome)) + "s " + wordChange(resolver.Change{Bundle: v.Bundle, Replaces: v.Installed})
	case resolver.OutcomeUpToDate:
		return "up to date"
	}
	return strings.ToLower(string(v.Outcome)) + " (" + string(v.Reason) + ")"
}

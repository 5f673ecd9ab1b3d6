package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/bulkhead/bulkhead/resolver"
)

// writeBrief is the report of check: what is wrong, what will change, what is worth knowing, and a summary.
func writeBrief(p printer, a *answer) {
	entries := foldAlike(slices.Concat(a.withDetails(a.findingEntries()), a.changeEntries(), a.remarkEntries()))
	slices.SortStableFunc(entries, entry.compare)
	p.entries(entries)
	separate := len(entries) > 0
	section := func(heading string) {
		if separate {
			p.line(plain, "")
		}
		if separate = true; heading != "" {
			p.line(bold, heading)
		}
	}
	for _, ns := range a.resolved {
		if ns.path != nil && len(ns.path.Steps) > 0 {
			section("path of " + ns.request.Namespace)
			p.steps(ns.path)
		}
	}
	if slices.ContainsFunc(a.resolved, func(ns resolved) bool { return ns.path != nil && len(ns.path.Images) > 0 }) {
		p.line(faint, `for the images that a mirror needs on the way, run "bulkhead mirror"`)
	}
	if a.effect != nil {
		section("--install in namespace " + a.effect.namespace)
		p.effect(a)
	}
	section("")
	p.paragraph(a.summary())
}

func (p printer) entries(entries []entry) {
	const widestTitle, gap, labelWidth = 30, 2, 9
	column := 0
	for _, e := range entries {
		if w := width(e.heading()); w <= widestTitle {
			column = max(column, w+gap)
		}
	}
	for _, e := range entries {
		heading, message := e.heading(), e.message
		if width(heading) > widestTitle {
			p.line(bold, heading)
			heading = ""
		}
		if e.code != "" {
			message += " [" + string(e.code) + "]"
		}
		p.paragraph(message, cell{bold, pad(heading, column)}, cell{stateStyles[e.label], pad(e.label, labelWidth)})
		detail := func(label string) cell { return cell{faint, pad("", column) + pad(label, labelWidth)} }
		// A catalog that was merely not given has no next step apart, and is not worth a list.
		if len(e.subjects) > 1 && e.title == "" || len(e.subjects) > 0 && e.title != "" && e.next != "" {
			p.paragraph(wordSubjects(e.subjects), detail("affects:"))
		}
		if e.upgrade != "" {
			p.paragraph(e.upgrade, detail("upgrade:"))
		}
		if e.consequences != nil {
			p.paragraph(strings.Join(e.consequences, ", "), detail("hence:"))
		}
		if strings.HasPrefix(e.next, "kubectl ") {
			p.command(e.next, detail("next:"))
		} else if e.next != "" {
			p.paragraph(e.next, detail("next:"))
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
		return count(len(e.subjects), "namespace")
	}
	return count(len(e.subjects), "subscription")
}

func (p printer) steps(path *resolver.Path) {
	for i, step := range path.Steps {
		p.paragraph(strings.Join(each(step, wordChange), ", "), cell{faint, fmt.Sprintf("  step %d: ", i+1)})
	}
	if path.Loops {
		p.line(red, "  the last step returns to an earlier state, so upgrades never end")
	}
}

func (p printer) effect(a *answer) {
	e := a.effect
	line := func(s style, label, words string) { p.paragraph(words, cell{s, pad("  "+label, 14)}) }
	for _, v := range e.proposed {
		switch {
		case a.has(subject{e.namespace, v.Subscription}, resolver.SeverityError):
			line(red, "will fail", v.Subscription+": see its errors above")
		case v.Outcome != resolver.OutcomeInstall && v.Outcome != resolver.OutcomeUpgrade:
			line(plain, "leaves", v.Subscription+": "+v.Message)
		}
	}
	for _, change := range e.Added {
		line(green, "brings in", changeEntry(subject{}, change).message)
	}
	for _, d := range e.Verdicts {
		line(yellow, "disturbs", d.Subscription+": "+wordVerdict(d.Before)+" without it, "+wordVerdict(d.After)+" with it")
	}
	for _, change := range e.Dropped {
		told := slices.ContainsFunc(e.Verdicts, func(d resolver.VerdictDifference) bool { return slices.Contains(change.Subscriptions, d.Subscription) })
		if !told {
			line(plain, "instead of", wordChange(change))
		}
	}
	for _, problem := range e.Problems {
		line(yellow, "disturbs", problem.Message)
	}
	if len(e.Verdicts)+len(e.Problems) == 0 {
		line(plain, "disturbs", "no other subscription's outcome there")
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

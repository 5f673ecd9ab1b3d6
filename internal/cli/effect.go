package cli

import (
	"context"
	"slices"
	"strings"

	"github.com/bulkhead/bulkhead/resolver"
)

// effect is the difference that --install makes to its namespace.
type effect struct {
	namespace string
	proposed  []resolver.Verdict
	// Difference has only the other subscriptions among its Verdicts.
	resolver.Difference
}

func (p *proposal) effectOn(ctx context.Context, after *resolver.Result) (*effect, error) {
	before, err := resolver.Resolve(ctx, p.before)
	if err != nil {
		return nil, err
	}
	e := &effect{namespace: p.before.Namespace, Difference: resolver.Diff(before, after)}
	e.Verdicts = slices.DeleteFunc(e.Verdicts, func(d resolver.VerdictDifference) bool { return slices.Contains(p.subscriptions, d.Subscription) })
	for _, v := range after.Subscriptions {
		if slices.Contains(p.subscriptions, v.Subscription) {
			e.proposed = append(e.proposed, v)
		}
	}
	return e, nil
}

// causes reports whether a change is made only because of --install. A nil effect causes none.
func (e *effect) causes(ns resolved, change resolver.Change) bool {
	return e != nil && e.namespace == ns.request.Namespace &&
		slices.ContainsFunc(e.Added, func(added resolver.Change) bool { return added.Bundle == change.Bundle })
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

type effectReport struct {
	Namespace     string              `json:"namespace"`
	Subscriptions []string            `json:"subscriptions"`
	Added         []changeReport      `json:"added,omitempty"`
	Dropped       []changeReport      `json:"dropped,omitempty"`
	Disturbed     []disturbanceReport `json:"disturbed,omitempty"`
	Problems      []problemReport     `json:"problems,omitempty"`
}

type disturbanceReport struct {
	Before subscriptionReport `json:"before"`
	After  subscriptionReport `json:"after"`
}

func (e *effect) report() *effectReport {
	if e == nil {
		return nil
	}
	return &effectReport{
		Namespace:     e.namespace,
		Subscriptions: each(e.proposed, func(v resolver.Verdict) string { return v.Subscription }),
		Added:         reportChanges(e.Added), Dropped: reportChanges(e.Dropped), Problems: each(e.Problems, reportProblem),
		Disturbed: each(e.Verdicts, func(d resolver.VerdictDifference) disturbanceReport {
			return disturbanceReport{reportVerdict(d.Before), reportVerdict(d.After)}
		}),
	}
}

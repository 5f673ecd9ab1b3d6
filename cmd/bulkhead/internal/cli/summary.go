package cli

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/bulkhead/bulkhead/internal/text"
	"github.com/bulkhead/bulkhead/resolver"
	"github.com/bulkhead/bulkhead/resolver/finding"
)

// standings are what a subscription can be counted as. The first that applies is taken.
var standings = []struct {
	words   string
	applies func(resolver.Verdict, finding.Finding) bool
}{
	{"with errors", func(_ resolver.Verdict, f finding.Finding) bool { return f.Severity == resolver.SeverityError }},
	{"waiting for approval", func(_ resolver.Verdict, f finding.Finding) bool { return f.Code == finding.AwaitingApproval }},
	{"with warnings", func(_ resolver.Verdict, f finding.Finding) bool { return f.Severity == resolver.SeverityWarning }},
	{"to upgrade", func(v resolver.Verdict, _ finding.Finding) bool { return v.Outcome == resolver.OutcomeUpgrade }},
	{"to install", func(v resolver.Verdict, _ finding.Finding) bool { return v.Outcome == resolver.OutcomeInstall }},
	{"held", func(v resolver.Verdict, _ finding.Finding) bool { return v.Outcome == resolver.OutcomeHeld }},
	{"fine", func(resolver.Verdict, finding.Finding) bool { return true }},
}

func standingOf(v resolver.Verdict, findings []finding.Finding) int {
	for i, standing := range standings {
		if standing.applies(v, finding.Finding{}) || slices.ContainsFunc(findings, func(f finding.Finding) bool { return standing.applies(v, f) }) {
			return i
		}
	}
	return len(standings) - 1
}

func (a *answer) summary() string {
	counts, subscriptions := make([]int, len(standings)), 0
	for _, ns := range a.resolved {
		for _, v := range ns.Subscriptions {
			counts[standingOf(v, a.findings[subject{ns.request.Namespace, v.Subscription}])]++
			subscriptions++
		}
	}
	var parts []string
	for i, n := range counts {
		if n > 0 {
			parts = append(parts, strconv.Itoa(n)+" "+standings[i].words)
		}
	}
	summary := text.Count(subscriptions, "subscription") + " in " + text.Count(len(a.resolved), "namespace") + ": " + strings.Join(parts, ", ")
	if subscriptions == 0 {
		read := slices.DeleteFunc(slices.Clone(a.catalogs), func(c loaded) bool { return !c.view.Usable() })
		summary = fmt.Sprintf("no subscriptions; %d of %s read", len(read), text.Count(len(a.catalogs), "catalog"))
	}
	if others := a.otherErrors(); others > 0 {
		summary += "; " + text.Count(others, "other error")
	}
	return summary
}

// otherErrors counts the causes of errors that no subscription has.
func (a *answer) otherErrors() (n int) {
	ofSubscription := map[cause]bool{}
	for _, f := range a.allFindings {
		if f.Severity == resolver.SeverityError {
			ofSubscription[causeOf(f)] = ofSubscription[causeOf(f)] || f.Subscription != ""
		}
	}
	for _, counted := range ofSubscription {
		if !counted {
			n++
		}
	}
	return n
}

package cli

import (
	"fmt"
	"slices"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"

	"github.com/bulkhead/bulkhead/internal/text"
	"github.com/bulkhead/bulkhead/resolver"
	"github.com/bulkhead/bulkhead/resolver/finding"
)

// cause is what findings that are told as one have in common.
type cause struct {
	code    finding.Code
	object  finding.Reference
	message string // if the object does not say it all
}

func causeOf(f finding.Finding) cause {
	switch {
	case f.Code == codeUnreadableObject && f.Cause.Kind == v1alpha1.SubscriptionKind:
		return cause{code: finding.Code(resolver.ReasonInvalidSubscription), object: f.Cause}
	case f.Cause.Name == "" || f.Namespace == "" && f.Code != codeCatalogUnavailable:
		return cause{code: f.Code, message: f.Message}
	}
	return cause{code: f.Code, object: f.Cause}
}

// findingEntries tells each cause once, as gravely as its gravest finding. A finding of
// the run words it if there is one, since that has the file's line or the catalog's error.
func (a *answer) findingEntries() (entries []entry) {
	told := map[cause]int{}
	ofSubjects := slices.DeleteFunc(slices.Clone(a.allFindings), func(f finding.Finding) bool { return f.Namespace == "" || a.hasRootCause(f) })
	for _, f := range slices.Concat(a.findings[subject{}], ofSubjects) {
		i, known := told[causeOf(f)]
		if !known {
			i, told[causeOf(f)] = len(entries), len(entries)
			entries = append(entries, entryOf(f))
		}
		e := &entries[i]
		if first := entryOf(f); e.secondary && !first.secondary {
			e.message, e.next, e.secondary = first.message, first.next, false
		}
		if f.Severity == resolver.SeverityError {
			e.label = string(f.Severity)
		}
		if f.Namespace != "" && (e.subjects == nil || e.subjects[len(e.subjects)-1] != subjectOf(f)) {
			e.subjects = append(e.subjects, subjectOf(f))
		}
		if f.Namespace != "" && a.unsupplied(f) {
			e.title, e.code, e.next = catalogOf(f).String(), "", ""
			e.message = fmt.Sprintf("%s cannot be checked without this catalog: %s", text.Count(len(e.subjects), "subscription"), f.Next)
		}
	}
	return entries
}

func entryOf(f finding.Finding) entry {
	e := entry{label: string(f.Severity), message: f.Message, code: f.Code, next: f.Next, secondary: f.Consequence || f.Code == finding.RefusedByOLM}
	if f.Namespace == "" && f.Code == codeCatalogUnavailable {
		e.title = catalogOf(f).String()
	}
	if e.title != "" && f.Severity == resolver.SeverityNote || f.Code == finding.NotChecked {
		e.code = "" // there is nothing to look up
	}
	return e
}

func stopsChange(f finding.Finding) bool {
	return f.Severity == resolver.SeverityError || f.Code == finding.AwaitingApproval
}

// withDetails adds, to the first entry that stops a subscription, the upgrade that it stops and the codes that follow from it.
func (a *answer) withDetails(entries []entry) []entry {
	verdicts := map[subject]resolver.Verdict{}
	for _, ns := range a.resolved {
		for _, v := range ns.Subscriptions {
			verdicts[subject{ns.request.Namespace, v.Subscription}] = v
		}
	}
	for i := range entries {
		e := &entries[i]
		if len(e.subjects) != 1 || !stopsChange(finding.Finding{Code: e.code, Severity: resolver.Severity(e.label)}) {
			continue
		}
		v, first := verdicts[e.subjects[0]]
		delete(verdicts, e.subjects[0])
		if v.Outcome == resolver.OutcomeUpgrade {
			e.upgrade = wordChange(resolver.Change{Bundle: v.Bundle, Replaces: v.Installed})
		}
		for _, f := range a.findings[e.subjects[0]] {
			if first && a.hasRootCause(f) && !slices.Contains(e.consequences, string(f.Code)) {
				e.consequences = append(e.consequences, string(f.Code))
			}
		}
	}
	return entries
}

// hasRootCause reports whether a finding only follows from an error of the same subscription.
func (a *answer) hasRootCause(f finding.Finding) bool {
	return f.Consequence && slices.ContainsFunc(a.findings[subjectOf(f)], func(other finding.Finding) bool {
		return !other.Consequence && other.Severity == resolver.SeverityError
	})
}

func (a *answer) has(s subject, severity resolver.Severity) bool {
	return slices.ContainsFunc(a.findings[s], func(f finding.Finding) bool { return f.Severity == severity })
}

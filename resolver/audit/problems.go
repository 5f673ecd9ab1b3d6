package audit

import (
	"cmp"
	"context"
	"slices"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/internal/group"
	"github.com/bulkhead/bulkhead/internal/versions"
	"github.com/bulkhead/bulkhead/resolver"
	"github.com/bulkhead/bulkhead/resolver/finding"
)

func problemsByPackage(s *catalog.Snapshot) map[string][]catalog.Problem {
	problems := map[string][]catalog.Problem{}
	for _, p := range s.Problems() {
		problems[p.Package] = append(problems[p.Package], p)
	}
	return problems
}

// problemKey identifies one of a package's problems, across catalogs.
type problemKey struct {
	reason                   catalog.ProblemReason
	channel, bundle, message string
	rejected                 bool
}

func keyOf(p catalog.Problem) problemKey {
	return problemKey{p.Reason, p.Channel, p.Bundle, p.Message, p.Rejected}
}

// invalid reports the package's problems, less those that the older catalog has too.
// Bundles that have problems of one reason share a finding.
func (r *reporter) invalid(ctx context.Context) (findings []finding.Finding, err error) {
	known := map[problemKey]bool{}
	for _, p := range r.olderProblems[r.pkg] {
		known[keyOf(p)] = true
	}
	problems := slices.DeleteFunc(slices.Clone(r.problems[r.pkg]), func(p catalog.Problem) bool { return known[keyOf(p)] })
	for _, same := range group.By(problems, func(p catalog.Problem) problemKey {
		if p.Bundle == "" {
			return keyOf(p)
		}
		return problemKey{reason: p.Reason, channel: p.Channel, rejected: p.Rejected}
	}) {
		f, err := r.findingOfProblems(ctx, same)
		if err != nil {
			return nil, err
		}
		findings = append(findings, f)
	}
	return findings, nil
}

func (r *reporter) findingOfProblems(ctx context.Context, problems []catalog.Problem) (_ finding.Finding, err error) {
	first := problems[0]
	f, span := r.finding(finding.Invalid, resolver.SeverityWarning, first.Channel, bundlesOf(problems))
	var fix edit
	if c := channelIn(r.Catalog, r.pkg, first.Channel); first.Reason == catalog.ProblemInvalidChannel && c != nil && c.Err() != nil {
		nobody := stranding{channel: c.Name()}
		fix, err = r.firstThatWorks(ctx, nobody, r.missedReleases(nobody, c))
	}
	next := cmp.Or(fix.words, repair(first.Reason))
	if first.Rejected {
		f.Severity, next = resolver.SeverityError, next+"; opm rejects the catalog until then"
	}
	f.Action.Entries = fix.entries
	switch {
	case len(f.Bundles) == 0:
		return worded(f, first.Message, next), err
	case first.Reason == catalog.ProblemStrandedEntry:
		return worded(f, "neither a skips nor an unskipped chain of replaces from the head reaches "+span, next), err
	}
	return worded(f, wordProblems(problems, r.scale(first.Channel)), next), err
}

func bundlesOf(problems []catalog.Problem) (names []string) {
	for _, p := range problems {
		if p.Bundle != "" {
			names = append(names, p.Bundle)
		}
	}
	return names
}

// wordProblems says each message once, for the newest bundles first.
func wordProblems(problems []catalog.Problem, order versions.Scale) string {
	slices.SortStableFunc(problems, func(a, b catalog.Problem) int { return order.Compare(b.Bundle, a.Bundle) })
	var clauses []string
	for _, same := range group.By(problems, func(p catalog.Problem) string { return p.Message }) {
		clauses = append(clauses, order.Words(bundlesOf(same))+": "+same[0].Message)
	}
	return joinClauses(clauses)
}

func repair(reason catalog.ProblemReason) string {
	switch reason {
	case catalog.ProblemInvalidChannel:
		return "declare the channel once, and link its entries with replaces or skips so that it has one head and no cycle"
	case catalog.ProblemStrandedEntry:
		return "add each to the skips of a later entry, or mend the chain of replaces"
	case catalog.ProblemInvalidEdge:
		return "correct the channel's entry"
	case catalog.ProblemInvalidDefaultChannel:
		return "set defaultChannel to one of the package's channels"
	}
	return "correct the declaration"
}

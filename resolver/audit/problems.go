package audit

import (
	"slices"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/internal/group"
	"github.com/bulkhead/bulkhead/resolver"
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

// problemLikeness is equal for bundles that have one fault, but for version numbers.
func problemLikeness(p catalog.Problem) problemKey {
	key := keyOf(p)
	if p.Bundle != "" {
		key.bundle, key.message = "any", gist(p.Message)
	}
	return key
}

// invalid reports the package's problems, less those that the older catalog has too.
func (r *reporter) invalid() (findings []Finding) {
	known := map[problemKey]bool{}
	for _, p := range r.olderProblems[r.pkg] {
		known[keyOf(p)] = true
	}
	problems := slices.DeleteFunc(slices.Clone(r.problems[r.pkg]), func(p catalog.Problem) bool { return known[keyOf(p)] })
	for _, alike := range group.By(problems, problemLikeness) {
		findings = append(findings, r.invalidAlike(alike))
	}
	return findings
}

func (r *reporter) invalidAlike(alike []catalog.Problem) Finding {
	order := r.scale(alike[0].Channel)
	newest := slices.MaxFunc(alike, func(a, b catalog.Problem) int { return order.Compare(a.Bundle, b.Bundle) })
	var names []string
	for _, p := range alike {
		if p.Bundle != "" {
			names = append(names, p.Bundle)
		}
	}
	f, span := r.finding(CodeInvalid, resolver.SeverityWarning, newest.Channel, names)
	next := repair(newest.Reason)
	if newest.Rejected {
		f.Severity, next = resolver.SeverityError, next+"; opm rejects the catalog until then"
	}
	switch {
	case len(f.Bundles) == 0:
		return f.saying(newest.Message, next)
	case newest.Reason == catalog.ProblemStrandedEntry:
		return f.saying("neither a skips nor an unskipped chain of replaces from the head reaches "+span, next)
	case len(f.Bundles) == 1:
		return f.saying(span+": "+newest.Message, next)
	case slices.ContainsFunc(alike, func(p catalog.Problem) bool { return p.Message != newest.Message }):
		return f.saying(span+" have one fault; in "+order.Label(newest.Bundle)+": "+newest.Message, next)
	}
	return f.saying("each of "+span+": "+newest.Message, next)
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

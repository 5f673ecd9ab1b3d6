package cli

import (
	"fmt"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/resolver"
)

// limitFlags are the flags for the fields of catalog.Limits.
var limitFlags = map[string]string{
	"CatalogBytes": "--max-catalog-bytes", "ObjectBytes": "--max-object-bytes", "AliasBytes": "--max-alias-bytes",
	"Depth": "--max-depth", "ConstraintBytes": "--max-constraint-bytes", "CELCost": "--max-cel-cost",
}

// limitHint is a clause to follow err's message. It is "" unless err reports an exceeded limit.
func limitHint(err error) string { return raisedBy(catalog.LimitOf(err)) }

func raisedBy(limit string) string {
	if limit == "" {
		return ""
	}
	return " (" + limitFlags[limit] + " raises the limit)"
}

// withLimitHint names in an error the flag that raises the limit that it reports, if any.
func withLimitHint(err error) error {
	if hint := limitHint(err); hint != "" {
		return fmt.Errorf("%w%s", err, hint)
	}
	return err
}

// problemHint is the clause for a bundle that a limit has spoiled.
func problemHint(snapshot *catalog.Snapshot, problem catalog.Problem) string {
	if p := snapshot.Package(problem.Package); p != nil && p.Bundle(problem.Bundle) != nil && problem.Reason == catalog.ProblemInvalidBundle {
		return limitHint(p.Bundle(problem.Bundle).Err())
	}
	return ""
}

// wordProblem gives a fault that a resolution worked around, with its clause.
func wordProblem(problem resolver.Problem) string {
	switch {
	case problem.Reason == resolver.ReasonTooLarge:
		return problem.Message + raisedBy("CELCost")
	case problem.Reason == resolver.ReasonInvalidInstall && len(problem.Bundles) > 0:
		return problem.Message + limitHint(problem.Bundles[0].Err())
	}
	return problem.Message
}

// verdictHint is the clause for a verdict that a limit, or the budget, has brought about.
func verdictHint(e *resolver.Explanation) string {
	if e.Verdict.Reason == resolver.ReasonUndecided {
		return " (--budget allows more time)"
	}
	for _, fact := range e.Facts {
		if hint := limitHint(fact.Err); hint != "" && fact.Kind != resolver.FactUnavailable {
			return hint
		}
	}
	return ""
}

// Package checkreport has the formats of the command check.
package checkreport

import (
	"slices"
	"time"

	"github.com/bulkhead/bulkhead/cmd/bulkhead/internal/clusters"
	"github.com/bulkhead/bulkhead/cmd/bulkhead/internal/report"
	"github.com/bulkhead/bulkhead/resolver"
	"github.com/bulkhead/bulkhead/resolver/check"
	"github.com/bulkhead/bulkhead/resolver/finding"
)

// Answer is what every format draws on.
type Answer struct {
	Clusters []Cluster
	// Findings are those of all the clusters.
	Findings []finding.Finding
	// Place is the path at which to put an annotation that belongs to no file.
	Place string

	summary check.Summary
	options report.Options
	about   map[finding.Subject][]finding.Finding
	now     time.Time
}

// Cluster is one cluster's report, with what was read for it.
type Cluster struct {
	*check.Report
	Input *clusters.Cluster
}

// New takes the reports on a fleet, and words their findings in terms of flags.
func New(fleet *clusters.Fleet, reports []*check.Report, now time.Time) *Answer {
	a := &Answer{summary: check.Summarize(reports...), options: fleet.ReportOptions(), about: map[finding.Subject][]finding.Finding{}, now: now}
	for i, r := range reports {
		a.Clusters, a.Findings = append(a.Clusters, Cluster{r, fleet.Clusters[i]}), append(a.Findings, r.Findings...)
	}
	fleet.Word(a.Findings)
	for _, f := range a.Findings {
		a.about[f.Subject] = append(a.about[f.Subject], f)
	}
	return a
}

func (c Cluster) subject(namespace, subscription string) finding.Subject {
	return finding.Subject{Cluster: c.Cluster.Name, Namespace: namespace, Subscription: subscription}
}

// place names a namespace, with its cluster if there are several.
func (c Cluster) place(namespace string) string {
	if c.Cluster.Name == "" {
		return namespace
	}
	return namespace + " of " + c.Cluster.Name
}

func (a *Answer) hasError(s finding.Subject) bool {
	return slices.ContainsFunc(a.about[s], func(f finding.Finding) bool { return f.Severity == resolver.SeverityError })
}

// wordProblem gives a fault that a resolution worked around, with the flag that could cure it.
func wordProblem(problem resolver.Problem) string {
	switch {
	case problem.Reason == resolver.ReasonTooLarge:
		return problem.Message + report.RaisedBy("CELCost")
	case problem.Reason == resolver.ReasonInvalidInstall && len(problem.Bundles) > 0:
		return problem.Message + report.LimitHint(problem.Bundles[0].Err())
	}
	return problem.Message
}

// verdictHint is the clause for a verdict that a limit, or the budget, has brought about.
func verdictHint(e *resolver.Explanation) string {
	if e.Verdict.Reason == resolver.ReasonUndecided {
		return report.BudgetHint
	}
	return report.RaisedBy(check.LimitOf(e))
}

// Package report prints findings, for every command and in every format, and reads them back as a baseline.
package report

import (
	"slices"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/internal/redact"
	"github.com/bulkhead/bulkhead/internal/text"
	"github.com/bulkhead/bulkhead/resolver/finding"
)

// Options are what a report needs to know of the run.
type Options struct {
	// Clusters is how many there are.
	Clusters int
	// Kubectl has, by name, the flags with which kubectl reaches each live cluster.
	Kubectl map[string][]string
	// Positions has a table give the file and line of every finding, and not just of those about the input.
	Positions bool
	// Wide has a table leave nothing out.
	Wide bool
}

// Command returns the line that runs kubectl on a cluster, quoted for a POSIX shell, or "" for no arguments.
func (o Options) Command(cluster string, arguments []string) string {
	if len(arguments) == 0 {
		return ""
	}
	return text.Command(slices.Concat([]string{"kubectl"}, o.Kubectl[cluster], arguments))
}

// Word takes credentials out of a finding, and names the flag that supplies what it lacks.
func Word(f *finding.Finding) {
	f.Message = redact.Message(f.Message) + RaisedBy(f.Action.Raise)
	switch f.Action.Supply {
	case finding.InputBudget:
		f.Message += BudgetHint
	case finding.InputManifests:
		f.Next = "give --connect, to pull the bundles' images"
	case finding.InputKubeVersion:
		f.Next = "give --kube-version, as three numbers"
	case finding.InputOpenShiftVersion:
		f.Next = "give --openshift-version, if the cluster is OpenShift"
	}
}

// BudgetHint is a clause to follow a message that the budget ran out.
const BudgetHint = " (--budget allows more time)"

// LimitHint is a clause to follow err's message. It is "" unless err reports an exceeded limit.
func LimitHint(err error) string { return RaisedBy(catalog.LimitOf(err)) }

// RaisedBy is the clause that names the flag for a field of [catalog.Limits], or "" for no field.
func RaisedBy(limit string) string {
	flag, ok := map[string]string{
		"CatalogBytes": "--max-catalog-bytes", "ObjectBytes": "--max-object-bytes", "AliasBytes": "--max-alias-bytes",
		"Depth": "--max-depth", "ConstraintBytes": "--max-constraint-bytes", "CELCost": "--max-cel-cost",
	}[limit]
	if !ok {
		return ""
	}
	return " (" + flag + " raises the limit)"
}

// ProblemHint is the clause for a bundle that a limit has spoiled.
func ProblemHint(snapshot *catalog.Snapshot, problem catalog.Problem) string {
	if p := snapshot.Package(problem.Package); p != nil && p.Bundle(problem.Bundle) != nil && problem.Reason == catalog.ProblemInvalidBundle {
		return LimitHint(p.Bundle(problem.Bundle).Err())
	}
	return ""
}

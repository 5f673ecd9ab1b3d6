package cli

import (
	"github.com/bulkhead/bulkhead/internal/slice"
	"github.com/bulkhead/bulkhead/resolver"
)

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
		Subscriptions: slice.Map(e.proposed, func(v resolver.Verdict) string { return v.Subscription }),
		Added:         reportChanges(e.Added), Dropped: reportChanges(e.Dropped), Problems: slice.Map(e.Problems, reportProblem),
		Disturbed: slice.Map(e.Verdicts, func(d resolver.VerdictDifference) disturbanceReport {
			return disturbanceReport{reportVerdict(d.Before), reportVerdict(d.After)}
		}),
	}
}

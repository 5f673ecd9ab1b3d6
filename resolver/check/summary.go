package check

import (
	"fmt"
	"slices"
	"strings"

	"github.com/bulkhead/bulkhead/internal/text"
	"github.com/bulkhead/bulkhead/resolver"
	"github.com/bulkhead/bulkhead/resolver/finding"
)

// Standing is what an operator is counted as: the first of these that applies.
type Standing string

// The standings.
const (
	WithErrors       Standing = "with errors"
	WithAccepted     Standing = "with accepted errors"
	AwaitingApproval Standing = "waiting for approval"
	WithWarnings     Standing = "with warnings"
	ToUpgrade        Standing = "to upgrade"
	ToInstall        Standing = "to install"
	Held             Standing = "held"
	Fine             Standing = "fine"
)

func standings() []Standing {
	return []Standing{WithErrors, WithAccepted, AwaitingApproval, WithWarnings, ToUpgrade, ToInstall, Held, Fine}
}

// Summary counts what some reports say.
type Summary struct {
	Clusters, Namespaces, Subscriptions, Extensions int
	// Catalogs counts those of each cluster, and Usable those of them that were read.
	Catalogs, Usable int
	// Standings counts the subscriptions and extensions.
	Standings map[Standing]int
	// OtherErrors counts the causes of gaps that none of them has.
	OtherErrors int
}

// Summarize counts what the reports say.
func Summarize(reports ...*Report) Summary {
	s := Summary{Clusters: len(reports), Standings: map[Standing]int{}}
	var gaps []finding.Finding
	for _, r := range reports {
		about := map[finding.Subject][]finding.Finding{}
		for _, f := range r.Findings {
			about[f.Subject] = append(about[f.Subject], f)
		}
		for _, ns := range r.Namespaces {
			s.Namespaces, s.Subscriptions = s.Namespaces+1, s.Subscriptions+len(ns.Result.Subscriptions)
			for _, v := range ns.Result.Subscriptions {
				s.Standings[standingOf(v.Outcome, about[finding.Subject{Cluster: r.Cluster.Name, Namespace: ns.Name, Subscription: v.Subscription}])]++
			}
		}
		for _, e := range r.Extensions {
			s.Extensions++
			s.Standings[standingOf(e.Path.First().Outcome, about[finding.Subject{Cluster: r.Cluster.Name, Extension: e.Name}])]++
		}
		for _, view := range r.Cluster.Catalogs {
			if s.Catalogs++; view.Usable() {
				s.Usable++
			}
		}
		gaps = append(gaps, r.Findings...)
	}
	for _, g := range finding.ByCause(gaps) {
		if g.IsGap() && !slices.ContainsFunc(g.Subjects, func(s finding.Subject) bool { return s.Subscription != "" || s.Extension != "" }) {
			s.OtherErrors++
		}
	}
	return s
}

func standingOf(outcome resolver.Outcome, findings []finding.Finding) Standing {
	applies := map[Standing]bool{
		ToUpgrade: outcome == resolver.OutcomeUpgrade, ToInstall: outcome == resolver.OutcomeInstall, Held: outcome == resolver.OutcomeHeld, Fine: true,
	}
	for _, f := range findings {
		switch {
		case f.IsGap():
			applies[WithErrors] = true
		case f.Severity == resolver.SeverityError:
			applies[WithAccepted] = true
		case f.Code == finding.AwaitingApproval:
			applies[AwaitingApproval] = true
		case f.Severity == resolver.SeverityWarning:
			applies[WithWarnings] = true
		}
	}
	all := standings()
	return all[slices.IndexFunc(all, func(s Standing) bool { return applies[s] })]
}

// String gives one line, such as "3 clusters, 61 operators: 2 with errors, 59 fine".
func (s Summary) String() string {
	var counts []string
	for _, standing := range standings() {
		if n := s.Standings[standing]; n > 0 {
			counts = append(counts, fmt.Sprint(n, " ", standing))
		}
	}
	line := text.Count(s.Subscriptions, "subscription") + " in " + text.Count(s.Namespaces, "namespace")
	switch {
	case s.Clusters > 1:
		line = text.Count(s.Clusters, "cluster") + ", " + text.Count(s.Subscriptions+s.Extensions, "operator")
	case counts == nil:
		line = fmt.Sprintf("no subscriptions; %d of %s read", s.Usable, text.Count(s.Catalogs, "catalog"))
	case s.Subscriptions == 0:
		line = text.Count(s.Extensions, "extension")
	case s.Extensions > 0:
		line += ", and " + text.Count(s.Extensions, "extension")
	}
	if counts != nil {
		line += ": " + strings.Join(counts, ", ")
	}
	if s.OtherErrors > 0 {
		line += "; " + text.Count(s.OtherErrors, "other error")
	}
	return line
}

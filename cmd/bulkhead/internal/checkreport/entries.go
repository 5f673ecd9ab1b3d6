package checkreport

import (
	"cmp"
	"slices"
	"strings"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/cmd/bulkhead/internal/report"
	"github.com/bulkhead/bulkhead/internal/slice"
	"github.com/bulkhead/bulkhead/internal/text"
	"github.com/bulkhead/bulkhead/resolver"
	"github.com/bulkhead/bulkhead/resolver/check"
	"github.com/bulkhead/bulkhead/resolver/finding"
)

// entries has what is wrong, what will change and what is worth knowing. A
// fleet's changes are only counted, since they would bury its faults.
func (a *Answer) entries(options report.Options) []report.Entry {
	var remarks []report.Entry
	for _, c := range a.Clusters {
		if len(a.Clusters) == 1 {
			remarks = slices.Concat(remarks, a.changes(c), a.extensionChanges(c))
		}
		remarks = slices.Concat(remarks, a.remarks(c), extensionRemarks(c))
	}
	entries := append(a.withUpgrades(options.Entries(a.Findings)), report.Merge(remarks)...)
	report.Sort(entries)
	return entries
}

func stopsChange(f finding.Finding) bool {
	return f.Severity == resolver.SeverityError || f.Code == finding.AwaitingApproval
}

// withUpgrades adds, to the first entry that stops one subscription, the upgrade that it stops.
func (a *Answer) withUpgrades(entries []report.Entry) []report.Entry {
	upgrades := map[finding.Subject]resolver.Change{}
	for _, c := range a.Clusters {
		for _, ns := range c.Namespaces {
			for _, v := range ns.Result.Subscriptions {
				if v.Outcome == resolver.OutcomeUpgrade {
					upgrades[c.subject(ns.Name, v.Subscription)] = resolver.Change{Bundle: v.Bundle, Replaces: v.Installed}
				}
			}
		}
	}
	for i, e := range entries {
		if len(e.Subjects) != 1 || !stopsChange(e.Finding) {
			continue
		}
		if change, pending := upgrades[e.Subjects[0]]; pending {
			entries[i].Upgrade = report.WordChange(change)
			delete(upgrades, e.Subjects[0])
		}
	}
	return entries
}

// changes are the installs and upgrades that nothing stops, less those that a proposal causes.
func (a *Answer) changes(c Cluster) (entries []report.Entry) {
	for _, ns := range c.Namespaces {
		for _, change := range slices.Concat(ns.Result.Groups()...) {
			proposed := slices.ContainsFunc(c.effects(), func(e check.Effect) bool {
				return e.Namespace == ns.Name && slices.ContainsFunc(e.Added, func(added resolver.Change) bool { return added.Bundle == change.Bundle })
			})
			owner, label := c.subject(ns.Name, ownerOf(ns.Result, change)), "install"
			if change.Replaces != nil {
				label = "upgrade"
			}
			if !proposed && !slices.ContainsFunc(a.about[owner], stopsChange) {
				entries = append(entries, report.Remark(owner, label, describeChange(change)))
			}
		}
	}
	return entries
}

// ownerOf returns the subscription that a change is for, directly or as a dependency.
func ownerOf(result *resolver.Result, change resolver.Change) string {
	for range result.Changes {
		i := slices.IndexFunc(result.Changes, func(c resolver.Change) bool { return c.Bundle == change.RequiredBy })
		if len(change.Subscriptions) > 0 || i < 0 {
			break
		}
		change = result.Changes[i]
	}
	return cmp.Or(change.Subscriptions...)
}

func describeChange(change resolver.Change) string {
	clauses := []string{change.Channel.Name() + " in " + change.Catalog.String()}
	if change.RequiredBy != nil {
		clauses = append(clauses, "required by "+text.Bundle(change.RequiredBy))
	}
	if len(change.Provisional) > 0 {
		clauses = append(clauses, "provisional without "+text.List(slice.Map(change.Provisional, catalog.ID.String), "and", 3))
	}
	return report.WordChange(change) + " (" + strings.Join(clauses, "; ") + ")"
}

// remarks are what a resolution says beside its verdicts: deprecations, and faults that it worked around.
func (a *Answer) remarks(c Cluster) (entries []report.Entry) {
	add := func(s finding.Subject, message string) {
		if !slices.ContainsFunc(a.about[s], func(f finding.Finding) bool { return f.Message == message }) {
			entries = append(entries, report.Remark(s, string(resolver.SeverityNote), message))
		}
	}
	for _, ns := range c.Namespaces {
		for _, v := range ns.Result.Subscriptions {
			s := c.subject(ns.Name, v.Subscription)
			for _, deprecation := range v.Deprecations {
				add(s, deprecation.String())
			}
			if v.PassedOver != nil && !a.hasError(s) {
				add(s, v.Message)
			}
		}
		for _, change := range ns.Result.Changes {
			for _, deprecation := range change.Deprecations {
				if len(change.Subscriptions) == 0 {
					add(c.subject(ns.Name, ownerOf(ns.Result, change)), deprecation.String())
				}
			}
		}
		for _, problem := range ns.Result.Problems {
			add(c.subject(ns.Name, ""), wordProblem(problem))
		}
	}
	for _, declared := range c.catalogs() {
		if d := catalogDataOf("", declared); declared.View.Usable() && d.Reason != "" {
			e := report.Remark(c.subject("", ""), string(resolver.SeverityNote), d.Message)
			e.Title, e.Next = d.Catalog, "bulkhead audit lists all of a catalog's faults"
			entries = append(entries, e)
		}
	}
	return entries
}

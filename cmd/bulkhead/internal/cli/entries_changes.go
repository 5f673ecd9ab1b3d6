package cli

import (
	"cmp"
	"slices"
	"strings"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/internal/slice"
	"github.com/bulkhead/bulkhead/internal/text"
	"github.com/bulkhead/bulkhead/resolver"
)

// changeEntries are the installs and upgrades that nothing stops, less those that --install causes.
func (a *answer) changeEntries() (entries []entry) {
	for _, ns := range a.resolved {
		for _, group := range ns.Groups() {
			for _, change := range group {
				if owner := ownerOf(ns, change); !slices.ContainsFunc(a.findings[owner], stopsChange) && !a.effect.causes(ns, change) {
					entries = append(entries, changeEntry(owner, change))
				}
			}
		}
	}
	return entries
}

// ownerOf returns the subscription that a change is for, directly or as a dependency.
func ownerOf(ns resolved, change resolver.Change) subject {
	for range ns.Changes {
		i := slices.IndexFunc(ns.Changes, func(c resolver.Change) bool { return c.Bundle == change.RequiredBy })
		if len(change.Subscriptions) > 0 || i < 0 {
			break
		}
		change = ns.Changes[i]
	}
	return subject{ns.request.Namespace, cmp.Or(change.Subscriptions...)}
}

func changeEntry(owner subject, change resolver.Change) entry {
	e := entry{subjects: []subject{owner}, label: "install"}
	if change.Replaces != nil {
		e.label = "upgrade"
	}
	var requirer string
	if change.RequiredBy != nil {
		requirer = "required by " + text.Bundle(change.RequiredBy)
	}
	place := change.Channel.Name() + " in " + change.Catalog.String()
	e.message = wordChange(change) + " (" + notes(place, requirer, provisional(slice.Map(change.Provisional, catalog.ID.String))) + ")"
	return e
}

// wordChange gives "ledger 2.5.0 -> 2.6.0", or "ledger 2.6.0" for an install.
func wordChange(change resolver.Change) string {
	if change.Replaces == nil {
		return text.Bundle(change.Bundle)
	}
	return change.Bundle.Package() + " " + text.Version(change.Replaces) + " -> " + text.Version(change.Bundle)
}

// remarkEntries are what a resolution says beside its verdicts: deprecations, and faults that it worked around.
func (a *answer) remarkEntries() (entries []entry) {
	add := func(s subject, message string) {
		entries = append(entries, entry{subjects: []subject{s}, label: string(resolver.SeverityNote), message: message})
	}
	for _, ns := range a.resolved {
		for _, v := range ns.Subscriptions {
			s := subject{ns.request.Namespace, v.Subscription}
			for _, deprecation := range v.Deprecations {
				add(s, deprecation.String())
			}
			if v.PassedOver != nil && !a.has(s, resolver.SeverityError) {
				add(s, v.Message)
			}
		}
		for _, change := range ns.Changes {
			for _, deprecation := range change.Deprecations {
				if len(change.Subscriptions) == 0 {
					add(ownerOf(ns, change), deprecation.String())
				}
			}
		}
		for _, problem := range ns.Problems {
			add(subject{namespace: ns.request.Namespace}, wordProblem(problem))
		}
	}
	for _, c := range a.catalogs {
		if r := c.report(); c.view.Usable() && r.Reason != "" {
			entries = append(entries, entry{title: r.Catalog, label: string(resolver.SeverityNote), message: r.Message, next: "bulkhead audit lists all of a catalog's faults"})
		}
	}
	return entries
}

func notes(all ...string) string {
	return strings.Join(slices.DeleteFunc(all, func(note string) bool { return note == "" }), "; ")
}

func provisional(catalogs []string) string {
	if len(catalogs) == 0 {
		return ""
	}
	return "provisional without " + text.List(catalogs, "and", 3)
}

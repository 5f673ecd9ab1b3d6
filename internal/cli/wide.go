package cli

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/bulkhead/bulkhead/internal/text"
)

// writeWide lists every catalog, verdict and change, healthy or not.
func writeWide(p printer, a *answer) {
	r := a.report()
	p.table("", []string{"CATALOG", "STATE", "DETAIL"}, each(r.Catalogs, func(c catalogReport) []string {
		if c.Reason == "" {
			return []string{c.Catalog, c.State, count(c.Packages, "package")}
		}
		return []string{c.Catalog, c.State, c.Reason + ": " + c.Message}
	}))
	for _, c := range r.Catalogs {
		// With no namespace to show, the catalogs are what was asked about.
		for i := 0; len(r.Namespaces) == 0 && i < len(c.Problems); i++ {
			p.line(yellow, "  "+c.Catalog+": "+c.Problems[i].Message)
		}
	}
	for i, ns := range r.Namespaces {
		if i > 0 || len(r.Catalogs) > 0 {
			p.line(plain, "")
		}
		p.line(bold, "namespace "+ns.Namespace)
		p.verdicts(ns)
		p.changes(ns)
		p.notes(ns)
		p.path(ns)
	}
}

func (p printer) verdicts(ns namespaceReport) {
	p.table("  ", []string{"SUBSCRIPTION", "OUTCOME", "BUNDLE", "NOTE"}, each(ns.Subscriptions, func(s subscriptionReport) []string {
		var adopted string
		if s.Adopted {
			adopted = "adopts " + s.Installed
		}
		return []string{s.Name, s.Outcome, cmp.Or(s.Bundle, "-"), notes(s.Reason, adopted, provisional(s.Provisional))}
	}))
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

func (p printer) changes(ns namespaceReport) {
	byName := map[string]changeReport{}
	for _, c := range ns.Changes {
		byName[c.Bundle] = c
	}
	var rows [][]string
	for i, group := range ns.Groups {
		for _, name := range group {
			c, why := byName[name], ""
			if c.Replaces != "" {
				why = "replaces " + c.Replaces
			} else if c.RequiredBy != "" {
				why = "required by " + c.RequiredBy
			}
			rows = append(rows, []string{strconv.Itoa(i + 1), c.Bundle, c.Catalog, c.Channel, notes(why, provisional(c.Provisional))})
		}
	}
	if rows != nil {
		p.line(plain, "")
	}
	p.table("  ", []string{"GROUP", "CHANGE", "CATALOG", "CHANNEL", "NOTE"}, rows)
}

func (p printer) notes(ns namespaceReport) {
	var warnings []string
	for _, s := range ns.Subscriptions {
		warnings = append(warnings, s.Deprecations...)
		if s.Explanation == "" {
			continue
		}
		p.line(plain, "")
		first, rest, _ := strings.Cut(s.Explanation, "\n")
		p.line(stateStyles[s.Outcome], "  "+first)
		for line := range strings.Lines(rest) {
			p.line(plain, "  "+strings.TrimSuffix(line, "\n"))
		}
	}
	for _, c := range ns.Changes {
		if c.RequiredBy != "" {
			warnings = append(warnings, c.Deprecations...)
		}
	}
	for _, problem := range ns.Problems {
		warnings = append(warnings, problem.Reason+": "+problem.Message)
	}
	if warnings != nil {
		p.line(plain, "")
	}
	for _, warning := range warnings {
		p.line(yellow, "  warning: "+warning)
	}
}

func (p printer) path(ns namespaceReport) {
	if len(ns.Steps) == 0 {
		return
	}
	p.line(plain, "")
	for i, step := range ns.Steps {
		p.line(plain, fmt.Sprintf("  step %d: %s", i+1, strings.Join(each(step, func(c changeReport) string { return c.Bundle }), ", ")))
	}
	if ns.Loops {
		p.line(red, "  the last step returns to an earlier state, so upgrades never end")
	}
	if ns.Images != nil {
		p.line(plain, "  bundle images (a mirror also needs the images that these run: see \"bulkhead mirror\"):")
	}
	for _, image := range ns.Images {
		p.line(plain, "    "+image)
	}
}

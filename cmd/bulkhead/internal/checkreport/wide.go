package checkreport

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/bulkhead/bulkhead/cmd/bulkhead/internal/printer"
	"github.com/bulkhead/bulkhead/internal/group"
	"github.com/bulkhead/bulkhead/internal/slice"
	"github.com/bulkhead/bulkhead/internal/text"
	"github.com/bulkhead/bulkhead/resolver"
)

// Wide leaves nothing out of the table. Before it come the full explanation of each
// verdict that is less than the best and, for a fleet, each operator's versions.
func Wide(p *printer.Page, a *Answer) {
	for _, c := range a.Clusters {
		// With no namespace to show, the catalogs are what was asked about.
		for i := 0; a.summary.Namespaces+a.summary.Extensions == 0 && i < len(c.catalogs()); i++ {
			d := catalogDataOf("", c.catalogs()[i])
			for _, problem := range d.Problems {
				p.Line(printer.Yellow, d.Catalog+": "+problem.Message)
			}
		}
	}
	a.writeExplanations(p)
	if len(a.Clusters) > 1 {
		a.writeVersions(p)
	}
	options := a.options
	options.Wide = true
	a.table(p, options)
}

// writeExplanations gives one that several clusters share once.
func (a *Answer) writeExplanations(p *printer.Page) {
	type explanation struct {
		namespace, words string
		outcome          resolver.Outcome
	}
	type found struct {
		explanation
		cluster string
	}
	var all []found
	for _, c := range a.Clusters {
		for _, ns := range c.Namespaces {
			for _, e := range ns.Explanations {
				if words := explanationOf(e); words != "" {
					all = append(all, found{explanation{ns.Name, words, e.Verdict.Outcome}, c.Cluster.Name})
				}
			}
		}
	}
	last := ""
	for _, same := range group.By(all, func(f found) explanation { return f.explanation }) {
		heading := "namespace " + same[0].namespace
		if len(a.Clusters) > 1 {
			heading += " of " + text.List(slice.Map(same, func(f found) string { return f.cluster }), "and", len(same))
		}
		if heading != last {
			p.Line(printer.Bold, heading)
		}
		style := printer.StyleOf(same[0].outcome)
		for line := range strings.SplitSeq(same[0].words, "\n") {
			p.Line(style, "  "+line)
			style = printer.Plain
		}
		p.Line(printer.Plain, "")
		last = heading
	}
}

// writeVersions has a row for each version of each package, and not a column for each cluster, so that it fits for fifty.
func (a *Answer) writeVersions(p *printer.Page) {
	clusters := map[string]map[string][]string{} // by package and version
	add := func(pkg, version, cluster string) {
		if clusters[pkg] == nil {
			clusters[pkg] = map[string][]string{}
		}
		clusters[pkg][version] = slices.Compact(append(clusters[pkg][version], cluster))
	}
	for _, c := range a.Clusters {
		for _, ns := range c.Namespaces {
			for _, s := range ns.Request.Subscriptions {
				v, _ := ns.Result.Verdict(s.Name)
				version := "none"
				if v.Installed != nil {
					version = text.Version(v.Installed)
				}
				if v.Outcome == resolver.OutcomeInstall || v.Outcome == resolver.OutcomeUpgrade {
					version += " -> " + text.Version(v.Bundle)
				}
				add(s.Package, version, c.Cluster.Name)
			}
		}
		for _, e := range c.Extensions {
			version := cmp.Or(e.Installed.Version, "none")
			if v := e.Path.First(); v.Changes() {
				version += " -> " + text.Version(v.Bundle)
			}
			add(e.Package, version, c.Cluster.Name)
		}
	}
	rows := [][2]string{{"OPERATOR", "VERSION"}}
	names := []string{"CLUSTERS"}
	for _, pkg := range slices.Sorted(maps.Keys(clusters)) {
		for _, version := range slices.Sorted(maps.Keys(clusters[pkg])) {
			rows, names = append(rows, [2]string{pkg, version}), append(names, strings.Join(clusters[pkg][version], ", "))
		}
	}
	var widths [2]int
	for _, row := range rows {
		widths = [2]int{max(widths[0], printer.Width(row[0])+2), max(widths[1], printer.Width(row[1])+2)}
	}
	for i, row := range rows {
		p.Paragraph(names[i], printer.Label(printer.Plain, printer.Pad(row[0], widths[0])+printer.Pad(row[1], widths[1])))
	}
	p.Line(printer.Plain, "")
}

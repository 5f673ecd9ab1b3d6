package imagelist

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/bulkhead/bulkhead/cmd/bulkhead/internal/printer"
	"github.com/bulkhead/bulkhead/cmd/bulkhead/internal/report"
	"github.com/bulkhead/bulkhead/internal/slice"
	"github.com/bulkhead/bulkhead/internal/text"
	"github.com/bulkhead/bulkhead/resolver"
	"github.com/bulkhead/bulkhead/resolver/finding"
	"github.com/bulkhead/bulkhead/resolver/mirror"
)

// Table prints the list for a terminal, after the repairs that it needs.
func Table(p *printer.Page, l *List) {
	if Findings(p, l) {
		p.Line(printer.Plain, "")
	}
	for _, c := range l.Set.Catalogs {
		bundles := slices.DeleteFunc(slices.Clone(l.Bundles), func(b mirror.Bundle) bool { return b.Catalog != c })
		if len(bundles) > 0 {
			p.Line(printer.Bold, "catalog "+l.name(c))
			p.Table("  ", []string{"BUNDLE", "NEEDED BY"}, slice.Map(bundles, func(b mirror.Bundle) []string { return []string{b.Bundle.Name(), wordNeeds(b.Needs)} }))
			p.Line(printer.Plain, "")
		}
	}
	for _, tagged := range []bool{false, true} {
		images := slices.DeleteFunc(l.validImages(), func(i mirror.Image) bool { return i.Tagged != tagged })
		if len(images) > 0 {
			heading := map[bool]string{false: "IMAGE", true: "IMAGE NAMED BY TAG"}[tagged]
			p.Table("", []string{"USED BY", heading}, slice.Map(images, func(i mirror.Image) []string { return []string{text.List(i.Bundles, "and", 1), i.Reference} }))
			p.Line(printer.Plain, "")
		}
	}
	for _, w := range l.Written {
		p.Paragraph(fmt.Sprintf("wrote %s, which gives the same steps as %s", w.Folder, l.name(w.Catalog)))
		if len(w.Dropped) > 0 {
			p.Paragraph("it no longer has " + text.List(w.Dropped, "or", len(w.Dropped)))
		}
	}
	l.print(p, slices.DeleteFunc(slices.Clone(l.Findings), func(f finding.Finding) bool { return !isNote(f) }))
	p.Line(printer.Plain, l.summary())
}

// Findings prints the errors and warnings, and reports whether there were any.
func Findings(p *printer.Page, l *List) bool {
	return l.print(p, slices.DeleteFunc(slices.Clone(l.Findings), isNote))
}

func isNote(f finding.Finding) bool { return f.Severity == resolver.SeverityNote }

func (l *List) print(p *printer.Page, findings []finding.Finding) bool {
	entries := l.Options.Entries(findings)
	report.Sort(entries)
	l.Options.Table(p, entries)
	return len(entries) > 0
}

func wordNeeds(needs []mirror.Need) string {
	if len(needs) == 0 {
		return "the pruned catalog, to keep a channel whole"
	}
	return text.List(slice.Map(needs, func(n mirror.Need) string {
		who := path.Join(n.Cluster, n.String())
		switch {
		case n.RequiredBy != nil:
			return text.Bundle(n.RequiredBy) + " in " + path.Join(n.Cluster, n.Namespace) + " (dependency)"
		case n.Outcome == resolver.OutcomeUpToDate:
			return who + " (installed)"
		}
		return who + " (" + strings.ToLower(string(n.Outcome)) + ")"
	}), "and", 2)
}

func (l *List) summary() string {
	words := text.Count(len(l.bundleNames()), "bundle") + " and " + text.Count(len(l.validImages()), "image")
	gaps := slices.DeleteFunc(l.Gaps(), func(f finding.Finding) bool {
		return f.Code == finding.NotMirrored && f.Subject == finding.Subject{} && f.Cause.Kind == ""
	})
	switch {
	case l.Compared && len(l.Bundles) > 0:
		words = "the mirror lacks " + words
	case l.Compared && len(gaps) == 0:
		words = "the mirror lacks nothing"
	}
	switch repairs := len(l.Options.Entries(gaps)); repairs {
	case 0:
		return words
	case 1:
		return words + "; not complete: 1 repair comes first"
	default:
		return fmt.Sprintf("%s; not complete: %d repairs come first", words, repairs)
	}
}

// Images prints their references, one to a line.
func Images(p *printer.Page, l *List) {
	for _, image := range l.validImages() {
		p.Line(printer.Plain, image.Reference)
	}
}

// ImageSet prints oc-mirror's configuration.
func ImageSet(p *printer.Page, l *List) { p.Verbatim(string(l.Configuration.Text)) }

package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/bulkhead/bulkhead/cmd/bulkhead/internal/printer"
	"github.com/bulkhead/bulkhead/internal/group"
	"github.com/bulkhead/bulkhead/internal/slice"
	"github.com/bulkhead/bulkhead/internal/text"
	"github.com/bulkhead/bulkhead/resolver"
	"github.com/bulkhead/bulkhead/resolver/finding"
	"github.com/bulkhead/bulkhead/resolver/mirror"
)

func writeCargo(p *printer.Page, a *cargo) {
	caveats := a.caveats()
	for _, c := range caveats {
		p.Paragraph(c.words, printer.Label(c.style, printer.Pad(c.label, len("incomplete  "))))
	}
	if len(caveats) > 0 {
		p.Line(printer.Plain, "")
	}
	for _, c := range a.set.Catalogs {
		bundles := slices.DeleteFunc(slices.Clone(a.bundles), func(b mirror.Bundle) bool { return b.Catalog != c })
		if len(bundles) > 0 {
			p.Line(printer.Bold, "catalog "+a.editionOf(c).String())
			p.Table("  ", []string{"BUNDLE", "NEEDED BY"}, slice.Map(bundles, func(b mirror.Bundle) []string { return []string{b.Bundle.Name(), wordNeeds(b.Needs)} }))
			p.Line(printer.Plain, "")
		}
	}
	images := a.validImages()
	p.Table("", []string{"USED BY", "IMAGE"}, slice.Map(images, func(i mirror.Image) []string { return []string{text.List(i.Bundles, "and", 1), i.Reference} }))
	if len(images) > 0 {
		p.Line(printer.Plain, "")
	}
	for _, w := range a.written {
		p.Paragraph(fmt.Sprintf("wrote %s, which gives the same steps as %s", w.Folder, a.editionOf(w.Catalog)))
	}
	p.Line(printer.Plain, a.summary())
}

func wordNeeds(needs []mirror.Need) string {
	if len(needs) == 0 {
		return "the pruned catalog, to keep a channel whole"
	}
	return text.List(slice.Map(needs, func(n mirror.Need) string {
		who := subject{n.Namespace, n.Subscription}.String()
		switch {
		case n.RequiredBy != nil:
			return text.Bundle(n.RequiredBy) + " in " + n.Namespace + " (dependency)"
		case n.Outcome == resolver.OutcomeUpToDate:
			return who + " (installed)"
		}
		return who + " (" + strings.ToLower(string(n.Outcome)) + ")"
	}), "and", 2)
}

func (a *cargo) summary() string {
	words := text.Count(len(a.bundleNames()), "bundle") + " and " + text.Count(len(a.validImages()), "image")
	switch {
	case a.compared && len(a.bundles) == 0 && len(a.set.Gaps) == 0:
		words = "the mirror lacks nothing"
	case a.compared:
		words = "the mirror lacks " + words
	}
	if len(a.set.Gaps) > 0 {
		words += "; the list is incomplete for " + text.Count(len(a.set.Gaps), "subscription")
	}
	return words
}

// caveat is something that the list cannot show.
type caveat struct {
	style        printer.Style
	label, words string
}

func (a *cargo) caveats() (caveats []caveat) {
	for _, alike := range group.By(a.set.Gaps, func(g finding.Finding) string { return g.Message }) {
		who := slice.Map(alike, func(g finding.Finding) subject { return subject{g.Namespace, g.Subscription} })
		caveats = append(caveats, caveat{printer.Red, "incomplete", wordSubjects(who) + ": " + alike[0].Message})
	}
	for _, w := range a.written {
		for _, problem := range w.Rejected {
			caveats = append(caveats, caveat{printer.Red, "invalid", fmt.Sprintf("opm will reject %s, as it does the full catalog: %s", w.Folder, problem)})
		}
	}
	for _, image := range a.images {
		if image.Malformed {
			words := fmt.Sprintf("%q, a related image of %s, is no valid reference: ask its authors which is meant", image.Reference, text.List(image.Bundles, "and", 3))
			caveats = append(caveats, caveat{printer.Yellow, "malformed", words})
		}
	}
	return caveats
}

// warnOfCaveats is for the formats that another program reads.
func (a *cargo) warnOfCaveats(c Console) {
	for _, caveat := range a.caveats() {
		c.warn(caveat.label + ": " + caveat.words)
	}
}

func writeImages(c Console, p *printer.Page, a *cargo) {
	a.warnOfCaveats(c)
	for _, image := range a.validImages() {
		p.Line(printer.Plain, image.Reference)
	}
}

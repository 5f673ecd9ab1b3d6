package cli

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/cmd/bulkhead/internal/printer"
	"github.com/bulkhead/bulkhead/internal/group"
	"github.com/bulkhead/bulkhead/internal/slice"
	"github.com/bulkhead/bulkhead/internal/text"
	"github.com/bulkhead/bulkhead/internal/versions"
)

func writeListing(p *printer.Page, l listing) {
	switch {
	case l.kind != "":
		l.writeProviders(p)
	case l.pkg == nil:
		l.writePackages(p)
	default:
		l.writePackage(p)
	}
}

func (l listing) writePackages(p *printer.Page) {
	p.Table("", []string{"PACKAGE", "DEFAULT CHANNEL", "HEAD", "CHANNELS", "BUNDLES"}, slice.Map(l.snapshot.Packages(), func(pkg *catalog.Package) []string {
		name, channel, head := pkg.Name(), "-", "-"
		if pkg.Deprecation() != "" {
			name += " (deprecated)"
		}
		if c := pkg.DefaultChannel(); c != nil && c.Head() != nil {
			channel, head = c.Name(), text.Version(c.Head())
		} else if c != nil {
			channel = c.Name() + " (invalid)"
		}
		return []string{name, channel, head, strconv.Itoa(len(pkg.Channels())), strconv.Itoa(len(pkg.Bundles()))}
	}))
	summary := text.Count(len(l.snapshot.Packages()), "package")
	if problems := len(l.snapshot.Problems()); problems > 0 {
		summary += ", with " + text.Count(problems, "problem") + ": see bulkhead audit"
	}
	p.Line(printer.Bold, summary)
}

func (l listing) writeProviders(p *printer.Page) {
	providers := l.providers()
	p.Table("", []string{"PACKAGE", "API", "VERSIONS"}, slice.Map(providers, func(provider listedProvider) []string {
		scale := versions.NewScale(l.snapshot.Package(provider.Package).Bundles())
		return []string{provider.Package, provider.API.String(), scale.Words(provider.Bundles)}
	}))
	if len(providers) > 0 {
		return
	}
	kind, _, _ := strings.Cut(l.kind, ".")
	kinds := map[string]bool{}
	for _, pkg := range l.snapshot.Packages() {
		for _, b := range pkg.Bundles() {
			for _, api := range b.APIs() {
				kinds[api.Kind] = true
			}
		}
	}
	p.Paragraph("no package provides " + l.kind + suggestName(kind, slices.Sorted(maps.Keys(kinds))))
}

func (l listing) writePackage(p *printer.Page) {
	p.Line(printer.Bold, l.pkg.Name()+": "+text.Count(len(l.pkg.Channels()), "channel")+", "+text.Count(len(l.pkg.Bundles()), "bundle"))
	writeListField(p, "deprecated", text.Fold(l.pkg.Deprecation()))
	for _, c := range l.channels {
		p.Line(printer.Plain, "")
		l.writeChannel(p, c)
	}
}

func (l listing) writeChannel(p *printer.Page, c *catalog.Channel) {
	p.Line(printer.Bold, l.title(c))
	if c.Err() != nil {
		writeListField(p, "invalid", c.Err().Error())
	} else {
		writeHead(p, c.Head())
	}
	stops := l.stops(c)
	bundles := slice.Map(stops, func(s *graphStop) *catalog.Bundle { return s.bundle })
	scale := versions.NewScale(bundles)
	deprecations := []string{text.Fold(c.Deprecation())}
	for _, alike := range group.By(bundles, (*catalog.Bundle).Deprecation) {
		if notice := text.Fold(alike[0].Deprecation()); notice != "" {
			deprecations = append(deprecations, scale.Words(slice.Map(alike, (*catalog.Bundle).Name))+": "+notice)
		}
	}
	writeListField(p, "deprecated", deprecations...)
	writeListField(p, "stranded", scale.Words(l.stranded[c.Name()]))
	writeListField(p, "upgrades", slice.Map(foldStops(stops), graphRun.upgrade)...)
}

func (l listing) title(c *catalog.Channel) string {
	if c == l.pkg.DefaultChannel() {
		return "channel " + c.Name() + " (default)"
	}
	return "channel " + c.Name()
}

func writeHead(p *printer.Page, head *catalog.Bundle) {
	writeListField(p, "head", head.Name())
	kinds := slices.Compact(slices.Sorted(slices.Values(slice.Map(head.APIs(), func(api catalog.API) string { return api.Kind }))))
	writeListField(p, "provides", text.List(kinds, "and", 8))
	writeListField(p, "requires", slice.Map(head.Requirements(), (*catalog.Requirement).String)...)
	modes, known := head.InstallModes()
	words := cmp.Or(strings.Join(slice.Map(modes, func(m catalog.InstallMode) string { return string(m) }), ", "), "none")
	if !known {
		words = "not stated"
	}
	writeListField(p, "install modes", words)
	if head.MinKubeVersion() != "" {
		writeListField(p, "Kubernetes", head.MinKubeVersion()+" or later")
	}
}

// writeListField prints a label beside the first of its lines, less the empty ones.
func writeListField(p *printer.Page, label string, lines ...string) {
	for _, line := range lines {
		if line != "" {
			p.Paragraph(line, printer.Label(printer.Faint, printer.Pad("  "+label, len("  install modes  "))))
			label = ""
		}
	}
}

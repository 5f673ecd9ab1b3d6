package words

import (
	"fmt"
	"slices"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/internal/text"
	"github.com/bulkhead/bulkhead/internal/versions"
	"github.com/bulkhead/bulkhead/resolver/internal/cause"
	"github.com/bulkhead/bulkhead/resolver/internal/intake"
)

// Span is some versions of one package from one place, lowest first. Its Catalog is zero if it is installed.
type Span struct {
	Catalog catalog.ID
	Bundles []*catalog.Bundle
}

func (s Span) installed() bool { return s.Catalog == catalog.ID{} }

// spansOf merges the bundles of one package and catalog, in order of first appearance.
func spansOf(bundles ...cause.Located) (spans []Span) {
	type place struct {
		catalog *intake.Catalog
		pkg     string
	}
	indexes := map[place]int{}
	for _, b := range bundles {
		if b.Catalog == nil {
			spans = append(spans, Span{Bundles: []*catalog.Bundle{b.Bundle}})
			continue
		}
		i, ok := indexes[place{b.Catalog, b.Package()}]
		if !ok {
			i, spans = len(spans), append(spans, Span{Catalog: b.Catalog.ID})
			indexes[place{b.Catalog, b.Package()}] = i
		}
		spans[i].Bundles = append(spans[i].Bundles, b.Bundle)
	}
	for _, span := range spans {
		slices.SortFunc(span.Bundles, versions.Compare)
	}
	return spans
}

func offered(s *intake.Subscription, offers []intake.Offer) []cause.Located {
	bundles := make([]cause.Located, len(offers))
	for i, offer := range offers {
		bundles[i] = cause.Located{Bundle: offer.Bundle, Catalog: s.Source}
	}
	return bundles
}

func sameSpans(first, second []Span) bool {
	return slices.EqualFunc(first, second, func(a, b Span) bool { return slices.Equal(a.Bundles, b.Bundles) })
}

// spans gives "ledger 2.3.0 to 2.5.1 (4 bundles)", with each catalog other than
// home. Versions that several places have alike are said once.
func spans(all []Span, home catalog.ID, conjunction string) string {
	var order []string
	places := map[string][]Span{}
	for _, span := range all {
		words := versionsOf(span.Bundles, conjunction)
		if places[words] == nil {
			order = append(order, words)
		}
		places[words] = append(places[words], span)
	}
	for i, words := range order {
		order[i] = inPlaces(words, places[words], home)
	}
	return text.List(order, conjunction, 3)
}

func versionsOf(bundles []*catalog.Bundle, conjunction string) string {
	first, last := bundles[0], bundles[len(bundles)-1]
	switch {
	case text.Version(first) == text.Version(last):
		return text.Bundle(first)
	case len(bundles) == 2:
		return text.Bundle(first) + " " + conjunction + " " + text.Version(last)
	default:
		return fmt.Sprintf("%s to %s (%d bundles)", text.Bundle(first), text.Version(last), len(bundles))
	}
}

func inPlaces(words string, places []Span, home catalog.ID) string {
	var ids []catalog.ID
	for _, span := range places {
		if !span.installed() {
			ids = append(ids, span.Catalog)
		}
	}
	switch {
	case len(ids) == 0:
		return "installed " + words
	case len(ids) < len(places):
		return words + " (installed, and in " + catalogs(ids, "and") + ")"
	case len(ids) == 1 && ids[0] == home:
		return words
	default:
		return words + " in " + catalogs(ids, "and")
	}
}

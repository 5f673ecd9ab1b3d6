package resolver

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/internal/text"
	"github.com/bulkhead/bulkhead/solver"
)

// spans merges the bundles of one package and catalog, in order of first appearance.
func (r *resolution) spans(vars []solver.Var) (spans []Span) {
	type place struct {
		view int
		pkg  string
	}
	indexes := map[place]int{}
	for _, v := range vars {
		n := r.nodes[v]
		i, ok := indexes[place{n.view, n.bundle.Package()}]
		if !ok || n.view == noView {
			i, spans = len(spans), append(spans, Span{})
			if indexes[place{n.view, n.bundle.Package()}] = i; n.view != noView {
				spans[i].Catalog = r.views[n.view].ID
			}
		}
		spans[i].Bundles = append(spans[i].Bundles, n.bundle)
	}
	for _, span := range spans {
		slices.SortFunc(span.Bundles, func(a, b *catalog.Bundle) int { return cmp.Or(compareVersions(a, b), cmp.Compare(a.Name(), b.Name())) })
	}
	return spans
}

func sameSpans(first, second []Span) bool {
	return slices.EqualFunc(first, second, func(a, b Span) bool { return slices.Equal(a.Bundles, b.Bundles) })
}

func compareVersions(a, b *catalog.Bundle) int {
	first, _ := a.Version()
	second, _ := b.Version()
	return first.Compare(second)
}

// wordSpans gives "ledger 2.3.0 to 2.5.1 (4 bundles)", with each catalog other than home.
func wordSpans(spans []Span, home catalog.ID, conjunction string) string {
	words := make([]string, len(spans))
	for i, span := range spans {
		words[i] = wordBundle(span.Bundles[0])
		if count := len(span.Bundles); count == 2 {
			words[i] += " " + conjunction + " " + wordVersion(span.Bundles[1])
		} else if count > 2 {
			words[i] += fmt.Sprintf(" to %s (%d bundles)", wordVersion(span.Bundles[count-1]), count)
		}
		if span.Catalog == (catalog.ID{}) {
			words[i] = "installed " + words[i]
		} else if span.Catalog != home {
			words[i] += " in " + span.Catalog.String()
		}
	}
	return text.List(words, conjunction, 3)
}

func wordVersion(b *catalog.Bundle) string {
	if version, ok := b.Version(); ok {
		return version.String()
	}
	return b.Name()
}

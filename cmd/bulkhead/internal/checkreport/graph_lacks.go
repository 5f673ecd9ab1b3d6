package checkreport

import (
	"fmt"
	"slices"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/cmd/bulkhead/internal/drawing"
	"github.com/bulkhead/bulkhead/internal/text"
	"github.com/bulkhead/bulkhead/resolver"
)

// drawLack shows what stands between a subscription, whose box is from, and the bundles that it could have.
func (g *namespaceGraph) drawLack(from string, e *resolver.Explanation, s resolver.Subscription) {
	if absent := absence(e.Verdict.Reason, s); absent != nil {
		g.link(drawing.Arrow{From: from, To: g.addOnce(drawing.Box{Lines: absent, Look: drawing.Failed})})
		return
	}
	var requirers []string // the boxes of the last FactRequires
	for _, fact := range e.Facts {
		switch fact.Kind {
		case resolver.FactFollows:
			if fact.Subscription == s.Name {
				g.linkAll([]string{from}, g.boxesOf(fact.Bundles), "wants")
			}
		case resolver.FactRequires:
			requirers = g.boxesOf(fact.Bundles)
			g.linkAll(requirers, g.boxesOf(providersAmong(e.Facts, fact.Requirement)), fact.Requirement.String())
		case resolver.FactNoProvider:
			g.linkAll(requirers, []string{g.addOnce(drawing.Box{Lines: []string{"no provider of", fact.Requirement.String()}, Look: drawing.Failed})}, "requires")
		case resolver.FactExcluded:
			g.linkAll(g.boxesOf(fact.Bundles), []string{g.addOnce(drawing.Box{Lines: []string{string(fact.Reason), fmt.Sprint(fact.Err)}, Look: drawing.Failed})}, "")
		case resolver.FactExclusive:
			shared := fact.Package
			if shared == "" {
				shared = "provider of " + fact.API.String()
			}
			g.linkAll(g.boxesOf(fact.Bundles), []string{g.addOnce(drawing.Box{Lines: []string{"room for only one", shared}, Look: drawing.Failed})}, "")
		}
	}
}

// providersAmong returns the bundles that the facts name and that meet a requirement.
func providersAmong(facts []resolver.Fact, requirement *catalog.Requirement) (providers []resolver.Span) {
	for _, fact := range facts {
		for _, span := range fact.Bundles {
			span.Bundles = slices.DeleteFunc(slices.Clone(span.Bundles), func(b *catalog.Bundle) bool { return !requirement.MetBy(b) })
			providers = append(providers, span)
		}
	}
	return providers
}

// absence words what a subscription names that does not exist, or returns nil.
func absence(reason resolver.Reason, s resolver.Subscription) []string {
	switch reason {
	case resolver.ReasonCatalogNotFound:
		return []string{"no catalog " + s.Catalog.String()}
	case resolver.ReasonPackageNotFound:
		return []string{"no package " + s.Package, "in " + s.Catalog.String()}
	case resolver.ReasonChannelNotFound:
		return []string{"no channel " + s.Channel, "of " + s.Package + " in " + s.Catalog.String()}
	case resolver.ReasonBundleNotFound:
		return []string{"no bundle " + s.StartingCSV, "in its channel of " + s.Package}
	}
	return nil
}

// boxesOf returns the boxes that stand for the spans' bundles, and draws one for those of each span that have none.
func (g *namespaceGraph) boxesOf(spans []resolver.Span) (ids []string) {
	for _, span := range spans {
		undrawn := slices.DeleteFunc(slices.Clone(span.Bundles), func(b *catalog.Bundle) bool { return g.bundles[b] != "" })
		if len(undrawn) > 0 {
			name := text.Bundle(undrawn[0])
			if len(undrawn) > 1 {
				name += fmt.Sprintf(" to %s (%d bundles)", text.Version(undrawn[len(undrawn)-1]), len(undrawn))
			}
			state := "on offer in " + span.Catalog.String()
			if span.Catalog == (catalog.ID{}) {
				state = "installed"
			}
			id := g.addOnce(drawing.Box{Lines: []string{name, state}, Look: drawing.Offered})
			for _, b := range undrawn {
				g.bundles[b] = id
			}
		}
		for _, b := range span.Bundles {
			if !slices.Contains(ids, g.bundles[b]) {
				ids = append(ids, g.bundles[b])
			}
		}
	}
	return ids
}

func (g *namespaceGraph) linkAll(from, to []string, label string) {
	for _, f := range from {
		for _, t := range to {
			g.link(drawing.Arrow{From: f, To: t, Label: label})
		}
	}
}

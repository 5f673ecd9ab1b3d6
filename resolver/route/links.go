package route

import (
	"context"
	"slices"
	"time"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/resolver/internal/simulate"
)

// linkIndex remembers, for all namespaces, how packages bear on one another.
type linkIndex struct {
	packages  map[*catalog.Package]packageLinks
	providers map[providerQuery][]string
}

// packageLinks is what any bundle of a package provides or requires, each once.
type packageLinks struct {
	apis  []catalog.API
	needs []need
}

// need is a requirement, with an identity that is the same in every catalog.
type need struct {
	id          needID
	requirement *catalog.Requirement
}

type needID struct{ propertyType, value string }

type providerQuery struct {
	snapshot *catalog.Snapshot
	need     needID
}

func newLinkIndex() *linkIndex {
	return &linkIndex{packages: map[*catalog.Package]packageLinks{}, providers: map[providerQuery][]string{}}
}

func (x *linkIndex) linksOf(p *catalog.Package) packageLinks {
	links, known := x.packages[p]
	if !known {
		links = linksOf(p.Bundles()...)
		x.packages[p] = links
	}
	return links
}

func linksOf(bundles ...*catalog.Bundle) (links packageLinks) {
	apis, requirements := map[catalog.API]bool{}, map[*catalog.Requirement]bool{}
	for i, b := range bundles {
		// Successive versions mostly provide the same.
		if i == 0 || !slices.Equal(b.APIs(), bundles[i-1].APIs()) {
			for _, api := range b.APIs() {
				if !apis[api] {
					apis[api], links.apis = true, append(links.apis, api)
				}
			}
		}
		for _, r := range b.Requirements() {
			if !requirements[r] {
				property := r.Property()
				requirements[r], links.needs = true, append(links.needs, need{needID{property.Type, string(property.Value)}, r})
			}
		}
	}
	return links
}

// providersOf names the packages that have a bundle to meet the need. A search that
// is too costly finds none, as it will when the resolver makes it. Each may take an
// eighth of what is left of the budget, so that a costly one leaves time for the rest.
func (x *linkIndex) providersOf(ctx context.Context, snapshot *catalog.Snapshot, n need, budget *simulate.Budget) []string {
	query := providerQuery{snapshot, n.id}
	names, known := x.providers[query]
	if known {
		return names
	}
	var bundles []*catalog.Bundle
	budget.Spend(func(left time.Duration) {
		ctx, cancel := context.WithTimeout(ctx, left/8)
		defer cancel()
		bundles, _ = snapshot.AppendProviders(ctx, nil, n.requirement)
	})
	for _, b := range bundles {
		if len(names) == 0 || names[len(names)-1] != b.Package() {
			names = append(names, b.Package())
		}
	}
	x.providers[query] = names
	return names
}

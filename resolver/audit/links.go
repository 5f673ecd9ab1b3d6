package audit

import (
	"context"
	"slices"

	"github.com/bulkhead/bulkhead/catalog"
)

// links say which packages can bring in which, by name, in any of a request's catalogs.
type links struct{ providers, dependents map[string][]string }

func (r Request) findLinks(ctx context.Context) links {
	ctx, cancel := context.WithTimeout(ctx, r.Budget)
	defer cancel()
	l := links{providers: map[string][]string{}, dependents: map[string][]string{}}
	snapshots := append([]*catalog.Snapshot{r.Catalog, r.Since}, r.Background...)
	for _, s := range snapshots {
		for _, p := range s.Packages() {
			for provider := range providersFor(ctx, p, snapshots) {
				l.providers[p.Name()] = append(l.providers[p.Name()], provider)
				l.dependents[provider] = append(l.dependents[provider], p.Name())
			}
		}
	}
	return l
}

// providersFor returns the packages that meet a requirement of any of p's bundles.
func providersFor(ctx context.Context, p *catalog.Package, snapshots []*catalog.Snapshot) map[string]bool {
	names, seen := map[string]bool{}, map[*catalog.Requirement]bool{}
	for _, b := range p.Bundles() {
		for _, requirement := range b.Requirements() {
			if requirement.Package() != "" {
				names[requirement.Package()] = true
			} else if !seen[requirement] {
				seen[requirement] = true
				addProviders(ctx, names, requirement, snapshots)
			}
		}
	}
	return names
}

// addProviders adds every package of a catalog that cannot be searched, as when CEL rules use up the budget.
func addProviders(ctx context.Context, names map[string]bool, requirement *catalog.Requirement, snapshots []*catalog.Snapshot) {
	for _, s := range snapshots {
		providers, err := s.AppendProviders(ctx, nil, requirement)
		if err != nil {
			for _, p := range s.Packages() {
				names[p.Name()] = true
			}
		}
		for _, provider := range providers {
			names[provider.Package()] = true
		}
	}
}

// reachable returns the distinct names in from, and after them all that the edges lead to.
func reachable(edges map[string][]string, from ...string) []string {
	reached, seen := slices.Clone(from), map[string]bool{}
	for _, name := range from {
		seen[name] = true
	}
	for i := 0; i < len(reached); i++ {
		for _, name := range edges[reached[i]] {
			if !seen[name] {
				reached, seen[name] = append(reached, name), true
			}
		}
	}
	return reached
}

package route

import (
	"cmp"
	"context"
	"slices"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/internal/forest"
	"github.com/bulkhead/bulkhead/resolver"
	"github.com/bulkhead/bulkhead/resolver/internal/simulate"
)

// split divides a namespace into groups that can reach no common package, API or
// CSV, through any channel on any version. Groups are in order of their first subscriptions.
func (x *linkIndex) split(ctx context.Context, request resolver.Request, releases []release, budget *simulate.Budget) []resolver.Request {
	subscriptions := slices.SortedFunc(slices.Values(request.Subscriptions), func(a, b resolver.Subscription) int { return cmp.Compare(a.Name, b.Name) })
	installed := slices.SortedFunc(slices.Values(request.Installed), func(a, b resolver.Installed) int { return cmp.Compare(a.Bundle.Name(), b.Bundle.Name()) })
	g := newGrouping(x, releases, len(subscriptions)+len(installed), budget)
	for i, in := range installed {
		g.fixed = append(g.fixed, fixedBundle{len(subscriptions) + i, in.Bundle})
	}
	for member, s := range subscriptions {
		g.addStart(member, s, releases)
	}
	for member, s := range subscriptions {
		g.addSubscription(ctx, member, s, releases)
	}
	for i, in := range installed {
		g.addInstalled(ctx, len(subscriptions)+i, in)
	}

	var groups []resolver.Request
	for _, members := range g.members.Sets() {
		group := request
		group.Subscriptions, group.Installed = nil, nil
		for _, member := range members {
			if member < len(subscriptions) {
				group.Subscriptions = append(group.Subscriptions, subscriptions[member])
			} else {
				group.Installed = append(group.Installed, installed[member-len(subscriptions)])
			}
		}
		groups = append(groups, group)
	}
	return groups
}

// grouping joins the members of a namespace, its subscriptions and CSVs, that reach the same thing.
type grouping struct {
	index     *linkIndex
	snapshots []*catalog.Snapshot
	budget    *simulate.Budget
	fixed     []fixedBundle
	members   forest.Forest // one set for each group

	// These hold the first member to reach each thing.
	packages, csvs map[string]int
	apis           map[catalog.API]int
	needs          map[needID]int
}

// fixedBundle can meet a requirement though no catalog offers it as a provider.
type fixedBundle struct {
	member int
	bundle *catalog.Bundle
}

func newGrouping(index *linkIndex, releases []release, members int, budget *simulate.Budget) *grouping {
	g := &grouping{
		index: index, budget: budget, members: forest.New(members),
		packages: map[string]int{}, csvs: map[string]int{}, apis: map[catalog.API]int{}, needs: map[needID]int{},
	}
	for _, r := range releases {
		for _, view := range r.catalogs {
			if view.Usable() && !slices.Contains(g.snapshots, view.Snapshot) {
				g.snapshots = append(g.snapshots, view.Snapshot)
			}
		}
	}
	return g
}

// join puts a member in the group of the first that reached the thing, and reports whether it is that first.
func join[Thing comparable](g *grouping, firsts map[Thing]int, member int, thing Thing) bool {
	var none Thing
	if thing == none {
		return false
	}
	first, reached := firsts[thing]
	if reached {
		g.members.Union(member, first)
	} else {
		firsts[thing] = member
	}
	return !reached
}

// addStart notes a subscription's startingCSV, which may be a skipped entry.
func (g *grouping) addStart(member int, s resolver.Subscription, releases []release) {
	for _, r := range releases {
		if p := r.packageOf(s); p != nil && s.StartingCSV != "" && p.Bundle(s.StartingCSV) != nil {
			g.fixed = append(g.fixed, fixedBundle{member, p.Bundle(s.StartingCSV)})
		}
	}
}

func (g *grouping) addSubscription(ctx context.Context, member int, s resolver.Subscription, releases []release) {
	join(g, g.csvs, member, s.CurrentCSV)
	join(g, g.csvs, member, s.InstalledCSV)
	g.addPackage(ctx, member, s.Package)
	// Without an installed bundle of its own, it could adopt one that claims no package.
	if slices.ContainsFunc(g.fixed, func(f fixedBundle) bool { return f.bundle.Name() == s.InstalledCSV }) {
		return
	}
	for _, r := range releases {
		for _, f := range g.fixed {
			if p := r.packageOf(s); p != nil && f.bundle.Package() == "" && p.Knows(f.bundle.Name()) {
				g.members.Union(member, f.member)
			}
		}
	}
}

func (g *grouping) addInstalled(ctx context.Context, member int, in resolver.Installed) {
	join(g, g.csvs, member, in.Bundle.Name())
	join(g, g.csvs, member, in.Replaces)
	g.addPackage(ctx, member, in.Bundle.Package())
	g.addLinks(ctx, member, linksOf(in.Bundle))
}

func (g *grouping) addPackage(ctx context.Context, member int, name string) {
	if !join(g, g.packages, member, name) {
		return
	}
	for _, snapshot := range g.snapshots {
		if p := snapshot.Package(name); p != nil {
			g.addLinks(ctx, member, g.index.linksOf(p))
		}
	}
}

func (g *grouping) addLinks(ctx context.Context, member int, links packageLinks) {
	for _, api := range links.apis {
		join(g, g.apis, member, api)
	}
	for _, n := range links.needs {
		if join(g, g.needs, member, n.id) {
			g.addProviders(ctx, member, n)
		}
	}
}

// addProviders looks in every version's catalogs, since a bundle from one stays installed on the next.
func (g *grouping) addProviders(ctx context.Context, member int, n need) {
	g.addPackage(ctx, member, n.requirement.Package())
	for _, f := range g.fixed {
		if n.requirement.MetBy(f.bundle) {
			g.members.Union(member, f.member)
		}
	}
	for _, snapshot := range g.snapshots {
		for _, name := range g.index.providersOf(ctx, snapshot, n, g.budget) {
			g.addPackage(ctx, member, name)
		}
	}
}

package route

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/internal/forest"
	"github.com/bulkhead/bulkhead/resolver"
)

// split divides a namespace into groups that can reach no common package, API or
// CSV, through any channel on any version. Groups are in order of their first subscriptions.
func (x *linkIndex) split(ctx context.Context, request resolver.Request, releases []release) []resolver.Request {
	subscriptions := slices.SortedFunc(slices.Values(request.Subscriptions), func(a, b resolver.Subscription) int { return cmp.Compare(a.Name, b.Name) })
	installed := slices.SortedFunc(slices.Values(request.Installed), func(a, b resolver.Installed) int { return cmp.Compare(a.Bundle.Name(), b.Bundle.Name()) })
	w := newWeb(x, releases, len(subscriptions)+len(installed), request.Budget)
	for i, in := range installed {
		w.fixed = append(w.fixed, fixedBundle{len(subscriptions) + i, in.Bundle})
	}
	for member, s := range subscriptions {
		w.addStart(member, s, releases)
	}
	for member, s := range subscriptions {
		w.addSubscription(ctx, member, s, releases)
	}
	for i, in := range installed {
		w.addInstalled(ctx, len(subscriptions)+i, in)
	}

	var groups []resolver.Request
	for _, members := range w.members.Sets() {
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

// web joins the members of a namespace, its subscriptions and CSVs, that reach the same thing.
type web struct {
	index     *linkIndex
	snapshots []*catalog.Snapshot
	budget    time.Duration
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

func newWeb(index *linkIndex, releases []release, members int, budget time.Duration) *web {
	w := &web{
		index: index, budget: budget, members: forest.New(members),
		packages: map[string]int{}, csvs: map[string]int{}, apis: map[catalog.API]int{}, needs: map[needID]int{},
	}
	for _, r := range releases {
		for _, view := range r.catalogs {
			if view.Usable() && !slices.Contains(w.snapshots, view.Snapshot) {
				w.snapshots = append(w.snapshots, view.Snapshot)
			}
		}
	}
	return w
}

// reach joins a member to the first that reached the thing, and reports whether it is that first.
func reach[Thing comparable](w *web, firsts map[Thing]int, member int, thing Thing) bool {
	var none Thing
	if thing == none {
		return false
	}
	first, reached := firsts[thing]
	if reached {
		w.members.Union(member, first)
	} else {
		firsts[thing] = member
	}
	return !reached
}

// addStart notes a subscription's startingCSV, which may be a skipped entry.
func (w *web) addStart(member int, s resolver.Subscription, releases []release) {
	for _, r := range releases {
		if p := r.packageOf(s); p != nil && s.StartingCSV != "" && p.Bundle(s.StartingCSV) != nil {
			w.fixed = append(w.fixed, fixedBundle{member, p.Bundle(s.StartingCSV)})
		}
	}
}

func (w *web) addSubscription(ctx context.Context, member int, s resolver.Subscription, releases []release) {
	reach(w, w.csvs, member, s.CurrentCSV)
	reach(w, w.csvs, member, s.InstalledCSV)
	w.addPackage(ctx, member, s.Package)
	// Without an installed bundle of its own, it could adopt one that claims no package.
	if slices.ContainsFunc(w.fixed, func(f fixedBundle) bool { return f.bundle.Name() == s.InstalledCSV }) {
		return
	}
	for _, r := range releases {
		for _, f := range w.fixed {
			if p := r.packageOf(s); p != nil && f.bundle.Package() == "" && p.Knows(f.bundle.Name()) {
				w.members.Union(member, f.member)
			}
		}
	}
}

func (w *web) addInstalled(ctx context.Context, member int, in resolver.Installed) {
	reach(w, w.csvs, member, in.Bundle.Name())
	reach(w, w.csvs, member, in.Replaces)
	w.addPackage(ctx, member, in.Bundle.Package())
	w.addLinks(ctx, member, linksOf(in.Bundle))
}

func (w *web) addPackage(ctx context.Context, member int, name string) {
	if !reach(w, w.packages, member, name) {
		return
	}
	for _, snapshot := range w.snapshots {
		if p := snapshot.Package(name); p != nil {
			w.addLinks(ctx, member, w.index.linksOf(p))
		}
	}
}

func (w *web) addLinks(ctx context.Context, member int, links packageLinks) {
	for _, api := range links.apis {
		reach(w, w.apis, member, api)
	}
	for _, n := range links.needs {
		if reach(w, w.needs, member, n.id) {
			w.addProviders(ctx, member, n)
		}
	}
}

// addProviders looks in every version's catalogs, since a bundle from one stays installed on the next.
func (w *web) addProviders(ctx context.Context, member int, n need) {
	w.addPackage(ctx, member, n.requirement.Package())
	for _, f := range w.fixed {
		if n.requirement.MetBy(f.bundle) {
			w.members.Union(member, f.member)
		}
	}
	for _, snapshot := range w.snapshots {
		for _, name := range w.index.providersOf(ctx, snapshot, n, w.budget) {
			w.addPackage(ctx, member, name)
		}
	}
}

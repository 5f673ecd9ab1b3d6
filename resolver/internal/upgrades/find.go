package upgrades

import (
	"slices"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/resolver"
)

// View returns the catalog of that ID or, if there is none, the zero View, which is not usable.
func View(catalogs []catalog.View, id catalog.ID) catalog.View {
	if i := slices.IndexFunc(catalogs, func(view catalog.View) bool { return view.ID == id }); i >= 0 {
		return catalogs[i]
	}
	return catalog.View{}
}

// Package returns a subscription's package in its own catalog, or nil if that is not on offer.
func Package(catalogs []catalog.View, s resolver.Subscription) *catalog.Package {
	if view := View(catalogs, s.Catalog); view.Usable() {
		return view.Snapshot.Package(s.Package)
	}
	return nil
}

// Followed returns the channels that a subscription draws on.
func Followed(pkg *catalog.Package, s resolver.Subscription) []*catalog.Channel {
	switch {
	case pkg == nil:
		return nil
	case s.Channel == "":
		return pkg.Channels()
	case pkg.Channel(s.Channel) == nil:
		return nil
	}
	return []*catalog.Channel{pkg.Channel(s.Channel)}
}

// Waits reports whether a failed catalog is why a subscription does not move.
func Waits(v resolver.Verdict) bool { return v.Awaiting != catalog.ID{} }

// Undecided reports whether the budget ran out for any part of a namespace. Any further work on it could be as costly.
func Undecided(result *resolver.Result) bool {
	return slices.ContainsFunc(result.Subscriptions, func(v resolver.Verdict) bool { return v.Reason == resolver.ReasonUndecided }) ||
		slices.ContainsFunc(result.Problems, func(p resolver.Problem) bool { return p.Reason == resolver.ReasonUndecided })
}

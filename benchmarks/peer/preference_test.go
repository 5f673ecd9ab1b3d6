package peer

import (
	"cmp"
	"maps"
	"slices"

	"github.com/blang/semver/v4"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/internal/test/oracle"
)

// This file ranks two valid plans for a world of randomWorld, without the library's
// help. Such a world has at most one subscription and one CSV for each package, and
// the order of each of its channels is that of the versions. Each comparison is
// negative if it prefers its first operand.

// selection is a bundle that a plan ends with. An installed one has no catalog.
type selection struct {
	*oracle.Bundle
	catalog catalog.ID
}

// selections returns what a plan ends with, by package.
func selections(w oracle.World, plan oracle.Plan) map[string]selection {
	selected := map[string]selection{}
	for i, csv := range w.Installed {
		selected[csv.Package] = selection{Bundle: &w.Installed[i].Bundle}
	}
	for _, c := range plan.Changes {
		selected[c.Package] = selection{w.Package(c.Catalog, c.Package).Bundle(c.Bundle), c.Catalog}
	}
	return selected
}

func installedOf(w oracle.World, pkg string) *oracle.Installed {
	if i := slices.IndexFunc(w.Installed, func(csv oracle.Installed) bool { return csv.Package == pkg }); i >= 0 {
		return &w.Installed[i]
	}
	return nil
}

// offers reports whether the channel exists, and has the bundle in its order.
func offers(c *oracle.Channel, bundle string) bool {
	return c != nil && slices.ContainsFunc(c.Entries, func(e oracle.Entry) bool { return e.Name == bundle }) &&
		!slices.ContainsFunc(c.Entries, func(e oracle.Entry) bool { return slices.Contains(e.Skips, bundle) })
}

// meets asks the oracle whether a bundle meets a requirement.
func meets(b *oracle.Bundle, r oracle.Requirement) bool {
	alone := *b
	alone.Requires = []oracle.Requirement{r}
	return len(oracle.World{Installed: []oracle.Installed{{Bundle: alone}}}.Unmet()) == 0
}

func trueFirst(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return -1
	}
	return 1
}

func newerFirst(a, b selection) int {
	return semver.MustParse(b.Version).Compare(semver.MustParse(a.Version))
}

// withinCatalog ranks two bundles of one catalog, when no channel is named.
func withinCatalog(w oracle.World, a, b selection) int {
	channel := func(s selection) string { // "" stands for the default
		p := w.Package(s.catalog, s.Package)
		if offers(p.Channel(p.DefaultChannel), s.Name) {
			return ""
		}
		var names []string
		for _, c := range p.Channels {
			if offers(&c, s.Name) {
				names = append(names, c.Name)
			}
		}
		return slices.Min(names)
	}
	ca, cb := channel(a), channel(b)
	return cmp.Or(trueFirst(ca == "", cb == ""), cmp.Compare(a.Package, b.Package), cmp.Compare(ca, cb), newerFirst(a, b))
}

// asDependency ranks two new bundles that meet a requirement of the requirer.
func asDependency(w oracle.World, requirer, a, b selection) int {
	if a.catalog == b.catalog {
		return withinCatalog(w, a, b)
	}
	return cmp.Or(
		trueFirst(a.catalog == requirer.catalog, b.catalog == requirer.catalog),
		cmp.Compare(w.Catalog(b.catalog).Priority, w.Catalog(a.catalog).Priority),
		trueFirst(a.catalog.Namespace == w.Namespace, b.catalog.Namespace == w.Namespace),
		cmp.Compare(a.catalog.Name, b.catalog.Name))
}

// queued returns the subscriptions in the order in which bulkhead lets them choose.
func queued(w oracle.World) []oracle.Subscription {
	return slices.SortedFunc(slices.Values(w.Subscriptions), func(a, b oracle.Subscription) int {
		return cmp.Or(trueFirst(installedOf(w, a.Package) != nil, installedOf(w, b.Package) != nil),
			trueFirst(a.Created != 0, b.Created != 0), cmp.Compare(a.Created, b.Created), cmp.Compare(a.Name, b.Name))
	})
}

// comparePlans ranks two valid plans that serve every subscription, by the first
// choice in which they differ: the subscriptions' in the order given, then the
// requirements', breadth first. If there is none, the smaller plan is preferred.
func comparePlans(w oracle.World, order []oracle.Subscription, first, second oracle.Plan) int {
	a, b := selections(w, first), selections(w, second)
	var chosen []selection
	for _, csv := range w.Installed {
		if !slices.ContainsFunc(order, func(s oracle.Subscription) bool { return s.Package == csv.Package }) {
			chosen = append(chosen, a[csv.Package])
		}
	}
	slices.SortFunc(chosen, func(x, y selection) int { return cmp.Compare(x.Name, y.Name) })

	for _, s := range order {
		switch x, y := a[s.Package], b[s.Package]; {
		case x == y:
			chosen = append(chosen, x)
		case s.Channel == "":
			return withinCatalog(w, x, y)
		default: // any upgrade comes before staying
			return cmp.Or(trueFirst(x.catalog == s.Catalog, y.catalog == s.Catalog), newerFirst(x, y))
		}
	}
	for i := 0; i < len(chosen); i++ {
		requirer := chosen[i]
		rank := func(x, y selection) int { return asDependency(w, requirer, x, y) }
		for _, r := range requirer.Requires {
			if slices.ContainsFunc(chosen, func(s selection) bool { return meets(s.Bundle, r) }) {
				continue
			}
			best := func(plan map[string]selection) selection {
				return slices.MinFunc(slices.DeleteFunc(slices.Collect(maps.Values(plan)), func(s selection) bool { return !meets(s.Bundle, r) }), rank)
			}
			x, y := best(a), best(b)
			if x != y {
				return rank(x, y)
			}
			chosen = append(chosen, x)
		}
	}
	return cmp.Compare(len(a), len(b))
}

// someOrder reports whether any order of the subscriptions passes the test, with the first n fixed.
func someOrder(order []oracle.Subscription, n int, test func([]oracle.Subscription) bool) bool {
	if n == len(order) {
		return test(order)
	}
	for i := n; i < len(order); i++ {
		next := slices.Clone(order)
		next[n], next[i] = next[i], next[n]
		if someOrder(next, n+1, test) {
			return true
		}
	}
	return false
}

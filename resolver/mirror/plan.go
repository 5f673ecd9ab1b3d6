package mirror

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/internal/text"
	"github.com/bulkhead/bulkhead/resolver"
	"github.com/bulkhead/bulkhead/resolver/internal/upgrades"
	"github.com/bulkhead/bulkhead/resolver/route"
)

// Plan follows the upgrades of each namespace, and returns what they need. Its errors are
// those of [resolver.Resolve] and, for a request with rules, those of [catalog.Snapshot.Describe].
func Plan(ctx context.Context, namespaces ...resolver.Request) (*Set, error) {
	return plan(ctx, slices.Collect(slices.Chunk(namespaces, 1)), nil)
}

// PlanRoutes is [Plan] for all that a cluster goes through on its routes. Each stop is a gap.
func PlanRoutes(ctx context.Context, routes ...*route.Route) (*Set, error) {
	var histories [][]resolver.Request
	var gaps []Gap
	for _, r := range routes {
		histories = append(histories, r.Histories...)
		for _, stop := range r.Stops {
			gaps = append(gaps, Gap{Namespace: r.Namespace, Subscription: stop.Subscription, Message: "no route to " + stop.Version + ": " + stop.Message})
		}
	}
	return plan(ctx, histories, gaps)
}

// plan takes, for some subscriptions at a time, the states that they pass through in order.
func plan(ctx context.Context, histories [][]resolver.Request, known []Gap) (*Set, error) {
	s := &Set{Gaps: known}
	for _, history := range histories {
		for i, request := range history {
			path, err := follow(ctx, request)
			if err != nil {
				return nil, fmt.Errorf("namespace %q: %w", request.Namespace, err)
			}
			t := trip{request, path}
			s.trips = append(s.trips, t)
			s.addTrip(t, i == len(history)-1)
		}
	}
	slices.SortStableFunc(s.Catalogs, func(a, b *Catalog) int { return a.ID.Compare(b.ID) })
	if err := s.prune(ctx); err != nil {
		return nil, err
	}
	for _, c := range s.Catalogs {
		c.list()
	}
	return s, nil
}

// follow is UpgradePath, repeated for as long as sources have more to tell the rules about its bundles.
func follow(ctx context.Context, request resolver.Request) (*resolver.Path, error) {
	for {
		path, err := resolver.UpgradePath(ctx, request)
		if err != nil || len(request.Rules) == 0 {
			return path, err
		}
		learned, failures := upgrades.Describe(ctx, request.Catalogs, path.Steps)
		if len(failures) > 0 {
			return nil, failures[0]
		}
		if !learned {
			return path, nil
		}
	}
}

// trip is a request, and the upgrades that follow from it on the full catalogs.
type trip struct {
	request resolver.Request
	path    *resolver.Path
}

func (s *Set) addTrip(t trip, last bool) {
	subscriptions := map[string]resolver.Subscription{}
	for _, sub := range t.request.Subscriptions {
		subscriptions[sub.Name] = sub
		s.addAdopted(t.request, sub)
	}
	for _, change := range slices.Concat(t.path.Steps...) {
		s.addChange(t.request, change)
		if name := change.NewSubscription; name != "" {
			subscriptions[name] = resolver.Subscription{Name: name, Catalog: change.Catalog, Package: change.Bundle.Package(), Channel: change.Channel.Name()}
		}
	}
	for _, v := range t.path.Final.Subscriptions {
		found := s.addRest(t.request, subscriptions[v.Subscription], v, last)
		if last {
			s.addGap(t.request, v.Subscription, shortfall(v, subscriptions[v.Subscription].Catalog, found))
		}
	}
}

func (s *Set) addChange(request resolver.Request, change resolver.Change) {
	c := s.catalog(upgrades.View(request.Catalogs, change.Catalog))
	need := Need{Namespace: request.Namespace, Channel: change.Channel, Outcome: resolver.OutcomeInstall, RequiredBy: change.RequiredBy}
	if change.Replaces != nil {
		need.Outcome = resolver.OutcomeUpgrade
	}
	subscriptions := change.Subscriptions
	if len(subscriptions) == 0 {
		subscriptions = []string{change.NewSubscription}
	}
	for _, need.Subscription = range subscriptions {
		c.addNeed(change.Bundle, need)
		s.addGap(request, need.Subscription, doubt(change.Provisional))
	}
	c.keep(change.Channel, change.Bundle)
}

// addAdopted keeps the bundles by whose names a subscription that owns no CSV could adopt one.
func (s *Set) addAdopted(request resolver.Request, sub resolver.Subscription) {
	view, p := upgrades.View(request.Catalogs, sub.Catalog), upgrades.Package(request.Catalogs, sub)
	if p == nil || request.NoAdoption || sub.CurrentCSV != "" || sub.InstalledCSV != "" {
		return
	}
	for _, in := range request.Installed {
		b := p.Bundle(in.Bundle.Name())
		if home := homeOf(p, p.Channel(sub.Channel), b); home != nil {
			s.catalog(view).keep(home, b)
		}
	}
}

// addRest keeps the channel that a subscription comes to rest on, without which OLM
// resolves nothing in its namespace. It reports whether its bundle is in its catalog.
func (s *Set) addRest(request resolver.Request, sub resolver.Subscription, v resolver.Verdict, last bool) bool {
	view, p := upgrades.View(request.Catalogs, sub.Catalog), upgrades.Package(request.Catalogs, sub)
	if v.Installed == nil || p == nil {
		return false
	}
	followed, b := p.Channel(sub.Channel), p.Bundle(v.Installed.Name())
	home := homeOf(p, followed, b)
	if followed != nil && followed != home && followed.Head() != nil {
		s.catalog(view).keep(followed, followed.Head())
	}
	if home == nil {
		return false
	}
	if last || home == followed || sub.Channel == "" {
		s.catalog(view).keep(home, b)
	}
	if last {
		s.catalog(view).addNeed(b, Need{Namespace: request.Namespace, Subscription: sub.Name, Channel: home, Outcome: v.Outcome})
	}
	return true
}

// homeOf returns the followed channel if it has the bundle, else the best that has, else nil.
func homeOf(p *catalog.Package, followed *catalog.Channel, b *catalog.Bundle) *catalog.Channel {
	if b == nil {
		return nil
	}
	for _, c := range append([]*catalog.Channel{followed, b.Channel()}, p.Channels()...) {
		if c != nil && c.Bundle(b.Name()) != nil {
			return c
		}
	}
	return nil
}

// shortfall says why a subscription's last verdict leaves the set incomplete, or returns "".
func shortfall(v resolver.Verdict, source catalog.ID, inCatalog bool) string {
	switch {
	case v.Outcome == resolver.OutcomeUpgrade || v.Outcome == resolver.OutcomeInstall:
		return "its upgrades go round in a circle"
	case v.Installed == nil || v.Reason.Transient() || v.Reason == resolver.ReasonInvalidSubscription || v.Reason == resolver.ReasonCatalogNotFound:
		return cmp.Or(upgrades.WordUnread(source, v.Reason), v.Message)
	case !inCatalog:
		return fmt.Sprintf("it stays on %s, which its catalog lacks, so its images are unknown: %s", text.Bundle(v.Installed), v.Message)
	}
	return doubt(v.Provisional)
}

func doubt(failed []catalog.ID) string {
	if len(failed) == 0 {
		return ""
	}
	return fmt.Sprintf("catalog %s could not be read, and could change what it needs", failed[0])
}

// addGap keeps a subscription's first gap.
func (s *Set) addGap(request resolver.Request, subscription, message string) {
	same := func(g Gap) bool { return g.Namespace == request.Namespace && g.Subscription == subscription }
	if message != "" && !slices.ContainsFunc(s.Gaps, same) {
		s.Gaps = append(s.Gaps, Gap{Namespace: request.Namespace, Subscription: subscription, Message: text.Plain(message)})
	}
}

package mirror

import (
	"slices"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/internal/text"
	"github.com/bulkhead/bulkhead/resolver"
	"github.com/bulkhead/bulkhead/resolver/internal/upgrades"
)

// wayOf lists the entries that a namespace's upgrades use. Last says that no other state follows.
func (n *namespace) wayOf(s state, followed upgrades.Way, last bool) (w way) {
	fullView := func(id catalog.ID) catalog.View { return upgrades.View(s.request.Catalogs, id) }
	for _, changes := range upgrades.Changes(followed) {
		var step []use
		for _, change := range changes {
			for _, name := range subscribers(change) {
				step = append(step, use{n.subscription(name), fullView(change.Catalog), change.Channel, change.Bundle, change.RequiredBy})
			}
		}
		w.steps = append(w.steps, step)
	}
	addRests := func(sub resolver.Subscription, rests []use) {
		for _, rest := range rests {
			rest.subject, rest.view = n.subscription(sub.Name), fullView(sub.Catalog)
			w.rests = append(w.rests, rest)
		}
	}
	for _, sub := range s.request.Subscriptions {
		addRests(sub, adoptedEntries(followed.First().State, sub))
	}
	for _, v := range followed.End.Answer.Subscriptions {
		sub := subscriptionOf(followed.End.State, v.Subscription)
		addRests(sub, restingEntries(upgrades.Package(followed.End.State.Catalogs, sub), sub, v, last))
		e := end{subject: n.subscription(sub.Name), view: fullView(sub.Catalog), pkg: sub.Package, state: stateOf(v), reason: v.Reason, message: v.Message}
		if v.Installed != nil {
			e.installed = text.Bundle(v.Installed)
		}
		w.ends = append(w.ends, e)
	}
	return w
}

func subscriptionOf(request resolver.Request, name string) resolver.Subscription {
	return request.Subscriptions[slices.IndexFunc(request.Subscriptions, func(s resolver.Subscription) bool { return s.Name == name })]
}

func stateOf(v resolver.Verdict) endState {
	switch {
	case v.Outcome == resolver.OutcomeHeld && (v.Reason == resolver.ReasonOutOfRange || v.Reason == resolver.ReasonConflict):
		return pinned
	case v.Outcome == resolver.OutcomeHeld || v.Outcome == resolver.OutcomeBlocked:
		return stuck
	}
	return atHead
}

// adoptedEntries returns those by whose names a subscription that owns no CSV could adopt one.
func adoptedEntries(request resolver.Request, sub resolver.Subscription) (entries []use) {
	p := upgrades.Package(request.Catalogs, sub)
	if p == nil || request.NoAdoption || sub.CurrentCSV != "" || sub.InstalledCSV != "" {
		return nil
	}
	for _, in := range request.Installed {
		b := p.Bundle(in.Bundle.Name())
		if home := channelWith(p, p.Channel(sub.Channel), b); home != nil {
			entries = append(entries, use{channel: home, bundle: b})
		}
	}
	return entries
}

// restingEntries returns the entry of the bundle that a subscription rests on, and one that
// keeps its channel in being, without which OLM resolves nothing in its namespace.
func restingEntries(p *catalog.Package, sub resolver.Subscription, v resolver.Verdict, last bool) (entries []use) {
	if v.Installed == nil || p == nil {
		return nil
	}
	followed, b := p.Channel(sub.Channel), p.Bundle(v.Installed.Name())
	home := channelWith(p, followed, b)
	switch next := p.Bundle(v.Bundle.Name()); {
	case home != nil && (followed == nil || followed == home):
	case v.Outcome == resolver.OutcomeUpgrade && channelWith(p, followed, next) != nil:
		entries = append(entries, use{channel: channelWith(p, followed, next), bundle: next})
	case followed != nil && followed.Head() != nil:
		entries = append(entries, use{channel: followed, bundle: followed.Head()})
	}
	if home != nil && (last || home == followed || sub.Channel == "") {
		entries = append(entries, use{channel: home, bundle: b})
	}
	return entries
}

// channelWith returns the followed channel if it has the bundle, else the best that has, else nil.
func channelWith(p *catalog.Package, followed *catalog.Channel, b *catalog.Bundle) *catalog.Channel {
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

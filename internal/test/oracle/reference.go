package oracle

import (
	"cmp"
	"slices"

	"github.com/bulkhead/bulkhead/catalog"
)

// Answer is a resolution in plain terms. Its changes are in the order chosen.
type Answer struct {
	Plan
	// Verdicts are by subscription name.
	Verdicts []Verdict
}

// Verdict is the answer for one subscription, with the meanings of resolver.Verdict.
type Verdict struct {
	Subscription, Outcome, Reason string
	Installed, Bundle, PassedOver string
	Adopted                       bool
	Provisional                   []catalog.ID
	Awaiting                      catalog.ID
}

// Resolve answers by exhaustive search, so it suits only small worlds. Every
// channel entry must have its bundle, and names must be unique where they should be.
func Resolve(w World) Answer {
	ns := newNamespace(w)
	omitted := &search{namespace: ns}
	omitted.run()
	if !slices.ContainsFunc(w.Catalogs, func(c Catalog) bool { return c.Failed }) {
		return omitted.answer()
	}
	held, causes := hold(ns)
	if w.Hold || slices.ContainsFunc(w.Catalogs, func(c Catalog) bool { return c.Failed && c.Loading }) {
		return held.answer()
	}
	a, certain := omitted.answer(), held.answer()
	for i, c := range a.Changes {
		if !slices.ContainsFunc(certain.Changes, func(d Change) bool {
			return c.Catalog == d.Catalog && c.Package == d.Package && c.Channel == d.Channel && c.Bundle == d.Bundle
		}) {
			a.Changes[i].Provisional = causes
		}
	}
	for i, v := range a.Verdicts {
		sub := *find(ns.subscribers, func(s *subscriber) bool { return s.Name == v.Subscription })
		if cause, ok := held.setAside[sub]; ok {
			a.Verdicts[i].Provisional = []catalog.ID{cause}
		} else if v.Bundle != certain.Verdicts[i].Bundle {
			a.Verdicts[i].Provisional = causes
		}
	}
	return a
}

// reservation keeps a bundle's package and APIs free because of a failed catalog.
type reservation struct {
	Bundle
	cause catalog.ID
}

// hold finds the hold answer, and the catalogs that caused a set-aside or a waiver.
func hold(ns *namespace) (s *search, causes []catalog.ID) {
	s = &search{namespace: ns, wildcards: true, setAside: map[*subscriber]catalog.ID{}, awaiting: map[need]bool{}}
	var reserved []reservation
	for _, sub := range ns.subscribers {
		if c := ns.Catalog(sub.Catalog); sub.owns == nil && c != nil && c.Failed {
			reserved = append(reserved, reservation{Bundle{Package: sub.Package}, sub.Catalog})
		}
	}
	for {
		s.run()
		top, cause := s.firstDoubt(reserved)
		if top == nil {
			slices.SortFunc(causes, catalog.ID.Compare)
			return s, slices.Compact(causes)
		}
		causes = append(causes, cause)
		var start need
		for top.item.need.of != nil {
			start = top.item.need
			top = find(s.picks, func(p pick) bool { return p.node == start.of })
		}
		if top.csv == nil {
			s.setAside[top.item.subscriber] = cause
			if top.item.subscriber.owns == nil {
				reserved = append(reserved, reservation{top.Bundle, cause})
			}
			continue
		}
		provider := find(ns.subscribers, func(sub *subscriber) bool {
			_, aside := s.setAside[sub]
			return !aside && sub.owns != nil && start.requirement().metBy(&sub.owns.Bundle)
		})
		if provider != nil {
			s.setAside[*provider] = cause
		} else {
			s.awaiting[start] = true
		}
	}
}

// firstDoubt returns the first pick that a failed catalog could alter, and that catalog.
func (s *search) firstDoubt(reserved []reservation) (*pick, catalog.ID) {
	for _, p := range s.picks {
		if p.wildcard {
			return &p, p.catalog
		}
		if r := find(reserved, func(r reservation) bool { return clash(&r.Bundle, &p.Bundle) }); r != nil && p.csv == nil {
			return &p, r.cause
		}
	}
	return nil, catalog.ID{}
}

func (s *search) answer() (a Answer) {
	for _, p := range s.picks {
		if p.csv != nil {
			continue
		}
		change := Change{Catalog: p.catalog, Package: p.Package, Channel: p.channel, Bundle: p.Name}
		for _, n := range s.installed {
			if slices.ContainsFunc(s.subscribers, func(sub *subscriber) bool { return sub.owns == n && includes(s.movesOf(sub), p.node) }) {
				change.Replaces = append(change.Replaces, n.Name)
			}
		}
		a.Changes = append(a.Changes, change)
	}
	for _, n := range s.installedNeeds() {
		if s.waived[n] {
			waiver := Waiver{Bundle: n.of.Name, Requirement: n.requirement(), Reason: "MissingDependency"}
			if s.awaiting[n] {
				waiver.Reason = "AwaitingCatalog"
			}
			a.Waived = append(a.Waived, waiver)
		}
	}
	sortWaivers(a.Waived)
	for _, sub := range s.subscribers {
		a.Verdicts = append(a.Verdicts, s.verdict(sub))
	}
	slices.SortFunc(a.Verdicts, func(a, b Verdict) int { return cmp.Compare(a.Subscription, b.Subscription) })
	return a
}

func sortWaivers(waivers []Waiver) {
	slices.SortFunc(waivers, func(a, b Waiver) int {
		return cmp.Or(cmp.Compare(a.Bundle, b.Bundle), cmp.Compare(a.Requirement.String(), b.Requirement.String()))
	})
}

func (s *search) verdict(sub *subscriber) Verdict {
	v := Verdict{Subscription: sub.Name, Outcome: "Blocked", Reason: sub.reason, Adopted: sub.adopted}
	moved := "Install"
	if sub.owns != nil {
		v.Outcome, moved, v.Installed, v.Bundle = "Held", "Upgrade", sub.owns.Name, sub.owns.Name
	}
	cause, aside := s.setAside[sub]
	switch chosen := s.meeting(item{subscriber: sub}); {
	case chosen != nil && chosen.csv == nil:
		v.Outcome, v.Bundle = moved, chosen.Name
		if best := sub.offered[0]; best.node != chosen.node {
			v.PassedOver = best.Name
		}
	case v.Reason == "CatalogUnavailable":
		v.Awaiting = sub.Catalog
	case v.Reason != "":
	case len(sub.moves) == 0:
		v.Outcome = "UpToDate"
	case aside:
		v.Reason, v.Awaiting = "AwaitingCatalog", cause
	case s.missingDependency(sub.moves[0].node):
		v.Reason = "MissingDependency"
	default:
		v.Reason = "Conflict"
	}
	return v
}

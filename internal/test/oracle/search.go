package oracle

import (
	"slices"

	"github.com/bulkhead/bulkhead/catalog"
)

// need is one requirement of one bundle.
type need struct {
	of    *node
	index int
}

func (n need) requirement() Requirement { return n.of.Requires[n.index] }

// item is a place in the queue: an unowned bundle, a subscription or a need.
type item struct {
	unowned    *node
	subscriber *subscriber
	need       need
}

// pick is a selection, and the item for which it was made.
type pick struct {
	offer
	item item
}

// search admits and chooses by backtracking, in the order of the queue.
type search struct {
	*namespace
	wildcards bool
	setAside  map[*subscriber]catalog.ID
	awaiting  map[need]bool // waived because of a failed catalog

	waived     map[need]bool
	admitted   map[*subscriber]bool
	candidates map[need][]offer
	picks      []pick
}

func (s *search) run() {
	s.waived, s.admitted, s.candidates = map[need]bool{}, map[*subscriber]bool{}, map[need][]offer{}
	for _, sub := range s.subscribers {
		s.admitted[sub] = sub.owns != nil
	}
	for _, n := range s.installedNeeds() {
		s.waived[n] = true
	}
	for _, n := range s.installedNeeds() {
		if !s.awaiting[n] {
			s.waived[n] = false
			s.waived[n] = !s.solve()
		}
	}
	for _, sub := range s.subscribers {
		if sub.owns == nil {
			s.admitted[sub] = true
			s.admitted[sub] = s.solve()
		}
	}
	if !s.solve() {
		panic("oracle: what was admitted has no solution")
	}
}

func (s *search) installedNeeds() (needs []need) {
	for _, n := range s.installed {
		needs = append(needs, s.needsOf(n)...)
	}
	return needs
}

func (s *search) needsOf(n *node) (needs []need) {
	for i, r := range n.Requires {
		if !r.unparsable() && !r.metOutside(s.Outside) {
			needs = append(needs, need{n, i})
		}
	}
	return needs
}

func (s *search) solve() bool {
	var queue []item
	for _, n := range s.installed {
		if s.unowned(n) {
			queue = append(queue, item{unowned: n})
		}
	}
	for _, sub := range s.subscribers {
		if s.admitted[sub] {
			queue = append(queue, item{subscriber: sub})
		}
	}
	s.picks = nil
	return s.extend(queue)
}

// extend completes the picks so that they meet the whole queue, or leaves them as they were.
func (s *search) extend(queue []item) bool {
	if len(queue) == 0 {
		return true
	}
	it, rest := queue[0], queue[1:]
	if s.met(it) {
		return s.extend(rest)
	}
	// Looking ahead changes no answer, and saves most of the backtracking.
	if slices.ContainsFunc(rest, func(later item) bool { return !s.met(later) && !slices.ContainsFunc(s.offersFor(later), s.fits) }) {
		return false
	}
	for _, o := range s.offersFor(it) {
		if !s.fits(o) {
			continue
		}
		next := slices.Clone(rest)
		for _, n := range s.needsOf(o.node) {
			if !s.waived[n] {
				next = append(next, item{need: n})
			}
		}
		s.picks = append(s.picks, pick{o, it})
		if s.extend(next) {
			return true
		}
		s.picks = s.picks[:len(s.picks)-1]
	}
	return false
}

func (s *search) met(it item) bool { return s.meeting(it) != nil }

// meeting returns the pick that meets the item, or nil.
func (s *search) meeting(it item) *pick {
	offers := s.offersFor(it)
	return find(s.picks, func(p pick) bool { return includes(offers, p.node) })
}

func (s *search) fits(o offer) bool {
	return !slices.ContainsFunc(s.picks, func(p pick) bool { return s.excludes(o.node, p.node) || s.excludes(p.node, o.node) })
}

func (s *search) excludes(a, b *node) bool {
	if a.csv != nil && b.csv != nil || a.wildcard && b.wildcard {
		return false
	}
	// A bundle does not stay beside its successor, even one of another package.
	return clash(&a.Bundle, &b.Bundle) ||
		slices.ContainsFunc(s.subscribers, func(sub *subscriber) bool { return sub.owns == a && includes(sub.offered, b) })
}

func (s *search) movesOf(sub *subscriber) []offer {
	if _, ok := s.setAside[sub]; ok {
		return nil
	}
	return sub.moves
}

func (s *search) offersFor(it item) []offer {
	switch sub := it.subscriber; {
	case it.unowned != nil:
		return []offer{{node: it.unowned}}
	case sub != nil && sub.owns != nil:
		return append(slices.Clone(s.movesOf(sub)), offer{node: sub.owns})
	case sub != nil:
		return s.movesOf(sub)
	}
	if _, ok := s.candidates[it.need]; !ok {
		s.candidates[it.need] = s.providers(it.need, s.wildcards)
	}
	return s.candidates[it.need]
}

// providers returns all that could meet a need, best first.
func (s *search) providers(n need, wildcards bool) []offer {
	r := n.requirement()
	var all []offer
	for _, installed := range s.installed {
		all = append(all, offer{node: installed})
	}
	all = append(all, s.offers[n.of.catalog]...)
	for _, c := range s.ranked {
		if c.ID != n.of.catalog {
			all = append(all, s.offers[c.ID]...)
		}
		if c.Failed && wildcards {
			wildcard := &node{catalog: c.ID, wildcard: true}
			if r.Kind == NeedsPackage && !r.Constraint {
				wildcard.Package = r.Package
			}
			all = append(all, offer{node: wildcard})
		}
	}
	// A startingCSV may be in no channel's order, and still meets requirements.
	for _, sub := range s.subscribers {
		for _, o := range s.movesOf(sub) {
			if !includes(all, o.node) {
				all = append(all, o)
			}
		}
	}
	return slices.DeleteFunc(all, func(o offer) bool { return !o.wildcard && (!r.metBy(&o.Bundle) || s.ruledOut(n, o.Bundle)) })
}

// ruledOut reports whether an installed requirer excludes b by its version, which
// counts for its other kinds of requirement if b's package is new to the namespace.
func (s *search) ruledOut(n need, b Bundle) bool {
	return n.of.csv != nil && n.requirement().Kind != NeedsPackage &&
		!slices.ContainsFunc(s.installed, func(in *node) bool { return in.Package == b.Package }) &&
		!slices.ContainsFunc(s.subscribers, func(sub *subscriber) bool { return sub.Package == b.Package }) &&
		slices.ContainsFunc(n.of.Requires, func(r Requirement) bool {
			return r.Kind == NeedsPackage && !r.Constraint && !r.unparsable() && r.Package == b.Package && !r.metBy(&b)
		})
}

// missingDependency reports whether n could not be selected even if no bundle excluded another.
func (s *search) missingDependency(n *node) bool {
	dead := map[*node]bool{}
	for changed := true; changed; {
		changed = false
		for _, other := range slices.Concat(s.installed, s.nodes) {
			for _, needed := range s.needsOf(other) {
				if !dead[other] && !s.waived[needed] &&
					!slices.ContainsFunc(s.providers(needed, false), func(o offer) bool { return !dead[o.node] }) {
					dead[other], changed = true, true
				}
			}
		}
	}
	return dead[n]
}

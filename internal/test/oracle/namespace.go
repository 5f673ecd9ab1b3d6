package oracle

import (
	"cmp"
	"slices"

	"github.com/bulkhead/bulkhead/catalog"
)

// node is something that can be selected: an installed bundle, a catalog's, or a wildcard.
type node struct {
	Bundle
	catalog  catalog.ID
	csv      *Installed
	wildcard bool
}

// offer is a candidate, and the channel through which it comes.
type offer struct {
	*node
	channel string
}

type subscriber struct {
	Subscription
	owns    *node
	adopted bool
	// moves are its candidates, less staying. If it has none, reason says why, unless it is up to date.
	moves  []offer
	reason string
	// offered are the moves before its range and eligibility have their say.
	offered []offer
}

// namespace is what follows from a World before any choice is made.
type namespace struct {
	World
	installed   []*node       // by name
	subscribers []*subscriber // in queue order
	ranked      []Catalog
	nodes       []*node
	offers      map[catalog.ID][]offer // each catalog's eligible dependencies, best first
}

func newNamespace(w World) *namespace {
	ns := &namespace{World: w, ranked: slices.Clone(w.Catalogs), offers: map[catalog.ID][]offer{}}
	slices.SortFunc(ns.ranked, func(a, b Catalog) int {
		return cmp.Or(cmp.Compare(b.Priority, a.Priority), trueFirst(a.ID.Namespace == w.Namespace, b.ID.Namespace == w.Namespace),
			cmp.Compare(a.ID.Name, b.ID.Name), cmp.Compare(a.ID.Namespace, b.ID.Namespace))
	})
	for _, c := range w.Catalogs {
		if !c.Failed {
			ns.listOffers(c)
		}
	}
	for _, csv := range w.Installed {
		if w.InCircle(csv) || !slices.ContainsFunc(w.Installed, func(other Installed) bool { return other.Name != csv.Name && other.Replaces == csv.Name }) {
			ns.installed = append(ns.installed, &node{Bundle: csv.Bundle, csv: &csv})
		}
	}
	slices.SortFunc(ns.installed, func(a, b *node) int { return cmp.Compare(a.Name, b.Name) })
	for _, s := range w.Subscriptions {
		ns.subscribers = append(ns.subscribers, &subscriber{Subscription: s})
	}
	slices.SortFunc(ns.subscribers, func(a, b *subscriber) int {
		return cmp.Or(trueFirst(a.Created != 0, b.Created != 0), cmp.Compare(a.Created, b.Created), cmp.Compare(a.Name, b.Name))
	})
	ns.assignOwners()
	for _, s := range ns.subscribers {
		s.moves, s.reason = ns.movesOf(s)
	}
	slices.SortStableFunc(ns.subscribers, func(a, b *subscriber) int { return trueFirst(a.owns != nil, b.owns != nil) })
	return ns
}

func (ns *namespace) listOffers(c Catalog) {
	packages := slices.SortedFunc(slices.Values(c.Packages), func(a, b Package) int { return cmp.Compare(a.Name, b.Name) })
	for _, defaults := range []bool{true, false} {
		for _, p := range packages {
			for _, channel := range p.followed("") {
				if (channel.Name == p.DefaultChannel) == defaults {
					ns.offers[c.ID] = ns.appendOffers(ns.offers[c.ID], c.ID, p, channel, channel.order())
				}
			}
		}
	}
	ns.offers[c.ID] = slices.DeleteFunc(ns.offers[c.ID], ns.ineligible)
}

func (ns *namespace) ineligible(o offer) bool { return !ns.eligible(o.Bundle) }

// appendOffers adds those of the named bundles that the list lacks. A bundle has one node in all of its channels.
func (ns *namespace) appendOffers(offers []offer, id catalog.ID, p Package, c Channel, names []string) []offer {
	for _, name := range names {
		i := slices.IndexFunc(ns.nodes, func(n *node) bool { return n.Name == name && n.Package == p.Name && n.catalog == id })
		if i < 0 {
			i = len(ns.nodes)
			ns.nodes = append(ns.nodes, &node{Bundle: *p.Bundle(name), catalog: id})
		}
		if !includes(offers, ns.nodes[i]) {
			offers = append(offers, offer{ns.nodes[i], c.Name})
		}
	}
	return offers
}

func includes(offers []offer, n *node) bool {
	return slices.ContainsFunc(offers, func(o offer) bool { return o.node == n })
}

func (ns *namespace) unowned(n *node) bool {
	return !slices.ContainsFunc(ns.subscribers, func(s *subscriber) bool { return s.owns == n })
}

func (ns *namespace) firstInstalled(match func(*node) bool) *node {
	if n := find(ns.installed, match); n != nil {
		return *n
	}
	return nil
}

func (ns *namespace) assignOwners() {
	for _, s := range ns.subscribers {
		s.owns = cmp.Or(
			ns.firstInstalled(func(n *node) bool { return n.Name == s.CurrentCSV }),
			ns.firstInstalled(func(n *node) bool { return n.Name == s.InstalledCSV }))
	}
	for _, s := range ns.subscribers {
		if p := ns.Package(s.Catalog, s.Package); s.owns == nil && p != nil && !ns.NoAdoption {
			s.owns = ns.firstInstalled(func(n *node) bool {
				return ns.unowned(n) && p.knows(n.Name) && (n.Package == "" || n.Package == s.Package)
			})
			s.adopted = s.owns != nil
		}
		if s.owns != nil && s.owns.Package == "" {
			s.owns.Package = s.Package
		}
	}
}

// movesOf goes down the table of reasons, as far as those that need no solving.
func (ns *namespace) movesOf(s *subscriber) (moves []offer, reason string) {
	c, p := ns.Catalog(s.Catalog), ns.Package(s.Catalog, s.Package)
	switch {
	case s.Unreadable || s.Package == "" || s.Range != "" && !validRange(s.Range):
		return nil, "InvalidSubscription"
	case c == nil:
		return nil, "CatalogNotFound"
	case c.Failed:
		return nil, "CatalogUnavailable"
	case p == nil:
		return nil, "PackageNotFound"
	case s.Channel != "" && p.Channel(s.Channel) == nil:
		return nil, "ChannelNotFound"
	case s.owns == nil && ns.firstInstalled(func(n *node) bool { return n.Package == s.Package && ns.unowned(n) }) != nil:
		return nil, "UnownedInstall"
	}
	starting := s.owns == nil && s.StartingCSV != ""
	var anyValid, atHead, inInvalid bool
	for _, channel := range p.followed(s.Channel) {
		names := channel.order()
		anyValid = anyValid || len(names) > 0
		switch {
		case s.owns != nil:
			inInvalid = inInvalid || len(names) == 0 && channel.entry(s.owns.Name) != nil
			atHead = atHead || len(names) > 0 && names[0] == s.owns.Name
			names = p.successors(channel, s.owns.Bundle)
		case starting && channel.entry(s.StartingCSV) == nil:
			names = nil
		case starting:
			names = []string{s.StartingCSV}
		}
		moves = ns.appendOffers(moves, c.ID, *p, channel, names)
	}
	switch {
	case starting && len(moves) == 0:
		return nil, "BundleNotFound"
	case len(moves) == 0 && !atHead && (!anyValid || inInvalid):
		return nil, "ChannelInvalid"
	case s.owns != nil && ns.inProgress(*s.owns.csv):
		return nil, "UpgradeInProgress"
	case len(moves) == 0 && atHead:
		return nil, ""
	case len(moves) == 0:
		return nil, "NoUpgradePath"
	case s.owns != nil && s.owns.csv.NotUpgradeable:
		return nil, "NotUpgradeable"
	}
	s.offered = slices.Clone(moves)
	if moves = slices.DeleteFunc(moves, func(o offer) bool { return s.Range != "" && !inRange(s.Range, o.Version) }); len(moves) == 0 {
		return nil, "OutOfRange"
	}
	if moves = slices.DeleteFunc(moves, ns.ineligible); len(moves) == 0 {
		return nil, "Ineligible"
	}
	return moves, ""
}

func (ns *namespace) inProgress(csv Installed) bool {
	return ns.InCircle(csv) || (!ns.FailForward || !csv.Failed) &&
		slices.ContainsFunc(ns.Installed, func(other Installed) bool { return other.Name != csv.Name && other.Name == csv.Replaces })
}

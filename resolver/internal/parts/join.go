package parts

import (
	"context"
	"slices"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/internal/forest"
	"github.com/bulkhead/bulkhead/resolver/internal/intake"
	"github.com/bulkhead/bulkhead/resolver/internal/lookup"
)

// units are the smallest parts of a namespace.
type units struct {
	all []*intake.Namespace
	exposure[*intake.Namespace]
}

func newUnits(ns *intake.Namespace) *units {
	u := &units{all: ns.Units()}
	u.exposure = expose(u.all, func(unit *intake.Namespace) *intake.Namespace { return unit })
	return u
}

func (u *units) meeting(rules context.Context, requirements []*catalog.Requirement) (met []*intake.Namespace, certain bool) {
	if u == nil || len(u.all) == 1 {
		return nil, true
	}
	met, unknown := u.test(rules, requirements)
	return met, unknown == nil
}

// exposure has the bundles that could meet another part's requirement without
// being among its candidates from a catalog: those installed, and unlisted starts.
type exposure[Holder comparable] struct {
	index   *lookup.Index
	holders []Holder
}

func expose[Holder comparable](holders []Holder, contentOf func(Holder) *intake.Namespace) (e exposure[Holder]) {
	var bundles []*catalog.Bundle
	for _, holder := range holders {
		for _, in := range contentOf(holder).Installs {
			bundles, e.holders = append(bundles, in.Bundle), append(e.holders, holder)
		}
		for _, s := range contentOf(holder).Subscriptions {
			if start := s.UnlistedStart(); start != nil {
				bundles, e.holders = append(bundles, start), append(e.holders, holder)
			}
		}
	}
	e.index = lookup.New(bundles)
	return e
}

// test returns the holders of bundles that meet any of the requirements, and of those that it had no time to try.
func (e exposure[Holder]) test(rules context.Context, requirements []*catalog.Requirement) (met, unknown []Holder) {
	settled := map[int]bool{}
	for _, requirement := range requirements {
		for _, i := range e.index.Likely(requirement) {
			if settled[i] {
				continue
			}
			switch passes, err := requirement.Test(rules, e.index.Bundles[i]); {
			case err != nil:
				settled[i], unknown = true, append(unknown, e.holders[i])
			case passes:
				settled[i], met = true, append(met, e.holders[i])
			}
		}
	}
	return met, unknown
}

// ownClaims are those that a part has whatever is decided.
func ownClaims(ns *intake.Namespace) (claims []intake.Claim) {
	for _, s := range ns.Subscriptions {
		claims = append(claims, intake.Claim{Package: s.Package})
	}
	for _, in := range ns.Installs {
		claims = append(claims, intake.Claim{Package: in.Bundle.Package()})
		for _, api := range in.Bundle.APIs() {
			claims = append(claims, intake.Claim{API: api})
		}
	}
	return slices.DeleteFunc(claims, func(c intake.Claim) bool { return c == intake.Claim{} })
}

// rank identifies a part, or one of its units, by its first member.
func rank(ns *intake.Namespace) int {
	if len(ns.Installs) > 0 {
		return ns.Installs[0].Rank
	}
	return ns.Subscriptions[0].Rank
}

// join replaces parts that have reached something of each other's with one that is undecided.
func join(parts []*Part) (joined []*Part) {
	if len(parts) < 2 {
		return parts
	}
	partAt := map[int]int{} // by the rank of a member
	for i, p := range parts {
		for _, in := range p.Installs {
			partAt[in.Rank] = i
		}
		for _, s := range p.Subscriptions {
			partAt[s.Rank] = i
		}
	}
	sets, claimant := forest.New(len(parts)), map[intake.Claim]int{}
	for i, p := range parts {
		for _, unit := range p.met {
			sets.Union(i, partAt[rank(unit)])
		}
		for _, claim := range append(ownClaims(p.Namespace), p.claims...) {
			if first, taken := claimant[claim]; taken {
				sets.Union(first, i)
			} else {
				claimant[claim] = i
			}
		}
	}
	for _, set := range sets.Sets() {
		if len(set) == 1 {
			joined = append(joined, parts[set[0]])
			continue
		}
		whole, contents := new(Part), make([]*intake.Namespace, len(set))
		for i, member := range set {
			contents[i], whole.costly = parts[member].Namespace, whole.costly || parts[member].costly
		}
		whole.Namespace = intake.Join(contents)
		joined = append(joined, whole)
	}
	return joined
}

package parts

import (
	"context"

	"github.com/bulkhead/bulkhead/resolver/internal/cause"
	"github.com/bulkhead/bulkhead/resolver/internal/graph"
	"github.com/bulkhead/bulkhead/resolver/internal/intake"
)

// Map has the settled parts of a namespace, so that some can be edited and
// resolved again without the others. That is sound as long as it touches no other.
type Map struct {
	exposure[*Part]
	claimant       map[intake.Claim]*Part
	bySubscription map[string]*Part
	byCSV          map[string]*Part // what is installed, or named as replaced
	packageless    []*Part          // those with a CSV that any subscription might adopt
}

// NewMap files the parts of a resolution that had Options.Apart, or more than one part.
func NewMap(parts []*Part) *Map {
	m := &Map{claimant: map[intake.Claim]*Part{}, bySubscription: map[string]*Part{}, byCSV: map[string]*Part{}}
	m.exposure = expose(parts, func(p *Part) *intake.Namespace { return p.Namespace })
	for _, p := range parts {
		for _, claim := range append(ownClaims(p.Namespace), p.claims...) {
			m.claimant[claim] = p
		}
		for _, s := range p.Subscriptions {
			m.bySubscription[s.Name], m.byCSV[s.CurrentCSV], m.byCSV[s.InstalledCSV] = p, p, p
		}
		for _, in := range p.Installs {
			for _, csv := range append(in.Superseded(), in) {
				m.byCSV[csv.Bundle.Name()], m.byCSV[csv.Replaces] = p, p
			}
			if in.Bundle.Package() == "" {
				m.packageless = append(m.packageless, p)
			}
		}
	}
	return m
}

// PartOf returns the part that has the named subscription, or nil.
func (m *Map) PartOf(subscription string) *Part { return m.bySubscription[subscription] }

// touchedBy returns, some more than once, the parts that a try of ns has reached.
func (m *Map) touchedBy(rules context.Context, ns *intake.Namespace, changes []cause.Change, reach graph.Reach) (touched []*Part, certain bool) {
	if m == nil {
		return nil, true
	}
	touched, unknown := m.test(rules, reach.Requirements)
	add := func(p *Part) {
		if p != nil {
			touched = append(touched, p)
		}
	}
	for _, claim := range append(ownClaims(ns), reach.Claims...) {
		add(m.claimant[claim])
	}
	for _, change := range changes {
		add(m.byCSV[change.Bundle.Name()])
	}
	for _, s := range ns.Subscriptions {
		if s.Install == nil {
			touched = append(touched, m.packageless...)
			break
		}
	}
	return touched, unknown == nil
}

package resolver

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/bulkhead/bulkhead/solver"
)

// Candidates implements solver.Graph.
func (r *resolution) Candidates(c solver.Choice) []solver.Var {
	switch ch := &r.choices[c]; {
	case ch.requirement != nil:
		ch.listed = r.providers(ch)
	case ch.sub == nil || ch.fixed:
	case r.mayMove(ch.sub):
		ch.listed = ch.sub.candidates
	default:
		ch.listed = r.vars.list(ch.sub.install.v)
	}
	return r.choices[c].listed
}

// providers lists installed bundles, then the requirer's own catalog, then the
// others by rank. The order of the installed ones is immaterial: each is picked
// or ruled out by its root, before any requirement is looked at.
func (r *resolution) providers(c *choice) []solver.Var {
	start := len(r.vars)
	for i := range r.installs {
		if c.requirement.MetBy(r.installs[i].Bundle) {
			r.vars = append(r.vars, r.installs[i].v)
		}
	}
	if c.home != noView {
		r.appendProviders(c, c.home)
	}
	// Wildcards do not differ but in rank, so only the best can ever be chosen.
	wildcard := r.outage.wildcards
	for _, view := range r.rankedViews() {
		if !r.views[view].Usable() && wildcard {
			r.vars, wildcard = append(r.vars, r.addNode(node{view: view, standsFor: c.requirement})), false
		} else if r.views[view].Usable() && view != c.home {
			r.appendProviders(c, view)
		}
	}
	for _, s := range r.unlisted {
		if v := s.offers[0].v; r.mayMove(s) && c.requirement.MetBy(r.nodes[v].bundle) && !slices.Contains(r.vars[start:], v) {
			r.vars = append(r.vars, v)
		}
	}
	return r.vars.since(start)
}

func (r *resolution) appendProviders(c *choice, view int) {
	var err error
	if r.bundles, err = r.views[view].Snapshot.AppendProviders(r.ctx, r.bundles[:0], c.requirement); err != nil {
		c.searchErr = cmp.Or(c.searchErr, fmt.Errorf("catalog %s was not searched: %w", r.views[view].ID, err))
	}
	for _, b := range r.bundles {
		if v := r.variable(view, b); r.nodes[v].ineligible == nil {
			r.vars = append(r.vars, v)
		}
	}
}

// excludedProviders returns the ineligible bundles that would meet the requirement.
func (r *resolution) excludedProviders(c *choice) (excluded []solver.Var) {
	for _, view := range r.rankedViews() {
		if !r.views[view].Usable() {
			continue
		}
		r.bundles, _ = r.views[view].Snapshot.AppendProviders(r.ctx, r.bundles[:0], c.requirement) // c.searchErr has any error
		for _, b := range r.bundles {
			if v := r.variable(view, b); r.nodes[v].ineligible != nil {
				excluded = append(excluded, v)
			}
		}
	}
	return excluded
}

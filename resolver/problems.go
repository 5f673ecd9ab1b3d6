package resolver

import (
	"slices"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/solver"
)

func (r *resolution) problems() (problems []Problem) {
	report := func(reason Reason, requirement *catalog.Requirement, message string, bundles ...*catalog.Bundle) {
		problems = append(problems, Problem{Reason: reason, Message: oneLine(message), Bundles: bundles, Requirement: requirement})
	}
	for i := range r.installs {
		if b := r.installs[i].Bundle; b.Err() != nil {
			report(ReasonInvalidInstall, nil, "installed CSV "+b.Name()+" was understood only in part: "+b.Err().Error(), b)
		}
	}
	for _, c := range r.clashes() {
		a, b := r.installs[c.first].Bundle, r.installs[c.second].Bundle
		report(ReasonConflict, nil, a.Name()+" and "+b.Name()+" are both installed, but "+c.claim.rule()+"; remove one of them", a, b)
	}
	for _, dropped := range r.solution.Dropped {
		if c := &r.choices[dropped]; c.requirement != nil {
			why := ", and no provider can be installed beside the other operators"
			if len(c.listed) == 0 {
				why = ", which nothing provides"
			}
			report(ReasonMissingDependency, c.requirement, r.wordRequires(c.install.v, c.requirement)+why+wordAdvice(c.requirement), c.install.Bundle)
		}
	}
	for _, w := range r.outage.waivers {
		if c := &r.choices[w.need]; r.outage.holding {
			why := "; no provider is chosen until catalog " + r.views[w.view].ID.String() + " is available"
			report(ReasonAwaitingCatalog, c.requirement, r.wordRequires(c.install.v, c.requirement)+why, c.install.Bundle)
		}
	}
	for i := range r.choices {
		if c := &r.choices[i]; c.searchErr != nil {
			report(ReasonTooLarge, c.requirement, c.searchErr.Error()+"; the rule asks for "+c.requirement.String())
		}
	}
	return problems
}

// clash is a pair of installed bundles that share a package or an API.
type clash struct {
	first, second solver.Var
	claim         claim
}

func (r *resolution) clashes() (clashes []clash) {
	if len(r.installs) < 2 {
		return nil
	}
	for i := range r.installs {
		second, known := r.installs[i].v, len(clashes)
		for _, group := range r.groupsOf(second) {
			c := &r.claims[group]
			if c.installed == nil {
				c.installed = &r.installs[i]
			} else if first := c.installed.v; first != second && !slices.ContainsFunc(clashes[known:], func(c clash) bool { return c.first == first }) {
				clashes = append(clashes, clash{first, second, *c})
			}
		}
	}
	return clashes
}

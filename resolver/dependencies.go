package resolver

import (
	"slices"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/resolver/internal/lookup"
)

// Dependency says what meets one requirement, once the changes are made.
type Dependency struct {
	Requirer    *catalog.Bundle
	Requirement *catalog.Requirement
	// Provider is a kept bundle if one meets it, else a change's. It is nil if
	// the requirement is waived or met from outside.
	Provider *catalog.Bundle
}

// Dependencies returns every requirement of the kept bundles, then of the changes.
// It leaves out those of a bundle that has a problem with ReasonUndecided.
func (r *Result) Dependencies() (dependencies []Dependency) {
	selected := lookup.New(slices.Concat(r.Kept, r.newBundles()))
	for _, b := range slices.Concat(r.examined(), r.newBundles()) {
		for _, requirement := range b.Requirements() {
			d := Dependency{Requirer: b, Requirement: requirement}
			if i := selected.First(requirement); i != lookup.None {
				d.Provider = selected.Bundles[i]
			}
			dependencies = append(dependencies, d)
		}
	}
	return dependencies
}

func (r *Result) newBundles() []*catalog.Bundle {
	bundles := make([]*catalog.Bundle, len(r.Changes))
	for i, change := range r.Changes {
		bundles[i] = change.Bundle
	}
	return bundles
}

// examined returns the kept bundles whose requirements there was time for. No change disturbs the others'.
func (r *Result) examined() []*catalog.Bundle {
	undecided := map[*catalog.Bundle]bool{}
	for _, problem := range r.Problems {
		for _, b := range problem.Bundles {
			undecided[b] = undecided[b] || problem.Reason == ReasonUndecided
		}
	}
	return slices.DeleteFunc(slices.Clone(r.Kept), func(b *catalog.Bundle) bool { return undecided[b] })
}

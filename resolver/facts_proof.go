package resolver

import (
	"slices"

	"github.com/bulkhead/bulkhead/solver"
)

// proofWalk turns a core into facts, from each of its roots down.
type proofWalk struct {
	*resolution
	proof   refutation
	facts   []Fact
	visited map[solver.Choice]bool
	members []solver.Var // the candidates of all visited choices
}

func (r *resolution) proofFacts(proof refutation) []Fact {
	w := proofWalk{resolution: r, proof: proof, visited: map[solver.Choice]bool{}}
	w.requirementsOf(r.choices[proof.subject].listed, 1)
	for _, root := range r.rivals(proof) {
		w.facts = append(w.facts, r.rootFact(root, r.choices[root].listed...))
		w.requirementsOf(r.choices[root].listed, 1)
	}
	slices.Sort(w.members)
	members := map[solver.Group][]solver.Var{}
	for _, v := range slices.Compact(w.members) {
		for _, group := range r.coreClaims(proof, v) {
			members[group] = append(members[group], v)
		}
	}
	for _, group := range proof.Groups {
		fact := r.claims[group].fact(FactExclusive)
		fact.Bundles = r.spans(members[group])
		w.facts = append(w.facts, fact)
	}
	return w.facts
}

func (c claim) fact(kind FactKind) Fact {
	if c.api != nil {
		return Fact{Kind: kind, API: *c.api}
	}
	return Fact{Kind: kind, Package: c.pkg}
}

// requirementsOf states each requirement once, for all the candidates that have it.
func (w *proofWalk) requirementsOf(candidates []solver.Var, depth int) {
	w.members = append(w.members, candidates...)
	var needs []solver.Choice
	requirers := map[solver.Choice][]solver.Var{}
	for _, v := range candidates {
		for _, need := range w.coreNeeds(w.proof, v) {
			if requirers[need] = append(requirers[need], v); len(requirers[need]) == 1 {
				needs = append(needs, need)
			}
		}
	}
	for _, need := range needs {
		c := w.choices[need]
		fact := Fact{Kind: FactRequires, Depth: depth, Bundles: w.spans(requirers[need]), Requirement: c.requirement}
		if w.visited[need] {
			if !slices.ContainsFunc(w.facts, fact.restates) {
				w.facts = append(w.facts, fact)
			}
			continue
		}
		w.visited[need], w.facts = true, append(w.facts, fact)
		if len(c.listed) == 0 {
			w.facts = append(w.facts, w.absence(&c, depth+1, w.choices[w.proof.subject].sub)...)
		} else if c.requirement.Package() == "" {
			w.facts = append(w.facts, Fact{Kind: FactProviders, Depth: depth + 1, Bundles: w.spans(c.listed), Requirement: c.requirement})
		}
		w.requirementsOf(c.listed, depth+1)
	}
}

func (f Fact) restates(other Fact) bool {
	return f.Kind == other.Kind && f.Requirement == other.Requirement && sameSpans(f.Bundles, other.Bundles)
}

// absence says where a provider was looked for. Failed catalogs are named only
// if their content could change the answer for s.
func (r *resolution) absence(c *choice, depth int, s *subscription) []Fact {
	none := Fact{Kind: FactNoProvider, Depth: depth, Requirement: c.requirement}
	var otherVersions []solver.Var
	for i := range r.installs {
		if in := &r.installs[i]; c.requirement.Package() != "" && in.Bundle.Package() == c.requirement.Package() {
			otherVersions = append(otherVersions, in.v)
		}
	}
	var unknown []Fact
	for _, i := range r.rankedViews() {
		view := r.views[i]
		if !view.Usable() {
			if s.setAside != nil || r.provisionalSubscription(s) != nil {
				unknown = append(unknown, r.unavailable(i, depth))
			}
			continue
		}
		none.Catalogs = append(none.Catalogs, view.ID)
		if pkg := view.Snapshot.Package(c.requirement.Package()); pkg != nil {
			for _, b := range pkg.Bundles() {
				if b.Channel() != nil {
					otherVersions = append(otherVersions, r.variable(i, b))
				}
			}
		}
	}
	excluded := r.exclusions(r.excludedProviders(c), depth)
	if none.Err = c.searchErr; excluded == nil {
		none.Bundles = r.spans(otherVersions)
	} else {
		none.Reason = ReasonIneligible
	}
	return slices.Concat(excluded, []Fact{none}, unknown)
}

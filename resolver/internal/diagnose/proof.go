package diagnose

import (
	"slices"

	"github.com/bulkhead/bulkhead/resolver/internal/cause"
	"github.com/bulkhead/bulkhead/resolver/internal/graph"
	"github.com/bulkhead/bulkhead/solver"
)

// proofWalk turns a core into a proof, from each of its roots down.
type proofWalk struct {
	*prover
	core    refutation
	stated  map[solver.Choice][][]solver.Var // the requirers for which each was stated
	members []solver.Var                     // the candidates of all choices so far
}

func (p *prover) proof(f refutation) *cause.Proof {
	w := proofWalk{prover: p, core: f, stated: map[solver.Choice][][]solver.Var{}}
	proof := &cause.Proof{Branch: w.branch(f.candidates)}
	for _, c := range f.Choices {
		choice := p.Choice(c)
		if choice.Requirement == nil && choice.Root != f.root {
			proof.Rivals = append(proof.Rivals, w.rival(c))
		}
	}
	slices.Sort(w.members)
	members := map[solver.Group][]solver.Var{}
	for _, v := range slices.Compact(w.members) {
		for _, group := range p.coreClaims(f, v) {
			members[group] = append(members[group], v)
		}
	}
	for _, group := range f.Groups {
		proof.Clashes = append(proof.Clashes, cause.Clash{Claim: p.Claim(group), Members: p.locateAll(members[group])})
	}
	return proof
}

func (w *proofWalk) rival(root solver.Choice) cause.Rival {
	choice := w.Choice(root)
	rival := cause.Rival{Branch: w.branch(w.Candidates(root))}
	r := choice.Root
	if r == nil {
		return rival
	}
	rival.Subscription, rival.Ending = r.Subscription, w.locate(w.Ending(r))
	switch {
	case choice.Only != nil:
		rival.Standing = cause.HasChosen
	case w.MayMove(r):
		rival.Standing = cause.Follows
	default:
		rival.Reason = w.standing(r)
	}
	return rival
}

// branch states each requirement once, for all the candidates that have it.
func (w *proofWalk) branch(candidates []solver.Var) cause.Branch {
	w.members = append(w.members, candidates...)
	var needs []solver.Choice
	requirers := map[solver.Choice][]solver.Var{}
	for _, v := range candidates {
		for _, need := range w.coreNeeds(w.core, v) {
			if requirers[need] == nil {
				needs = append(needs, need)
			}
			requirers[need] = append(requirers[need], v)
		}
	}
	branch := cause.Branch{Candidates: w.locateAll(candidates)}
	for _, c := range needs {
		earlier := w.stated[c]
		if slices.ContainsFunc(earlier, func(vars []solver.Var) bool { return slices.Equal(vars, requirers[c]) }) {
			continue
		}
		w.stated[c] = append(earlier, requirers[c])
		need := cause.Need{Requirement: w.Choice(c).Requirement, Requirers: w.locateAll(requirers[c]), Repeated: earlier != nil}
		switch providers := w.Candidates(c); {
		case need.Repeated:
		case len(providers) == 0:
			need.Absence = w.absence(c, w.core.root)
		default:
			need.Branch = w.branch(providers)
		}
		branch.Needs = append(branch.Needs, need)
	}
	return branch
}

// absence says where a provider was looked for, and what was there.
func (p *prover) absence(c solver.Choice, r *graph.Root) *cause.Absence {
	requirement, found := p.Choice(c).Requirement, p.Providers(c)
	absence := &cause.Absence{Err: found.Err}
	for _, v := range found.Ineligible {
		absence.Ineligible = append(absence.Ineligible, cause.Exclusion{Located: p.locate(v), Err: p.At(v).Ineligible})
	}
	pkg, _ := requirement.Target()
	for _, in := range p.Installs {
		if pkg != "" && in.Bundle.Package() == pkg {
			absence.OtherVersions = append(absence.OtherVersions, cause.Located{Bundle: in.Bundle})
		}
	}
	for _, source := range p.Ranked {
		if !source.Usable() {
			if p.Outage.SetAside[r] != nil || p.Provisional(r) {
				absence.Unknown = append(absence.Unknown, source)
			}
			continue
		}
		absence.Searched = append(absence.Searched, source)
		offering := source.Package(pkg)
		if offering == nil {
			continue
		}
		for _, b := range offering.Bundles() {
			if b.Channel() != nil {
				absence.OtherVersions = append(absence.OtherVersions, cause.Located{Bundle: b, Catalog: source})
			}
		}
		absence.Ineligible = append(absence.Ineligible, strandedProviders(source, offering, requirement)...)
		absence.Skipped = append(absence.Skipped, skippedProviders(source, offering, requirement)...)
	}
	return absence
}

func (p *prover) locate(v solver.Var) cause.Located {
	node := p.At(v)
	return cause.Located{Bundle: node.Bundle, Catalog: node.Catalog}
}

func (p *prover) locateAll(vars []solver.Var) []cause.Located {
	located := make([]cause.Located, len(vars))
	for i, v := range vars {
		located[i] = p.locate(v)
	}
	return located
}

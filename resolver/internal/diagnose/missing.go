package diagnose

import (
	"maps"
	"slices"

	"github.com/bulkhead/bulkhead/solver"
)

// missing holds what could not be had even if no bundle excluded another. A
// requirement is dead if all its providers lack something, and a bundle lacks
// something if one of its requirements is dead. A mere cycle kills nothing.
type missing struct {
	dead map[solver.Choice]bool
	// fatal has, for each bundle that lacks something, a requirement that was
	// found dead before it, so following these never leads round in a circle.
	fatal map[solver.Var]solver.Choice
	// alive has what is known or, during a walk, assumed not to be dead.
	alive map[solver.Choice]bool
}

// lacks reports whether v needs, directly or not, what nothing provides.
func (p *prover) lacks(v solver.Var) bool {
	return p.untilSettled(func() bool { return p.walkBundle(v) })
}

func (p *prover) isDead(need solver.Choice) bool {
	return p.untilSettled(func() bool { return p.walkNeed(need) })
}

// untilSettled repeats a walk until it finds a death, or none that could refute what it assumed.
func (p *prover) untilSettled(walk func() bool) bool {
	m := &p.missing
	if m.dead == nil {
		*m = missing{dead: map[solver.Choice]bool{}, fatal: map[solver.Var]solver.Choice{}, alive: map[solver.Choice]bool{}}
	}
	for {
		deaths := len(m.dead)
		found := walk()
		if len(m.dead) == deaths {
			return found
		}
		clear(m.alive)
		if found {
			return true
		}
	}
}

func (p *prover) walkBundle(v solver.Var) bool {
	if _, known := p.missing.fatal[v]; known {
		return true
	}
	for _, need := range p.binding(v) {
		if p.walkNeed(need) {
			if _, known := p.missing.fatal[v]; !known {
				p.missing.fatal[v] = need
			}
			return true
		}
	}
	return false
}

func (p *prover) walkNeed(need solver.Choice) bool {
	m := &p.missing
	if m.dead[need] || m.alive[need] {
		return m.dead[need]
	}
	m.alive[need] = true
	for _, v := range p.Candidates(need) {
		if !p.walkBundle(v) {
			return false
		}
	}
	m.dead[need] = true
	return true
}

// missingCore returns why bundles that all lack something do. It has one dead
// requirement of each bundle, but every one of the first and of its best providers.
func (p *prover) missingCore(bundles []solver.Var) solver.Core {
	core, inFull := map[solver.Choice]bool{}, map[solver.Var]bool{}
	var addOne, addAll func(solver.Var)
	add := func(need solver.Choice) {
		if !core[need] {
			core[need] = true
			for _, v := range p.Candidates(need) {
				addOne(v)
			}
		}
	}
	addOne = func(v solver.Var) { add(p.missing.fatal[v]) }
	addAll = func(v solver.Var) {
		inFull[v] = true
		for _, need := range p.binding(v) {
			if !p.isDead(need) {
				continue
			}
			providers := p.Candidates(need)
			if len(providers) > 0 && inFull[providers[0]] && !core[need] && need != p.missing.fatal[v] {
				continue // it is dead only for what is listed already
			}
			add(need)
			if len(providers) > 0 && !inFull[providers[0]] {
				addAll(providers[0])
			}
		}
	}
	addAll(bundles[0])
	for _, v := range bundles[1:] {
		addOne(v)
	}
	return solver.Core{Choices: slices.Sorted(maps.Keys(core))}
}

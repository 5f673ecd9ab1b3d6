package solver

import (
	"context"

	"github.com/go-air/gini"
	"github.com/go-air/gini/z"
)

// formula is a component in clauses.
//
// gini can exit the process once its clauses alone are unsatisfiable. So every
// clause here holds when all variables are false, every constraint is switched
// on by an assumption, and a unit clause is added only when a model has it.
// gini is deterministic only if fed in a fixed order, so never range over a map.
type formula struct {
	sat      *gini.Gini
	lits     map[Var]z.Lit
	switches []z.Lit
	choices  map[z.Lit]Choice // by switch
	groups   map[z.Lit]Group  // by switch
}

// encode returns nil if it was stopped.
func (s *Solver) encode(ctx context.Context, part component, in scope) *formula {
	s.giniFormulas++
	f := &formula{
		sat:     gini.NewV(2 * (len(part.vars) + len(part.choices))),
		lits:    make(map[Var]z.Lit, len(part.vars)),
		choices: map[z.Lit]Choice{},
		groups:  map[z.Lit]Group{},
	}
	for _, v := range part.vars {
		f.lits[v] = f.sat.Lit()
	}
	isRoot := make(map[Choice]bool, len(part.roots))
	for _, root := range part.roots {
		isRoot[root] = true
	}
	needed := make(map[Choice]z.Lit, len(part.choices))
	for _, c := range part.choices {
		if !s.step(ctx) {
			return nil
		}
		needed[c] = f.choice(c, s.choices[c].candidates, isRoot[c])
	}
	var groups []Group
	members := map[Group][]Var{}
	for _, v := range part.vars {
		if !s.step(ctx) {
			return nil
		}
		for _, need := range s.vars[v].Needs {
			if s.binds(in, need) {
				f.clause(f.lits[v].Not(), needed[need])
			}
		}
		for _, g := range s.vars[v].Groups {
			members[g] = append(members[g], v)
			if len(members[g]) == 2 && in.hasGroup(g) {
				groups = append(groups, g)
			}
		}
	}
	for _, g := range groups {
		if !s.step(ctx) {
			return nil
		}
		on := f.newSwitch()
		f.groups[on] = g
		f.atMostOne(on, s.contenders(f, members[g]))
	}
	return f
}

// choice encodes c, and returns the literal that says it must be met.
func (f *formula) choice(c Choice, candidates []Var, isRoot bool) z.Lit {
	on, needed := f.newSwitch(), f.sat.Lit()
	f.choices[on] = c
	if isRoot {
		f.clause(on.Not(), needed)
	}
	clause := []z.Lit{on.Not(), needed.Not()}
	for _, v := range candidates {
		clause = append(clause, f.lits[v])
	}
	f.clause(clause...)
	return needed
}

// contenders returns one literal for each classless member, and one for each class.
func (s *Solver) contenders(f *formula, members []Var) []z.Lit {
	var lits []z.Lit
	classes := map[uint8]z.Lit{}
	for _, v := range members {
		class := s.vars[v].Class
		if class == 0 {
			lits = append(lits, f.lits[v])
			continue
		}
		if _, ok := classes[class]; !ok {
			classes[class] = f.sat.Lit()
			lits = append(lits, classes[class])
		}
		f.clause(f.lits[v].Not(), classes[class])
	}
	return lits
}

// atMostOne is pairwise for a few literals, and a ladder for more.
func (f *formula) atMostOne(on z.Lit, lits []z.Lit) {
	const mostPairwise = 8
	if len(lits) <= mostPairwise {
		for i, a := range lits {
			for _, b := range lits[:i] {
				f.clause(on.Not(), a.Not(), b.Not())
			}
		}
		return
	}
	earlier := lits[0] // true if any literal so far is
	for _, lit := range lits[1:] {
		rung := f.sat.Lit()
		f.clause(on.Not(), earlier.Not(), lit.Not())
		f.clause(earlier.Not(), rung)
		f.clause(lit.Not(), rung)
		earlier = rung
	}
}

func (f *formula) newSwitch() z.Lit {
	on := f.sat.Lit()
	f.switches = append(f.switches, on)
	return on
}

func (f *formula) clause(lits ...z.Lit) {
	for _, lit := range lits {
		f.sat.Add(lit)
	}
	f.sat.Add(z.LitNull)
}

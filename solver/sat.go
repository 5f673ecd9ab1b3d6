package solver

import (
	"runtime"
	"time"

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

// decide settles a component with gini, with the same effects as search.
func (s *Solver) decide(part component, want goal) bool {
	f := s.encode(part)
	// Solving once with nothing selected sets gini's phases, and makes the first
	// real call a hundred times faster on large formulas.
	for _, v := range part.vars {
		f.sat.Assume(f.lits[v].Not())
	}
	if !s.solve(f) {
		return false
	}
	if f.sat.Assume(f.switches...); !s.solve(f) {
		s.blameSwitches(f)
		return false
	}
	model := make(map[Var]bool, len(part.vars))
	readModel := func() {
		for _, v := range part.vars {
			model[v] = f.sat.Value(f.lits[v])
		}
	}
	readModel()
	if want == anySolution {
		return s.descend(part.roots, func(v Var) bool { return model[v] }) == met
	}
	for _, on := range f.switches {
		f.clause(on)
	}
	return s.descend(part.roots, func(v Var) bool {
		if !model[v] {
			if f.sat.Assume(f.lits[v]); !s.solve(f) {
				return false
			}
			readModel()
		}
		f.clause(f.lits[v])
		return true
	}) == met
}

func (s *Solver) blameSwitches(f *formula) {
	if s.err != nil {
		return
	}
	s.descent.epoch++
	s.descent.used = Core{}
	for _, on := range f.sat.Why(nil) {
		if c, ok := f.choices[on]; ok {
			s.blameChoice(c)
		} else {
			s.blameGroup(f.groups[on])
		}
	}
}

// solve reports whether the assumptions can hold. gini's own deadline, Try,
// persists into later calls, so a search is stopped through its handle instead.
func (s *Solver) solve(f *formula) bool {
	if s.err = s.ctx.Err(); s.err != nil {
		return false
	}
	if s.ctx.Done() == nil {
		return f.sat.Solve() == 1
	}
	const poll = time.Millisecond
	handle := f.sat.GoSolve()
	for started := time.Now(); ; {
		if result, done := handle.Test(); done {
			return result == 1
		}
		if s.err = s.ctx.Err(); s.err != nil {
			handle.Stop()
			return false
		}
		if time.Since(started) < poll {
			runtime.Gosched()
		} else {
			time.Sleep(poll)
		}
	}
}

func (s *Solver) encode(part component) *formula {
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
	needed := s.encodeChoices(f, part)
	var groups []Group
	members := map[Group][]Var{}
	for _, v := range part.vars {
		if s.cancelled() {
			return f
		}
		for _, need := range s.vars[v].Needs {
			if s.needBinds(need) {
				f.clause(f.lits[v].Not(), needed[need])
			}
		}
		for _, g := range s.vars[v].Groups {
			if members[g] = append(members[g], v); len(members[g]) == 2 && s.groupBinds(g) {
				groups = append(groups, g)
			}
		}
	}
	for _, g := range groups {
		if s.cancelled() {
			break
		}
		on := f.newSwitch()
		f.groups[on] = g
		f.atMostOne(on, s.contenders(f, members[g]))
	}
	return f
}

// encodeChoices returns, for each need, the literal that says it must be met.
func (s *Solver) encodeChoices(f *formula, part component) map[Choice]z.Lit {
	isRoot := make(map[Choice]bool, len(part.roots))
	for _, root := range part.roots {
		isRoot[root] = true
	}
	needed := make(map[Choice]z.Lit, len(part.choices))
	for _, c := range part.choices {
		if s.cancelled() {
			break
		}
		on := f.newSwitch()
		f.choices[on] = c
		needed[c] = f.sat.Lit()
		if isRoot[c] {
			f.clause(on.Not(), needed[c])
		}
		clause := []z.Lit{on.Not(), needed[c].Not()}
		for _, v := range s.choices[c].candidates {
			clause = append(clause, f.lits[v])
		}
		f.clause(clause...)
	}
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

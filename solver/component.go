package solver

import (
	"context"

	"github.com/bulkhead/bulkhead/internal/forest"
)

// component is a part of the problem that shares nothing with the rest.
type component struct {
	roots   []Choice
	choices []Choice // the roots and every need that they can lead to
	vars    []Var
}

// split divides all that a query's roots can lead to into components.
func (s *Solver) split(all component, in scope) []component {
	// Choices, variables and groups share one union-find forest.
	firstVar, firstGroup := len(s.choices), len(s.choices)+len(s.vars)
	sets := forest.New(firstGroup + len(s.groups))
	for _, c := range all.choices {
		for _, v := range s.choices[c].candidates {
			sets.Union(int(c), firstVar+int(v))
		}
	}
	for _, v := range all.vars {
		for _, g := range s.vars[v].Groups {
			if in.hasGroup(g) {
				sets.Union(firstVar+int(v), firstGroup+int(g))
			}
		}
		for _, need := range s.vars[v].Needs {
			if s.binds(in, need) {
				sets.Union(firstVar+int(v), int(need))
			}
		}
	}
	var parts []component
	indexes := map[int]int{}
	partOf := func(element int) *component {
		set := sets.Find(element)
		if _, ok := indexes[set]; !ok {
			indexes[set], parts = len(parts), append(parts, component{})
		}
		return &parts[indexes[set]]
	}
	for _, root := range all.roots {
		part := partOf(int(root))
		part.roots = append(part.roots, root)
	}
	for _, c := range all.choices {
		part := partOf(int(c))
		part.choices = append(part.choices, c)
	}
	for _, v := range all.vars {
		part := partOf(firstVar + int(v))
		part.vars = append(part.vars, v)
	}
	return parts
}

// reach loads all that the roots can lead to. It reports false if it was stopped.
func (s *Solver) reach(ctx context.Context, q query) (component, bool) {
	all := component{roots: q.roots}
	seenChoices, seenVars := map[Choice]bool{}, map[Var]bool{}
	add := func(c Choice) {
		if !seenChoices[c] {
			seenChoices[c], all.choices = true, append(all.choices, c)
		}
	}
	for _, root := range q.roots {
		add(root)
	}
	for done := 0; done != len(all.choices); done++ { // the list grows
		for _, v := range s.candidates(all.choices[done]) {
			if !s.step(ctx) {
				return component{}, false
			}
			if seenVars[v] {
				continue
			}
			seenVars[v], all.vars = true, append(all.vars, v)
			for _, need := range s.node(v).Needs {
				if s.binds(q.scope, need) {
					add(need)
				}
			}
		}
	}
	return all, true
}

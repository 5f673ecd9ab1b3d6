package solver

type goal bool

const (
	anySolution       goal = false
	preferredSolution goal = true
)

// search decides whether the roots can be met. If so, the descent's picks are a
// solution; if not, its used constraints are a core.
func (s *Solver) search(roots []Choice, want goal) bool {
	if v := s.descend(roots, nil); v != stuck {
		return v == met
	}
	parts := s.split(roots)
	selected := make([]bool, len(s.vars))
	for _, part := range parts {
		v := stuck
		if len(parts) > 1 {
			v = s.descend(part.roots, nil)
		}
		if v == unmet || v == stuck && !s.decide(part, want) {
			return false
		}
		for _, f := range s.descent.frames {
			selected[f.picked] = true
		}
	}
	// A last descent puts the parts' picks in queue order.
	return s.descend(roots, func(v Var) bool { return selected[v] }) == met
}

// component is a part of the problem that shares nothing with the rest.
type component struct {
	roots   []Choice
	choices []Choice // the roots and every need that they can lead to
	vars    []Var
}

// split loads all that the roots can lead to, and divides it into components.
func (s *Solver) split(roots []Choice) []component {
	all := s.reach(roots)
	// Choices, variables and groups share one union-find forest.
	firstVar, firstGroup := len(s.choices), len(s.choices)+len(s.vars)
	sets := newForest(firstGroup + len(s.groups))
	for _, c := range all.choices {
		for _, v := range s.choices[c].candidates {
			sets.union(int(c), firstVar+int(v))
		}
	}
	for _, v := range all.vars {
		for _, g := range s.vars[v].Groups {
			if s.groupBinds(g) {
				sets.union(firstVar+int(v), firstGroup+int(g))
			}
		}
		for _, need := range s.vars[v].Needs {
			if s.needBinds(need) {
				sets.union(firstVar+int(v), int(need))
			}
		}
	}
	var parts []component
	indexes := map[int]int{}
	partOf := func(element int) *component {
		set := sets.find(element)
		if _, ok := indexes[set]; !ok {
			indexes[set], parts = len(parts), append(parts, component{})
		}
		return &parts[indexes[set]]
	}
	for _, root := range roots {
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

func (s *Solver) reach(roots []Choice) (all component) {
	seenChoices, seenVars := map[Choice]bool{}, map[Var]bool{}
	add := func(c Choice) {
		if s.choice(c); !seenChoices[c] {
			seenChoices[c], all.choices = true, append(all.choices, c)
		}
	}
	for _, root := range roots {
		add(root)
	}
	for i := 0; i < len(all.choices) && !s.cancelled(); i++ {
		for _, v := range s.candidates(all.choices[i]) {
			if seenVars[v] || s.cancelled() {
				continue
			}
			seenVars[v], all.vars = true, append(all.vars, v)
			for _, need := range s.node(v).Needs {
				if s.needBinds(need) {
					add(need)
				}
			}
		}
	}
	return all
}

// forest is a union-find structure: each element holds its parent.
type forest []int

func newForest(size int) forest {
	f := make(forest, size)
	for i := range f {
		f[i] = i
	}
	return f
}

func (f forest) find(i int) int {
	for f[i] != i {
		f[i] = f[f[i]]
		i = f[i]
	}
	return i
}

func (f forest) union(a, b int) { f[f.find(b)] = f.find(a) }

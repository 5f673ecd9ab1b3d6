package solver

import "slices"

// tables hold as much of the graph as has been loaded.
type tables struct {
	graph   Graph
	vars    []varState
	choices []choiceState
	groups  []groupState
}

type varState struct {
	Node
	loaded bool
	picked bool   // by the descent
	root   Choice // in the witness: the root that led to it
}

type choiceState struct {
	candidates []Var
	loaded     bool
	waived     bool   // by the last Solve
	deadIn     uint32 // the descent that found that nothing can meet it
	blamedIn   uint32 // the descent that last blamed it
}

type groupState struct {
	holder    int32 // one more than the index of the first pick in it, or zero
	witnessed Var   // one more than the first witness variable in it, or zero
	blamedIn  uint32
}

func (t *tables) emptyTables(graph Graph) {
	clear(t.vars)
	clear(t.choices)
	*t = tables{graph, t.vars[:0], t.choices[:0], t.groups[:0]}
}

// node loads v. Pointers into the tables last until the next load.
func (t *tables) node(v Var) *varState {
	if !t.vars[v].loaded {
		t.loadNode(v)
	}
	return &t.vars[v]
}

func (t *tables) loadNode(v Var) {
	node := t.graph.Node(v)
	for _, g := range node.Groups {
		t.groups = grown(t.groups, int(g))
	}
	for _, c := range node.Needs {
		t.choices = grown(t.choices, int(c))
	}
	t.vars[v].Node, t.vars[v].loaded = node, true
}

func (t *tables) choice(c Choice) *choiceState {
	t.choices = grown(t.choices, int(c))
	return &t.choices[c]
}

func (t *tables) candidates(c Choice) []Var {
	if int(c) >= len(t.choices) || !t.choices[c].loaded {
		t.loadCandidates(c)
	}
	return t.choices[c].candidates
}

func (t *tables) loadCandidates(c Choice) {
	state := t.choice(c)
	state.candidates, state.loaded = t.graph.Candidates(c), true
	if len(state.candidates) > 0 {
		t.vars = grown(t.vars, int(slices.Max(state.candidates)))
	}
}

// binds reports whether a need of some variable has to be met.
func (t *tables) binds(in scope, need Choice) bool {
	return !t.choices[need].waived && in.hasChoice(need)
}

func (t *tables) exclusive(a, b Var) bool {
	return a != b && (t.vars[a].Class == 0 || t.vars[a].Class != t.vars[b].Class)
}

// grown extends table with zero values until index is in it.
func grown[T any](table []T, index int) []T {
	if index < len(table) {
		return table
	}
	return append(table, make([]T, index+1-len(table))...)
}

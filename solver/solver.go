// Package solver finds the most preferred selection that meets a set of ordered
// choices and at-most-one groups, and minimal cores when there is none.
//
// The caller describes a [Graph], which is explored only as far as needed. Most
// problems are settled by a plain descent through the choices; the gini SAT
// solver decides those parts on which descent gives up. Equal calls give equal
// results.
package solver

import (
	"context"
	"errors"
	"slices"
)

// Var is something that can be selected. Like groups and choices, variables are
// numbered by the caller, from zero and without large gaps.
type Var int32

// Group is a set of variables of which at most one may be selected.
type Group int32

// Choice is a list of candidates of which at least one must be selected.
type Choice int32

// Node says what selecting a variable entails.
type Node struct {
	// Groups are those that it belongs to, each listed once.
	Groups []Group
	// Needs are the choices that must then be met, in the order to make them.
	Needs []Choice
	// Class, unless zero, lets it share its groups with others of that class.
	Class uint8
}

// Graph describes a problem. Each method is called at most once for each
// argument, and what it returns must stay unchanged until the next Reset.
type Graph interface {
	Node(Var) Node
	// Candidates returns distinct variables, best first.
	Candidates(Choice) []Var
}

// Problem says which choices to meet. Roots are choices that must be met
// whatever is selected; a root is no variable's need.
type Problem struct {
	// Required roots are always met.
	Required []Choice
	// Waivable needs are admitted in turn, each if a solution still exists.
	Waivable []Choice
	// Optional roots are admitted likewise, after those.
	Optional []Choice
}

// Pick is the selection of a variable for a choice that nothing had yet met.
type Pick struct {
	_ [0]func()

	Var    Var
	Choice Choice
	// Owner is the index of the pick whose need the choice is, or -1 for a root.
	Owner int
}

// Solution is the most preferred selection.
type Solution struct {
	// Picks are in the order made: the required roots, the admitted optional
	// ones, then the needs of each pick in turn. Each is the first candidate
	// with which a full solution exists.
	Picks []Pick
	// Dropped are the waivable and optional choices that were not admitted, in order.
	Dropped []Choice
}

// ErrUnsatisfiable says that the required roots cannot all be met.
var ErrUnsatisfiable = errors.New("the required choices cannot all be met")

// Solver solves problems over one graph at a time, reusing its memory. Call
// Reset first. It is not safe for concurrent use.
type Solver struct {
	graph   Graph
	vars    []varState
	choices []choiceState
	groups  []groupState

	ctx   context.Context // of the call under way
	err   error           // set once ctx has ended
	ticks uint

	descent descent
	scope   scope
	witness witness

	solution     Solution
	roots, near  []Choice
	patience     int // dead ends that a descent may meet before it gives up
	giniFormulas int // how many were built
}

type varState struct {
	Node
	loaded bool
	picked bool
	root   Choice // in the witness: the root that led to it
}

type choiceState struct {
	candidates []Var
	loaded     bool
	waived     bool
	inCore     bool
	deadIn     uint32 // the descent that found that nothing can meet it
	blamedIn   uint32 // the descent that last blamed it
}

type groupState struct {
	holder    int32 // one more than the index of the first pick in it, or zero
	witnessed Var   // one more than the first witness variable in it, or zero
	inCore    bool
	blamedIn  uint32
}

// A failed descent should cost about as much as loading gini, which grows with
// the problem. So one pass down a long list of candidates never exhausts it.
const defaultPatience, varsPerPatience = 1000, 500

// Reset forgets everything, and makes the solver work on graph.
func (s *Solver) Reset(graph Graph) {
	clear(s.vars)
	clear(s.choices)
	s.graph, s.ctx, s.patience = graph, nil, defaultPatience
	s.vars, s.choices, s.groups = s.vars[:0], s.choices[:0], s.groups[:0]
	s.descent.frames, s.descent.epoch = s.descent.frames[:0], 0
	s.witness = witness{groups: s.witness.groups[:0]}
	s.solution.Picks = s.solution.Picks[:0]
}

// Solve admits what it can of p, and returns the most preferred solution, which
// is valid until the next Solve or Reset. Its error is ErrUnsatisfiable or ctx's.
func (s *Solver) Solve(ctx context.Context, p Problem) (Solution, error) {
	s.ctx, s.err = ctx, ctx.Err()
	for i := range s.choices {
		s.choices[i].waived = false
	}
	s.solution = Solution{Picks: s.solution.Picks[:0], Dropped: s.solution.Dropped[:0]}
	s.roots = append(append(s.roots[:0], p.Required...), p.Optional...)
	solved := s.descend(s.roots, nil) == met || s.admit(p) && s.search(s.roots, preferredSolution)
	if s.witness.current = false; s.err != nil {
		return Solution{}, s.err
	}
	if !solved {
		return Solution{}, ErrUnsatisfiable
	}
	s.solution.Picks = s.descent.appendPicks(s.solution.Picks)
	return s.solution, nil
}

// admit leaves the roots that are kept in s.roots.
func (s *Solver) admit(p Problem) bool {
	if !s.search(p.Required, anySolution) && !s.admitNeeds(p) {
		return false
	}
	s.replaceWitness()
	s.roots = s.roots[:len(p.Required)]
	for _, root := range p.Optional {
		if s.fits(root) {
			s.roots = append(s.roots, root)
		} else {
			s.solution.Dropped = append(s.solution.Dropped, root)
		}
	}
	return true
}

func (s *Solver) admitNeeds(p Problem) bool {
	for _, need := range p.Waivable {
		s.choice(need).waived = true
	}
	for _, need := range p.Waivable {
		if s.choice(need).waived = false; !s.search(p.Required, anySolution) {
			s.choice(need).waived = true
			s.solution.Dropped = append(s.solution.Dropped, need)
		}
	}
	return s.search(p.Required, anySolution)
}

// cancelled is cheap enough for an inner loop.
func (s *Solver) cancelled() bool {
	if s.ticks++; s.ticks%64 == 0 && s.err == nil {
		s.err = s.ctx.Err()
	}
	return s.err != nil
}

// node loads v. Pointers into the solver's tables last until the next load.
func (s *Solver) node(v Var) *varState {
	if !s.vars[v].loaded {
		s.loadNode(v)
	}
	return &s.vars[v]
}

func (s *Solver) loadNode(v Var) {
	node := s.graph.Node(v)
	for _, g := range node.Groups {
		s.groups = grown(s.groups, int(g))
	}
	for _, c := range node.Needs {
		s.choices = grown(s.choices, int(c))
	}
	s.vars[v].Node, s.vars[v].loaded = node, true
}

func (s *Solver) choice(c Choice) *choiceState {
	s.choices = grown(s.choices, int(c))
	return &s.choices[c]
}

func (s *Solver) candidates(c Choice) []Var {
	state := s.choice(c)
	if !state.loaded {
		state.candidates, state.loaded = s.graph.Candidates(c), true
		if len(state.candidates) > 0 {
			s.vars = grown(s.vars, int(slices.Max(state.candidates)))
		}
	}
	return state.candidates
}

// grown extends table with zero values until index is in it.
func grown[T any](table []T, index int) []T {
	if index < len(table) {
		return table
	}
	return append(table, make([]T, index+1-len(table))...)
}

func (s *Solver) exclusive(a, b Var) bool {
	return a != b && (s.vars[a].Class == 0 || s.vars[a].Class != s.vars[b].Class)
}

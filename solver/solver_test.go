package solver

import (
	"context"
	"errors"
	"fmt"
	"math/bits"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"go.uber.org/goleak"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// table is a Graph that is written out in full.
type table struct {
	nodes   []Node
	choices [][]Var
	groups  int
}

func (t *table) Node(v Var) Node           { return t.nodes[v] }
func (t *table) Candidates(c Choice) []Var { return t.choices[c] }

func (t *table) addChoice(candidates ...Var) Choice {
	t.choices = append(t.choices, candidates)
	return Choice(len(t.choices) - 1)
}

func randomProblem(rng *rand.Rand) (*table, Problem) {
	t := &table{nodes: make([]Node, 6+rng.IntN(7)), groups: 3 + rng.IntN(4)}
	newChoice := func() Choice {
		var candidates []Var
		for _, v := range rng.Perm(len(t.nodes))[:min(rng.IntN(24), 1+rng.IntN(4))] {
			candidates = append(candidates, Var(v))
		}
		return t.addChoice(candidates...)
	}
	var p Problem
	needs := 2 + rng.IntN(6)
	for range needs {
		if c := newChoice(); rng.IntN(4) == 0 {
			p.Waivable = append(p.Waivable, c)
		}
	}
	crowded := rng.IntN(8) == 0 // one group large enough for the ladder encoding
	for v := range t.nodes {
		n := &t.nodes[v]
		for _, g := range rng.Perm(t.groups)[:1+rng.IntN(2)] {
			n.Groups = append(n.Groups, Group(g))
		}
		if crowded && v > 1 {
			n.Groups = append(n.Groups, Group(t.groups))
		}
		for _, c := range rng.Perm(needs)[:rng.IntN(3)] {
			n.Needs = append(n.Needs, Choice(c))
		}
		n.Class = uint8(max(0, rng.IntN(9)-6))
	}
	t.groups++
	for range rng.IntN(2) {
		p.Required = append(p.Required, newChoice())
	}
	for range 1 + rng.IntN(4) {
		p.Optional = append(p.Optional, newChoice())
	}
	return t, p
}

// brute answers by trying every subset of the variables.
type brute struct {
	*table
	roots      []Choice
	needBinds  func(Choice) bool
	groupBinds func(Group) bool
}

func (b brute) meets(set uint, c Choice) bool {
	return slices.ContainsFunc(b.choices[c], func(v Var) bool { return set>>v&1 == 1 })
}

func (b brute) valid(set uint) bool {
	for _, root := range b.roots {
		if !b.meets(set, root) {
			return false
		}
	}
	for rest := set; rest != 0; rest &= rest - 1 {
		n := b.nodes[bits.TrailingZeros(rest)]
		for others := rest & (rest - 1); others != 0; others &= others - 1 {
			other := b.nodes[bits.TrailingZeros(others)]
			shared := slices.ContainsFunc(n.Groups, func(g Group) bool { return b.groupBinds(g) && slices.Contains(other.Groups, g) })
			if shared && (n.Class == 0 || n.Class != other.Class) {
				return false
			}
		}
		if slices.ContainsFunc(n.Needs, func(c Choice) bool { return b.needBinds(c) && !b.meets(set, c) }) {
			return false
		}
	}
	return true
}

func (b brute) feasible(with uint) bool {
	for set := range uint(1) << len(b.nodes) {
		if set&with == with && b.valid(set) {
			return true
		}
	}
	return false
}

func bruteSolve(t *table, p Problem) (want Solution, admitted brute, err error) {
	off := slices.Clone(p.Waivable)
	b := brute{t, p.Required, func(c Choice) bool { return !slices.Contains(off, c) }, func(Group) bool { return true }}
	if !b.feasible(0) {
		return want, b, ErrUnsatisfiable
	}
	for _, need := range p.Waivable {
		if off = off[1:]; !b.feasible(0) {
			off, want.Dropped = append(off, need), append(want.Dropped, need)
		}
	}
	for _, root := range p.Optional {
		if b.roots = append(slices.Clip(b.roots), root); !b.feasible(0) {
			b.roots, want.Dropped = b.roots[:len(b.roots)-1], append(want.Dropped, root)
		}
	}
	var queue []Pick
	for _, root := range b.roots {
		queue = append(queue, Pick{Choice: root, Owner: -1})
	}
	for set := uint(0); len(queue) > 0; queue = queue[1:] {
		pick := queue[0]
		if b.meets(set, pick.Choice) {
			continue
		}
		candidates := t.choices[pick.Choice]
		pick.Var = candidates[slices.IndexFunc(candidates, func(v Var) bool { return b.feasible(set | 1<<v) })]
		for _, need := range t.nodes[pick.Var].Needs {
			if b.needBinds(need) {
				queue = append(queue, Pick{Choice: need, Owner: len(want.Picks)})
			}
		}
		set, want.Picks = set|1<<pick.Var, append(want.Picks, pick)
	}
	return want, b, nil
}

// satisfiable tests the constraints of a core alone.
func satisfiable(t *table, roots []Choice, core Core) bool {
	inCore := func(c Choice) bool { return slices.Contains(core.Choices, c) }
	kept := slices.DeleteFunc(slices.Clone(roots), func(c Choice) bool { return !inCore(c) })
	return brute{t, kept, inCore, func(g Group) bool { return slices.Contains(core.Groups, g) }}.feasible(0)
}

func checkCore(t *testing.T, admitted brute, subject Choice, core Core) {
	t.Helper()
	roots := append(slices.Clip(admitted.roots), subject)
	if satisfiable(admitted.table, roots, core) {
		t.Fatalf("core %v of choice %d is satisfiable", core, subject)
	}
	for i, c := range core.Choices {
		if !admitted.needBinds(c) || !satisfiable(admitted.table, roots, Core{slices.Delete(slices.Clone(core.Choices), i, i+1), core.Groups}) {
			t.Fatalf("core %v does not need choice %d", core, c)
		}
	}
	for i, g := range core.Groups {
		if !satisfiable(admitted.table, roots, Core{core.Choices, slices.Delete(slices.Clone(core.Groups), i, i+1)}) {
			t.Fatalf("core %v does not need group %d", core, g)
		}
	}
	alone := brute{admitted.table, []Choice{subject}, admitted.needBinds, func(Group) bool { return false }}
	if alone.feasible(0) != (len(core.Groups) > 0) {
		t.Fatalf("core %v: want groups only if the subject needs them to fail", core)
	}
}

func TestAgreesWithBruteForce(t *testing.T) {
	const problems = 1000
	var s Solver
	reached, cores := 0, 0
	for seed := range uint64(problems) {
		graph, problem := randomProblem(rand.New(rand.NewPCG(seed, 1)))
		want, admitted, wantErr := bruteSolve(graph, problem)
		// Problems small enough to enumerate never exhaust the default patience.
		const satOnly = -1
		for _, patience := range []int{defaultPatience, 0, satOnly} {
			s.Reset(graph)
			s.patience, s.giniFormulas, s.SATOnly = patience, 0, patience == satOnly
			got, err := s.Solve(t.Context(), problem)
			if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" || !errors.Is(err, wantErr) {
				t.Fatalf("seed %d, patience %d: error %v, want %v (-want +got):\n%s", seed, patience, err, wantErr, diff)
			}
			if s.SATOnly && (s.giniFormulas == 0 || s.descent.epoch > 0) {
				t.Fatalf("seed %d: SATOnly made %d formulas and %d descents", seed, s.giniFormulas, s.descent.epoch)
			}
			if patience == 0 {
				reached += min(s.giniFormulas, 1)
			}
			for _, root := range problem.Optional {
				if err != nil {
					break
				}
				others := slices.DeleteFunc(slices.Clone(admitted.roots), func(c Choice) bool { return c == root })
				core, err := s.Core(t.Context(), root, others)
				if dropped := slices.Contains(want.Dropped, root); err != nil || dropped != (len(core.Choices) > 0) {
					t.Fatalf("seed %d, patience %d: Core(%d) = %v, %v", seed, patience, root, core, err)
				} else if dropped {
					checkCore(t, admitted, root, core)
					cores++
				}
			}
		}
	}
	if reached < problems/4 || cores < problems/4 {
		t.Errorf("of %d problems, only %d reached gini, and %d cores were checked", problems, reached, cores)
	}
}

// pigeons adds one root for each pigeon, with a candidate for each hole.
func (t *table) pigeons(pigeons, holes int) (roots []Choice) {
	for range pigeons {
		var candidates []Var
		for hole := range holes {
			candidates = append(candidates, Var(len(t.nodes)))
			t.nodes = append(t.nodes, Node{Groups: []Group{Group(t.groups + hole)}})
		}
		roots = append(roots, t.addChoice(candidates...))
	}
	t.groups += holes
	return roots
}

func TestGiniDecidesWhatDescentCannot(t *testing.T) {
	const holes = 7
	graph := new(table)
	roots := slices.Concat(graph.pigeons(holes+1, holes), graph.pigeons(2, 2))
	var s Solver
	s.Reset(graph)
	got, err := s.Solve(t.Context(), Problem{Optional: roots})
	if err != nil || s.giniFormulas == 0 || !slices.Equal(got.Dropped, roots[holes:holes+1]) {
		t.Fatalf("dropped %v with %d formulas and error %v, want gini to drop pigeon %d", got.Dropped, s.giniFormulas, err, holes)
	}
	for i, pick := range got.Picks {
		if want := graph.choices[pick.Choice][i%holes]; pick.Var != want {
			t.Errorf("pick %d is %d, want the first free hole, %d", i, pick.Var, want)
		}
	}
	core, err := s.Core(t.Context(), roots[holes], slices.Concat(roots[:holes], roots[holes+1:]))
	if err != nil || !slices.Equal(core.Choices, roots[:holes+1]) || len(core.Groups) != holes {
		t.Errorf("Core = %v, %v; want just the crowded pigeons and their holes", core, err)
	}
}

func TestMaxStepsLeavesAProblemUndecided(t *testing.T) {
	graph := new(table)
	easy, hard := graph.pigeons(20, 20), graph.pigeons(12, 11)
	for _, c := range []struct {
		roots []Choice
		steps int
		want  error
	}{{easy, 1000, nil}, {easy, 100, ErrUndecided}, {hard, 1 << 30, ErrUndecided}} {
		s := Solver{MaxSteps: c.steps}
		s.Reset(graph)
		if _, err := s.Solve(t.Context(), Problem{Optional: c.roots}); !errors.Is(err, c.want) || s.giniFormulas > 0 {
			t.Errorf("%d roots in %d steps: got %v with %d formulas, want %v", len(c.roots), c.steps, err, s.giniFormulas, c.want)
		}
	}
}

func TestShrinkingIsBounded(t *testing.T) {
	// Random three-literal clauses over 50 variables, past the point where they can all hold.
	const variables, clauses = 50, 260
	rng, graph := rand.New(rand.NewPCG(1, 1)), new(table)
	for v := range 2 * variables {
		graph.nodes = append(graph.nodes, Node{Groups: []Group{Group(v / 2)}})
	}
	var all Node
	for range clauses {
		var literals []Var
		for _, v := range rng.Perm(variables)[:3] {
			literals = append(literals, Var(2*v+rng.IntN(2)))
		}
		all.Needs = append(all.Needs, graph.addChoice(literals...))
	}
	graph.nodes = append(graph.nodes, all)
	subject := graph.addChoice(2 * variables)
	var s Solver
	s.Reset(graph)
	core, err := s.Core(t.Context(), subject, nil)
	if err != nil || s.giniFormulas == 0 || s.giniFormulas > 1+mostSearches/hardSearch {
		t.Fatalf("Core made %d formulas, with error %v", s.giniFormulas, err)
	}
	if found := s.search(t.Context(), query{roots: []Choice{subject}, scope: scope{only: &core}}); found.answer != unmet || len(core.Choices) > clauses {
		t.Errorf("the %d choices of the core do not refute the subject", len(core.Choices))
	}
}

// cancelOnceSolving ends when gini's search has been polled a few times.
type cancelOnceSolving struct {
	context.Context
	solver *Solver
	polls  int
	cancel context.CancelFunc
}

func (c *cancelOnceSolving) Err() error {
	if c.polls += c.solver.giniFormulas; c.polls > 200 {
		c.cancel()
	}
	return c.Context.Err()
}

func TestCancellationStopsGini(t *testing.T) {
	graph := new(table)
	roots := graph.pigeons(30, 29) // far beyond any SAT solver
	var s Solver
	s.Reset(graph)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	_, err := s.Solve(&cancelOnceSolving{Context: ctx, solver: &s, cancel: cancel}, Problem{Required: roots})
	if !errors.Is(err, context.Canceled) {
		t.Fatalf("Solve returned %v, want context.Canceled", err)
	}
	if got, err := s.Solve(t.Context(), Problem{Required: roots[1:]}); err != nil || len(got.Picks) != 29 {
		t.Errorf("after a cancellation, Solve made %d picks with error %v", len(got.Picks), err)
	}
}

func Example() {
	// Variables 0 and 1 are versions of an application; 2 and 3, of a library.
	const application, library = Group(0), Group(1)
	graph := new(table)
	wantsApplication, wantsOldLibrary := graph.addChoice(0, 1), graph.addChoice(3)
	needsNewLibrary := graph.addChoice(2)
	graph.nodes = []Node{
		{Groups: []Group{application}, Needs: []Choice{needsNewLibrary}},
		{Groups: []Group{application}},
		{Groups: []Group{library}},
		{Groups: []Group{library}},
	}

	var s Solver
	s.Reset(graph)
	solution, err := s.Solve(context.Background(), Problem{Required: []Choice{wantsApplication, wantsOldLibrary}})
	for _, pick := range solution.Picks {
		fmt.Println("selected", pick.Var)
	}
	fmt.Println(err)
	// Output:
	// selected 1
	// selected 3
	// <nil>
}

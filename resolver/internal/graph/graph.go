// Package graph is the second phase. It numbers a namespace's bundles,
// requirements, packages and APIs for the solver, as far as they are asked for.
package graph

import (
	"context"
	"slices"
	"sync"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/resolver/internal/intake"
	"github.com/bulkhead/bulkhead/resolver/internal/lookup"
	"github.com/bulkhead/bulkhead/solver"
)

// Graph is the lazy graph of one namespace or part. Install i is variable i.
type Graph struct {
	*intake.Namespace
	// Roots and Installed are in step with Subscriptions and Installs.
	Roots     []Root
	Installed []Installed
	// Starts are the roots that have an unlisted start.
	Starts []*Root
	// Solver is working memory, for whoever solves the graph.
	Solver solver.Solver

	// The solver asks for candidates without a context, and cannot be given an error.
	rules context.Context
	err   error
	// lookedAt counts the bundles that searches have gone through.
	lookedAt int

	nodes   []Node         // by solver.Var
	choices []Choice       // by solver.Choice
	claims  []intake.Claim // by solver.Group
	renames map[solver.Var][]solver.Group

	// These two are filled on first use.
	present      map[string]bool // the packages installed or subscribed to
	installIndex *lookup.Index

	// varOf holds, by catalog and Bundle.Index, a guess that is checked against
	// nodes, so it never needs clearing.
	varOf          [][]solver.Var
	choiceOf       map[requirementIn]solver.Choice
	groupOfPackage map[string]solver.Group
	groupOfAPI     map[catalog.API]solver.Group
	lastGrouped    grouped

	vars    arena[solver.Var]
	groups  arena[solver.Group]
	needs   arena[solver.Choice]
	bundles []*catalog.Bundle
}

// NoVar stands for no bundle.
const NoVar solver.Var = -1

// Node is an installed bundle, a catalog's bundle, or a wildcard, which has no Bundle.
type Node struct {
	Bundle *catalog.Bundle
	// Catalog is nil for an installed bundle.
	Catalog    *intake.Catalog
	Ineligible error
	standsFor  *catalog.Requirement // if it is a wildcard
}

// Choice is a requirement, or else a root.
type Choice struct {
	Requirement *catalog.Requirement
	// Root is the subscription whose root it is, if any.
	Root *Root
	// Install is the installed requirer, or the unowned bundle whose root it is.
	Install *Installed
	// Only, if set, is all that a root may take.
	Only []solver.Var

	home      *intake.Catalog // where the requirer comes from
	searched  bool
	providers Providers
}

type requirementIn struct {
	requirement *catalog.Requirement
	home        *intake.Catalog
}

// Only memory is recycled, never an answer.
var pool = sync.Pool{New: func() any {
	return &Graph{choiceOf: map[requirementIn]solver.Choice{}, groupOfPackage: map[string]solver.Group{}, groupOfAPI: map[catalog.API]solver.Group{}}
}}

// Open returns the graph's roots. Whatever runs a CEL rule, scans a catalog or looks at
// very many bundles, now or later, does so under the context rules. The caller
// checks Err, and calls Release.
func Open(rules context.Context, ns *intake.Namespace, still Still) *Graph {
	g := pool.Get().(*Graph)
	g.Namespace, g.rules = ns, rules
	g.addInstalls(still)
	g.addRoots(still)
	return g
}

// Err returns the error of the context given to Open, if it cut anything short.
// The graph then lacks candidates, and proves nothing more.
func (g *Graph) Err() error { return g.err }

func (g *Graph) stop(err error) {
	if g.err == nil {
		g.err = err
	}
}

// Release ends the use of g, and of all slices that came from it.
func (g *Graph) Release() {
	const mostKept = 512 // clearing a larger map would slow small requests
	if len(g.claims) > mostKept || len(g.choiceOf) > mostKept {
		return
	}
	g.Solver.Reset(nil)
	clear(g.choiceOf)
	clear(g.groupOfPackage)
	clear(g.groupOfAPI)
	// Whatever is not named here is zero for the next user.
	*g = Graph{
		Solver: g.Solver, varOf: g.varOf, choiceOf: g.choiceOf, groupOfPackage: g.groupOfPackage, groupOfAPI: g.groupOfAPI,
		Roots: emptied(g.Roots), Installed: emptied(g.Installed), nodes: emptied(g.nodes), choices: emptied(g.choices),
		claims: emptied(g.claims), vars: g.vars[:0], groups: g.groups[:0], needs: g.needs[:0], bundles: emptied(g.bundles),
	}
	pool.Put(g)
}

// emptied keeps a slice's memory, but not what it points to.
func emptied[T any](s []T) []T {
	clear(s)
	return s[:0]
}

// arena hands out slices of one reused array.
type arena[T any] []T

func (a *arena[T]) since(start int) []T { return slices.Clip((*a)[start:]) }

func (a *arena[T]) list(items ...T) []T {
	*a = append(*a, items...)
	return a.since(len(*a) - len(items))
}

// VarCount counts the variables so far.
func (g *Graph) VarCount() int { return len(g.nodes) }

// At returns what a variable stands for.
func (g *Graph) At(v solver.Var) Node { return g.nodes[v] }

// Choice returns what a choice stands for. The caller must not change it.
func (g *Graph) Choice(c solver.Choice) *Choice { return &g.choices[c] }

// IsInstalled reports whether v is an installed bundle.
func (g *Graph) IsInstalled(v solver.Var) bool { return int(v) < len(g.Installed) }

func (g *Graph) addNode(n Node) solver.Var {
	g.nodes = append(g.nodes, n)
	return solver.Var(len(g.nodes) - 1)
}

func (g *Graph) addChoice(c Choice) solver.Choice {
	g.choices = append(g.choices, c)
	return solver.Choice(len(g.choices) - 1)
}

// variable returns that of a catalog's bundle, and whether it is new.
func (g *Graph) variable(c *intake.Catalog, b *catalog.Bundle) (v solver.Var, added bool) {
	if missing := c.Index + 1 - len(g.varOf); missing > 0 {
		g.varOf = append(g.varOf, make([][]solver.Var, missing)...)
	}
	if missing := b.Index() + 1 - len(g.varOf[c.Index]); missing > 0 {
		g.varOf[c.Index] = append(g.varOf[c.Index], make([]solver.Var, missing)...)
	}
	guess := &g.varOf[c.Index][b.Index()]
	if int(*guess) < len(g.nodes) && g.nodes[*guess].Bundle == b && g.nodes[*guess].Catalog == c {
		return *guess, false
	}
	*guess = g.addNode(Node{Bundle: b, Catalog: c})
	return *guess, true
}

// Needs returns the requirements of v. Equal ones of one package's bundles share a choice.
func (g *Graph) Needs(v solver.Var) []solver.Choice {
	n := g.nodes[v]
	if g.IsInstalled(v) {
		return g.Installed[v].Needs
	}
	if n.Bundle == nil {
		return nil
	}
	start := len(g.needs)
	for _, requirement := range n.Bundle.Requirements() {
		if g.metOutside(requirement) {
			continue
		}
		key := requirementIn{requirement, n.Catalog}
		c, ok := g.choiceOf[key]
		if !ok {
			c = g.addChoice(Choice{Requirement: requirement, home: n.Catalog})
			g.choiceOf[key] = c
		}
		g.needs = append(g.needs, c)
	}
	return g.needs.since(start)
}

func (g *Graph) metOutside(requirement *catalog.Requirement) bool {
	return slices.ContainsFunc(g.ProvidedAPIs, requirement.MetByAPI)
}

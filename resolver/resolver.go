// Package resolver decides which operator bundles a namespace should have.
//
// [Resolve] is a pure function: it does no I/O, reads no clock, and gives equal
// results for equal requests. A failed catalog, a bad subscription or a broken
// installed bundle affects only what depends on it. [Explain] and [UpgradePath]
// do the work that a controller does not need on every event.
//
// All functions are safe for concurrent use.
package resolver

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/solver"
)

// ErrInvalidRequest is wrapped by the error for a request that is malformed, as
// opposed to one that describes a faulty namespace.
var ErrInvalidRequest = errors.New("invalid request")

// Resolve answers a request. It returns an error only if ctx ends or the
// request is malformed; everything else is in the result.
func Resolve(ctx context.Context, request Request) (*Result, error) {
	r, err := solve(ctx, request)
	if err != nil {
		return nil, err
	}
	defer r.release()
	return r.result()
}

// resolution is the working state of one request.
type resolution struct {
	Request
	ctx context.Context

	views    []*catalog.View // by ID
	ranked   []int           // indexes of views, best first; filled on first use
	installs []install       // by name; install i is variable i
	subs     []subscription  // in queue order

	graph
	solver   solver.Solver
	problem  solver.Problem
	solution solver.Solution
	outage   outage
}

// scratch recycles memory between calls, and nothing else.
var scratch = sync.Pool{New: func() any { return &resolution{graph: graph{choiceOf: map[requirementIn]solver.Choice{}}} }}

// solve chooses the bundles. The caller releases the resolution.
func solve(ctx context.Context, request Request) (*resolution, error) {
	r := scratch.Get().(*resolution)
	r.Request, r.ctx = request, ctx
	if err := cmp.Or(r.readCatalogs(), r.readInstalled(), r.readSubscriptions()); err != nil {
		r.release()
		return nil, fmt.Errorf("%w: %w", ErrInvalidRequest, err)
	}
	r.assignInstalls()
	r.listCandidates()
	if err := r.choose(); err != nil {
		r.release()
		return nil, err
	}
	return r, nil
}

func (r *resolution) release() {
	r.Request, r.ctx, r.outage, r.ranked = Request{}, nil, outage{}, r.ranked[:0]
	r.views, r.installs, r.subs = emptied(r.views), emptied(r.installs), emptied(r.subs)
	r.solution = solver.Solution{}
	r.reset()
	scratch.Put(r)
}

// emptied keeps a slice's memory, but not what it points to.
func emptied[T any](s []T) []T {
	clear(s)
	return s[:0]
}

func (r *resolution) readCatalogs() error {
	if r.OnOutage != "" && r.OnOutage != OutageOmit && r.OnOutage != OutageHold {
		return fmt.Errorf("unknown outage policy %q", r.OnOutage)
	}
	for i := range r.Catalogs {
		r.views = append(r.views, &r.Catalogs[i])
	}
	slices.SortFunc(r.views, func(a, b *catalog.View) int { return a.ID.Compare(b.ID) })
	for i, view := range r.views {
		if i > 0 && view.ID == r.views[i-1].ID {
			return fmt.Errorf("catalog %q is listed twice", view.ID)
		}
		if view.Snapshot == nil && view.Err == nil {
			return fmt.Errorf("catalog %q has neither a snapshot nor an error", view.ID)
		}
	}
	return nil
}

// noView stands for the catalog of an installed bundle, or one that is not visible.
const noView = -1

func (r *resolution) findView(id catalog.ID) int {
	if i, found := slices.BinarySearchFunc(r.views, id, func(v *catalog.View, id catalog.ID) int { return v.ID.Compare(id) }); found {
		return i
	}
	return noView
}

// rankedViews orders the catalogs by priority, then the namespace's own first, then name.
func (r *resolution) rankedViews() []int {
	if len(r.ranked) == len(r.views) {
		return r.ranked
	}
	for i := range r.views {
		r.ranked = append(r.ranked, i)
	}
	slices.SortFunc(r.ranked, func(i, j int) int {
		a, b := r.views[i], r.views[j]
		if a.Priority != b.Priority {
			return cmp.Compare(b.Priority, a.Priority)
		}
		return cmp.Or(trueFirst(a.ID.Namespace == r.Namespace, b.ID.Namespace == r.Namespace), cmp.Compare(a.ID.Name, b.ID.Name), i-j)
	})
	return r.ranked
}

func trueFirst(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return -1
	default:
		return 1
	}
}

// pass runs admission and choice once, under the current state of the outage.
func (r *resolution) pass() (err error) {
	p := &r.problem
	p.Required, p.Waivable, p.Optional = p.Required[:0], p.Waivable[:0], p.Optional[:0]
	for i := range r.installs {
		in := &r.installs[i]
		if !in.owned {
			p.Required = append(p.Required, in.root)
		}
		p.Waivable = r.appendBinding(p.Waivable, in.needs)
	}
	for i := range r.subs {
		if s := &r.subs[i]; s.install != nil {
			p.Required = append(p.Required, s.root)
		} else if r.mayMove(s) {
			p.Optional = append(p.Optional, s.root)
		}
	}
	for _, pick := range r.solution.Picks {
		r.nodes[pick.Var].picked = false
	}
	r.solver.Reset(r)
	// A search for providers that ctx cut short looks like one that found none.
	if r.solution, err = r.solver.Solve(r.ctx, *p); cmp.Or(r.ctx.Err(), err) != nil {
		r.solution = solver.Solution{}
		return cmp.Or(r.ctx.Err(), err)
	}
	for _, pick := range r.solution.Picks {
		r.nodes[pick.Var].picked = true
	}
	for i := range r.subs {
		r.settle(&r.subs[i])
	}
	return nil
}

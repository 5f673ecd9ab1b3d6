// Package parts runs the phases from graph to diagnosis so that cost is contained.
//
// Most namespaces are decided whole, in a quick try: one that counts its steps, and
// needs neither gini nor a CEL rule. Otherwise each install with its owners, and
// each other subscription, is tried alone, and parts are joined and tried again for
// as long as one has reached something of another's. When none has, their answers
// add up to the whole one: what was refused alone is refused together, and what
// was chosen alone neither clashes with another part's choice nor is met by it.
//
// Only a part that a quick try cannot decide looks at the clock. Such parts share the time left.
package parts

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/resolver/internal/cause"
	"github.com/bulkhead/bulkhead/resolver/internal/diagnose"
	"github.com/bulkhead/bulkhead/resolver/internal/graph"
	"github.com/bulkhead/bulkhead/resolver/internal/intake"
)

// Options say how to resolve.
type Options struct {
	// Deadline, unless zero, is when the budget runs out.
	Deadline time.Time
	SATOnly  bool
	// Explain, unless nil, accepts the subscriptions that are to be explained.
	Explain func(name string) bool
	// Apart asks for the smallest parts, even if the whole is easy.
	Apart bool
	// Beside, unless nil, has the rest of the namespace, for Resolution.Touched.
	Beside *Map
	// Still is what an earlier resolution ran out of time for, and is not to be tried again.
	Still graph.Still
}

// Resolution is the answer for a namespace.
type Resolution struct {
	cause.Report
	*intake.Namespace
	// Parts are independent of one another.
	Parts []*Part
	// Touched are the parts of Options.Beside that it reached.
	Touched []*Part
	// Still is what stands still. It must not be modified.
	Still graph.Still
}

// Part is some of a namespace, with its answer once it has one.
type Part struct {
	*intake.Namespace
	diagnose.Diagnosis

	decided bool
	tried   bool                // quickly
	costly  bool                // a quick try was not enough for it, or for something in it
	granted time.Duration       // the longest that it was allowed, and ran out of
	claims  []intake.Claim      // what its last try reached
	touched []*Part             // of Options.Beside
	met     []*intake.Namespace // the units with bundles that meet its requirements
}

// Resolve decides every part that it can by the deadline, and has the others
// stand still. It fails only if ctx ends.
func Resolve(ctx context.Context, ns *intake.Namespace, options Options) (*Resolution, error) {
	r := &run{Options: options}
	whole := &Part{Namespace: ns}
	if !options.Apart && len(options.Still.CSVs) == 0 {
		r.tryQuickly(ctx, whole)
	}
	parts := []*Part{whole}
	if !whole.Complete {
		parts = r.resolveApart(ctx, whole)
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	resolution := assemble(ns, parts)
	resolution.Still = r.Still
	return resolution, nil
}

// run is the state of one call of Resolve.
type run struct {
	Options
	units *units // nil while the namespace is tried whole
	// costlyAlone has, by rank, the members of units that a quick try did not decide.
	costlyAlone map[int]bool
}

// resolveApart returns parts that are all decided, unless ctx ends.
func (r *run) resolveApart(ctx context.Context, whole *Part) (parts []*Part) {
	r.units = newUnits(whole.Namespace)
	for _, unit := range r.units.all {
		parts = append(parts, &Part{Namespace: unit})
	}
	if len(parts) == 1 {
		parts[0] = whole
	}
	r.Still, r.costlyAlone = r.Still.Clone(), map[int]bool{}
	r.protectProviders(ended, parts, parts)
	r.tryUntried(ctx, parts)
	for _, p := range parts {
		for _, m := range membersOf(p) {
			r.costlyAlone[m.rank()] = p.costly
		}
	}
	for ctx.Err() == nil {
		r.tryUntried(ctx, parts)
		if joined := join(parts); len(joined) < len(parts) {
			parts = joined
			continue
		}
		if !r.spend(ctx, parts) {
			break
		}
	}
	return parts
}

func (r *run) tryUntried(ctx context.Context, parts []*Part) {
	for _, p := range parts {
		if !p.tried && !p.costly {
			r.tryQuickly(ctx, p)
		}
	}
}

// assemble puts the parts' reports together, in the order that the whole would have.
func assemble(ns *intake.Namespace, parts []*Part) *Resolution {
	r := &Resolution{Namespace: ns, Parts: parts}
	if len(parts) == 1 {
		r.Report, r.Touched = parts[0].Report, parts[0].touched
	} else {
		for _, p := range parts {
			r.Verdicts, r.Changes = append(r.Verdicts, p.Verdicts...), append(r.Changes, p.Changes...)
			r.Kept, r.Problems = append(r.Kept, p.Kept...), append(r.Problems, p.Problems...)
			r.Culprits, r.Touched = append(r.Culprits, p.Culprits...), append(r.Touched, p.touched...)
		}
		slices.SortFunc(r.Verdicts, func(a, b cause.Verdict) int { return a.Rank - b.Rank })
		slices.SortStableFunc(r.Changes, func(a, b cause.Change) int { return cmp.Or(a.Depth-b.Depth, a.Rank-b.Rank) })
		slices.SortFunc(r.Kept, func(a, b *catalog.Bundle) int { return cmp.Compare(a.Name(), b.Name()) })
	}
	r.Culprits = distinctCatalogs(r.Culprits)
	slices.SortStableFunc(r.Problems, compareProblems)
	return r
}

// distinctCatalogs sorts catalogs of one setting by ID, and drops repeats.
func distinctCatalogs(catalogs []*intake.Catalog) []*intake.Catalog {
	slices.SortFunc(catalogs, func(a, b *intake.Catalog) int { return a.Index - b.Index })
	return slices.Compact(catalogs)
}

func compareProblems(a, b cause.Problem) int {
	if a.Kind != b.Kind {
		return cmp.Compare(a.Kind, b.Kind)
	}
	if a.Installs == nil {
		return cmp.Compare(a.Requirement.String(), b.Requirement.String())
	}
	return a.Installs[len(a.Installs)-1].Rank - b.Installs[len(b.Installs)-1].Rank
}

package cli

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/internal/slice"
	"github.com/bulkhead/bulkhead/resolver"
	"github.com/bulkhead/bulkhead/resolver/cluster"
	"github.com/bulkhead/bulkhead/resolver/finding"
)

// answer is all that the formats of check and resolve draw on.
type answer struct {
	*state
	resolved []resolved
	now      time.Time

	// The rest is only in an answer of check.
	allFindings []finding.Finding
	findings    map[subject][]finding.Finding
	effect      *effect // under --install
}

// resolved is the answer for one namespace.
type resolved struct {
	*resolver.Result
	request      resolver.Request
	explanations []*resolver.Explanation // one for each verdict
	path         *resolver.Path          // if asked for
}

func (s *state) answer(ctx context.Context, now time.Time, withPath bool) (*answer, error) {
	a, views := &answer{state: s, now: now}, viewsOf(s.catalogs)
	for _, namespace := range s.namespaces() {
		ns, err := resolveNamespace(ctx, s.request(namespace, views), withPath)
		if err != nil {
			return nil, fmt.Errorf("namespace %s: %w", namespace, err)
		}
		a.resolved = append(a.resolved, ns)
	}
	return a, nil
}

// resolveNamespace answers again while it learns more of the bundles that remedies and later steps name.
func resolveNamespace(ctx context.Context, request resolver.Request, withPath bool) (resolved, error) {
	if len(request.Rules) == 0 { // only rules read what a server leaves out of its list
		return explain(ctx, request, withPath)
	}
	for {
		described, err := cluster.Resolve(ctx, request)
		if err != nil {
			return resolved{}, err
		}
		ns, err := explain(ctx, described.Request, withPath)
		if err != nil || !ns.describeProspects(ctx) {
			return ns, err
		}
	}
}

func explain(ctx context.Context, request resolver.Request, withPath bool) (ns resolved, err error) {
	ns.request = request
	ns.Result, ns.explanations, err = resolver.ExplainAll(ctx, request)
	if err == nil && withPath {
		ns.path, err = resolver.UpgradePath(ctx, request)
	}
	return ns, err
}

// describeProspects reports whether it learned anything.
func (ns resolved) describeProspects(ctx context.Context) (learned bool) {
	var prospects []*catalog.Bundle
	for _, e := range ns.explanations {
		prospects = append(prospects, slice.Map(e.Remedies, func(r resolver.Remedy) *catalog.Bundle { return r.Bundle })...)
	}
	if ns.path != nil {
		prospects = append(prospects, slice.Map(slices.Concat(ns.path.Steps...), func(c resolver.Change) *catalog.Bundle { return c.Bundle })...)
	}
	const patience = 30 * time.Second
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	for _, view := range ns.request.Catalogs {
		if view.Usable() {
			more, _ := view.Snapshot.Describe(ctx, prospects...) // the verdicts stand without it
			learned = learned || more
		}
	}
	return learned
}

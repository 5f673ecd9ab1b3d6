package cli

import (
	"context"
	"fmt"
	"time"

	"github.com/bulkhead/bulkhead/resolver"
)

// answer is all that the formats of check and resolve draw on.
type answer struct {
	*state
	resolved []resolved
	now      time.Time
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

func resolveNamespace(ctx context.Context, request resolver.Request, withPath bool) (ns resolved, err error) {
	ns.request = request
	ns.Result, ns.explanations, err = resolver.ExplainAll(ctx, request)
	if err == nil && withPath {
		ns.path, err = resolver.UpgradePath(ctx, request)
	}
	return ns, err
}

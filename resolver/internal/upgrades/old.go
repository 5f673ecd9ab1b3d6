package upgrades

import (
	"context"
	"slices"
	"time"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/resolver"
)

// DescribeTimeout bounds the wait for a few bundles' metadata, from a server that may have hung since it was read.
const DescribeTimeout = 15 * time.Second

// Undecided reports whether the budget ran out for any part of a namespace. Any further work on it could be as costly.
func Undecided(result *resolver.Result) bool {
	return slices.ContainsFunc(result.Subscriptions, func(v resolver.Verdict) bool { return v.Reason == resolver.ReasonUndecided }) ||
		slices.ContainsFunc(result.Problems, func(p resolver.Problem) bool { return p.Reason == resolver.ReasonUndecided })
}

// Describe has each catalog describe its bundles among the steps, and reports whether any had more to say.
func Describe(ctx context.Context, catalogs []catalog.View, steps [][]resolver.Change) (learned bool, failures []*resolver.CatalogError) {
	var bundles []*catalog.Bundle
	for _, step := range steps {
		for _, change := range step {
			bundles = append(bundles, change.Bundle)
		}
	}
	for _, view := range catalogs {
		if !view.Usable() {
			continue
		}
		more, err := view.Snapshot.Describe(ctx, bundles...)
		if err != nil {
			failures = append(failures, &resolver.CatalogError{Catalog: view.ID, Reason: catalog.ReasonOf(err), Err: err})
		}
		learned = learned || more
	}
	return learned, failures
}

// WordUnread says that a subscription's own catalog is absent or has failed, in words
// that are the same for all its subscribers. It returns "" for any other reason.
func WordUnread(id catalog.ID, reason resolver.Reason) string {
	switch reason {
	case resolver.ReasonCatalogNotFound:
		return "catalog " + id.String() + " was not found"
	case resolver.ReasonCatalogUnavailable:
		return "catalog " + id.String() + " could not be read"
	}
	return ""
}

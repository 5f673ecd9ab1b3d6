// Package steps holds what the analyses that follow upgrade paths have in common.
package steps

import (
	"context"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/resolver"
)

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

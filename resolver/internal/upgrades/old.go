package upgrades

import (
	"context"
	"time"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/resolver"
)

// DescribeTimeout bounds the wait for a few bundles' metadata, from a server that may have hung since it was read.
const DescribeTimeout = 15 * time.Second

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

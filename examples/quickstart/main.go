// Quickstart resolves two subscriptions while one of their two catalogs is down.
package main

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"log"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/catalog/fbc"
	"github.com/bulkhead/bulkhead/resolver"
)

//go:embed demo
var demo embed.FS

func main() {
	ctx := context.Background()
	community := catalog.ID{Namespace: "olm", Name: "community"}
	vendor := catalog.ID{Namespace: "olm", Name: "vendor"}

	// A catalog is a snapshot or an error. Neither stops the resolution.
	snapshot, err := fbc.Source{FS: demo}.Snapshot(ctx)
	result, err := resolver.Resolve(ctx, resolver.Request{
		Namespace: "shop",
		Catalogs: []catalog.View{
			{ID: community, Snapshot: snapshot, Err: err},
			{ID: vendor, Priority: 10, Err: errors.New("connection refused")},
		},
		Subscriptions: []resolver.Subscription{
			{Name: "billing", Catalog: community, Package: "ledger", Channel: "stable"},
			{Name: "monitoring", Catalog: vendor, Package: "gauge"},
		},
	})
	if err != nil {
		log.Fatal(err)
	}

	for _, failure := range result.CatalogErrors {
		fmt.Printf("%s is down (%s)\n", failure.Catalog, failure.Reason)
	}
	for _, verdict := range result.Subscriptions {
		fmt.Printf("%s: %s\n", verdict.Subscription, verdict.Message)
	}
	for _, change := range result.Changes {
		fmt.Print("+ ", change.Bundle.Name())
		if change.RequiredBy != nil {
			fmt.Printf(", because %s requires %s", change.RequiredBy.Name(), change.Requirement)
		}
		fmt.Println()
	}
}

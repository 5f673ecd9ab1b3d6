package cache_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"time"

	"github.com/bulkhead/bulkhead/cache"
	"github.com/bulkhead/bulkhead/catalog"
)

func printHealth(ctx context.Context, source catalog.Source) error {
	catalogs := cache.New(cache.Options{Timeout: time.Minute})
	defer catalogs.Close()
	catalogs.Set(cache.Declaration{
		ID:           catalog.ID{Namespace: "olm", Name: "community"},
		UID:          "4f1c",
		Location:     "community.olm.svc:50051",
		Source:       source,
		PollInterval: 15 * time.Minute,
	})
	if err := catalogs.WaitFor(ctx, "shop", "olm"); err != nil {
		return err
	}
	for _, view := range catalogs.Views("shop", "olm") {
		health, _ := catalogs.Health(view.ID)
		fmt.Println(view.ID, health.State)
	}
	return nil
}

func Example() {
	if err := printHealth(context.Background(), serving("cart")); err != nil {
		log.Panic(err)
	}
	// Output: olm/community Ready
}

func ExampleCache_Subscribe() {
	catalogs := cache.New(cache.Options{})
	defer catalogs.Close()
	changes := catalogs.Subscribe(context.Background())

	catalogs.Set(cache.Declaration{
		ID: catalog.ID{Namespace: "olm", Name: "partner"},
		Source: catalog.SourceFunc(func(context.Context) (*catalog.Snapshot, error) {
			return nil, errors.New("connection refused")
		}),
	})
	for ids := range changes {
		for _, id := range ids {
			if health, _ := catalogs.Health(id); health.Reason != catalog.ReasonLoading {
				fmt.Println(id, health.State, health.Reason, health.Message)
				return
			}
		}
	}
	// Output: olm/partner Failed Unreachable connection refused
}

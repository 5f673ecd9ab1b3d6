package mirror_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/catalog/fbc"
	"github.com/bulkhead/bulkhead/resolver"
	"github.com/bulkhead/bulkhead/resolver/mirror"
)

func Example() {
	ctx, id := context.Background(), catalog.ID{Namespace: "olm", Name: "main"}
	snapshot, err := fbc.Source{FS: os.DirFS("../../testdata/upgrade"), Root: "v4.20.yaml"}.Snapshot(ctx)
	request := resolver.Request{
		Namespace:     "hub",
		Catalogs:      []catalog.View{{ID: id, Snapshot: snapshot, Err: err}},
		Subscriptions: []resolver.Subscription{{Name: "hub", Catalog: id, Package: "hub"}},
	}
	set, err := mirror.Plan(ctx, request)
	if err != nil || len(set.Gaps) > 0 {
		log.Fatal(err, set)
	}
	images, err := mirror.Images(ctx, set.Catalogs[0].Bundles)
	if err != nil {
		log.Fatal(err)
	}
	for _, image := range images {
		fmt.Println(image.Reference, image.Bundles)
	}
	// Output:
	// registry.example/hub-bundle:1.7.1 [hub.v1.7.1]
	// registry.example/hub:1.7.1 [hub.v1.7.1]
	// registry.example/proxy:2.0 [hub.v1.7.1]
	// registry.example/tablestore-bundle:2.3.0 [tablestore.v2.3.0]
	// registry.example/tablestore:2.3.0 [tablestore.v2.3.0]
}

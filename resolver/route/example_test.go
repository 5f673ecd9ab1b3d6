package route_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/catalog/fbc"
	"github.com/bulkhead/bulkhead/resolver"
	"github.com/bulkhead/bulkhead/resolver/route"
)

func Example() {
	ctx, id := context.Background(), catalog.ID{Namespace: "olm", Name: "main"}
	var versions []route.Version
	for _, name := range []string{"4.18", "4.19", "4.20"} {
		snapshot, err := fbc.Source{FS: os.DirFS("../../testdata/upgrade"), Root: "v" + name + ".yaml"}.Snapshot(ctx)
		versions = append(versions, route.Version{Name: name, Catalogs: []catalog.View{{ID: id, Snapshot: snapshot, Err: err}}})
	}
	request := resolver.Request{
		Namespace:     "hub",
		Catalogs:      versions[0].Catalogs,
		Subscriptions: []resolver.Subscription{{Name: "hub", Catalog: id, Package: "hub", Channel: "release-1.5"}},
	}
	routes, err := route.Plan(ctx, versions, []route.Namespace{{Request: request}})
	if err != nil {
		log.Fatal(err)
	}
	for _, stage := range routes[0].Stages {
		for _, s := range stage.Switches {
			fmt.Printf("on %s, switch to %s: %s\n", stage.Version, s.Channel.Name(), s.Why)
		}
	}
	// Output:
	// on 4.18, switch to release-1.6: hub 1.5.0 blocks the upgrade to 4.19: its olm.maxOpenShiftVersion is 4.18
	// on 4.19, switch to release-1.7: 4.20's catalog has no channel release-1.6
}

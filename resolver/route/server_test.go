package route_test

import (
	"os"
	"slices"
	"testing"
	"testing/fstest"
	"time"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/catalog/registry"
	"github.com/bulkhead/bulkhead/internal/test/registrytest"
	"github.com/bulkhead/bulkhead/internal/test/trains"
	"github.com/bulkhead/bulkhead/resolver/route"
)

func TestAServerWhoseGetBundleHangsIsAskedOnceAndMakesRoutesProvisional(t *testing.T) {
	content, err := os.ReadFile("../../testdata/upgrade/v4.18.yaml")
	if err != nil {
		t.Fatal(err)
	}
	hang, asked := registrytest.HangingGetBundle()
	server := registrytest.Serve(t, fstest.MapFS{"catalog.yaml": {Data: content}}, hang)
	snapshot, err := registry.Source{Address: server.Address, FetchTimeout: 100 * time.Millisecond}.Snapshot(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	versions := []route.Version{{Name: "4.18", Catalogs: []catalog.View{{ID: trains.ID(), Snapshot: snapshot}}}, {Name: "4.19"}}
	request := following(versions, channel{pkg: "hub", name: "release-1.5", version: "1.5.0", properties: maxOpenShift("4.18")})
	routes, err := route.Plan(t.Context(), versions, slices.Repeat([]route.Namespace{{Request: request}}, 3))
	if err != nil || asked.Load() > 1 {
		t.Fatalf("the server was asked %d times, with the error %v", asked.Load(), err)
	}
	for _, r := range routes {
		if check(t, r, "4.18: hub to release-1.6"); !slices.Equal(r.Provisional, []catalog.ID{trains.ID()}) {
			t.Errorf("provisional on %v", r.Provisional)
		}
	}
}

package mirror_test

import (
	"testing"
	"testing/fstest"
	"time"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/catalog/registry"
	"github.com/bulkhead/bulkhead/internal/test/registrytest"
	"github.com/bulkhead/bulkhead/internal/test/trains"
	"github.com/bulkhead/bulkhead/resolver"
	"github.com/bulkhead/bulkhead/resolver/mirror"
)

func TestAServerWhoseGetBundleHangsGivesAnErrorAndNoShorterList(t *testing.T) {
	hang, _ := registrytest.HangingGetBundle()
	server := registrytest.Serve(t, fstest.MapFS{"catalog.yaml": {Data: []byte(declare("a", ladder, 3, ""))}}, hang)
	snapshot, err := registry.Source{Address: server.Address, FetchTimeout: 100 * time.Millisecond}.Snapshot(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	set, err := mirror.Plan(t.Context(), resolver.Request{
		Catalogs:      []catalog.View{{ID: trains.ID(), Snapshot: snapshot}},
		Subscriptions: []resolver.Subscription{{Name: "a", Catalog: trains.ID(), Package: "a"}},
	})
	if err != nil {
		t.Fatal(err)
	}
	if images, err := mirror.Images(t.Context(), set.Catalogs[0].Bundles); catalog.ReasonOf(err) != catalog.ReasonTimeout || images != nil {
		t.Errorf("got %v, with the error %v", images, err)
	}
}

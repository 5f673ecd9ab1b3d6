package cluster

import (
	"strings"
	"testing"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/catalog/registry"
	"github.com/bulkhead/bulkhead/internal/test/clustertest"
	"github.com/bulkhead/bulkhead/internal/test/sourcetest"
	"github.com/bulkhead/bulkhead/resolver"
)

// servedRequest subscribes to cart, of which only versions 1 and 2 suit the request's one rule.
func servedRequest(t *testing.T) (resolver.Request, *clustertest.Registry) {
	content := clustertest.Package("cart", 4)
	for _, version := range []string{"version: 3.0.0}}", "version: 4.0.0}}"} {
		content = strings.Replace(content, version, version+", {type: olm.csv.metadata, value: {minKubeVersion: 1.999.0}}", 1)
	}
	server := (&clustertest.Site{T: t}).Serve(content)
	rule, err := resolver.MinKubeVersion("1.34.0")
	if err != nil {
		t.Fatal(err)
	}
	id := catalog.ID{Namespace: "olm", Name: "shop"}
	return resolver.Request{
		Catalogs:      []catalog.View{{ID: id, Snapshot: sourcetest.Read(t, registry.Source{Address: server.Address})}},
		Subscriptions: []resolver.Subscription{{Name: "cart", Catalog: id, Package: "cart"}},
		Rules:         []resolver.Rule{rule},
	}, server
}

func TestResolveLearnsWhatRulesNeed(t *testing.T) {
	request, _ := servedRequest(t)
	resolution, err := idleCatalogs(t).resolve(t.Context(), request)
	if err != nil || resolution.Result.Changes[0].Bundle.Name() != "cart.v2" {
		t.Errorf("got %+v and the error %v, want cart.v2", resolution.Result, err)
	}
}

func TestResolveWithAServerThatHasDied(t *testing.T) {
	request, server := servedRequest(t)
	server.Stop()
	resolution, err := idleCatalogs(t).resolve(t.Context(), request)
	if err != nil || resolution.Result.Subscriptions[0].Reason != resolver.ReasonCatalogUnavailable || resolution.Request.Catalogs[0].Usable() || !request.Catalogs[0].Usable() {
		t.Errorf("with a rule that cannot be checked, got %+v and the error %v", resolution, err)
	}
	request.Rules = nil
	resolution, err = idleCatalogs(t).resolve(t.Context(), request)
	if err != nil || resolution.Result.Subscriptions[0].Outcome != resolver.OutcomeInstall {
		t.Errorf("with no rule, got %+v and the error %v", resolution.Result, err)
	}
}

func idleCatalogs(t *testing.T) *Catalogs {
	catalogs := NewCatalogs(nil, CatalogOptions{})
	t.Cleanup(catalogs.Close)
	return catalogs
}

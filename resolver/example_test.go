package resolver_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"strings"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/catalog/fbc"
	"github.com/bulkhead/bulkhead/resolver"
)

// shopRequest subscribes to one package of the sample catalog.
func shopRequest(pkg string) resolver.Request {
	id := catalog.ID{Namespace: "olm", Name: "main"}
	snapshot, err := fbc.Source{FS: os.DirFS("../testdata/shop"), Root: "catalog.yaml"}.Snapshot(context.Background())
	return resolver.Request{
		Namespace:     "shop",
		Catalogs:      []catalog.View{{ID: id, Snapshot: snapshot, Err: err}},
		Subscriptions: []resolver.Subscription{{Name: pkg, Catalog: id, Package: pkg, Channel: "stable"}},
	}
}

func ExampleResolve() {
	result, err := resolver.Resolve(context.Background(), shopRequest("chartroom"))
	if err != nil {
		log.Fatal(err)
	}
	for _, group := range result.Groups() {
		for _, change := range group {
			fmt.Println(change.Bundle.Name(), "from", change.Catalog)
		}
	}
	// Output:
	// tablestore.v4.7.3 from olm/main
	// chartroom.v1.8.2 from olm/main
}

func ExampleResolve_outage() {
	ctx, id := context.Background(), catalog.ID{Namespace: "olm", Name: "main"}
	snapshot, err := fbc.Source{FS: os.DirFS("../testdata/shop"), Root: "catalog.yaml"}.Snapshot(ctx)
	request := resolver.Request{
		Catalogs: []catalog.View{
			{ID: id, Snapshot: snapshot, Err: err},
			{ID: catalog.ID{Namespace: "olm", Name: "vendor"}, Err: errors.New("connection refused")},
		},
		Subscriptions: []resolver.Subscription{{Name: "storefront", Catalog: id, Package: "shopfront"}},
	}
	for _, policy := range []resolver.OutagePolicy{resolver.OutageOmit, resolver.OutageHold} {
		request.OnOutage = policy
		result, err := resolver.Resolve(ctx, request)
		if err != nil {
			log.Fatal(err)
		}
		verdict := result.Subscriptions[0]
		fmt.Printf("%s: %s %q, provisional: %v\n", policy, verdict.Outcome, verdict.Reason, verdict.Provisional)
	}
	// Output:
	// omit: Install "", provisional: [olm/vendor]
	// hold: Blocked "AwaitingCatalog", provisional: []
}

func ExampleExplain() {
	explanation, err := resolver.Explain(context.Background(), shopRequest("ledger"), "ledger")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(explanation.Verdict.Reason)
	for _, fact := range explanation.Facts {
		if fact.Kind == resolver.FactRequires {
			fmt.Println(fact)
		}
	}
	for _, remedy := range explanation.Remedies {
		fmt.Println(remedy.Kind, remedy.Subscription.Channel, remedy.Bundle.Name())
	}
	// Output:
	// MissingDependency
	// ledger 2.3.0 to 2.5.1 (3 bundles) in olm/main require tablestore >=5.0.0
	// Channel lts ledger.v1.9.4
}

func ExampleUpgradePath() {
	request := shopRequest("shopfront")
	request.Subscriptions[0].StartingCSV = "shopfront.v3.0.0"
	request.ProvidedAPIs = []catalog.API{{Group: "example.io", Version: "v1", Kind: "Issuer"}}
	path, err := resolver.UpgradePath(context.Background(), request)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(len(path.Steps), "steps need", path.Images)
	// Output: 2 steps need [registry.example/shopfront:3.0.0 registry.example/shopfront:3.1.0 registry.example/tablestore:4.7.3]
}

func ExampleRule() {
	var onOurMirror resolver.Rule = func(b *catalog.Bundle) error {
		if !strings.HasPrefix(b.Image(), "mirror.example/") {
			return errors.New("its image is not on our mirror")
		}
		return nil
	}
	request := shopRequest("chartroom")
	request.Rules = append(request.Rules, onOurMirror)
	result, err := resolver.Resolve(context.Background(), request)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result.Subscriptions[0].Message)
	// Output: cannot install chartroom: chartroom 1.8.2 is ineligible: its image is not on our mirror
}

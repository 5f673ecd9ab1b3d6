package cluster_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"testing/fstest"

	operatorsv1 "github.com/operator-framework/api/pkg/operators/v1"
	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"

	"github.com/bulkhead/bulkhead/internal/test/registrytest"
	"github.com/bulkhead/bulkhead/resolver/cluster"
)

func explain(ctx context.Context, c client.Client, proposal *v1alpha1.Subscription, with ...client.Object) error {
	catalogs := cluster.NewCatalogs(c, cluster.CatalogOptions{})
	defer catalogs.Close()
	preview, err := catalogs.Preview(ctx, proposal, cluster.PreviewOptions{With: with, OwnResolver: false})
	if err != nil {
		return err
	}
	if preview.WillWork {
		fmt.Println("yes: OLM will install", preview.OLMChoice.Name())
	} else {
		fmt.Println("no:", preview.Findings[0].Code, preview.Remedies)
	}
	return nil
}

func ExampleCatalogs_Preview() {
	ctx := context.Background()
	c, stop := sampleCluster(ctx)
	defer stop()
	group := &operatorsv1.OperatorGroup{ObjectMeta: metav1.ObjectMeta{Namespace: "shop", Name: "all"}}
	for _, channel := range []string{"stable", "lts"} {
		proposal := &v1alpha1.Subscription{
			ObjectMeta: metav1.ObjectMeta{Namespace: "shop", Name: "billing"},
			Spec:       &v1alpha1.SubscriptionSpec{Package: "ledger", Channel: channel, CatalogSource: "main", CatalogSourceNamespace: "olm"},
		}
		check(explain(ctx, c, proposal, group))
	}
	// Output:
	// no: MissingDependency [move subscription "billing" to channel lts, to get ledger 1.9.4; that leaves it far behind 2.5.1]
	// yes: OLM will install ledger.v1.9.4
}

// sampleCluster stands in for a cluster whose catalog olm/main is testdata/shop/catalog.yaml.
func sampleCluster(ctx context.Context) (c client.Client, stop func()) {
	content, err := os.ReadFile("../../testdata/shop/catalog.yaml")
	check(err)
	index, err := os.MkdirTemp("", "index")
	check(err)
	server, err := registrytest.New(ctx, fstest.MapFS{"catalog.yaml": {Data: content}}, index)
	check(err)
	check(server.Start())
	scheme := runtime.NewScheme()
	check(errors.Join(v1alpha1.AddToScheme(scheme), operatorsv1.AddToScheme(scheme)))
	c = fake.NewClientBuilder().WithScheme(scheme).WithObjects(
		&v1alpha1.CatalogSource{
			ObjectMeta: metav1.ObjectMeta{Namespace: "olm", Name: "main"},
			Spec:       v1alpha1.CatalogSourceSpec{SourceType: v1alpha1.SourceTypeGrpc, Address: server.Address},
		},
	).Build()
	return c, func() { check(errors.Join(server.Close(), os.RemoveAll(index))) }
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

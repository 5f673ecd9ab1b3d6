package check_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/catalog/fbc"
	"github.com/bulkhead/bulkhead/resolver/check"
	"github.com/bulkhead/bulkhead/resolver/finding"
	"github.com/bulkhead/bulkhead/resolver/kube"
)

func ExampleRun() {
	ctx, shop := context.Background(), os.DirFS("../../testdata/shop")
	file, err := shop.Open("cluster.yaml")
	if err != nil {
		log.Fatal(err)
	}
	objects := new(kube.Objects)
	if err := objects.Read(ctx, "cluster.yaml", file); err != nil {
		log.Fatal(err)
	}
	view := catalog.View{ID: catalog.ID{Namespace: "olm", Name: "main"}}
	view.Snapshot, view.Err = fbc.Source{FS: shop, Root: "catalog.yaml"}.Snapshot(ctx)

	report, err := check.Run(ctx, check.Cluster{Objects: objects, Catalogs: []catalog.View{view}}, check.Options{})
	if err != nil {
		log.Fatal(err)
	}
	for _, cause := range finding.ByCause(report.Gaps()) {
		fmt.Println(cause.Code, cause.Subjects, cause.Position)
	}
	fmt.Println(check.Summarize(report))
	// Output:
	// MissingDependency [shop/billing] cluster.yaml:12
	// RefusedByOLM [shop/storefront] cluster.yaml:17
	// 4 subscriptions in 1 namespace: 2 with errors, 2 fine
}

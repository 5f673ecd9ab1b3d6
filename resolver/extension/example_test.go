package extension_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/catalog/fbc"
	"github.com/bulkhead/bulkhead/resolver/extension"
)

func ExampleResolve() {
	ctx := context.Background()
	snapshot, err := fbc.Source{FS: os.DirFS("../../testdata/shop"), Root: "catalog.yaml"}.Snapshot(ctx)
	result, err := extension.Resolve(ctx, extension.Request{
		Catalogs: []extension.Catalog{
			{View: catalog.View{ID: catalog.ID{Name: "main"}, Snapshot: snapshot, Err: err}},
			{View: catalog.View{ID: catalog.ID{Name: "vendor"}, Priority: -10, Err: errors.New("connection refused")}},
		},
		Extensions: []extension.Extension{
			{Name: "tables", Package: "tablestore", Version: "4.x"},
			{Name: "charts", Package: "chartroom", Channels: []string{"stable"}},
		},
	})
	if err != nil {
		log.Fatal(err)
	}
	for _, verdict := range result.Extensions {
		fmt.Printf("%s: %s: %s\n", verdict.Extension, verdict.Outcome, verdict.Message)
	}
	fmt.Println(result.CatalogErrors[0])
	// Output:
	// charts: Blocked: chartroom 1.8.2 is refused: it declares olm.package.required, and OLM v1 installs no bundle that has dependencies
	// tables: Install: installs tablestore 4.7.3 from main
	// catalog vendor: connection refused
}

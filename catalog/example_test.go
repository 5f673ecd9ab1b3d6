package catalog_test

import (
	"fmt"

	"github.com/bulkhead/bulkhead/catalog"
)

func ExampleBuilder() {
	var b catalog.Builder
	b.AddPackage(catalog.PackageSpec{Name: "ledger", DefaultChannel: "stable"})
	b.AddChannel(catalog.ChannelSpec{Package: "ledger", Name: "stable", Entries: []catalog.EntrySpec{
		{Name: "ledger.v1.0.0", SkipRange: "<v1"},
	}})
	b.AddBundle(catalog.BundleSpec{
		Package: "ledger", Name: "ledger.v1.0.0", Version: "1.0.0", Image: "registry.example/ledger:1.0.0",
		Properties: []catalog.Property{catalog.RequiresPackage("tablestore", ">=5.0.0")},
	})
	snapshot := b.Build()

	head := snapshot.Package("ledger").DefaultChannel().Head()
	fmt.Println(head.Name(), "requires", head.Requirements()[0])
	fmt.Println(snapshot.Problems()[0].Reason)
	// Output:
	// ledger.v1.0.0 requires tablestore >=5.0.0
	// InvalidEdge
}

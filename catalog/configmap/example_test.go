package configmap_test

import (
	"context"
	"fmt"
	"log"

	"github.com/bulkhead/bulkhead/catalog/configmap"
)

func ExampleSource() {
	// A controller would return the Data of a ConfigMap from its client.
	source := configmap.Source{Get: func(context.Context) (map[string]string, error) {
		return map[string]string{
			"customResourceDefinitions": `[]`,
			"clusterServiceVersions":    `[{metadata: {name: cart.v1}, spec: {version: 1.0.0}}]`,
			"packages": `
- packageName: cart
  defaultChannel: stable
  channels:
  - {name: stable, currentCSV: cart.v1}
  - {name: fast, currentCSV: cart.v2}`,
		}, nil
	}}
	snapshot, err := source.Snapshot(context.Background())
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(snapshot.Package("cart").DefaultChannel().Head().Name())
	fmt.Println(snapshot.Problems()[0])
	// Output:
	// cart.v1
	// package "cart", channel "fast": its currentCSV "cart.v2" is not in clusterServiceVersions
}

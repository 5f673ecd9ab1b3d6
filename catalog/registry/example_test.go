package registry_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/bulkhead/bulkhead/catalog/registry"
	"github.com/bulkhead/bulkhead/internal/test/registrytest"
)

func ExampleSource() {
	address, stop := opmServe("testdata")
	defer stop()

	ctx := context.Background()
	snapshot, err := registry.Source{Address: address}.Snapshot(ctx)
	if err != nil {
		log.Panic(err)
	}
	head := snapshot.Package("cart").DefaultChannel().Head()
	if _, err := snapshot.Describe(ctx, head); err != nil {
		log.Panic(err)
	}
	fmt.Println(head.Name(), "needs Kubernetes", head.MinKubeVersion())
	// Output: cart.v2.0.0 needs Kubernetes 1.30.0
}

// opmServe serves a folder as opm serve would.
func opmServe(folder string) (address string, stop func()) {
	index, err := os.MkdirTemp("", "index")
	if err != nil {
		log.Panic(err)
	}
	server, err := registrytest.New(context.Background(), os.DirFS(folder), index)
	if err == nil {
		err = server.Start()
	}
	if err != nil {
		log.Panic(err)
	}
	return server.Address, func() { _, _ = server.Close(), os.RemoveAll(index) }
}

package registry_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/bulkhead/bulkhead/catalog/registry"
	"github.com/bulkhead/bulkhead/internal/test/registrytest"
)

func printNeeds(ctx context.Context, address string) error {
	snapshot, err := registry.Source{Address: address}.Snapshot(ctx)
	if err != nil {
		return err
	}
	head := snapshot.Package("cart").DefaultChannel().Head()
	if _, err := snapshot.Describe(ctx, head); err != nil {
		return err
	}
	fmt.Println(head.Name(), "needs Kubernetes", head.MinKubeVersion())
	return nil
}

func ExampleSource() {
	address, stop := opmServe("testdata")
	defer stop()
	if err := printNeeds(context.Background(), address); err != nil {
		log.Panic(err)
	}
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

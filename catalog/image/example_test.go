package image_test

import (
	"context"
	"fmt"
	"log"
	"net/http/httptest"

	"github.com/bulkhead/bulkhead/catalog/image"
)

func ExampleSource() {
	server := httptest.NewServer(newRegistry())
	defer server.Close()
	reference := server.Listener.Addr().String() + "/shop/catalog:v1"
	push(reference, catalogImage(layer(pkg("configs/cart.json", "cart"))))

	source := &image.Source{Reference: reference}
	snapshot, err := source.Snapshot(context.Background())
	if err != nil {
		log.Panic(err)
	}
	fmt.Println(snapshot.Package("cart").DefaultChannel().Head().Name())
	// Output: cart.v1
}

package catalogd_test

import (
	"context"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"

	"github.com/bulkhead/bulkhead/catalog/catalogd"
)

func ExampleSource() {
	server := httptest.NewTLSServer(http.HandlerFunc(serveCart))
	defer server.Close()

	// In a cluster, the client must trust the authority that signed catalogd's certificate.
	source := &catalogd.Source{URL: server.URL + "/catalogs/shop", Client: server.Client()}
	snapshot, err := source.Snapshot(context.Background())
	if err != nil {
		log.Panic(err)
	}
	fmt.Println(snapshot.Package("cart").DefaultChannel().Head().Name())
	// Output: cart.v1
}

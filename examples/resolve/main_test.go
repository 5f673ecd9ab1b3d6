package main

import (
	"context"
	"fmt"
	"os"
)

func Example() {
	args := []string{"../../testdata/shop/cluster.yaml", "olm/main=../../testdata/shop/catalog.yaml"}
	if err := run(context.Background(), args, os.Stdout); err != nil {
		fmt.Println(err)
	}
	// Output:
	// namespace "shop"
	//   NoLocation: "catalog olm/vendor: no argument says where it is"
	//   "billing" is Blocked: cannot install ledger: ledger 2.5.1 requires tablestore >=5.0.0, which no available catalog provides; add a catalog with a usable provider
	//   "reports" is UpToDate: chartroom.v1.8.2 is the head of channel stable of olm/main
	//   "storefront" is Install: install shopfront.v3.0.0 from channel stable of olm/main; shopfront.v3.1.0 is passed over; provisional without olm/vendor
	//   "tablestore" is UpToDate: tablestore.v4.7.3 is the head of channel stable of olm/main
}

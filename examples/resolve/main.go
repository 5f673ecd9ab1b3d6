// Resolve shows what would be installed and upgraded in a cluster, and why,
// from a dump of its objects and from catalogs in files, servers or images.
// Run it with --help for its flags. "bulkhead check" does all that it does, and more.
package main

import (
	"context"
	"os"

	"github.com/bulkhead/bulkhead/internal/cli"
)

func main() {
	os.Exit(cli.Resolve(context.Background(), os.Args[1:], cli.Terminal()))
}

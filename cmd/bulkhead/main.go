// Bulkhead checks the operators of a Kubernetes cluster, and the catalogs that
// they come from. It changes nothing in a cluster. Run it with --help for its commands.
package main

import (
	"context"
	"os"

	"github.com/bulkhead/bulkhead/cmd/bulkhead/internal/cli"
)

func main() {
	os.Exit(cli.Bulkhead(context.Background(), os.Args[1:], cli.Terminal()))
}

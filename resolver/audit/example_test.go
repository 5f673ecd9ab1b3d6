package audit_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/bulkhead/bulkhead/catalog/fbc"
	"github.com/bulkhead/bulkhead/resolver/audit"
)

func Example() {
	ctx, files := context.Background(), os.DirFS("../../testdata/audit")
	published, err := fbc.Source{FS: files, Root: "published"}.Snapshot(ctx)
	if err != nil {
		log.Fatal(err)
	}
	branch, err := fbc.Source{FS: files, Root: "branch"}.Snapshot(ctx)
	if err != nil {
		log.Fatal(err)
	}

	report, err := audit.Run(ctx, audit.Request{Catalog: branch, Since: published})
	if err != nil {
		log.Fatal(err)
	}
	for _, f := range report.Findings {
		fmt.Println(f.Severity, f.Code, f.Package, f.Channel, f.Bundles)
	}
	// Output:
	// error Stranded panel stable [panel.v1.3.2 panel.v1.3.3 panel.v1.3.4]
	// warning DropsInstallMode panel stable [panel.v1.4.1]
}

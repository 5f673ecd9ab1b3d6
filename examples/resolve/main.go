// Resolve shows the library at work on files. It reads Kubernetes objects and file-based
// catalogs, and prints each subscription's verdict and each catalog's error:
//
//	go run ./examples/resolve testdata/shop/cluster.yaml olm/main=testdata/shop/catalog.yaml
//
// An argument NAMESPACE/NAME=PATH says where a catalog is. Any other is a file of objects.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/catalog/fbc"
	"github.com/bulkhead/bulkhead/resolver"
	"github.com/bulkhead/bulkhead/resolver/kube"
)

// globalNamespace is the one whose catalogs all others see. On OpenShift it is openshift-marketplace.
const globalNamespace = "olm"

func main() {
	log.SetFlags(0)
	if err := run(context.Background(), os.Args[1:], os.Stdout); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, args []string, out io.Writer) error {
	if len(args) == 0 || slices.ContainsFunc(args, func(arg string) bool { return strings.HasPrefix(arg, "-") }) {
		return errors.New(`usage: resolve FILE... NAMESPACE/NAME=PATH...; for flags, see "bulkhead check"`)
	}
	var objects kube.Objects
	paths := map[catalog.ID]string{}
	for _, arg := range args {
		if qualified, path, isCatalog := strings.Cut(arg, "="); isCatalog {
			namespace, name, _ := strings.Cut(qualified, "/")
			paths[catalog.ID{Namespace: namespace, Name: name}] = path
		} else if err := readObjects(ctx, &objects, arg); err != nil {
			return err
		}
	}

	var report strings.Builder
	for _, err := range objects.Errors() {
		fmt.Fprintf(&report, "unreadable: %q\n", err)
	}
	for _, f := range objects.InputFindings() {
		fmt.Fprintf(&report, "%s: %s\n", f.Code, f.Message)
	}
	catalogs := loadCatalogs(ctx, objects.CatalogSpecs(), paths)
	for _, namespace := range objects.Namespaces() {
		result, err := resolver.Resolve(ctx, objects.Request(namespace, catalogs, globalNamespace))
		if err != nil {
			return err
		}
		fmt.Fprintf(&report, "namespace %q\n", namespace)
		for _, failure := range result.CatalogErrors {
			fmt.Fprintf(&report, "  %s: %q\n", failure.Reason, failure)
		}
		for _, verdict := range result.Subscriptions {
			fmt.Fprintf(&report, "  %q is %s: %s\n", verdict.Subscription, verdict.Outcome, verdict.Message)
		}
	}
	_, err := io.WriteString(out, report.String())
	return err
}

func readObjects(ctx context.Context, objects *kube.Objects, path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(objects.Read(ctx, path, file), file.Close())
}

// loadCatalogs returns a view of every catalog. One that cannot be read is input too:
// it stops only the subscriptions that depend on it.
func loadCatalogs(ctx context.Context, declared []kube.CatalogSpec, paths map[catalog.ID]string) []catalog.View {
	views := map[catalog.ID]catalog.View{}
	for _, spec := range declared {
		err := &catalog.Error{Reason: catalog.ReasonNoLocation, Err: errors.New("no argument says where it is")}
		views[spec.ID] = catalog.View{ID: spec.ID, Priority: spec.Priority, Err: err}
	}
	for id, path := range paths {
		path = filepath.Clean(path)
		snapshot, err := fbc.Source{FS: os.DirFS(filepath.Dir(path)), Root: filepath.Base(path)}.Snapshot(ctx)
		views[id] = catalog.View{ID: id, Priority: views[id].Priority, Snapshot: snapshot, Err: err}
	}
	return slices.Collect(maps.Values(views))
}

package workload

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/bulkhead/bulkhead/resolver/kube"
)

// suite reads the named suite of the corpus if there is one, or else generates its like.
func suite(tb testing.TB, name string, generate func(generator) Workload) Workload {
	corpus := os.Getenv("BULKHEAD_CORPUS")
	if corpus == "" {
		return generate(newGenerator(tb))
	}
	dir := filepath.Join(corpus, "suites", name)
	read := func(file string) []byte {
		data, err := os.ReadFile(filepath.Join(dir, file))
		if err != nil {
			tb.Fatalf("BULKHEAD_CORPUS must be the absolute path of the corpus: %v", err)
		}
		return data
	}

	var objects kube.Objects
	if err := objects.Read(tb.Context(), "cluster.json", bytes.NewReader(read("cluster.json"))); err != nil {
		tb.Fatal(err)
	}
	if errs := objects.Errors(); len(errs) > 0 {
		tb.Fatal(errs[0])
	}
	folders := map[string]string{}
	for line := range strings.FieldsSeq(string(read("catalogs.txt"))) {
		id, folder, _ := strings.Cut(line, "=")
		folders[id] = filepath.Join(dir, folder)
	}

	var w Workload
	for _, spec := range objects.CatalogSpecs() {
		w.Catalogs = append(w.Catalogs, Catalog{spec.ID, spec.Priority, os.DirFS(folders[spec.ID.String()])})
	}
	for _, ns := range objects.Namespaces() {
		w.Namespaces = append(w.Namespaces, Namespace{ns, objects.Subscriptions(ns), objects.CSVs(ns)})
	}
	return w
}

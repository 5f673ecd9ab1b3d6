package workload

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"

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

	var list struct{ Items []json.RawMessage }
	if err := json.Unmarshal(read("cluster.json"), &list); err != nil {
		tb.Fatal(err)
	}
	csvs := map[string][]*v1alpha1.ClusterServiceVersion{}
	for _, item := range list.Items {
		csv := new(v1alpha1.ClusterServiceVersion)
		if err := json.Unmarshal(item, csv); csv.Kind == v1alpha1.ClusterServiceVersionKind && err != nil {
			tb.Fatal(err)
		} else if csv.Kind == v1alpha1.ClusterServiceVersionKind && !csv.IsCopied() {
			csvs[csv.Namespace] = append(csvs[csv.Namespace], csv)
		}
	}

	var w Workload
	for _, spec := range objects.CatalogSpecs() {
		w.Catalogs = append(w.Catalogs, Catalog{spec.ID, spec.Priority, os.DirFS(folders[spec.ID.String()])})
	}
	for _, ns := range objects.Namespaces() {
		w.Namespaces = append(w.Namespaces, Namespace{ns, objects.Subscriptions(ns), csvs[ns]})
	}
	return w
}

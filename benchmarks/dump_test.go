package benchmarks

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/bulkhead/bulkhead/resolver/kube"
)

const dumpNamespaces = 4000

// BenchmarkDump reads what kubectl prints for 4,000 namespaces, each with a
// Subscription and copies of three CSVs. It reports the most heap that was live.
func BenchmarkDump(b *testing.B) {
	for _, format := range []dumpFormat{
		{"yaml", "apiVersion: v1\nitems:\n", "", "kind: List\n", yamlItem},
		{"json", "{\n    \"apiVersion\": \"v1\",\n    \"items\": [\n", ",\n", "\n    ],\n    \"kind\": \"List\"\n}\n", jsonItem},
	} {
		b.Run(format.name, func(b *testing.B) {
			path := filepath.Join(b.TempDir(), "dump")
			format.write(b, path)
			for b.Loop() {
				readDump(b, path)
			}
			peak := peakHeap(func() { readDump(b, path) })
			b.ReportMetric(float64(peak), "peak-B")
		})
	}
}

func readDump(b *testing.B, path string) {
	file, err := os.Open(path)
	if err != nil {
		b.Fatal(err)
	}
	defer func() { _ = file.Close() }()
	var objects kube.Objects
	if err := objects.Read(b.Context(), path, file); err != nil || len(objects.Errors()) > 0 {
		b.Fatal(err, objects.Errors())
	}
	if got := len(objects.Namespaces()); got != dumpNamespaces {
		b.Fatalf("read %d namespaces", got)
	}
	size, _ := file.Seek(0, io.SeekCurrent) // only the throughput depends on it
	b.SetBytes(size)
}

type dumpFormat struct {
	name, head, separator, tail string
	item                        func(object json.RawMessage) ([]byte, error)
}

func yamlItem(object json.RawMessage) ([]byte, error) { return yaml.Marshal([]json.RawMessage{object}) }

func jsonItem(object json.RawMessage) ([]byte, error) {
	return json.MarshalIndent(object, "        ", "    ")
}

func (f dumpFormat) write(b *testing.B, path string) {
	objects := []string{`{"apiVersion":"operators.coreos.com/v1alpha1","kind":"Subscription","metadata":{"name":"s","namespace":"NAMESPACE"},
		"spec":{"name":"p","source":"main","sourceNamespace":"olm"}}`}
	for i := range 3 {
		rule := fmt.Sprintf(`{"apiGroups":["g%d.example.io"],"resources":["things"],"verbs":["get","list"]}`, i)
		objects = append(objects, fmt.Sprintf(`{"apiVersion":"operators.coreos.com/v1alpha1","kind":"ClusterServiceVersion",
			"metadata":{"labels":{"olm.copiedFrom":"operators"},"name":"op%d.v1","namespace":"NAMESPACE"},
			"spec":{"description":%q,"install":{"spec":{"clusterPermissions":[{"rules":[%s]}]}}},"status":{"reason":"Copied"}}`,
			i, strings.Repeat("word ", 1000), strings.Repeat(rule+",", 120)+rule))
	}
	var items [][]byte
	for _, object := range objects {
		item, err := f.item(json.RawMessage(object))
		if err != nil {
			b.Fatal(err)
		}
		items = append(items, item)
	}
	file, err := os.Create(path)
	if err != nil {
		b.Fatal(err)
	}
	out, before, namespace := bufio.NewWriter(file), f.head, bytes.Join(items, []byte(f.separator))
	for i := range dumpNamespaces {
		_, _ = fmt.Fprintf(out, "%s%s", before, bytes.ReplaceAll(namespace, []byte("NAMESPACE"), fmt.Append(nil, "n", i))) // Flush reports errors
		before = f.separator
	}
	_, _ = out.WriteString(f.tail)
	if err := errors.Join(out.Flush(), file.Close()); err != nil {
		b.Fatal(err)
	}
}

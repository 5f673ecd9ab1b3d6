package main

import (
	"encoding/xml"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

const output = `goos: linux
BenchmarkResolve/install/bulkhead-2 	1	9 ns/op	9000 ns/request
BenchmarkResolve/install/bulkhead-2 	1	9 ns/op	2000 ns/request
BenchmarkResolve/install/bulkhead-2 	1	9 ns/op	1000 ns/request
BenchmarkResolve/install/olm-2      	1	9 ns/op	24680000 ns/request
BenchmarkMemory/a&b/bulkhead        	1	4000000 kept-B
BenchmarkMemory/a&b/olm             	1	24000000 kept-B
PASS
BenchmarkNamespaces/one-core-2      	5	1800 ns/request
BenchmarkNamespaces/two-cores-2     	5	999.9 ns/request
BenchmarkUpgrade-2                  	5	1500 ns/request	4.75 allocs/request	1425 allocs/op
BenchmarkCancel-2                   	1	2000000 mean-ns	30000000 worst-ns
BenchmarkCancel-2                   	1	4000000 mean-ns	9000000 worst-ns
`

func written(t *testing.T, write func(io.Writer, []benchmark) error) string {
	benchmarks, err := parse(output)
	if err != nil {
		t.Fatal(err)
	}
	var text strings.Builder
	if err := write(&text, benchmarks); err != nil {
		t.Fatal(err)
	}
	return text.String()
}

func TestTables(t *testing.T) {
	const want = `| Benchmark | bulkhead | OLM or opm | Ratio |
|---|--:|--:|--:|
| 'Resolve/install' | 2 µs | 24.7 ms | 12,300x |
| 'Memory/a&b' | 4 MB | 24 MB | 6x |

| Benchmark | Baseline | Variant | Ratio |
|---|--:|--:|--:|
| 'Namespaces' | 'one-core': 1.8 µs | 'two-cores': 1 µs | 1.8x less |

| Benchmark | Cost | Allocations |
|---|--:|--:|
| 'Upgrade' | 1.5 µs | 4.75 |
| 'Cancel' | 3 ms, at worst 30 ms |  |
`
	if diff := cmp.Diff(strings.ReplaceAll(want, "'", "`"), written(t, writeTables)); diff != "" {
		t.Error(diff)
	}
}

func TestChartIsXMLWithFiguresAndRatios(t *testing.T) {
	var svg struct {
		Texts []string `xml:"text"`
	}
	if err := xml.Unmarshal([]byte(written(t, writeChart)), &svg); err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{"install", "2 µs", "24.7 ms", "12,300×", "a&b", "6×"} {
		if !slices.Contains(svg.Texts, want) {
			t.Errorf("%q is not among %q", want, svg.Texts)
		}
	}
}

func TestBadInputIsRefused(t *testing.T) {
	for _, input := range []string{"", "PASS\n", output + "--- FAIL: BenchmarkOutage/hung\n", "BenchmarkCut-2 1 25\n"} {
		if _, err := parse(input); err == nil {
			t.Errorf("no error for %q", input)
		}
	}
}

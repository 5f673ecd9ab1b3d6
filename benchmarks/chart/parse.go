package main

import (
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// benchmark holds what each run of one benchmark reported, by unit.
type benchmark struct {
	name string
	runs map[string][]float64
}

var resultLine = regexp.MustCompile(`^Benchmark(\S+?)(?:-\d+)?\s+\d+\s+(.+)`)

// parse returns the benchmarks in the order of their first results. It refuses
// output that has a failure, whose figures cannot be trusted.
func parse(output string) (benchmarks []benchmark, err error) {
	for line := range strings.Lines(output) {
		if strings.HasPrefix(line, "FAIL") || strings.Contains(line, "--- FAIL") {
			return nil, fmt.Errorf("the input has a failure: %q", strings.TrimSpace(line))
		}
		match := resultLine.FindStringSubmatch(line)
		if match == nil {
			continue
		}
		i := slices.IndexFunc(benchmarks, func(b benchmark) bool { return b.name == match[1] })
		if i < 0 {
			i, benchmarks = len(benchmarks), append(benchmarks, benchmark{match[1], map[string][]float64{}})
		}
		for pair := range slices.Chunk(strings.Fields(match[2]), 2) {
			value, err := strconv.ParseFloat(pair[0], 64)
			if err != nil || len(pair) < 2 {
				return nil, fmt.Errorf("this is not a result: %q", strings.TrimSpace(line))
			}
			benchmarks[i].runs[pair[1]] = append(benchmarks[i].runs[pair[1]], value)
		}
	}
	if len(benchmarks) == 0 {
		return nil, errors.New("the input has no benchmark results")
	}
	return benchmarks, nil
}

// figure sums up the runs in one unit, if there are any.
func (b benchmark) figure(unit string) (q quantity, ok bool) {
	runs := slices.Sorted(slices.Values(b.runs[unit]))
	switch n := len(runs); {
	case n == 0:
		return q, false
	case unit == "worst-ns":
		return quantity{runs[n-1], unit}, true
	default:
		return quantity{(runs[(n-1)/2] + runs[n/2]) / 2, unit}, true
	}
}

// cost is the figure by which the benchmark is compared.
func (b benchmark) cost() quantity {
	for _, unit := range []string{"kept-B", "ns/request", "mean-ns"} {
		if q, ok := b.figure(unit); ok {
			return q
		}
	}
	q, _ := b.figure("ns/op")
	return q
}

func (b benchmark) group() string   { return path.Dir(b.name) }
func (b benchmark) variant() string { return path.Base(b.name) }

// comparison is a variant and its baseline.
type comparison struct{ baseline, other benchmark }

func (c comparison) ratio() float64 { return c.other.cost().value / c.baseline.cost().value }

// compare sorts benchmarks into comparisons with a peer, other comparisons, and those that stand alone.
func compare(benchmarks []benchmark) (peers, variants []comparison, alone []benchmark) {
	for _, b := range benchmarks {
		group := slices.DeleteFunc(slices.Clone(benchmarks), func(other benchmark) bool { return other.group() != b.group() })
		switch first := group[0]; {
		case b.group() == "." || len(group) == 1:
			alone = append(alone, b)
		case first.name == b.name:
		case first.variant() == "bulkhead":
			peers = append(peers, comparison{first, b})
		default:
			variants = append(variants, comparison{first, b})
		}
	}
	return peers, variants, alone
}

package main

import (
	"fmt"
	"io"
	"strings"
)

// writeTables writes a Markdown table for each kind of result that there is.
func writeTables(w io.Writer, benchmarks []benchmark) error {
	var tables []string
	table := func(header string, rows []string) {
		if len(rows) > 0 {
			rule := "|---" + strings.Repeat("|--:", strings.Count(header, "|")-2) + "|"
			tables = append(tables, header+"\n"+rule+"\n"+strings.Join(rows, "\n")+"\n")
		}
	}
	peers, variants, alone := compare(benchmarks)

	var rows []string
	for _, c := range peers {
		rows = append(rows, fmt.Sprintf("| `%s` | %s | %s | %sx |", c.other.group(), describe(c.baseline), describe(c.other), digits(c.ratio())))
	}
	table("| Benchmark | bulkhead | OLM or opm | Ratio |", rows)

	rows = nil
	for _, c := range variants {
		rows = append(rows, fmt.Sprintf("| `%s` | `%s`: %s | `%s`: %s | %s |",
			c.other.group(), c.baseline.variant(), describe(c.baseline), c.other.variant(), describe(c.other), growth(c.ratio())))
	}
	table("| Benchmark | Baseline | Variant | Ratio |", rows)

	rows = nil
	for _, b := range alone {
		allocations, ok := b.figure("allocs/request")
		if !ok {
			allocations, ok = b.figure("allocs/op")
		}
		count := ""
		if ok {
			count = allocations.String()
		}
		rows = append(rows, fmt.Sprintf("| `%s` | %s | %s |", b.name, describe(b), count))
	}
	table("| Benchmark | Cost | Allocations |", rows)

	_, err := io.WriteString(w, strings.Join(tables, "\n"))
	return err
}

func describe(b benchmark) string {
	if worst, ok := b.figure("worst-ns"); ok {
		return fmt.Sprintf("%s, at worst %s", b.cost(), worst)
	}
	if median, ok := b.figure("median-ns"); ok {
		return fmt.Sprintf("%s (median %s)", b.cost(), median)
	}
	return b.cost().String()
}

// growth words a ratio of costs so that its number is never below one.
func growth(ratio float64) string {
	if ratio < 1 {
		return digits(1/ratio) + "x less"
	}
	return digits(ratio) + "x"
}

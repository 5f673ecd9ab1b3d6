// Command chart turns the output of go test -bench, on standard input, into an SVG
// chart of bulkhead against its peers or, with -tables, into Markdown tables.
//
// Benchmarks whose names differ only after the last slash are variants, and are
// compared with the first. A figure is the median of its runs, but a worst case
// is the worst of them.
package main

import (
	"flag"
	"io"
	"log"
	"os"
)

func main() {
	tables := flag.Bool("tables", false, "print Markdown tables of figures and ratios, not a chart")
	flag.Parse()
	log.SetFlags(0)
	log.SetPrefix("chart: ")

	input, err := io.ReadAll(os.Stdin)
	if err != nil {
		log.Fatal(err)
	}
	benchmarks, err := parse(string(input))
	if err != nil {
		log.Fatal(err)
	}
	write := writeChart
	if *tables {
		write = writeTables
	}
	if err := write(os.Stdout, benchmarks); err != nil {
		log.Fatal(err)
	}
}

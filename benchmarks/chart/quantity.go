package main

import (
	"strconv"

	"golang.org/x/text/language"
	"golang.org/x/text/message"
	"golang.org/x/text/number"
)

// quantity is a value in one of the units that the benchmarks report.
type quantity struct {
	value float64
	unit  string
}

// String gives three significant digits, in a unit that suits them.
func (q quantity) String() string {
	var units []string
	switch q.unit {
	case "ns/op", "ns/request", "mean-ns", "median-ns", "worst-ns":
		units = []string{"ns", "µs", "ms", "s"}
	case "kept-B":
		units = []string{"B", "kB", "MB", "GB"}
	default:
		return digits(q.value)
	}
	value := q.value
	for value >= 999.5 && len(units) > 1 {
		value, units = value/1000, units[1:]
	}
	return digits(value) + " " + units[0]
}

// digits rounds to three significant digits, and groups thousands.
func digits(value float64) string {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(value, 'g', 3, 64), 64)
	return message.NewPrinter(language.English).Sprint(number.Decimal(rounded))
}

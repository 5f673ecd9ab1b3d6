// Package benchmarks measures bulkhead alone: what a request and a catalog cost,
// and how that grows. The module in the folder peer compares it with OLM.
//
//	go test -bench . ./benchmarks
//
// The input is generated, unless BULKHEAD_CORPUS is the absolute path of the
// corpus. Where a benchmark has variants, the first is the baseline.
package benchmarks

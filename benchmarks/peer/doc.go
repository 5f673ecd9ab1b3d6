// Package peer runs bulkhead and OLM side by side, on the same input in one
// process. It is a module of its own so that nothing else depends on OLM.
//
//	go test -run '^$' -bench . -benchtime 1x
//	go test -v -run Differential -cases 5000
//
// The benchmarks run on generated input, unless BULKHEAD_CORPUS is the absolute
// path of the corpus.
package peer

package peer

import (
	"slices"
	"testing"
	"time"

	"github.com/bulkhead/bulkhead/benchmarks/internal/measure"
	"github.com/bulkhead/bulkhead/benchmarks/internal/workload"
	"github.com/bulkhead/bulkhead/resolver"
)

// BenchmarkResolve times passes over a sample of different namespaces, with the
// catalogs in memory. The samples are sized for OLM to answer them all in about two minutes.
func BenchmarkResolve(b *testing.B) {
	community := workload.Community(b)
	for _, c := range []struct {
		name string
		workload.Workload
		// unique says that no namespace has subscriptions that compete, so the two must agree.
		unique bool
	}{
		{"objects", community.Only("upgrade").Sample(150), false},
		{"install", community.Only("install").Sample(111), true},
		{"upgrade", community.Only("upgrade").Sample(150), false},
		{"fleet", community.Only("fleet"), false},
		{"dense", workload.Dense(b).Sample(100), false},
		{"tight", workload.Tight(b).Sample(200), false},
	} {
		b.Run(c.name+"/bulkhead", func(b *testing.B) {
			requests := c.Requests(c.Views(b))
			if c.name == "objects" { // as OLM's call always does, ours then parses the installed CSVs
				measure.ResolveObjects(b, c.Workload)
			} else {
				measure.Resolve(b, requests)
			}
			if !slices.ContainsFunc(requests, func(r resolver.Request) bool { return len(measure.Answer(b, r).Changes) > 0 }) {
				b.Error("no request leads to a change")
			}
		})
		b.Run(c.name+"/olm", func(b *testing.B) {
			answers := timeOLM(b, c.Workload)
			same := 0
			for i, request := range c.Requests(c.Views(b)) {
				answer := answers[i]
				if answer.err != nil && !answer.unsatisfiable() {
					b.Fatalf("%s: OLM stopped early: %v", request.Namespace, answer.err)
				}
				ours, theirs := measure.Changed(measure.Answer(b, request)), answer.changed(request)
				if slices.Equal(ours, theirs) {
					same++
				} else if c.unique {
					b.Errorf("%s: bulkhead installs %q; OLM installs %q, with error %v", request.Namespace, ours, theirs, answer.err)
				}
			}
			b.ReportMetric(100*float64(same)/float64(len(answers)), "%same")
		})
	}
}

// timeOLM times passes over the namespaces, and returns the answers of the last.
func timeOLM(b *testing.B, w workload.Workload) []olmAnswer {
	servers := serve(b, w.Catalogs)
	o, answers := newOLM(b, w, servers), make([]olmAnswer, len(w.Namespaces))
	var streams int64
	took := make([]time.Duration, len(answers))
	measure.Passes(b, len(answers), func() {
		o.resolve(w.Namespaces[0]) // any request reads every catalog
		streams = servers.streams.Load()
	}, func() {
		for i, ns := range w.Namespaces {
			started := time.Now()
			answers[i] = o.resolve(ns)
			took[i] = time.Since(started)
		}
	})
	// A few requests take OLM far longer than the rest, so its mean alone would mislead.
	b.ReportMetric(measure.Median(took), "median-ns")
	if servers.streams.Load() != streams {
		b.Fatal("OLM's cache expired while it was being timed; use a shorter -benchtime")
	}
	return answers
}

// changed returns the sorted names of the bundles to install, less any that the request has already.
func (a olmAnswer) changed(request resolver.Request) (names []string) {
	for _, entry := range a.entries {
		if !slices.ContainsFunc(request.Installed, func(i resolver.Installed) bool { return i.Bundle.Name() == entry.Name }) {
			names = append(names, entry.Name)
		}
	}
	slices.Sort(names)
	return names
}

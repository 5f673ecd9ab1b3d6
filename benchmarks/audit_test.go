package benchmarks

import (
	"fmt"
	"testing"

	"github.com/bulkhead/bulkhead/benchmarks/internal/workload"
	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/resolver/audit"
)

// BenchmarkAudit puts the audit of the community catalog beside loading it.
func BenchmarkAudit(b *testing.B) {
	c := workload.Community(b).Catalogs[0]
	b.Run("load", func(b *testing.B) { load(b, c) })
	b.Run("alone", func(b *testing.B) { measureAudit(b, audit.Request{Catalog: c.Load(b).Snapshot}) })
	b.Run("since", func(b *testing.B) {
		report := measureAudit(b, audit.Request{Catalog: c.Load(b).Snapshot, Since: c.Load(b).Snapshot})
		if len(report.Findings) > 0 {
			b.Errorf("an unchanged catalog has the new finding %s", report.Findings[0].Message)
		}
	})
}

func measureAudit(b *testing.B, request audit.Request) (report *audit.Report) {
	b.ReportAllocs()
	for b.Loop() {
		var err error
		if report, err = audit.Run(b.Context(), request); err != nil {
			b.Fatal(err)
		}
	}
	b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*report.Users), "ns/user")
	return report
}

// channelShape edits version n of a chain of replaces whose head is version last.
type channelShape func(n, last int, entry *catalog.EntrySpec, bundle *catalog.BundleSpec)

// BenchmarkAuditChannel audits one long channel. If that is linear, ns/user is the same at both lengths.
func BenchmarkAuditChannel(b *testing.B) {
	requiring := func(pkg string) channelShape {
		return func(_, _ int, _ *catalog.EntrySpec, bundle *catalog.BundleSpec) {
			bundle.Properties = []catalog.Property{catalog.RequiresPackage(pkg, ">=1.0.0")}
		}
	}
	wide := func(n, _ int, entry *catalog.EntrySpec, _ *catalog.BundleSpec) {
		entry.SkipRange = fmt.Sprintf("<1.%d.0", n)
	}
	narrow := func(n, _ int, entry *catalog.EntrySpec, _ *catalog.BundleSpec) {
		entry.SkipRange = fmt.Sprintf(">=1.%d.0 <1.%d.0", max(n-5, 0), n)
	}
	cut := func(n, last int, entry *catalog.EntrySpec, _ *catalog.BundleSpec) {
		if n == last {
			entry.Skips = []string{entry.Replaces}
		}
	}
	deadEnds := func(n, last int, entry *catalog.EntrySpec, _ *catalog.BundleSpec) {
		if n > last/2 {
			entry.Skips = []string{entry.Replaces}
		}
	}
	for _, c := range []struct {
		name     string
		shapes   []channelShape
		findings int
	}{
		{"replaces", nil, 0},
		{"narrow-ranges", []channelShape{narrow}, 0},
		{"wide-ranges", []channelShape{wide}, 0},
		{"dependency", []channelShape{narrow, requiring("library")}, 0},
		{"wide-ranges-and-dependency", []channelShape{wide, requiring("library")}, 0},
		{"stranded", []channelShape{cut}, 2},
		{"dead-ends", []channelShape{deadEnds}, 2},
		{"uninstallable", []channelShape{requiring("missing")}, 3},
	} {
		for _, length := range []int{1_000, 10_000} {
			b.Run(fmt.Sprint(c.name, "/", length), func(b *testing.B) {
				if report := measureAudit(b, audit.Request{Catalog: longChannel(length, c.shapes)}); len(report.Findings) != c.findings {
					b.Errorf("got %d findings, want %d", len(report.Findings), c.findings)
				}
			})
		}
	}
}

func longChannel(length int, shapes []channelShape) *catalog.Snapshot {
	var builder catalog.Builder
	addPackage(&builder, "library", 3, func(int) []catalog.Property { return nil })
	channel := catalog.ChannelSpec{Package: "long", Name: "stable"}
	var previous string
	for n := range length {
		version := fmt.Sprintf("1.%d.0", n)
		entry := catalog.EntrySpec{Name: "long.v" + version, Replaces: previous}
		bundle := catalog.BundleSpec{Package: "long", Name: entry.Name, Version: version, Image: "registry.example/long:" + version}
		for _, shape := range shapes {
			shape(n, length-1, &entry, &bundle)
		}
		builder.AddBundle(bundle)
		channel.Entries, previous = append(channel.Entries, entry), entry.Name
	}
	builder.AddChannel(channel)
	builder.AddPackage(catalog.PackageSpec{Name: "long", DefaultChannel: channel.Name})
	return builder.Build()
}

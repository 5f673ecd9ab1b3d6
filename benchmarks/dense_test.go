package benchmarks

import (
	"bytes"
	"fmt"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"strings"
	"testing"
	"time"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/catalog/fbc"
)

// BenchmarkTinyItems loads the largest catalog of each costly shape that the limits
// admit, and reports the most heap that was live as a share of what they allow.
func BenchmarkTinyItems(b *testing.B) {
	const catalogBytes, allowed = 32 << 20, (32 + 64) << 20
	const bundle = `{"schema":"olm.bundle","package":"p","name":"b%[1]d","image":"i","properties":[{"type":"olm.package","value":{"packageName":"p","version":"1.0.%[1]d"}}`
	for _, shape := range []struct{ name, object string }{
		{"packages", `{"schema":"olm.package","name":"P%d"}`},
		{"entries", `{"schema":"olm.channel","package":"p","name":"c%d","entries":[{"name":"a%[1]d"},{"name":"b%[1]d","skips":[""]},{"name":"c%[1]d","skipRange":"x"}]}`},
		{"ranges", `{"schema":"olm.channel","package":"p","name":"c%d","entries":[{"name":"a","skipRange":"` + strings.Repeat("1.x ", 100) + `%[1]d.x"}]}`},
		{"images", bundle + `],"relatedImages":[{"image":"A%[1]d"},{"image":"B%[1]d"},{"image":"C%[1]d"},{"image":"D%[1]d"},{"image":"E%[1]d"}]}`},
		{"properties", bundle + `,{"type":"a","value":%[1]d},{"type":"b","value":%[1]d},{"type":"olm.gvk","value":{"kind":"%[1]d"}}]}`},
		{"constraints", bundle + `,{"type":"olm.constraint","value":{"any":{"constraints":[` + strings.Repeat(`{"not":{}},`, 50) + `{"gvk":{"kind":"%[1]d"}}]}}}]}`},
		{"rules", bundle + `,{"type":"olm.constraint","value":{"cel":{"rule":"properties.all(p, p.type != '%[1]d')"}}}]}`},
	} {
		b.Run(shape.name, func(b *testing.B) {
			limits := catalog.Limits{CatalogBytes: catalogBytes}
			content := []byte(`{"schema":"olm.package","name":"p"}`)
			for i := 0; len(content) < catalogBytes; i++ {
				content = fmt.Appendf(content, "\n"+shape.object, i)
			}
			unread := bytes.NewReader(content)
			if _, err := fbc.Read(b.Context(), unread, limits); catalog.LimitOf(err) != "CatalogBytes" {
				b.Fatalf("the whole gives %v", err)
			}
			refusedAt := len(content) - unread.Len()
			admitted := bytes.Clone(content[:bytes.LastIndexByte(content[:refusedAt*97/100-16<<10], '\n')])
			var peak uint64
			for b.Loop() {
				peak = max(peak, peakHeap(func() {
					if _, err := fbc.Read(b.Context(), bytes.NewReader(admitted), limits); err != nil {
						b.Fatal(err)
					}
				}))
			}
			if peak > allowed {
				b.Errorf("it took %d bytes, where the limits allow %d", peak, allowed)
			}
			b.ReportMetric(100*float64(peak)/allowed, "%allowed")
		})
	}
}

// peakHeap returns by how much the live heap grew, at most, while work ran.
func peakHeap(work func()) uint64 {
	live := func() uint64 {
		sample := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
		metrics.Read(sample)
		return sample[0].Value.Uint64()
	}
	defer debug.SetGCPercent(debug.SetGCPercent(25)) // only a collection tells what is live
	runtime.GC()
	runtime.GC() // a sync.Pool outlasts one
	before, done, highest := live(), make(chan struct{}), make(chan uint64, 1)
	go func() {
		for peak := before; ; peak = max(peak, live()) {
			select {
			case <-done:
				highest <- max(peak, live())
				return
			case <-time.After(time.Millisecond):
			}
		}
	}()
	func() {
		defer close(done)
		work()
	}()
	return <-highest - before
}

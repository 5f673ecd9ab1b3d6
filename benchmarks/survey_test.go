package benchmarks

import (
	"fmt"
	"testing"

	"github.com/bulkhead/bulkhead/benchmarks/internal/measure"
	"github.com/bulkhead/bulkhead/benchmarks/internal/workload"
	"github.com/bulkhead/bulkhead/resolver/check"
)

// BenchmarkFiftyClusters surveys fifty clusters of fifteen installed operators, to the end of their upgrades.
func BenchmarkFiftyClusters(b *testing.B) {
	const count, each = 50, 15
	w := workload.Community(b).Only("upgrade")
	b.Run("load", func(b *testing.B) { load(b, w.Catalogs[0]) })
	b.Run("survey", func(b *testing.B) {
		views, clusters := w.Views(b), make([]check.Cluster, count)
		for i := range clusters {
			var own workload.Workload
			for k := range each {
				own.Namespaces = append(own.Namespaces, w.Namespaces[(i*each+k)%len(w.Namespaces)])
			}
			clusters[i] = check.Cluster{Name: fmt.Sprint(i), Objects: own.Objects(), Catalogs: views, GlobalNamespaces: []string{workload.Global}}
		}
		measure.Load(b, func() {
			reports, err := check.Fleet(b.Context(), clusters, check.Options{})
			if err != nil || check.Summarize(reports...).Namespaces != count*each {
				b.Fatalf("got %+v, with error %v", check.Summarize(reports...), err)
			}
		})
	})
}

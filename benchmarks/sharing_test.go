package benchmarks

import (
	"fmt"
	"testing"

	"github.com/google/go-containerregistry/pkg/authn"

	"github.com/bulkhead/bulkhead/benchmarks/internal/measure"
	"github.com/bulkhead/bulkhead/benchmarks/internal/workload"
	"github.com/bulkhead/bulkhead/cache"
	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/catalog/image"
)

// BenchmarkOneImage reports the memory that a cache keeps, and all that it
// allocates, when each of some namespaces declares the same catalog image.
func BenchmarkOneImage(b *testing.B) {
	reference, downloads := workload.Community(b).Catalogs[0].Publish(b)
	for _, namespaces := range []int{1, 100} {
		b.Run(fmt.Sprint("namespaces=", namespaces), func(b *testing.B) {
			b.ReportAllocs()
			measure.Kept(b, func() *cache.Cache {
				downloads.Store(0)
				c := cache.New(cache.Options{})
				defer c.Close() // it still holds its content
				for i := range namespaces {
					c.Set(cache.Declaration{
						ID: catalog.ID{Namespace: fmt.Sprint("team", i), Name: "community"}, Location: reference, Shared: true,
						Source: &image.Source{Reference: reference, Folder: "/", Keychain: authn.NewMultiKeychain()},
					})
				}
				if err := c.Wait(b.Context()); err != nil {
					b.Fatal(err)
				}
				for _, view := range c.Views() {
					if !view.Usable() || downloads.Load() != 1 {
						b.Fatalf("%v has the error %v after %d downloads, want none after one", view.ID, view.Err, downloads.Load())
					}
				}
				return c
			})
		})
	}
}

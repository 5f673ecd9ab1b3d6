package oracle_test

import (
	"bytes"
	"math/rand/v2"
	"testing"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/catalog/fbc"
	"github.com/bulkhead/bulkhead/internal/test/oracle"
)

func TestPortableCatalogsAreFaultlessInBothForms(t *testing.T) {
	for seed := range uint64(100) {
		for _, c := range oracle.Generate(rand.New(rand.NewPCG(seed, 0)), oracle.Options{Portable: true}).Catalogs {
			read, err := fbc.Read(t.Context(), bytes.NewReader(c.FBC()), catalog.Limits{})
			if err != nil {
				t.Fatalf("seed %d: %v", seed, err)
			}
			if problems := read.Problems(); len(problems) > 0 {
				t.Fatalf("seed %d: %v in\n%s", seed, problems, c.FBC())
			}
			if read.Digest() != c.View().Snapshot.Digest() {
				t.Fatalf("seed %d: the view differs from\n%s", seed, c.FBC())
			}
		}
	}
}

package versions

import (
	"fmt"
	"strings"
	"testing"

	"github.com/bulkhead/bulkhead/catalog"
)

func TestWords(t *testing.T) {
	var bundles []*catalog.Bundle
	for minor := range 12 {
		bundles = append(bundles, catalog.NewBundle(catalog.BundleSpec{Name: fmt.Sprint("v", minor), Version: fmt.Sprintf("1.%d.0", minor)}, catalog.Limits{}))
	}
	for names, want := range map[string]string{
		"":                 "",
		"v3 v3":            "1.3.0",
		"v3 v2":            "1.2.0 and 1.3.0",
		"v11 v9 v10":       "1.9.0 to 1.11.0",
		"v0 v1 v2 v4":      "1.0.0 to 1.2.0 and 1.4.0",
		"v0 v2 v4 v6 v8":   "5 versions between 1.0.0 and 1.8.0",
		"v0 v1 v2 unknown": "unknown and 1.0.0 to 1.2.0",
	} {
		if got := NewScale(bundles).Words(strings.Fields(names)); got != want {
			t.Errorf("%q: got %q, want %q", names, got, want)
		}
	}
}

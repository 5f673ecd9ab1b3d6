package cli

import (
	"fmt"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestLongChannelIsDrawnFolded(t *testing.T) {
	var entries, bundles []string
	for n := range 300 {
		edges := fmt.Sprintf(`"replaces": "v%d"`, n-1)
		switch n {
		case 100:
			edges += `, "skips": ["v99"]`
		case 299:
			edges += `, "skipRange": ">=1.200.0"`
		}
		entries = append(entries, fmt.Sprintf(`{"name": "v%d", %s}`, n, edges))
		bundles = append(bundles, fmt.Sprintf(`{"schema": "olm.bundle", "package": "long", "name": "v%[1]d", "image": "example.com/long:%[1]d",
			"properties": [{"type": "olm.package", "value": {"packageName": "long", "version": "1.%[1]d.0"}}]}`, n))
	}
	file := filepath.Join(t.TempDir(), "catalog.json")
	writeFile(t, file, []byte(`{"schema": "olm.package", "name": "long", "defaultChannel": "stable"}
		{"schema": "olm.channel", "package": "long", "name": "stable", "entries": [`+strings.Join(entries, ",")+"]}"+strings.Join(bundles, "\n")))

	var got []string
	for _, match := range regexp.MustCompile(`n\d+ \[label="([^"]*)", style="`).FindAllStringSubmatch(runBulkhead(t, "list", file, "long", "-o", "dot").Stdout, -1) {
		got = append(got, strings.ReplaceAll(match[1], `\n`, ", "))
	}
	want := []string{
		"1.0.0 to 1.97.0, 98 in turn, stranded", "1.98.0, stranded", "1.99.0, skipped", "1.100.0 to 1.200.0, 101 in turn",
		"1.201.0 to 1.297.0, any of 97", "1.298.0", "1.299.0, head",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("boxes (-want +got):\n%s", diff)
	}
}

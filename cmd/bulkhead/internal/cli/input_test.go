package cli

import (
	"strings"
	"testing"
)

func TestExclude(t *testing.T) {
	t.Chdir("../../../../testdata")
	check := func(args ...string) outcome {
		return runBulkhead(t, append([]string{"check", "--catalog", "olm/main=shop/catalog.yaml", "-o", "json"}, args...)...)
	}
	if got := check("-f", "gitops"); got.Status != 1 || !strings.Contains(got.Stdout, "fats") {
		t.Fatalf("with nothing excluded: %+v", got)
	}
	for _, glob := range []string{"policies", "policies/", "reports.yaml", "rep*.yaml", "policies/*", "gitops/policies/*.yaml", "./gitops/policies", "**/policies/**"} {
		for _, files := range [][]string{{"-f", "gitops"}, {"-f", "gitops/shop", "-f", "./gitops/policies/"}} {
			if glob == "policies/*" && len(files) > 2 {
				continue // it is relative neither to that folder nor to the working one
			}
			got := check(append(files, "--exclude", glob, "--exclude", "chart")...)
			if got.Status != 0 || strings.Contains(got.Stdout, "fats") || !strings.Contains(got.Stdout, "ledger.v1.9.4") {
				t.Errorf("%s of %q: %+v", glob, files, got)
			}
		}
	}
	if got := check("-f", "gitops/shop", "-f", "gitops/policies/reports.yaml", "--exclude", "reports.*"); got.Status != 0 {
		t.Errorf("a file that is named and excluded: %+v", got)
	}
	if got := check("-f", "gitops/shop", "--exclude", "absent"); !strings.Contains(got.Stdout+got.Stderr, "matches no file") {
		t.Errorf("a pattern that matches nothing: %+v", got)
	}
	if got := check("-f", "gitops", "--exclude", "["); got.Status != 2 || !strings.Contains(got.Stderr, "not a pattern") {
		t.Errorf("a malformed pattern: %+v", got)
	}
}

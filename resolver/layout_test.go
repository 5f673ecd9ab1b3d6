package resolver_test

import (
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/bulkhead/bulkhead/resolver"
)

const module = "github.com/bulkhead/bulkhead/"

func TestImportsRunOneWay(t *testing.T) {
	const phase = module + "resolver/internal/"
	foreign := []string{"k8s.io/", "google.golang.org/grpc", "github.com/operator-framework/"}
	forbidden := map[string][]string{
		module + "solver":             {module + "catalog"},
		module + "catalog":            {module + "solver"},
		module + "cache":              {module + "resolver"},
		module + "resolver":           {module + "cache"},
		module + "resolver/extension": {module + "cache"},
		module + "resolver/audit":     {module + "cache"},
		module + "resolver/route":     {module + "cache"},
		module + "resolver/mirror":    {module + "cache"},
		phase + "intake":              {module + "solver", phase + "graph", phase + "cause"},
		phase + "graph":               {phase + "decide", phase + "cause"},
		phase + "decide":              {phase + "diagnose", phase + "cause"},
		phase + "diagnose":            {phase + "words", phase + "remedy"},
		phase + "cause":               {module + "solver"},
		phase + "words":               {module + "solver"},
		phase + "remedy":              {module + "solver"},
	}
	listing, err := exec.CommandContext(t.Context(), "go", "list", "-f", `{{.ImportPath}} {{join .Deps " "}}`,
		module+"solver", module+"catalog", module+"cache", module+"resolver/...").Output()
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(listing)) {
		pkg, imports, _ := strings.Cut(line, " ")
		if forbidden[pkg] == nil {
			continue
		}
		for _, name := range slices.Concat(forbidden[pkg], foreign) {
			if strings.Contains(imports, name) {
				t.Errorf("%s imports %s", pkg, name)
			}
		}
		delete(forbidden, pkg)
	}
	if len(forbidden) > 0 {
		t.Errorf("not listed: %v", forbidden)
	}
}

func TestTransientReasons(t *testing.T) {
	for reason, want := range map[resolver.Reason]bool{
		resolver.ReasonCatalogUnavailable: true, resolver.ReasonAwaitingCatalog: true, resolver.ReasonUndecided: true,
		resolver.ReasonUpgradeInProgress: true, resolver.ReasonNotUpgradeable: true,
		resolver.ReasonCatalogNotFound: false, resolver.ReasonNoUpgradePath: false, resolver.ReasonConflict: false, "": false, "Unknown": false,
	} {
		if reason.Transient() != want {
			t.Errorf("%q: Transient is %t", reason, !want)
		}
	}
}

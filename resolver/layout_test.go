package resolver_test

import (
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/bulkhead/bulkhead/resolver"
)

const module = "github.com/bulkhead/bulkhead/"

// TestImportsRunOneWay holds each package to a list of what it may not import, directly or not.
func TestImportsRunOneWay(t *testing.T) {
	const phase, layer = module + "resolver/internal/", module + "resolver/"
	foreign := []string{"k8s.io/", "google.golang.org/grpc", "github.com/operator-framework/"}
	ofCommand := []string{module + "cmd/", "sigs.k8s.io/kustomize", "portforward", "github.com/spf13/cobra"}
	forbidden := map[string][]string{
		module + "solver":   {module + "catalog"},
		module + "catalog":  {module + "solver"},
		module + "cache":    {module + "resolver"},
		module + "resolver": {module + "cache", layer + "finding"},
		layer + "extension": {module + "cache", layer + "finding"},
		layer + "finding":   {layer + "audit", layer + "route", layer + "mirror"},
		layer + "audit":     {module + "cache", layer + "route"},
		layer + "route":     {module + "cache", layer + "mirror"},
		layer + "imageset":  {module + "cache", layer + "mirror"},
		layer + "mirror":    {module + "cache"},
		phase + "simulate":  {layer + "finding", layer + "extension"},
		phase + "intake":    {module + "solver", phase + "graph", phase + "cause"},
		phase + "graph":     {phase + "decide", phase + "cause"},
		phase + "decide":    {phase + "diagnose", phase + "cause"},
		phase + "diagnose":  {phase + "words", phase + "remedy"},
		phase + "cause":     {module + "solver"},
		phase + "words":     {module + "solver"},
		phase + "remedy":    {module + "solver"},
	}
	for pkg := range forbidden {
		forbidden[pkg] = slices.Concat(forbidden[pkg], foreign)
	}
	forbidden[layer+"kube"] = slices.Concat(ofCommand, []string{layer + "check", layer + "route", layer + "audit", "controller-runtime/pkg/client"})
	forbidden[layer+"check"] = slices.Concat(ofCommand, []string{layer + "cluster", "controller-runtime/pkg/client"})
	forbidden[layer+"cluster"] = ofCommand

	listing, err := exec.CommandContext(t.Context(), "go", "list", "-f", `{{.ImportPath}} {{join .Deps " "}}`,
		module+"solver", module+"catalog", module+"cache", module+"resolver/...", module+"internal/...").Output()
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(listing)) {
		pkg, imports, _ := strings.Cut(line, " ")
		if strings.HasPrefix(pkg, module+"internal/") && !strings.HasPrefix(pkg, module+"internal/test/") {
			forbidden[pkg] = []string{module + "resolver", module + "cache", module + "cmd/"}
		}
		for _, name := range forbidden[pkg] {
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

package peer

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/owenrumney/go-sarif/v3/pkg/report/v210/sarif"
)

// The library holds the schema that OASIS publishes.
func TestSARIFIsValid(t *testing.T) {
	program := filepath.Join(t.TempDir(), "bulkhead")
	build := exec.CommandContext(t.Context(), "go", "build", "-o", program, "./cmd/bulkhead")
	build.Dir = "../.."
	if output, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	odd := filepath.Join(t.TempDir(), "odd [name] #1.yaml")
	if err := os.WriteFile(odd, []byte("{apiVersion: operators.coreos.com/v1alpha1, kind: Subscription, metadata: {name: a}, spec: {chanel: '{0}'}}"), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, args := range [][]string{
		{"check", "-f", "testdata/shop/cluster.yaml", "-f", odd, "--catalog", "olm/main=testdata/shop/catalog.yaml", "--ignore", "RefusedByOLM"},
		{"check", "--cluster", "east=testdata/fleet/east.yaml", "--cluster", "gone=absent", "--catalog", "testdata/fleet/catalog.yaml"},
		{"audit", "testdata/fleet/next.yaml", "--since", "testdata/fleet/catalog.yaml"},
	} {
		command := exec.CommandContext(t.Context(), program, append(args, "-o", "sarif", "--fail-on", "never")...)
		command.Dir = "../.."
		output, err := command.Output()
		if err != nil {
			t.Fatalf("%q: %v", args, err)
		}
		log, err := sarif.FromBytes(output, sarif.WithStrictValidation())
		if err != nil || len(log.Runs[0].Results) == 0 {
			t.Errorf("%q: %v\n%s", args, err, output)
		}
	}
}

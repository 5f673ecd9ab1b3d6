package cli

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"
	"sigs.k8s.io/yaml"

	"github.com/bulkhead/bulkhead/internal/test/registrytest"
)

func TestMirrorOfARouteFromImages(t *testing.T) {
	repository, cluster := publishVersions(t)
	folder := filepath.Join(t.TempDir(), "pruned")
	run := func(command string, more ...string) outcome {
		return runBulkhead(t, append([]string{command, "-f", cluster, "--cache-dir=", "--versions", "4.18,4.19,4.20"}, more...)...)
	}
	pruned := filepath.Join(folder, "olm", "main", "{version}")
	wantOutcome(t, run("mirror", "--connect", "--write-catalog", folder), 0, "wrote "+filepath.Join(folder, "olm", "main", "4.20"))
	wantOutcome(t, run("mirror", "--connect", "--have", pruned), 0, "the mirror lacks nothing")
	if diff := cmp.Diff(runbookOf(run("route", "--connect")), runbookOf(run("route", "--catalog", pruned))); diff != "" {
		t.Errorf("the route (-full +pruned):\n%s", diff)
	}

	// These are the fields that oc-mirror knows; it refuses others.
	var config struct {
		APIVersion, Kind string
		Mirror           struct {
			AdditionalImages []struct{ Name string }
			Operators        []struct {
				Catalog  string
				Packages []struct {
					Name, DefaultChannel string
					Channels             []struct{ Name, MinVersion, MaxVersion string }
				}
			}
		}
	}
	if err := yaml.UnmarshalStrict([]byte(run("mirror", "--connect", "-o", "imageset").Stdout), &config); err != nil || len(config.Mirror.Operators) != 3 {
		t.Fatalf("%+v, with error %v", config, err)
	}
	if last := config.Mirror.Operators[2]; last.Catalog != repository+":v4.20" || len(last.Packages) != 3 || last.Packages[1].Name != "tablestore" {
		t.Errorf("the last catalog is %+v", last)
	}
}

func TestMirrorFromARegistryServer(t *testing.T) {
	install := func(content string, more ...string) outcome {
		address := registrytest.Serve(t, fstest.MapFS{"catalog.yaml": {Data: []byte(content)}}).Address
		return runBulkhead(t, append([]string{"mirror", "--install", "hub", "--catalog", "grpc://" + address, "-o", "images"}, more...)...)
	}
	bare := string(upgradeCatalog("4.20"))
	described := strings.ReplaceAll(bare, "properties:\n", "properties:\n- {type: olm.csv.metadata, value: {displayName: An operator}}\n")
	want := runBulkhead(t, "mirror", "--install", "hub", "--catalog", upgradeFolder+"v4.20.yaml", "-o", "images")
	if diff := cmp.Diff(want, install(described)); diff != "" || !strings.Contains(want.Stdout, "proxy:2.0") {
		t.Errorf("(-files +server):\n%s", diff)
	}
	if got := install(bare); got.Status != exitFailed || got.Stdout != "" || !strings.Contains(got.Stderr, "does not give the related images of hub.v1.7.1") {
		t.Errorf("with no CSV to ask for: %+v", got)
	}
	demanding := strings.ReplaceAll(described, "displayName: An operator", "minKubeVersion: 1.33.0")
	wantOutcome(t, install(demanding, "--kube-version", "1.32.0"), exitFound, "operators/hub error", "needs Kubernetes 1.33.0")
	folder := filepath.Join(t.TempDir(), "pruned")
	wantOutcome(t, install(described, "--write-catalog", folder), exitFailed, "does not keep the original objects")
	if _, err := os.Stat(folder); err == nil {
		t.Errorf("%s was left behind", folder)
	}
}

package cli

import (
	"encoding/json"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-containerregistry/pkg/crane"
)

const upgradeFolder = "../../../../testdata/upgrade/"

func upgradeCatalog(version string) []byte {
	return must(os.ReadFile(upgradeFolder + "v" + version + ".yaml"))
}

// publishVersions serves the catalogs of testdata/upgrade, and returns a cluster whose CatalogSource has the first.
func publishVersions(t *testing.T) (repository, cluster string) {
	t.Helper()
	for _, version := range []string{"4.18", "4.19", "4.20"} {
		reference, _ := pushCatalog(t, upgradeCatalog(version))
		if repository == "" {
			repository = strings.TrimSuffix(reference, ":latest")
		}
		if err := crane.Copy(reference, repository+":v"+version); err != nil {
			t.Fatal(err)
		}
	}
	objects := string(must(os.ReadFile(upgradeFolder + "cluster.yaml")))
	return repository, tempFile(t, strings.ReplaceAll(objects, "registry.example/catalog", repository))
}

func TestRouteFollowsTheTagOfACatalogsImage(t *testing.T) {
	_, cluster := publishVersions(t)
	args := []string{"route", "-f", cluster, "--cache-dir=", "--versions"}
	want := runBulkhead(t, append(args, "4.18,4.19,4.20", "--catalog", upgradeFolder+"v{version}.yaml")...)
	wantOutcome(t, want, 0, "2 switches")
	if got := runBulkhead(t, append(args, "4.18,4.19,4.20", "--connect")...); runbookOf(got) != runbookOf(want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
	wantOutcome(t, runBulkhead(t, append(args, "4.18,4.19,4.21", "--connect")...), 1, "for 4.21, catalog olm/main cannot be read", "it cannot be planned for 4.21", "next: repair that catalog", "least as far as 4.20")
	wantOutcome(t, runBulkhead(t, append(args, "4.18,4.19")...), 1, "or --connect", "cannot be checked without this catalog", "is not known")
}

func TestPatchCommandPassesAnyChannelThroughAShell(t *testing.T) {
	sh, err := exec.LookPath("sh")
	if err != nil {
		t.Skip("there is no shell")
	}
	channel := "it's $(echo run) `echo run` \"x\" \\ \n\x1b[2J é" + strings.Repeat("-", 1200)
	quoted := string(must(json.Marshal(channel)))
	content := strings.ReplaceAll(string(upgradeCatalog("4.18")), "release-1.6", quoted)
	dump := strings.ReplaceAll(string(must(os.ReadFile(upgradeFolder+"cluster.yaml"))), "{name: hub, namespace: hub", "{uid: a, name: hub, namespace: hub")
	got := runBulkhead(t, "route", "-f", tempFile(t, dump), "--versions", "4.18,4.19", "--catalog", tempFile(t, content))
	_, command, _ := strings.Cut(got.Stdout, "run:")
	command, _, _ = strings.Cut(command, "\n")
	words := strings.Split(string(must(exec.CommandContext(t.Context(), sh, "-c", `kubectl() { printf '%s\n' "$@"; }; `+command).Output())), "\n")
	want := []string{"-n", "hub", "patch", "sub.operators.coreos.com/hub", "--type", "merge", "-p", `{"spec":{"channel":` + quoted + "}}", ""}
	if !slices.Equal(words, want) || strings.Contains(got.Stdout, "\x1b") {
		t.Errorf("kubectl gets %q from:\n%s%s", words, got.Stderr, got.Stdout)
	}
}

// runbookOf leaves out the notes, which depend on whether bundles may be pulled.
func runbookOf(o outcome) outcome {
	o.Stdout, _, _ = strings.Cut(o.Stdout, "\n\n")
	return o
}

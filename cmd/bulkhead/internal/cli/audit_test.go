package cli

import (
	"encoding/json"
	"fmt"
	"io"
	"log"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-containerregistry/pkg/crane"
	ociregistry "github.com/google/go-containerregistry/pkg/registry"
	ociv1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/mutate"

	"github.com/bulkhead/bulkhead/internal/test/registrytest"
	"github.com/bulkhead/bulkhead/resolver"
)

const (
	publishedPanel = "../../../../testdata/audit/published"
	branchPanel    = "../../../../testdata/audit/branch"
)

func auditJSON(t *testing.T, args ...string) (report auditReport) {
	t.Helper()
	o := runBulkhead(t, append([]string{"audit", "-o", "json"}, args...)...)
	if err := json.Unmarshal([]byte(o.Stdout), &report); err != nil || o.Stderr != "" {
		t.Fatalf("%v: %+v", err, o)
	}
	return report
}

// A registry server lists bundles without their install modes, and has no files.
func TestAuditOverGRPCFindsTheSame(t *testing.T) {
	want := auditJSON(t, branchPanel, "--since", publishedPanel)
	if len(want.Findings) != 2 {
		t.Fatalf("the folders give %+v", want)
	}
	for i := range want.Findings {
		want.Findings[i].File, want.Findings[i].Line = "", 0
	}
	served := "grpc://" + registrytest.Serve(t, os.DirFS(branchPanel)).Address
	if diff := cmp.Diff(want, auditJSON(t, served, "--since", publishedPanel)); diff != "" {
		t.Errorf("(-folder +server):\n%s", diff)
	}
	if diff := cmp.Diff(runBulkhead(t, "list", branchPanel, "panel"), runBulkhead(t, "list", served, "panel")); diff != "" {
		t.Errorf("list (-folder +server):\n%s", diff)
	}
}

func TestAuditNamesFilesFromTheWorkingDirectory(t *testing.T) {
	t.Chdir(branchPanel)
	for location, want := range map[string]string{".": "panel.yaml", "panel.yaml": "panel.yaml", "../branch/": "../branch/panel.yaml"} {
		if f := auditJSON(t, location).Findings[0]; f.File != want || f.Line != 5 {
			t.Errorf("%s: got %s:%d, want %s:5", location, f.File, f.Line, want)
		}
	}
}

func TestAuditRecipeComparesABranchWithTheImage(t *testing.T) {
	images := httptest.NewServer(ociregistry.New(ociregistry.Logger(log.New(io.Discard, "", 0))))
	defer images.Close()
	t.Setenv("IMAGE", images.Listener.Addr().String()+"/catalog:latest")
	layer := must(crane.Image(map[string][]byte{"configs/panel.yaml": must(os.ReadFile(publishedPanel + "/panel.yaml"))}))
	labels := map[string]string{"operators.operatorframework.io.index.configs.v1": "/configs"}
	if err := crane.Push(must(mutate.Config(layer, ociv1.Config{Labels: labels})), os.Getenv("IMAGE")); err != nil {
		t.Fatal(err)
	}
	recipe := regexp.MustCompile(`(?m)^bulkhead (.*) > audit\.md`).FindSubmatch(must(os.ReadFile("../../../../docs/guides/audit.md")))
	if recipe == nil {
		t.Fatal("the guide has no recipe")
	}
	args := strings.Fields(strings.ReplaceAll(os.ExpandEnv(string(recipe[1])), `"`, ""))
	branch, published := must(os.ReadFile(branchPanel+"/panel.yaml")), must(os.ReadFile(publishedPanel+"/panel.yaml"))
	t.Chdir(t.TempDir())
	for _, c := range []struct {
		content []byte
		status  int
		says    string
	}{{published, exitOK, "no findings"}, {branch, exitFound, "users of 1.3.2 to 1.3.4 can no longer upgrade"}} {
		writeFile(t, filepath.Join("catalog", "panel.yaml"), c.content)
		if got := runBulkhead(t, args...); got.Status != c.status || !strings.Contains(got.Stdout, c.says) {
			t.Errorf("got %+v, want status %d and %q", got, c.status, c.says)
		}
	}
}

func TestAuditPullsTheBundlesOfNewUpgrades(t *testing.T) {
	images := httptest.NewServer(ociregistry.New(ociregistry.Logger(log.New(io.Discard, "", 0))))
	defer images.Close()
	t.Chdir(t.TempDir())
	blobs, entries := `{"schema": "olm.package", "name": "app", "defaultChannel": "stable"}`, []string{}
	for n := 1; n <= 3; n++ {
		image := fmt.Sprintf("%s/app:%d", images.Listener.Addr(), n)
		csv := fmt.Sprintf("kind: ClusterServiceVersion\nspec: {install: {spec: {deployments: [{name: manager, spec: {selector: {matchLabels: {app: v%d}}}}]}}}\n", n)
		if n > 1 { // the first is never asked for
			if err := crane.Push(must(crane.Image(map[string][]byte{"manifests/csv.yaml": []byte(csv)})), image); err != nil {
				t.Fatal(err)
			}
		}
		blobs += fmt.Sprintf(`{"schema": "olm.bundle", "package": "app", "name": "app.v%[1]d", "image": %[2]q,
			"properties": [{"type": "olm.package", "value": {"packageName": "app", "version": "%[1]d.0.0"}}]}`, n, image)
		entries = append(entries, fmt.Sprintf(`{"name": "app.v%d", "replaces": "app.v%d"}`, n, n-1))
		writeFile(t, fmt.Sprint(n, ".json"), []byte(blobs+`{"schema": "olm.channel", "package": "app", "name": "stable", "entries": [`+strings.Join(entries, ",")+`]}`))
	}
	if got := auditJSON(t, "3.json", "--since", "2.json"); len(got.Findings) > 0 || !strings.Contains(strings.Join(got.Remarks, ""), "selectors were not checked for 1 upgrade") {
		t.Errorf("without --connect, got %+v", got)
	}
	if got := auditJSON(t, "3.json", "--since", "2.json", "--connect").Findings; len(got) != 1 || got[0].Code != "SelectorChanged" {
		t.Errorf("got %+v", got)
	}
}

func TestMarkdownFitsInAComment(t *testing.T) {
	var content strings.Builder
	for i := range 1000 {
		fmt.Fprintf(&content, `{"schema": "olm.package", "name": "empty-package-%d"}`+"\n", i)
	}
	file := filepath.Join(t.TempDir(), "catalog.json")
	writeFile(t, file, []byte(content.String()))
	got := runBulkhead(t, "audit", file, "-o", "markdown").Stdout
	shown := strings.Count(got, "**"+string(resolver.SeverityError)+"**")
	if len(got) > 65_536 || !strings.Contains(got, fmt.Sprintf("to fit in a comment: %d more findings", 1000-shown)) {
		t.Errorf("the comment has %d bytes and %d findings, and ends:\n%s", len(got), shown, got[max(len(got)-200, 0):])
	}
}

package cli

import (
	"encoding/json"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-containerregistry/pkg/crane"
	ociregistry "github.com/google/go-containerregistry/pkg/registry"
	ociv1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"sigs.k8s.io/yaml"

	"github.com/bulkhead/bulkhead/cmd/bulkhead/internal/checkreport"
	"github.com/bulkhead/bulkhead/cmd/bulkhead/internal/printer"
	"github.com/bulkhead/bulkhead/internal/test/registrytest"
	"github.com/bulkhead/bulkhead/internal/text"
	"github.com/bulkhead/bulkhead/resolver"
)

// wantOutcome looks for the parts in both streams, wherever their lines are broken.
func wantOutcome(t *testing.T, got outcome, status int, parts ...string) {
	t.Helper()
	if got.Status != status {
		t.Errorf("exit status %d, want %d:\n%s%s", got.Status, status, got.Stderr, got.Stdout)
	}
	for _, part := range parts {
		if !strings.Contains(text.Fold(got.Stderr+got.Stdout), part) {
			t.Errorf("no %q in:\n%s%s", part, got.Stderr, got.Stdout)
		}
	}
}

func wantNone(t *testing.T, got outcome, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if strings.Contains(text.Fold(got.Stderr+got.Stdout), part) {
			t.Errorf("%q in:\n%s%s", part, got.Stderr, got.Stdout)
		}
	}
}

// pushCatalog serves a catalog image, and counts the blobs that are fetched.
func pushCatalog(t *testing.T, content []byte) (reference string, blobs *atomic.Int32) {
	t.Helper()
	blobs = new(atomic.Int32)
	registry := ociregistry.New(ociregistry.Logger(log.New(io.Discard, "", 0)))
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodGet && strings.Contains(r.URL.Path, "/blobs/") {
			blobs.Add(1)
		}
		registry.ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	reference = server.Listener.Addr().String() + "/catalog:latest"
	labels := map[string]string{"operators.operatorframework.io.index.configs.v1": "/configs"}
	if err := crane.Push(must(mutate.Config(must(crane.Image(map[string][]byte{"configs/c.yaml": content})), ociv1.Config{Labels: labels})), reference); err != nil {
		t.Fatal(err)
	}
	return reference, blobs
}

func TestPulledCatalogIsCachedOnDisk(t *testing.T) {
	home := t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("XDG_CACHE_HOME", home)
	reference, blobs := pushCatalog(t, must(os.ReadFile(sampleCatalog)))
	named := []string{"-f", sampleCluster, "--catalog", "olm/main=docker://" + reference}
	connected := []string{"check", "-f", tempFile(t, catalogSource("main", reference)), "--connect", "--cache-dir", filepath.Join(home, "other")}
	for _, step := range []struct {
		program string
		args    []string
		fetches bool
	}{
		{"bulkhead", append([]string{"check", "--cache-dir="}, named...), true},
		{"bulkhead", append([]string{"check"}, named...), true},
		{"bulkhead", append([]string{"check"}, named...), false},
		{"bulkhead", connected, true},
		{"bulkhead", connected, false},
	} {
		wantNone(t, runWith(t, Console{}, step.program, step.args...), "cannot be read", "Unreachable")
		if fetched := blobs.Swap(0); (fetched > 0) != step.fetches {
			t.Errorf("%s %q fetched %d blobs", step.program, step.args, fetched)
		}
	}
}

func TestRegistryServerGivesTheSameFindings(t *testing.T) {
	server := registrytest.Serve(t, fstest.MapFS{"catalog.yaml": {Data: []byte(liveCatalog)}})
	for _, channel := range []string{"stable", "next", "nxet"} {
		args := []string{"check", "-n", "operators", "--install", "ledger/" + channel, "--kube-version", "1.34.0", "-o", "json", "--catalog"}
		want := runBulkhead(t, append(args, tempFile(t, liveCatalog))...)
		wantOutcome(t, want, exitFound, `"severity": "error"`)
		if diff := cmp.Diff(want, runBulkhead(t, append(args, "grpc://"+server.Address)...)); diff != "" {
			t.Errorf("%s (-file +server):\n%s", channel, diff)
		}
	}
}

func TestFailOn(t *testing.T) {
	const elsewhere = "---\n{apiVersion: operators.coreos.com/v1, kind: OperatorGroup, metadata: {name: all, namespace: other}}"
	subscription := tempFile(t, ledgerSubscription+elsewhere) // with no OperatorGroup of its own, a warning
	for _, test := range []struct {
		location string
		statuses map[string]int
	}{
		{tempFile(t, liveCatalog), map[string]int{"error": exitOK, "warning": exitFound, "never": exitOK}},
		{"absent", map[string]int{"error": exitFound, "warning": exitFound, "never": exitOK}},
	} {
		for threshold, status := range test.statuses {
			wantOutcome(t, runBulkhead(t, "check", "-f", subscription, "--catalog", test.location, "--fail-on", threshold), status, "1 subscription in")
		}
	}
	unused := runBulkhead(t, "check", "-f", subscription, "--catalog", tempFile(t, liveCatalog), "--catalog", "olm/unused=absent")
	wantOutcome(t, unused, exitFound, "catalog olm/unused cannot be read", "install ledger 2.0.0", "1 other error")
}

func TestSharedCauseIsOneLine(t *testing.T) {
	var subscriptions []string
	for i := range 64 {
		subscriptions = append(subscriptions, strings.NewReplacer("ledger", fmt.Sprint("p", i), "shop", "operators").Replace(ledgerSubscription))
	}
	for _, declaration := range []string{"", catalogSource("served", "registry.example/served:1")} {
		got := runBulkhead(t, "check", "-f", tempFile(t, strings.Join(subscriptions, "---")+declaration))
		first, rest, _ := strings.Cut(got.Stdout, "\n")
		if !strings.Contains(first, "64 subscriptions") || !strings.Contains(first, "--catalog olm/served=LOCATION") || strings.Contains(rest, "served") {
			t.Errorf("got:\n%s", got.Stdout)
		}
	}
}

func TestLikeFaultsAreToldOnce(t *testing.T) {
	var subscriptions []string
	for i := range 10 {
		subscriptions = append(subscriptions, strings.NewReplacer("shop", fmt.Sprint("n", i), "stable", "stabel").Replace(ledgerSubscription))
	}
	got := runBulkhead(t, "check", "-f", tempFile(t, strings.Join(subscriptions, "---")), "--catalog", tempFile(t, liveCatalog))
	wantOutcome(t, got, exitFound, "10 subscriptions error", "n5/ledger and 4 more")
	if strings.Count(got.Stdout, "ChannelNotFound") != 1 {
		t.Errorf("got:\n%s", got.Stdout)
	}
}

func TestReportFitsThePage(t *testing.T) {
	long := strings.NewReplacer("shop", strings.Repeat("n", 63), "billing", strings.Repeat("s", 50)).Replace(string(must(os.ReadFile(sampleCluster))))
	for _, cluster := range []string{sampleCluster, tempFile(t, long)} {
		got := runBulkhead(t, "check", "-f", cluster, "--catalog", "olm/main="+sampleCatalog, "--path")
		wantOutcome(t, got, exitFound, "MissingDependency")
		for line := range strings.Lines(got.Stdout + runBulkhead(t, "check", "--help").Stdout) {
			if line = strings.TrimSuffix(line, "\n"); printer.Width(line) > printer.PageWidth {
				t.Errorf("%d columns: %s", printer.Width(line), line)
			}
		}
	}
}

func TestControlCharactersSurviveInData(t *testing.T) {
	const name = "x\x00\x1b[2J\x7f\u0085\u009b\u2028\ufeff\uffff\U0001f600: y"
	catalog := tempFile(t, strings.ReplaceAll(liveCatalog, "ledger.v2.0.0", fmt.Sprintf("%+q", name)))
	for _, format := range []string{"json", "yaml", "manifests", "table"} {
		got := runBulkhead(t, "check", "-f", tempFile(t, ledgerSubscription), "--catalog", catalog, "-o", format)
		if got.Status != exitOK || got.Stdout == "" || strings.ContainsAny(got.Stdout, "\x00\x1b\x7f\u0085\u009b") {
			t.Fatalf("%s: got %#v", format, got)
		}
		var decoded checkreport.Data
		switch format {
		case "json":
			_ = json.Unmarshal([]byte(got.Stdout), &decoded)
		case "yaml":
			_ = yaml.Unmarshal([]byte(got.Stdout), &decoded)
		default:
			continue
		}
		if len(decoded.Namespaces) != 1 || decoded.Namespaces[0].Subscriptions[0].Bundle != name {
			t.Errorf("%s lost the name:\n%s", format, got.Stdout)
		}
	}
}

func TestRefusalNamesItsFlag(t *testing.T) {
	const constraint = `- {type: olm.constraint, value: {cel: {rule: "[1,2,3,4,5,6,7,8,9].all(x, [1,2,3,4,5,6,7,8,9].all(y, true))"}}}`
	catalog := tempFile(t, strings.Replace(liveCatalog, "version: 2.0.0}}", "version: 2.0.0}}\n"+constraint, 1)+"---\n{schema: x, a: &a [1234567890], b: [*a, *a]}")
	subscription := tempFile(t, ledgerSubscription)
	for _, limit := range []string{"catalog-bytes=500", "object-bytes=250", "alias-bytes=5", "depth=3", "constraint-bytes=40", "cel-cost=20"} {
		flag, _, _ := strings.Cut("--max-"+limit, "=")
		got := runBulkhead(t, "check", "-f", subscription, "--catalog", catalog, "--max-"+limit, "--fail-on", "never")
		wantOutcome(t, got, exitOK, flag+" raises the limit")
	}
	wantOutcome(t, runCheck(t, "-f", subscription, "--max-catalog-bytes=10"), exitFailed, "--max-catalog-bytes raises the limit")
}

func TestBulkheadUsage(t *testing.T) {
	for args, want := range map[string]string{
		"":                       "Available Commands",
		"version":                "bulkhead (devel) (go1.",
		"version -o json":        `"platform"`,
		"completion bash":        "__start_bulkhead",
		"completion zsh":         "#compdef bulkhead",
		"__complete ch":          "check",
		"__complete check -o ja": "manifests",
	} {
		wantOutcome(t, runBulkhead(t, strings.Fields(args)...), exitOK, want)
	}
	for args, want := range map[string]string{
		"chek":                                            "did you mean check?",
		"check cluster.yaml":                              "name files with -f",
		"check --fail-on note":                            "want error, warning or never",
		"check -f x --budget -1s":                         "cannot be negative",
		"check --catalog x --catalog y":                   "only one --catalog can go without a name",
		"check --catalog x -f " + sampleCluster:           "could be olm/main or olm/vendor",
		"check --install /lts --catalog " + sampleCatalog: "want PACKAGE, with any /CHANNEL",
	} {
		wantOutcome(t, runBulkhead(t, strings.Fields(args)...), exitFailed, want)
	}
}

func TestEffortFlagsReachTheRequest(t *testing.T) {
	original := checkFormats["json"]
	defer func() { checkFormats["json"] = original }()
	checkFormats["json"] = func(p *printer.Page, a *checkreport.Answer) {
		var request resolver.Request
		a.Clusters[0].Options.Policy(&request)
		p.Line(printer.Plain, fmt.Sprint(request.Budget, request.SATOnly))
	}
	args := []string{"check", "-f", sampleCluster, "-o", "json"}
	wantOutcome(t, runBulkhead(t, args...), exitFound, "2s false")
	wantOutcome(t, runBulkhead(t, append(args, "--budget", "1m", "--sat-only")...), exitFound, "1m0s true")
}

func TestProposalDoesNotJumpTheQueue(t *testing.T) {
	var rivals []string
	for _, name := range []string{"alpha", "ledger"} {
		rivals = append(rivals, strings.NewReplacer(
			"ledger", name, "- {type: olm.csv", "- {type: olm.gvk, value: {group: example.io, version: v1, kind: Book}}\n- {type: olm.csv",
		).Replace(liveCatalog))
	}
	got := runBulkhead(t, "check", "-f", tempFile(t, ledgerSubscription), "--catalog", tempFile(t, strings.Join(rivals, "---")), "-n", "shop", "--install", "alpha/stable")
	wantOutcome(t, got, exitOK, "shop/ledger install ledger 2.0.0", "brings in alpha 1.0.0", "disturbs no other")
}

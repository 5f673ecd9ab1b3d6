package cli

import (
	"bytes"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"
	"sigs.k8s.io/yaml"

	"github.com/bulkhead/bulkhead/cmd/bulkhead/internal/catalogs"
	"github.com/bulkhead/bulkhead/internal/slice"
	"github.com/bulkhead/bulkhead/internal/test/registrytest"
)

const sampleCluster, sampleCatalog = "../../../../testdata/shop/cluster.yaml", "../../../../testdata/shop/catalog.yaml"

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func tempFile(t *testing.T, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "file.yaml")
	writeFile(t, path, []byte(content))
	return path
}

var positions = regexp.MustCompile(`(?m)^ *"(file|line)": .*\n`)

// sampleAnswer leaves out files and lines, which differ between two ways of saving one cluster.
func sampleAnswer(t *testing.T, cluster, location string, more ...string) outcome {
	t.Helper()
	o := runCheck(t, append([]string{"-f", cluster, "--catalog", "olm/main=" + location, "-o", "json"}, more...)...)
	o.Stdout = positions.ReplaceAllString(o.Stdout, "")
	return o
}

func TestEverydayFiles(t *testing.T) {
	want := sampleAnswer(t, sampleCluster, sampleCatalog)
	asJSON := func(separator string) func(string) string {
		return func(s string) string {
			return strings.Join(slice.Map(strings.Split(s, "---\n"), func(doc string) string {
				return string(must(json.MarshalIndent(json.RawMessage(must(yaml.YAMLToJSON([]byte(doc)))), "", "\t")))
			}), separator)
		}
	}
	crlf := func(s string) string { return strings.ReplaceAll(s, "\n", "\r\n") }
	powerShell := func(s string) string {
		return must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(crlf(s)))
	}
	for name, save := range map[string]func(string) string{
		"crlf":        crlf,
		"bom":         func(s string) string { return "\ufeff" + s },
		"utf-16":      powerShell,
		"utf-16 json": func(s string) string { return powerShell(asJSON("\n")(s)) },
		"json":        asJSON(""),
		"json, split": asJSON("\n---\n"),
		"comments": func(s string) string {
			return "---\n" + strings.ReplaceAll(s, "\n---\n", " # note\n---\n# empty\n---\n") + "---\n"
		},
		"managed": func(s string) string {
			return strings.ReplaceAll(s, "metadata: {", `metadata: {managedFields: [{manager: m, fieldsV1: {"f:spec": {}}}], `)
		},
	} {
		cluster, catalog := tempFile(t, save(string(must(os.ReadFile(sampleCluster))))), tempFile(t, save(string(must(os.ReadFile(sampleCatalog)))))
		if diff := cmp.Diff(want, sampleAnswer(t, cluster, catalog)); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
	}
	piped := runWith(t, Console{Stdin: bytes.NewReader(must(os.ReadFile(sampleCluster)))}, "bulkhead", "check", "-f", "-", "--catalog", "olm/main="+sampleCatalog, "-o", "json")
	piped.Stdout = positions.ReplaceAllString(piped.Stdout, "")
	folder := filepath.Dir(tempFile(t, string(must(os.ReadFile(sampleCluster)))))
	for name, got := range map[string]outcome{"stdin": piped, "folder": sampleAnswer(t, folder, sampleCatalog)} {
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
	}
}

func TestNamespaceFlagIsTheDefault(t *testing.T) {
	cluster := tempFile(t, strings.ReplaceAll(strings.ReplaceAll(string(must(os.ReadFile(sampleCluster))), ", namespace: shop", ""), "  namespace: shop\n", ""))
	if diff := cmp.Diff(sampleAnswer(t, sampleCluster, sampleCatalog), sampleAnswer(t, cluster, sampleCatalog, "-n", "shop")); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestEveryLocationGivesTheSameAnswer(t *testing.T) {
	content := must(os.ReadFile(sampleCatalog))
	grpc := registrytest.Serve(t, fstest.MapFS{"catalog.yaml": {Data: content}})
	web := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(content) }))
	defer web.Close()
	reference, _ := pushCatalog(t, content)
	want := sampleAnswer(t, sampleCluster, sampleCatalog)
	for _, location := range []string{"grpc://" + grpc.Address, web.URL + "/catalogs/main", "docker://" + reference} {
		if diff := cmp.Diff(want, sampleAnswer(t, sampleCluster, location)); diff != "" {
			t.Errorf("%s (-want +got):\n%s", location, diff)
		}
	}
	for _, field := range []string{"address: " + grpc.Address, "image: " + reference} {
		cluster := tempFile(t, "apiVersion: operators.coreos.com/v1alpha1\nkind: CatalogSource\nmetadata: {name: c}\nspec:\n  sourceType: grpc\n  "+field)
		if off, on := runCheck(t, "-f", cluster, "-o", "json"), runCheck(t, "-f", cluster, "--connect", "-o", "json"); !strings.Contains(off.Stdout, "NoLocation") || !strings.Contains(on.Stdout, `"packages": 4`) {
			t.Errorf("%s: without --connect:\n%swith it:\n%s", field, off.Stdout, on.Stdout)
		}
	}
}

func TestHungCatalogShowsProgressAndTimesOut(t *testing.T) {
	hung := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }))
	defer hung.Close()
	got := runWith(t, Console{Progress: true, Colour: true}, "bulkhead", "check", "-f", sampleCluster, "--catalog", "olm/main="+sampleCatalog,
		"--catalog", "olm/vendor="+hung.URL, "--catalog-timeout", (4 * catalogs.ProgressInterval).String())
	if !strings.Contains(got.Stderr, "loading olm/vendor") || !strings.HasSuffix(got.Stderr, "\r\x1b[K") {
		t.Errorf("progress was %q", got.Stderr)
	}
	if !strings.Contains(got.Stdout, "\x1b[31merror") || !strings.Contains(got.Stdout, "olm/vendor cannot be read") || !strings.Contains(got.Stdout, "shop/billing") {
		t.Errorf("the table is:\n%s", got.Stdout)
	}
}

func TestForeignTextStaysText(t *testing.T) {
	const hostile = `x\u001b[2J\nFORGED\"]; <img src=x> --> \\N &amp; #35; ` + "`"
	catalog := tempFile(t, strings.ReplaceAll(string(must(os.ReadFile(sampleCatalog))), "shopfront.v3.0.0", `"`+hostile+`"`))
	for format, want := range map[string]string{
		"wide":    `x\x1b[2J\nFORGED"]; <img src=x>`,
		"dot":     `x\\x1b[2J\\nFORGED\"]; <img src=x> --> \\N &amp;amp; #35;`,
		"mermaid": `x#92;x1b#91;2J#92;nFORGED#34;#93;#59; #60;img src=x#62; --#62; #92;N #38;amp#59; #35;35#59; #96;`,
	} {
		got := sampleAnswer(t, sampleCluster, catalog, "-o", format, "--path").Stdout
		if !strings.Contains(got, want) || strings.Contains(got, "\x1b") || strings.Contains(got, "\nFORGED") {
			t.Errorf("%s: want %s in:\n%s", format, want, got)
		}
	}
}

func TestLimitsAreAdjustable(t *testing.T) {
	for _, limit := range []string{"--max-catalog-bytes=1000", "--max-object-bytes=100", "--max-depth=2"} {
		if got := runCheck(t, "--catalog", "olm/main="+sampleCatalog, limit, "-o", "json"); !strings.Contains(got.Stdout, `"reason": "TooLarge"`) || got.Status != exitFound {
			t.Errorf("%s: got %+v", limit, got)
		}
	}
}

func TestUsage(t *testing.T) {
	if got := runCheck(t, "--help"); got.Status != exitOK || !strings.Contains(got.Stdout, "--on-outage POLICY") {
		t.Errorf("--help gives %+v", got)
	}
	for args, want := range map[string]string{
		"":                                "-f or --catalog",
		"-f absent.yaml":                  "absent.yaml: no such file",
		"-f x -o xml":                     "want table, dot, json, manifests, markdown, mermaid, sarif, wide or yaml",
		"-f x --on-outage skip":           "want omit or hold",
		"-f x --catalog a/b/c=.":          "NAME=LOCATION",
		"-f x --provided-api v1/Pod":      "want GROUP/VERSION/KIND",
		"-f x --kube-version new":         "not a Kubernetes version",
		"-f x --catalog-timeout 0":        "must be positive",
		"--catalog a/b=x --catalog a/b=y": "two locations",
	} {
		if got := runCheck(t, strings.Fields(args)...); got.Status != exitFailed || got.Stdout != "" || !strings.Contains(got.Stderr, want) {
			t.Errorf("%q: got %+v, want %q", args, got, want)
		}
	}
}

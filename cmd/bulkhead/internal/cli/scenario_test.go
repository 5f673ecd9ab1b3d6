package cli

import (
	"bytes"
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/tools/txtar"

	"github.com/bulkhead/bulkhead/cmd/bulkhead/internal/checkreport"
	"github.com/bulkhead/bulkhead/cmd/bulkhead/internal/printer"
	"github.com/bulkhead/bulkhead/internal/test/isolated"
	"github.com/bulkhead/bulkhead/internal/test/oracle"
)

var update = flag.Bool("update", false, "rewrite the scenarios' expected output")

// TestMain keeps the tests from the machine's own kubeconfig, credentials and cache,
// and has every answer that they print judged by the independent checker.
func TestMain(m *testing.M) {
	home := must(os.MkdirTemp("", "bulkhead-home"))
	for name, value := range isolated.Environment(home) {
		_ = os.Setenv(name, value)
	}
	for name, write := range checkFormats {
		checkFormats[name] = func(p *printer.Page, a *checkreport.Answer) {
			for _, c := range a.Clusters {
				for _, ns := range c.Namespaces {
					if err := oracle.CheckResult(ns.Request, ns.Result); err != nil {
						panic(fmt.Sprintf("invalid answer for namespace %s: %v", ns.Name, err))
					}
				}
			}
			write(p, a)
		}
	}
	m.Run()
	_ = os.RemoveAll(home)
}

var programs = map[string]func(context.Context, []string, Console) int{"bulkhead": Bulkhead}

type outcome struct {
	Stdout, Stderr string
	Status         int
}

func runWith(t *testing.T, c Console, program string, args ...string) outcome {
	t.Helper()
	var stdout, stderr bytes.Buffer
	c.Stdout, c.Stderr, c.Now = &stdout, &stderr, time.Date(2026, 1, 2, 3, 4, 5, 0, time.UTC)
	status := programs[program](t.Context(), args, c)
	return outcome{stdout.String(), stderr.String(), status}
}

func runCheck(t *testing.T, args ...string) outcome {
	t.Helper()
	return runBulkhead(t, append([]string{"check"}, args...)...)
}

func runBulkhead(t *testing.T, args ...string) outcome {
	t.Helper()
	return runWith(t, Console{}, "bulkhead", args...)
}

func writeFile(t *testing.T, path string, content []byte) {
	t.Helper()
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, content, 0o600)); err != nil {
		t.Fatal(err)
	}
}

// TestScenarios runs the txtar files. In each, a section named
// "bulkhead ARGS" holds that command's expected output, and every other section is an input file.
func TestScenarios(t *testing.T) {
	folder, _ := filepath.Abs("../../../../testdata/scenarios")
	paths, _ := filepath.Glob(filepath.Join(folder, "*.txtar"))
	if len(paths) == 0 {
		t.Fatal("no scenarios found")
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			archive, err := txtar.ParseFile(path)
			if err != nil {
				t.Fatal(err)
			}
			t.Chdir(t.TempDir())
			for _, file := range archive.Files {
				if program, _, _ := strings.Cut(file.Name, " "); programs[program] == nil {
					writeFile(t, file.Name, file.Data)
				}
			}
			for i, file := range archive.Files {
				program, args, _ := strings.Cut(file.Name, " ")
				if programs[program] == nil {
					continue
				}
				o := runWith(t, Console{}, program, strings.Fields(args)...)
				got := fmt.Sprintf("%s%s[exit status %d]\n", o.Stderr, o.Stdout, o.Status)
				if archive.Files[i].Data = []byte(got); *update {
					writeFile(t, path, txtar.Format(archive))
				} else if diff := cmp.Diff(string(file.Data), got); diff != "" {
					t.Errorf("%s (-want +got; -update accepts it):\n%s", file.Name, diff)
				}
			}
		})
	}
}

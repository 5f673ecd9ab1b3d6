package main

import (
	"bufio"
	"bytes"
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

	"github.com/bulkhead/bulkhead/internal/test/oracle"
)

var update = flag.Bool("update", false, "rewrite the scenarios' expected output")

// TestMain has every answer that a test prints judged by the independent checker.
func TestMain(m *testing.M) {
	for name, write := range formats {
		formats[name] = func(out *bufio.Writer, a *answer, colour bool) error {
			for _, ns := range a.namespaces {
				if err := oracle.CheckResult(ns.request, ns.Result); err != nil {
					panic(fmt.Sprintf("invalid answer for namespace %s: %v", ns.request.Namespace, err))
				}
			}
			return write(out, a, colour)
		}
	}
	os.Exit(m.Run())
}

type outcome struct {
	Stdout, Stderr string
	Status         int
}

func runWith(t *testing.T, c console, args ...string) outcome {
	t.Helper()
	var stdout, stderr bytes.Buffer
	c.stdout, c.stderr, c.now = &stdout, &stderr, time.Date(2026, 1, 2, 3, 4, 5, 0, time.UTC)
	status := run(t.Context(), args, c)
	return outcome{stdout.String(), stderr.String(), status}
}

func execute(t *testing.T, args ...string) outcome {
	t.Helper()
	return runWith(t, console{}, args...)
}

func writeFile(t *testing.T, path string, content []byte) {
	t.Helper()
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, content, 0o600)); err != nil {
		t.Fatal(err)
	}
}

// TestScenarios runs the txtar files. In each, a section named "resolve ARGS"
// holds that command's expected output, and every other section is an input file.
func TestScenarios(t *testing.T) {
	folder, _ := filepath.Abs("../../testdata/scenarios")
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
				if !strings.HasPrefix(file.Name, "resolve ") {
					writeFile(t, file.Name, file.Data)
				}
			}
			for i, file := range archive.Files {
				args, isCommand := strings.CutPrefix(file.Name, "resolve ")
				if !isCommand {
					continue
				}
				o := execute(t, strings.Fields(args)...)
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

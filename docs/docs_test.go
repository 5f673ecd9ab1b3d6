// Package docs_test keeps the manual true.
package docs_test

import (
	"flag"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/tools/txtar"

	"github.com/bulkhead/bulkhead/internal/test/isolated"
)

var update = flag.Bool("update", false, "rewrite the transcripts with the real output")

// repository returns, by path, the files with that extension.
func repository(t *testing.T, extension string) map[string]string {
	t.Helper()
	files := map[string]string{}
	err := fs.WalkDir(os.DirFS(".."), ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || filepath.Ext(path) != extension {
			if err == nil && entry.IsDir() && len(path) > 1 && path[0] == '.' {
				return fs.SkipDir
			}
			return err
		}
		content, err := os.ReadFile(filepath.Join("..", path))
		files[path] = strings.ReplaceAll(string(content), "\r\n", "\n")
		return err
	})
	if err != nil || len(files) == 0 {
		t.Fatalf("found %d %s files, with error %v", len(files), extension, err)
	}
	return files
}

// captures returns the first group of each match.
func captures(pattern, text string) (groups []string) {
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1) {
		groups = append(groups, match[1])
	}
	return groups
}

func blocks(language, page string) []string {
	return captures("(?ms)^```"+language+"\n(.*?)^```$", page)
}

func unindented(code string) string {
	return regexp.MustCompile(`(?m)^\s+`).ReplaceAllString(code, "")
}

func goCommand(t *testing.T, args ...string) string {
	t.Helper()
	command := exec.CommandContext(t.Context(), "go", args...)
	command.Dir = ".."
	output, err := command.CombinedOutput()
	if err != nil && !strings.HasSuffix(string(output), "exit status 1\n") {
		t.Errorf("go %s: %v\n%s", args, err, output)
	}
	return string(output)
}

// TestGoSnippetsRun runs each whole program, beside a sample catalog. Any other
// snippet must be an excerpt of a Go file, which has its own test.
func TestGoSnippetsRun(t *testing.T) {
	var compiled strings.Builder
	for _, code := range repository(t, ".go") {
		compiled.WriteString(unindented(code))
	}
	for path, page := range repository(t, ".md") {
		for _, snippet := range blocks("go", page) {
			if !strings.HasPrefix(snippet, "package main") {
				if !strings.Contains(compiled.String(), unindented(snippet)) {
					t.Errorf("%s: this is no excerpt of a Go file:\n%s", path, snippet)
				}
				continue
			}
			program := filepath.Join(t.TempDir(), "main.go")
			if err := os.WriteFile(program, []byte(snippet), 0o600); err != nil {
				t.Fatal(err)
			}
			folder := filepath.Dir(program)
			if err := os.CopyFS(filepath.Join(folder, "catalog"), os.DirFS("../examples/quickstart/demo")); err != nil {
				t.Fatal(err)
			}
			built := goCommand(t, "build", "-o", filepath.Join(folder, "program"), program)
			run := exec.CommandContext(t.Context(), "./program")
			run.Dir = folder
			output, err := run.CombinedOutput()
			if want := captures(`// Output: (.+\n)`, snippet); err != nil || len(want) != 1 || string(output) != want[0] {
				t.Errorf("%s: the program printed %q, with error %v\n%s", path, output, err, built)
			}
		}
	}
}

// commands splits a transcript into its commands, which may continue after a backslash, and their output.
var commands = regexp.MustCompile(`(?m)^\$ ((?:.*\\\n)*.*)\n((?:[^$\n].*\n|\n)*)`)

// TestTranscriptsShowRealOutput runs each console block in a shell. "go" runs in the
// repository. All else runs in a new folder that has testdata, with bulkhead on the path.
func TestTranscriptsShowRealOutput(t *testing.T) {
	bin, transcripts := t.TempDir(), 0
	goCommand(t, "build", "-o", bin, "./cmd/bulkhead")
	environment := append(os.Environ(), "PATH="+bin+string(os.PathListSeparator)+os.Getenv("PATH"))
	for _, name := range []string{"GOCACHE", "GOENV", "GOPATH"} {
		environment = append(environment, name+"="+strings.TrimSpace(goCommand(t, "env", name)))
	}
	for name, value := range isolated.Environment(t.TempDir()) {
		environment = append(environment, name+"="+value)
	}
	for path, page := range repository(t, ".md") {
		folder := t.TempDir()
		if err := os.CopyFS(filepath.Join(folder, "testdata"), os.DirFS("../testdata")); err != nil {
			t.Fatal(err)
		}
		for _, match := range commands.FindAllStringSubmatch(strings.Join(blocks("console", page), ""), -1) {
			shell := exec.CommandContext(t.Context(), "sh", "-c", match[1])
			shell.Dir, shell.Env = folder, environment
			if strings.HasPrefix(match[1], "go ") {
				shell.Dir = ".."
			}
			output, err := shell.CombinedOutput()
			if err != nil && shell.ProcessState.ExitCode() != 1 {
				t.Errorf("%s: %s: %v", path, match[1], err)
			}
			diff := cmp.Diff(match[2], string(output))
			if diff != "" && *update {
				page = strings.Replace(page, match[0], strings.TrimSuffix(match[0], match[2])+string(output), 1)
				if err := os.WriteFile(filepath.Join("..", path), []byte(page), 0o600); err != nil {
					t.Fatal(err)
				}
			} else if diff != "" {
				t.Errorf("%s: %s (-page +real; -update accepts it):\n%s", path, match[1], diff)
			}
			transcripts++
		}
	}
	if transcripts == 0 {
		t.Error("no page shows a transcript")
	}
}

func TestLinksLeadSomewhere(t *testing.T) {
	pages := repository(t, ".md")
	for path, page := range pages {
		for _, link := range captures(`\]\(([^):]+)\)`, page) {
			file, anchor, _ := strings.Cut(link, "#")
			target := filepath.ToSlash(filepath.Join(filepath.Dir(path), file))
			if file == "" {
				target = path
			}
			headings := strings.ReplaceAll(strings.ReplaceAll(strings.ToLower(pages[target]), ",", ""), " ", "-")
			if _, err := os.Stat(filepath.Join("..", target)); err != nil || anchor != "" && !strings.Contains(headings, "#-"+anchor+"\n") {
				t.Errorf("%s: broken link %s", path, link)
			}
		}
	}
}

func TestEveryReasonIsDocumentedAndPinned(t *testing.T) {
	const constant = `Reason += "(\w+)"`
	code, page := repository(t, ".go"), repository(t, ".md")["docs/reasons.md"]
	verdicts := captures(constant, code["resolver/result.go"])
	if len(verdicts) == 0 {
		t.Fatal("found no reasons")
	}
	for _, reason := range append(captures(constant, code["catalog/error.go"]+code["catalog/problem.go"]), verdicts...) {
		if !strings.Contains(page, "| `"+reason+"` |") {
			t.Errorf("reasons.md has no row for %s", reason)
		}
	}
	var scenarios strings.Builder
	for _, scenario := range repository(t, ".txtar") {
		// Only what a command printed counts: not a description, an input or a command line.
		for _, file := range txtar.Parse([]byte(scenario)).Files {
			if strings.HasPrefix(file.Name, "bulkhead ") {
				scenarios.Write(file.Data)
			}
		}
	}
	for _, reason := range verdicts {
		// It must stand where a report puts a code or a reason, and not within a longer word or a sentence.
		labelled := regexp.MustCompile(`[\[(]` + reason + `[\]),]|(reason|code)"?: "?` + reason + `\b`)
		if !labelled.MatchString(scenarios.String()) {
			t.Errorf("no scenario's output gives the reason %s", reason)
		}
	}
}

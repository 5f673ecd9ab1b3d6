package finding_test

import (
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"testing"
)

func TestEveryCodeHasAScenarioAndIsInTheManual(t *testing.T) {
	scenarios, manual := contentOf(t, "../../testdata/scenarios/*.txtar"), contentOf(t, "../../docs/*.md")
	for _, code := range declaredCodes(t) {
		// These are the places in which a table, an audit and JSON print a code.
		if !regexp.MustCompile(`\[` + code + `\]|\(` + code + `[,)]|"code": "` + code + `"|code: ` + code + `\n`).Match(scenarios) {
			t.Errorf("no scenario prints %s", code)
		}
		if !regexp.MustCompile("(?m)^\\|[^|]*`" + code + "`").Match(manual) {
			t.Errorf("no table of the manual has a row for %s", code)
		}
	}
}

func declaredCodes(t *testing.T) (codes []string) {
	t.Helper()
	file, err := parser.ParseFile(token.NewFileSet(), "codes.go", nil, 0)
	if err != nil {
		t.Fatal(err)
	}
	for node := range ast.Preorder(file) {
		if literal, ok := node.(*ast.BasicLit); ok {
			code, _ := strconv.Unquote(literal.Value)
			codes = append(codes, code)
		}
	}
	if len(codes) == 0 {
		t.Fatal("codes.go declares no code")
	}
	return codes
}

func contentOf(t *testing.T, pattern string) (all []byte) {
	t.Helper()
	paths, _ := filepath.Glob(pattern)
	for _, path := range paths {
		content, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		all = append(all, content...)
	}
	return all
}

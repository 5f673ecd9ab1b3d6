package printer_test

import (
	"strings"
	"testing"

	"github.com/bulkhead/bulkhead/cmd/bulkhead/internal/printer"
)

func printed(t *testing.T, write func(*printer.Page)) string {
	t.Helper()
	var out strings.Builder
	p := printer.New(&out, false)
	write(p)
	if err := p.Flush(); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestWideCharactersAlign(t *testing.T) {
	got := printed(t, func(p *printer.Page) {
		p.Table("", []string{"NAME", "HEAD"}, [][]string{{"台帳係", "1"}, {"ledger", "2"}})
	})
	if want := "NAME    HEAD\n台帳係  1\nledger  2\n"; got != want {
		t.Errorf("got:\n%swant:\n%s", got, want)
	}
}

func TestParagraphFitsThePageAndKeepsNamesWhole(t *testing.T) {
	got := printed(t, func(p *printer.Page) {
		p.Paragraph(strings.Repeat("台帳係 release-1.6 ", 40), printer.Label(printer.Plain, "next: "))
	})
	for line := range strings.Lines(got) {
		if width := printer.Width(strings.TrimSuffix(line, "\n")); width > printer.PageWidth {
			t.Errorf("%d columns: %s", width, line)
		}
	}
	if n := strings.Count(got, "release-1.6"); n != 40 {
		t.Errorf("%d of 40 names are whole:\n%s", n, got)
	}
}

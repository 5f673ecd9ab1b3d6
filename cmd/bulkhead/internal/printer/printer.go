// Package printer is the one place where text reaches standard output, so it escapes all of it.
package printer

import (
	"bufio"
	"cmp"
	"io"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/bulkhead/bulkhead/internal/text"
)

const (
	// PageWidth is the columns that a report fits in.
	PageWidth = 120
	// LongestText is the bytes after which one cell or line is cut.
	LongestText = 1000
)

// Style is how words look on a terminal.
type Style = ansi.Attr

// The styles.
const (
	Plain  Style = ansi.AttrReset
	Bold   Style = ansi.AttrBold
	Faint  Style = ansi.AttrFaint
	Red    Style = ansi.AttrRedForegroundColor
	Green  Style = ansi.AttrGreenForegroundColor
	Yellow Style = ansi.AttrYellowForegroundColor
)

// StyleOf returns the style of an outcome or a severity.
func StyleOf[Word ~string](word Word) Style {
	switch word {
	case "Install", "Upgrade":
		return Green
	case "Held", "warning":
		return Yellow
	case "Blocked", "error":
		return Red
	case "note", "known", "ignored":
		return Faint
	}
	return Plain
}

// Page is buffered output that keeps its first failure, to encode or to write, until Flush.
type Page struct {
	out    *bufio.Writer
	colour bool
	err    error
}

// New returns a page that writes to out.
func New(out io.Writer, colour bool) *Page { return &Page{out: bufio.NewWriter(out), colour: colour} }

// Flush writes what is buffered, and returns the first failure.
func (p *Page) Flush() error { return cmp.Or(p.err, p.out.Flush()) }

func (p *Page) put(content []byte, err error) {
	_, _ = p.out.Write(content)
	p.err = cmp.Or(p.err, err)
}

// Verbatim prints what its format has escaped already.
func (p *Page) Verbatim(content string) { _, _ = p.out.WriteString(content) }

// Print prints words, and does not end the line.
func (p *Page) Print(s Style, words string) {
	words = text.Clip(text.Plain(words), LongestText)
	if p.colour && s != Plain {
		words = ansi.NewStyle(s).Styled(words)
	}
	p.Verbatim(words)
}

// Line prints words, and ends the line.
func (p *Page) Line(s Style, words string) {
	p.Print(s, words)
	p.Verbatim("\n")
}

// Table aligns rows under a header. With no rows it prints nothing.
func (p *Page) Table(indent string, header []string, rows [][]string) {
	if len(rows) == 0 {
		return
	}
	const widest = 100
	widths := make([]int, len(header))
	rows = slices.Insert(rows, 0, header)
	for _, row := range rows {
		for i, words := range row {
			widths[i] = max(widths[i], min(Width(words), widest))
		}
	}
	style := Faint
	for _, row := range rows {
		padding := indent
		for i, words := range row {
			if words != "" {
				p.Verbatim(padding)
				p.Print(style, words)
				padding = ""
			}
			padding += strings.Repeat(" ", max(widths[i]-Width(words), 0)+2)
		}
		p.Verbatim("\n")
		style = Plain
	}
}

// Cell is some words in one style.
type Cell struct {
	style Style
	words string
}

// Label returns a cell to stand before a paragraph. Its words carry their own padding.
func Label(s Style, words string) Cell { return Cell{s, words} }

func (p *Page) labels(labels []Cell) (width int) {
	for _, label := range labels {
		p.Print(label.style, label.words)
		width += Width(label.words)
	}
	return width
}

// Paragraph prints the labels, and then the words wrapped under their own start.
// A long word stays whole, so that it can be copied.
func (p *Page) Paragraph(words string, labels ...Cell) {
	// The library breaks lines at hyphens, which names have. Plain text never holds the stand-in.
	const hyphen, standIn = "-", "\ue000"
	indent := p.labels(labels)
	words = strings.ReplaceAll(text.Plain(text.Clip(words, 4*LongestText)), hyphen, standIn)
	for i, line := range strings.Split(ansi.Wordwrap(words, max(PageWidth-indent, 1), ""), "\n") {
		line = strings.ReplaceAll(line, standIn, hyphen)
		if i > 0 {
			p.Verbatim("\n" + strings.Repeat(" ", indent))
		}
		p.Print(Plain, line)
	}
	p.Verbatim("\n")
}

// Command prints the labels, and then a command on one line, so that it can be pasted.
func (p *Page) Command(line string, labels ...Cell) {
	p.labels(labels)
	p.Verbatim(text.Plain(line) + "\n")
}

// Width returns the columns that words take when printed.
func Width(words string) int { return ansi.StringWidth(text.Plain(words)) }

// Pad fills words out to that many columns.
func Pad(words string, columns int) string {
	return words + strings.Repeat(" ", max(columns-Width(words), 0))
}

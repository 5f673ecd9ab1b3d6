package cli

import (
	"bufio"
	"cmp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/bulkhead/bulkhead/internal/text"
)

// style is an ANSI attribute.
type style string

const (
	plain  style = ""
	bold   style = "1"
	faint  style = "2"
	red    style = "31"
	green  style = "32"
	yellow style = "33"
)

// stateStyles colours the states of catalogs, outcomes and severities.
var stateStyles = map[string]style{
	"Ready": green, "Degraded": yellow, "Failed": red,
	"Install": green, "Upgrade": green, "Held": yellow, "Blocked": red,
	"error": red, "warning": yellow, "note": faint,
}

// printer is the one place where text reaches the terminal, so it escapes all of it.
type printer struct {
	out    *page
	colour bool
}

// page is a buffer that keeps its first failure, to encode or to write, until it is flushed.
type page struct {
	*bufio.Writer
	err error
}

func (p *page) put(content []byte, err error) {
	_, _ = p.Write(content)
	p.err = cmp.Or(p.err, err)
}

// verbatim prints what its format has escaped already.
func (p printer) verbatim(content string) { _, _ = p.out.WriteString(content) }

const longestText = 1000

func (p printer) print(s style, words string) {
	words = text.Clip(text.Plain(words), longestText)
	if p.colour && s != plain {
		words = "\x1b[" + string(s) + "m" + words + "\x1b[0m"
	}
	p.verbatim(words)
}

func (p printer) line(s style, words string) {
	p.print(s, words)
	p.verbatim("\n")
}

// table aligns rows under a header, and colours a second column that holds a state.
func (p printer) table(indent string, header []string, rows [][]string) {
	if len(rows) == 0 {
		return
	}
	const widest = 100
	widths := make([]int, len(header))
	rows = slices.Insert(rows, 0, header)
	for _, row := range rows {
		for i, words := range row {
			widths[i] = max(widths[i], min(width(words), widest))
		}
	}
	for n, row := range rows {
		padding := indent
		for i, words := range row {
			s := plain
			if n == 0 {
				s = faint
			} else if i == 1 {
				s = stateStyles[words]
			}
			if words != "" {
				p.print(plain, padding)
				p.print(s, words)
				padding = ""
			}
			padding += strings.Repeat(" ", max(widths[i]-width(words), 0)+2)
		}
		p.line(plain, "")
	}
}

// pageWidth is the columns that a report fits in.
const pageWidth = 120

// cell is some words in one style.
type cell struct {
	style style
	words string
}

// paragraph prints the labels, which carry their own padding, and then the words,
// wrapped under their own start. A long word moves left and stays whole, so that it can be copied.
func (p printer) paragraph(words string, labels ...cell) { p.wrap(words, "", labels) }

// command is paragraph for a shell command, which can still be pasted when it is wrapped.
func (p printer) command(words string, labels ...cell) { p.wrap(words, ` \`, labels) }

func (p printer) wrap(words, continuation string, labels []cell) {
	room := pageWidth - len(continuation)
	indent := 0
	for _, label := range labels {
		p.print(label.style, label.words)
		indent += width(label.words)
	}
	column := indent
	for i, word := range strings.FieldsFunc(text.Clip(words, 4*longestText), func(r rune) bool { return r == ' ' }) {
		switch {
		case i == 0 && (column == 0 || column+width(word) <= room):
		case column+1+width(word) > room:
			column = max(min(indent, room-width(word)), 0)
			p.verbatim(continuation + "\n" + strings.Repeat(" ", column))
		default:
			p.print(plain, " ")
			column++
		}
		p.print(plain, word)
		column += width(word)
	}
	p.line(plain, "")
}

func width(words string) int { return utf8.RuneCountInString(text.Plain(words)) }

// pad fills words out to that many columns.
func pad(words string, columns int) string {
	return words + strings.Repeat(" ", max(columns-width(words), 0))
}

func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return strconv.Itoa(n) + " " + noun
}

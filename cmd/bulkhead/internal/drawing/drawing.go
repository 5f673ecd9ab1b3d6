// Package drawing writes a graph of boxes and arrows for Graphviz or Mermaid. Labels stay text in both.
package drawing

import (
	"strconv"
	"strings"

	"github.com/bulkhead/bulkhead/internal/text"
)

// Drawing is a graph, in no particular language.
type Drawing struct {
	Loose  []Box // those in no frame
	Frames []Frame
	Arrows []Arrow
	// Downward lays it out from top to bottom, and not from left to right.
	Downward bool

	boxes int
}

// Frame is some boxes under one label.
type Frame struct {
	Label string
	Boxes []Box
}

// Box is a node.
type Box struct {
	ID    string
	Lines []string
	Look  Look
	Round bool
}

// Arrow joins two boxes, by their IDs.
type Arrow struct {
	From, To string
	Label    string
	Dashed   bool
}

// Look is how a box is marked. Its text should say the same, for those who cannot see colour.
type Look int

// The looks.
const (
	Kept Look = iota
	Offered
	Change
	Provisional
	Held
	Failed
)

var looks = [...]struct {
	name, fill, stroke string
	dashed             bool
}{
	Kept:        {"kept", "#f1f3f5", "#868e96", false},
	Offered:     {"offered", "#ffffff", "#868e96", false},
	Change:      {"change", "#d3f9d8", "#2b8a3e", false},
	Provisional: {"provisional", "#fff3bf", "#e67700", true},
	Held:        {"held", "#ffe8cc", "#d9480f", false},
	Failed:      {"failed", "#ffe3e3", "#c92a2a", false},
}

// Add appends a box to d.Loose or a frame's Boxes, and returns the ID that it gives it.
func (d *Drawing) Add(boxes *[]Box, b Box) string {
	d.boxes++
	b.ID = "n" + strconv.Itoa(d.boxes)
	*boxes = append(*boxes, b)
	return b.ID
}

func (d *Drawing) direction() string {
	if d.Downward {
		return "TB"
	}
	return "LR"
}

// label joins lines, each shortened and escaped, in quotes.
func label(lines []string, escape func(string) string, lineBreak string) string {
	const longest = 100
	escaped := make([]string, len(lines))
	for i, line := range lines {
		escaped[i] = escape(text.Clip(text.Plain(line), longest))
	}
	return `"` + strings.Join(escaped, lineBreak) + `"`
}

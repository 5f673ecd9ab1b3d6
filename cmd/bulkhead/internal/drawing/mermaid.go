package drawing

import (
	"fmt"
	"strings"
	"unicode"
)

func mermaidLabel(lines ...string) string { return label(lines, asEntities, "<br>") }

// asEntities escapes whatever Mermaid, Markdown or HTML could act on.
func asEntities(line string) string {
	var escaped strings.Builder
	for _, r := range line {
		if unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune(" .,-/()=", r) {
			escaped.WriteRune(r)
		} else {
			fmt.Fprintf(&escaped, "#%d;", r)
		}
	}
	return escaped.String()
}

// Mermaid returns the drawing as a flowchart.
func (d *Drawing) Mermaid() string {
	lines := []string{"flowchart " + d.direction()}
	addBoxes := func(indent string, boxes []Box) {
		for _, b := range boxes {
			shape := "[" + mermaidLabel(b.Lines...) + "]"
			if b.Round {
				shape = "(" + shape + ")"
			}
			lines = append(lines, indent+b.ID+shape+":::"+looks[b.Look].name)
		}
	}
	addBoxes("  ", d.Loose)
	for i, c := range d.Frames {
		lines = append(lines, fmt.Sprintf("  subgraph ns%d[%s]", i, mermaidLabel(c.Label)))
		addBoxes("    ", c.Boxes)
		lines = append(lines, "  end")
	}
	for _, arrow := range d.Arrows {
		link := "-->"
		if arrow.Dashed {
			link = "-.->"
		}
		if arrow.Label != "" {
			link += "|" + mermaidLabel(arrow.Label) + "|"
		}
		lines = append(lines, "  "+arrow.From+" "+link+" "+arrow.To)
	}
	for _, l := range looks {
		line := fmt.Sprintf("  classDef %s color:#212529,fill:%s,stroke:%s", l.name, l.fill, l.stroke)
		if l.dashed {
			line += ",stroke-dasharray:4"
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, "\n") + "\n"
}

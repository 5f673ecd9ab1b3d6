package drawing

import (
	"fmt"
	"strings"
)

func dotLabel(lines ...string) string {
	return label(lines, strings.NewReplacer(`\`, `\\`, `"`, `\"`, "&", "&amp;").Replace, `\n`)
}

// DOT returns the drawing in the language of Graphviz.
func (d *Drawing) DOT() string {
	lines := []string{
		"digraph resolution {",
		`  graph [rankdir=` + d.direction() + `, fontname="Helvetica"];`,
		`  node [shape=box, fontname="Helvetica", fontsize=11];`,
		`  edge [fontname="Helvetica", fontsize=9];`,
	}
	addBoxes := func(indent string, boxes []Box) {
		for _, b := range boxes {
			styles := "filled"
			if b.Round {
				styles += ",rounded"
			}
			if looks[b.Look].dashed {
				styles += ",dashed"
			}
			lines = append(lines, fmt.Sprintf("%s%s [label=%s, style=%q, fillcolor=%q, color=%q];", indent, b.ID, dotLabel(b.Lines...), styles, looks[b.Look].fill, looks[b.Look].stroke))
		}
	}
	addBoxes("  ", d.Loose)
	for i, c := range d.Frames {
		lines = append(lines, fmt.Sprintf("  subgraph cluster_%d {", i), "    label="+dotLabel(c.Label)+";")
		addBoxes("    ", c.Boxes)
		lines = append(lines, "  }")
	}
	for _, arrow := range d.Arrows {
		attributes := "label=" + dotLabel(arrow.Label)
		if arrow.Dashed {
			attributes += fmt.Sprintf(", style=dashed, color=%q", looks[Provisional].stroke)
		}
		lines = append(lines, fmt.Sprintf("  %s -> %s [%s];", arrow.From, arrow.To, attributes))
	}
	return strings.Join(lines, "\n") + "\n}\n"
}

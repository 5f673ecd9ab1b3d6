package cli

import (
	"fmt"
	"strings"
	"unicode"

	"github.com/bulkhead/bulkhead/internal/text"
)

const longestLabel = 100

func dotLabel(lines ...string) string {
	escaper := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "&", "&amp;")
	return `"` + strings.Join(each(lines, func(line string) string { return escaper.Replace(text.Clip(text.Plain(line), longestLabel)) }), `\n`) + `"`
}

func (d *drawing) writeDOT(p printer) error {
	lines := []string{
		"digraph resolution {",
		`  graph [rankdir=` + d.direction() + `, fontname="Helvetica"];`,
		`  node [shape=box, fontname="Helvetica", fontsize=11];`,
		`  edge [fontname="Helvetica", fontsize=9];`,
	}
	addBoxes := func(indent string, boxes []box) {
		for _, b := range boxes {
			styles := "filled"
			if b.round {
				styles += ",rounded"
			}
			if b.look.dashed {
				styles += ",dashed"
			}
			lines = append(lines, fmt.Sprintf("%s%s [label=%s, style=%q, fillcolor=%q, color=%q];", indent, b.id, dotLabel(b.lines...), styles, b.look.fill, b.look.stroke))
		}
	}
	addBoxes("  ", d.loose)
	for i, c := range d.frames {
		lines = append(lines, fmt.Sprintf("  subgraph cluster_%d {", i), "    label="+dotLabel(c.label)+";")
		addBoxes("    ", c.boxes)
		lines = append(lines, "  }")
	}
	for _, arrow := range d.arrows {
		attributes := "label=" + dotLabel(arrow.label)
		if arrow.dashed {
			attributes += fmt.Sprintf(", style=dashed, color=%q", lookProvisional.stroke)
		}
		lines = append(lines, fmt.Sprintf("  %s -> %s [%s];", arrow.from, arrow.to, attributes))
	}
	_, err := p.out.WriteString(strings.Join(lines, "\n") + "\n}\n")
	return err
}

// mermaidLabel writes as an entity whatever Mermaid, Markdown or HTML could act on.
func mermaidLabel(lines ...string) string {
	return `"` + strings.Join(each(lines, func(line string) string {
		var escaped strings.Builder
		for _, r := range text.Clip(text.Plain(line), longestLabel) {
			if unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune(" .,-/()=", r) {
				escaped.WriteRune(r)
			} else {
				fmt.Fprintf(&escaped, "#%d;", r)
			}
		}
		return escaped.String()
	}), "<br>") + `"`
}

func (d *drawing) writeMermaid(p printer) error {
	lines := []string{"flowchart " + d.direction()}
	addBoxes := func(indent string, boxes []box) {
		for _, b := range boxes {
			shape := "[" + mermaidLabel(b.lines...) + "]"
			if b.round {
				shape = "(" + shape + ")"
			}
			lines = append(lines, indent+b.id+shape+":::"+b.look.name)
		}
	}
	addBoxes("  ", d.loose)
	for i, c := range d.frames {
		lines = append(lines, fmt.Sprintf("  subgraph ns%d[%s]", i, mermaidLabel(c.label)))
		addBoxes("    ", c.boxes)
		lines = append(lines, "  end")
	}
	for _, arrow := range d.arrows {
		link := "-->"
		if arrow.dashed {
			link = "-.->"
		}
		if arrow.label != "" {
			link += "|" + mermaidLabel(arrow.label) + "|"
		}
		lines = append(lines, "  "+arrow.from+" "+link+" "+arrow.to)
	}
	for _, l := range looks {
		line := fmt.Sprintf("  classDef %s color:#212529,fill:%s,stroke:%s", l.name, l.fill, l.stroke)
		if l.dashed {
			line += ",stroke-dasharray:4"
		}
		lines = append(lines, line)
	}
	_, err := p.out.WriteString(strings.Join(lines, "\n") + "\n")
	return err
}

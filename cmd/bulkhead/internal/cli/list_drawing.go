package cli

import "github.com/bulkhead/bulkhead/cmd/bulkhead/internal/drawing"

func (r graphRun) box() drawing.Box {
	b, marks := drawing.Box{Lines: []string{r.span()}, Look: drawing.Kept}, r[0].marks
	if len(r) > 1 {
		b.Lines = append(b.Lines, r.size())
	}
	for _, mark := range []struct {
		set  bool
		word string
		look drawing.Look
	}{
		{marks.skipped, "skipped", drawing.Kept},
		{marks.head, "head", drawing.Change},
		{marks.deprecated, "deprecated", drawing.Held},
		{marks.stranded, "stranded", drawing.Failed},
	} {
		if mark.set {
			b.Lines, b.Look = append(b.Lines, mark.word), mark.look
		}
	}
	return b
}

// longestAcross is the most boxes of one channel that are laid out across the page.
const longestAcross = 10

func (l listing) draw() *drawing.Drawing {
	d := new(drawing.Drawing)
	for _, c := range l.channels {
		f := drawing.Frame{Label: l.pkg.Name() + ": " + l.title(c)}
		if c.Err() != nil {
			f.Label += ", invalid"
		}
		runs, ids := foldStops(l.stops(c)), map[*graphStop]string{}
		for _, run := range runs {
			ids[run[0]] = d.Add(&f.Boxes, run.box())
		}
		for _, run := range runs {
			edge := run.last().edge
			link := drawing.Arrow{From: ids[run[0]], To: ids[edge.to], Dashed: edge.closed}
			if edge.closed {
				link.Label = "not on offer"
			} else if edge.field != "replaces" {
				link.Label = edge.field
			}
			if edge.to != nil {
				d.Arrows = append(d.Arrows, link)
			}
		}
		d.Frames = append(d.Frames, f)
		d.Downward = d.Downward || len(runs) > longestAcross
	}
	return d
}

package cli

import "strconv"

// drawing is a graph, in no particular language.
type drawing struct {
	loose  []box // those in no frame
	frames []frame
	arrows []arrow
	boxes  int
	// downward lays it out from top to bottom, and not from left to right.
	downward bool
}

type frame struct {
	label string
	boxes []box
}

type box struct {
	id    string
	lines []string
	look  look
	round bool // a subscription
}

type arrow struct {
	from, to string
	label    string
	dashed   bool
}

// look is how a box is marked. Its text says the same, for those who cannot see colour.
type look struct {
	name, fill, stroke string
	dashed             bool
}

var (
	lookKept        = look{"kept", "#f1f3f5", "#868e96", false}
	lookChange      = look{"change", "#d3f9d8", "#2b8a3e", false}
	lookProvisional = look{"provisional", "#fff3bf", "#e67700", true}
	lookHeld        = look{"held", "#ffe8cc", "#d9480f", false}
	lookFailed      = look{"failed", "#ffe3e3", "#c92a2a", false}
	lookOffered     = look{"offered", "#ffffff", "#868e96", false}
	looks           = []look{lookKept, lookOffered, lookChange, lookProvisional, lookHeld, lookFailed}
)

// add appends a box to d.loose or a frame's boxes, and returns its ID for arrows.
func (d *drawing) add(boxes *[]box, b box) string {
	d.boxes++
	b.id = "n" + strconv.Itoa(d.boxes)
	*boxes = append(*boxes, b)
	return b.id
}

func (d *drawing) direction() string {
	if d.downward {
		return "TB"
	}
	return "LR"
}

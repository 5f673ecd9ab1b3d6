package cli

import (
	"fmt"
	"slices"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/internal/text"
	"github.com/bulkhead/bulkhead/internal/versions"
)

// graphStop is an entry in a channel's upgrade graph. Its one edge leads to its best
// successor or, if it has none, to an entry that names it but is not on offer.
type graphStop struct {
	bundle   *catalog.Bundle
	marks    graphMarks
	edge     graphEdge
	arrivals int
}

type graphMarks struct{ head, stranded, skipped, deprecated bool }

type graphEdge struct {
	to     *graphStop
	field  string // that of the entry which declares it
	closed bool   // not on offer
}

// stops returns a channel's graph, lowest version first.
func (l listing) stops(c *catalog.Channel) []*graphStop {
	entries := c.Entries()
	stops, byName := make([]*graphStop, len(entries)), map[string]*graphStop{}
	for i, entry := range entries {
		b := l.pkg.Bundle(entry.Name)
		stops[i] = &graphStop{bundle: b, marks: graphMarks{head: b == c.Head(), deprecated: b.Deprecation() != "" || b.Withdrawn()}}
		byName[entry.Name] = stops[i]
	}
	for _, name := range l.stranded[c.Name()] {
		byName[name].marks.stranded = true
	}
	for i, entry := range slices.Backward(entries) { // the best is first, so it has the last word
		for _, name := range entry.Skips {
			if from := byName[name]; from != nil {
				from.edge, from.marks.skipped = graphEdge{stops[i], "skips", true}, true
			}
		}
		if from := byName[entry.Replaces]; from != nil {
			from.edge = graphEdge{stops[i], "replaces", true}
		}
	}
	for _, s := range stops {
		if best := c.BestSuccessor(s.bundle); best != nil && s.edge.to == byName[best.Name()] {
			s.edge.closed = false
		} else if best != nil {
			s.edge = graphEdge{to: byName[best.Name()], field: "skipRange"}
		}
		if s.edge.to != nil {
			s.edge.to.arrivals++
		}
	}
	slices.SortFunc(stops, func(a, b *graphStop) int { return versions.Compare(a.bundle, b.bundle) })
	return stops
}

// graphRun is some consecutive versions that are drawn as one, with the edge of the last.
type graphRun []*graphStop

// foldStops makes one run of three or more like versions that follow one another
// with nothing else arriving, or that all lead to the same place.
func foldStops(stops []*graphStop) (runs []graphRun) {
	inChain := func(a, b *graphStop) bool {
		return a.edge.to == b && b.arrivals == 1 && b.edge.to != nil && a.edge.closed == b.edge.closed
	}
	inFan := func(a, b *graphStop) bool { return a.edge == b.edge && a.arrivals+b.arrivals == 0 && a.edge.to != nil }
	for len(stops) > 0 {
		length := func(joined func(a, b *graphStop) bool) int {
			n := 1
			for n < len(stops) && stops[n].marks == stops[0].marks && joined(stops[n-1], stops[n]) {
				n++
			}
			return n
		}
		n := max(length(inChain), length(inFan))
		if n < 3 {
			n = 1
		}
		runs, stops = append(runs, stops[:n]), stops[n:]
	}
	return runs
}

func (r graphRun) last() *graphStop { return r[len(r)-1] }

func (r graphRun) span() string {
	if len(r) == 1 {
		return text.Version(r[0].bundle)
	}
	return text.Version(r[0].bundle) + " to " + text.Version(r.last().bundle)
}

// size words how many are folded, and how.
func (r graphRun) size() string {
	if r[0].edge == r.last().edge {
		return fmt.Sprintf("any of %d", len(r))
	}
	return fmt.Sprintf("%d in turn", len(r))
}

// upgrade words its edge, if it has one.
func (r graphRun) upgrade() string {
	from, edge := r.span(), r.last().edge
	if len(r) > 1 {
		from += " (" + r.size() + ")"
	}
	switch {
	case edge.to == nil:
		return ""
	case edge.closed:
		return from + " -> " + text.Version(edge.to.bundle) + ", not on offer"
	case edge.field != "replaces":
		return from + " -> " + text.Version(edge.to.bundle) + ", by " + edge.field
	}
	return from + " -> " + text.Version(edge.to.bundle)
}

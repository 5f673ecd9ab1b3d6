package catalog

import (
	"cmp"
	"math"
	"strconv"
)

// Position is where something is declared. Either field may be unknown, and so zero.
type Position struct {
	File string
	Line int
}

// String returns "file:line", or as much of that as is known.
func (p Position) String() string {
	switch {
	case p.Line == 0:
		return p.File
	case p.File == "":
		return "line " + strconv.Itoa(p.Line)
	}
	return p.File + ":" + strconv.Itoa(p.Line)
}

func (p Position) compare(other Position) int {
	return cmp.Or(cmp.Compare(p.File, other.File), cmp.Compare(p.Line, other.Line))
}

// Position returns where the channel is declared or, with no channel named, the
// bundle or, with neither, the package. The package stands in for one that is never declared.
func (s *Snapshot) Position(pkg, channel, bundle string) Position {
	p := s.Package(pkg)
	if p == nil {
		return Position{}
	}
	at := p.place
	if c := p.Channel(channel); c != nil {
		at = c.place
	} else if b := p.Bundle(bundle); b != nil && b.place != (place{}) {
		at = b.place
	}
	return at.in(p.files)
}

// place is a Position in eight bytes. File counts from one in its package's list.
type place struct{ file, line int32 }

func (p place) in(files []string) Position {
	if p.file == 0 {
		return Position{Line: int(p.line)}
	}
	return Position{File: files[p.file-1], Line: int(p.line)}
}

func (d *draft) place(at Position) place {
	line := int32(min(at.Line, math.MaxInt32))
	if at.File == "" {
		return place{line: line}
	}
	if len(d.files) == 0 || d.files[len(d.files)-1] != at.File {
		d.files = append(d.files, at.File)
	}
	return place{file: int32(len(d.files)), line: line}
}

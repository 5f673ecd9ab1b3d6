// Package document splits a stream of JSON or YAML, as people and tools save
// it, into JSON documents that remember where they came from.
package document

import (
	"bytes"
	"fmt"
	"iter"
	"sort"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"
)

// Of returns a document that has no source, so that all its lines are zero.
func Of(value []byte) Document {
	return Document{JSON: value}
}

// Rewritten returns a document that stands in for d, with all of it on d's line.
func (d Document) Rewritten(value []byte) Document {
	return Document{JSON: value, source: &source{marks: []mark{{line: d.Line("")}}}}
}

// Document is one value of a stream. It is valid only during the visit.
type Document struct {
	// JSON is the value. Numbers keep their spelling, so 4.10 stays 4.10.
	JSON jsontext.Value

	offset int // of JSON in the top-level value
	start  int // likewise, of the byte whose line is the document's
	source *source
}

// Line returns the source line of the member or element at the pointer, or of
// the nearest value around it that exists.
func (d Document) Line(at jsontext.Pointer) int {
	for token := range at.Tokens() {
		if child := d.Child(token); child.JSON != nil {
			d = child
		}
	}
	return d.source.lineAt(d.start)
}

// Child follows names or indexes down. It returns the zero Document if one is absent.
func (d Document) Child(path ...string) Document {
	if len(path) == 0 {
		return d
	}
	for name, child := range d.Children() {
		if name == path[0] {
			return child.Child(path[1:]...)
		}
	}
	return Document{}
}

// Scalar returns a string, number or boolean as it was spelt, and "" for anything else.
func (d Document) Scalar() Scalar {
	var s Scalar
	Salvage(d.JSON, &s, Lenient)
	return s
}

// Children yields an object's members by name, or an array's elements by index.
// A member's line is that of its name.
func (d Document) Children() iter.Seq2[string, Document] {
	return func(yield func(string, Document) bool) {
		dec := jsontext.NewDecoder(bytes.NewBuffer(d.JSON), Lenient)
		open, err := dec.ReadToken()
		if err != nil || open.Kind() != '{' && open.Kind() != '[' {
			return
		}
		isObject := open.Kind() == '{'
		for i := 0; dec.PeekKind() != '}' && dec.PeekKind() != ']'; i++ {
			name, nameEnd := strconv.Itoa(i), 0
			if isObject {
				token, err := dec.ReadToken()
				if err != nil {
					return
				}
				name, nameEnd = token.String(), int(dec.InputOffset())
			}
			value, err := dec.ReadValue()
			if err != nil {
				return
			}
			end := int(dec.InputOffset())
			begin := end - len(value)
			child := Document{JSON: d.JSON[begin:end], offset: d.offset + begin, start: d.offset + begin, source: d.source}
			if isObject {
				child.start = d.offset + nameEnd - 1
			}
			if !yield(name, child) {
				return
			}
		}
	}
}

// Errorf returns an error that starts with the source line of the pointer.
func (d Document) Errorf(at jsontext.Pointer, format string, args ...any) error {
	return atLine(d.Line(at), fmt.Errorf(format, args...))
}

func atLine(line int, err error) error { return fmt.Errorf("line %d: %w", line, err) }

// source holds a top-level value as JSON, and where its parts came from.
type source struct {
	json  []byte
	marks []mark
}

// mark says that the JSON at offset came from line. Its line breaks count on from there.
type mark struct{ offset, line int }

func (s *source) document() Document { return Document{JSON: s.json, source: s} }

func (s *source) mark(line int) { s.marks = append(s.marks, mark{len(s.json), line}) }

func (s *source) reset() { s.json, s.marks = s.json[:0], s.marks[:0] }

// close ends an object or array whose every element was followed by a comma.
func (s *source) close(bracket byte) {
	s.json = append(bytes.TrimSuffix(s.json, []byte(",")), bracket)
}

func (s *source) lineAt(offset int) int {
	if s == nil {
		return 0
	}
	after := sort.Search(len(s.marks), func(i int) bool { return s.marks[i].offset > offset })
	m := s.marks[max(after-1, 0)]
	if s.json == nil {
		return m.line
	}
	return m.line + lines(s.json[m.offset:offset])
}

func lines(data []byte) int { return bytes.Count(data, []byte("\n")) }

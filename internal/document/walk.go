package document

import (
	"bufio"
	"bytes"
	"context"
	"io"
	"slices"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Text returns r as UTF-8, honouring a byte-order mark.
func Text(r io.Reader) io.Reader {
	return transform.NewReader(r, unicode.BOMOverride(transform.Nop))
}

// Walk visits each non-empty document of r, which holds concatenated JSON
// objects, YAML documents, or the former followed by the latter. It stops at
// the first error, which is a ReadError if it came from r or ctx.
func Walk(ctx context.Context, r io.Reader, budget *Budget, visit func(Document) error) error {
	return WalkLists(ctx, r, budget, nil, visit)
}

// Each visits the documents of a value that is already in memory.
func Each(data []byte, limits Limits, visit func(Document) error) error {
	return Walk(context.Background(), bytes.NewReader(data), NewBudget(limits), visit)
}

// WalkLists is Walk, but need not hold all of an object whose member "items" is a
// long list. It offers the object in parts, each with the members that precede
// the list and the next few items. What is not taken is visited: the object with
// all its members, and the items from the first part refused, or else the last few.
func WalkLists(ctx context.Context, r io.Reader, budget *Budget, offer func(part Document) (taken bool), visit func(Document) error) error {
	s := &stream{meter: meter{ctx: ctx, r: Text(r), budget: budget}, line: 1, offer: offer, visit: visit}
	s.buffered = bufio.NewReader(&s.meter)
	for s.skipToJSON() {
		if err := s.walkJSON(); err != nil {
			return err
		}
	}
	return s.walkYAML()
}

// partBytes is the size from which a list's items are offered.
const partBytes = 64 << 10

// byteOrderMark also turns up inside a stream, when files were joined with cat.
const byteOrderMark = "\ufeff"

// stream is the input that is still to be parsed.
type stream struct {
	meter    meter
	buffered *bufio.Reader
	line     int // of its first byte
	offer    func(Document) bool
	visit    func(Document) error
}

// skipToJSON reports whether a JSON object is next and, if so, drops what precedes it.
func (s *stream) skipToJSON() bool {
	head, _ := s.buffered.Peek(s.buffered.Size()) // the meter repeats any error
	rest := bytes.TrimLeft(head, " \t\r\n"+byteOrderMark)
	for bytes.HasPrefix(rest, []byte("#")) {
		_, rest, _ = bytes.Cut(rest, []byte("\n"))
		rest = bytes.TrimLeft(rest, " \t\r\n"+byteOrderMark)
	}
	if !startsJSON(rest) {
		return false
	}
	skipped := head[:len(head)-len(rest)]
	s.line += lines(skipped)
	_, _ = s.buffered.Discard(len(skipped)) // peeked, so it cannot fail
	return true
}

// startsJSON tells a JSON object from a YAML flow mapping by its quoted key.
func startsJSON(head []byte) bool {
	inside, ok := bytes.CutPrefix(bytes.TrimLeft(head, " \t\r\n"), []byte("{"))
	inside = bytes.TrimLeft(inside, " \t\r\n")
	return ok && (len(inside) == 0 || inside[0] == '"')
}

// unread puts back what a parser has read ahead.
func (s *stream) unread(data []byte) {
	ahead, _ := s.buffered.Peek(s.buffered.Buffered())
	s.meter.returned = slices.Concat(data, ahead, s.meter.returned)
	s.buffered.Reset(&s.meter)
}

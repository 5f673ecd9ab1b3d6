// Package document splits a stream of JSON or YAML, as people and tools save
// it, into JSON documents that remember where they came from.
package document

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Of returns a document that has no source, so that all its lines are zero.
func Of(value []byte) Document {
	return Document{JSON: value, lineAt: func(int) int { return 0 }}
}

// Document is one value of a stream. It is valid only during the visit.
type Document struct {
	// JSON is the value. Numbers keep their spelling, so 4.10 stays 4.10.
	JSON jsontext.Value

	offset int // of JSON in the top-level value
	start  int // likewise, of the byte whose line is the document's
	lineAt func(offset int) int
}

// Line returns the source line of the member or element at the pointer, or of
// the nearest value around it that exists.
func (d Document) Line(at jsontext.Pointer) int {
	for token := range at.Tokens() {
		for name, child := range d.Children() {
			if name == token {
				d = child
				break
			}
		}
	}
	return d.lineAt(d.start)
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
			child := Document{JSON: d.JSON[begin:end], offset: d.offset + begin, start: d.offset + begin, lineAt: d.lineAt}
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

// Text returns r as UTF-8, honouring a byte-order mark.
func Text(r io.Reader) io.Reader {
	return transform.NewReader(r, unicode.BOMOverride(transform.Nop))
}

// Walk visits each non-empty document of r, which holds concatenated JSON
// objects, YAML documents, or the former followed by the latter. It stops at
// the first error, which is a ReadError if it came from r or ctx.
func Walk(ctx context.Context, r io.Reader, budget *Budget, visit func(Document) error) error {
	in := &meter{ctx: ctx, r: Text(r), budget: budget}
	buffered := bufio.NewReader(in)
	var rest io.Reader = buffered
	var err error
	if head, _ := buffered.Peek(buffered.Size()); startsJSON(afterComments(head)) {
		_, _ = buffered.Discard(len(head) - len(afterComments(head))) // peeked, so it cannot fail
		rest, err = walkJSON(in, buffered, visit)
	}
	if rest != nil && err == nil {
		err = walkYAML(in, rest, visit)
	}
	if in.err != nil {
		return in.err // the parsers flatten their reader's errors
	}
	return err
}

// startsJSON tells a JSON object from a YAML flow mapping by its quoted key.
func startsJSON(head []byte) bool {
	inside, ok := bytes.CutPrefix(bytes.TrimSpace(head), []byte("{"))
	inside = bytes.TrimSpace(inside)
	return ok && (len(inside) == 0 || inside[0] == '"')
}

func afterComments(head []byte) []byte {
	for bytes.HasPrefix(bytes.TrimSpace(head), []byte("#")) {
		_, head, _ = bytes.Cut(head[bytes.IndexByte(head, '#'):], []byte("\n"))
	}
	return head
}

// Each visits the documents of a value that is already in memory.
func Each(data []byte, limits Limits, visit func(Document) error) error {
	return Walk(context.Background(), bytes.NewReader(data), NewBudget(limits), visit)
}

// walkJSON visits the leading JSON objects, and returns what follows them.
func walkJSON(in *meter, buffered *bufio.Reader, visit func(Document) error) (io.Reader, error) {
	dec := jsontext.NewDecoder(buffered, Lenient)
	// lineBefore returns the line on which the given tail of the consumed input starts.
	lineBefore := func(tail []byte) int {
		ahead, _ := buffered.Peek(buffered.Buffered())
		return 1 + in.lines - lines(ahead) - lines(dec.UnreadBuffer()) - lines(tail)
	}
	for dec.PeekKind() == '{' && startsJSON(dec.UnreadBuffer()) {
		start := dec.InputOffset()
		value, err := dec.ReadValue()
		if err != nil {
			line := lineBefore(nil)
			if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
				unread := dec.UnreadBuffer()
				line += lines(unread[:max(0, min(len(unread), int(syntax.ByteOffset-start)))])
				err = syntax.Err
			}
			if strings.Contains(err.Error(), pastParserDepth) {
				return nil, atLine(line, in.budget.limits.tooDeep())
			}
			return nil, atLine(line, fmt.Errorf("invalid JSON: %w", err))
		}
		doc := Document{JSON: value, lineAt: func(offset int) int { return lineBefore(value[offset:]) }}
		if err := in.budget.limits.check(value); err != nil {
			return nil, atLine(doc.lineAt(0), err)
		}
		in.nextObject()
		if err := visit(doc); err != nil {
			return nil, err
		}
	}
	if in.done && buffered.Buffered() == 0 && len(bytes.TrimSpace(dec.UnreadBuffer())) == 0 {
		return nil, nil
	}
	// Blank lines stand in for the JSON, so that YAML counts lines from the top.
	padding := bytes.Repeat([]byte("\n"), lineBefore(nil)-1)
	return io.MultiReader(bytes.NewReader(padding), bytes.NewReader(dec.UnreadBuffer()), buffered), nil
}

func lines(data []byte) int { return bytes.Count(data, []byte("\n")) }

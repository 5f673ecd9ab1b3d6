package document

import (
	"bytes"
	"errors"
	"fmt"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// jsonReader reads a run of JSON objects, and keeps the stream's line up to date.
type jsonReader struct {
	*stream
	dec    *jsontext.Decoder
	object source
}

// walkJSON visits the JSON objects that are next, of which there is at least one.
func (s *stream) walkJSON() error {
	decoders := &s.meter.budget.decoders
	j := jsonReader{stream: s, dec: decoders.Get().(*jsontext.Decoder)}
	defer decoders.Put(j.dec)
	j.dec.Reset(s.buffered, Lenient)
	read := j.readWhole
	if s.offer != nil {
		read = j.readByMember
	}
	for more := true; more; more = j.dec.PeekKind() == '{' && startsJSON(j.dec.UnreadBuffer()) {
		if err := read(); err != nil {
			return err
		}
		if err := j.deliver(s.visit); err != nil {
			return err
		}
	}
	s.unread(j.dec.UnreadBuffer())
	return nil
}

func (j *jsonReader) readWhole() error {
	value, line, err := j.readValue()
	j.object = source{json: value, marks: append(j.object.marks[:0], mark{line: line})}
	return err
}

// readByMember copies the object, less the items that were taken in parts.
func (j *jsonReader) readByMember() error {
	j.object.reset()
	if err := j.copyOpening(); err != nil {
		return err
	}
	for j.dec.PeekKind() != '}' {
		name, err := j.copyValue(':')
		if err != nil {
			return err
		}
		if string(name) == `"items"` && j.dec.PeekKind() == '[' {
			err = j.copyItems()
		} else {
			_, err = j.copyValue(',')
		}
		if err != nil {
			return err
		}
		if j.crowded() {
			return atLine(j.object.lineAt(0), j.meter.budget.limits.tooManyValues())
		}
	}
	return j.copyClosing()
}

func (j *jsonReader) copyItems() error {
	if err := j.copyOpening(); err != nil {
		return err
	}
	head, taken := j.object, true
	for j.dec.PeekKind() != ']' && !j.crowded() {
		if taken && len(j.object.json) > 2*len(head.json)+partBytes {
			var err error
			if taken, err = j.offerPart(); err != nil {
				return err
			}
			if taken {
				j.object.json, j.object.marks = j.object.json[:len(head.json)], j.object.marks[:len(head.marks)]
			}
		}
		if _, err := j.copyValue(','); err != nil {
			return err
		}
	}
	if j.crowded() {
		return nil // the caller refuses it
	}
	err := j.copyClosing()
	j.object.json = append(j.object.json, ',')
	return err
}

// crowded reports whether more values were copied than an object may have.
func (j *jsonReader) crowded() bool {
	return int64(len(j.object.marks)) > j.meter.budget.limits.values()
}

// offerPart offers the object as far as it has been copied, and leaves it so.
func (j *jsonReader) offerPart() (taken bool, err error) {
	j.object.close(']')
	j.object.close('}')
	err = j.deliver(func(part Document) error {
		taken = j.offer(part)
		return nil
	})
	j.object.json = append(j.object.json[:len(j.object.json)-len("]}")], ',')
	return taken, err
}

func (j *jsonReader) copyOpening() error {
	j.object.mark(j.skipGap())
	token, err := j.dec.ReadToken()
	j.object.json = append(j.object.json, byte(token.Kind()))
	return j.explain(err, j.line)
}

func (j *jsonReader) copyClosing() error {
	j.skipGap()
	token, err := j.dec.ReadToken()
	j.object.close(byte(token.Kind()))
	return j.explain(err, j.line)
}

// copyValue copies a name or value, and then the separator. It returns the copy.
func (j *jsonReader) copyValue(separator byte) (jsontext.Value, error) {
	value, line, err := j.readValue()
	j.object.mark(line)
	start := len(j.object.json)
	j.object.json = append(append(j.object.json, value...), separator)
	return j.object.json[start : start+len(value)], err
}

// skipGap counts the lines before the next token, which must then be read, and returns its line.
func (j *jsonReader) skipGap() int {
	j.dec.PeekKind()
	unread := j.dec.UnreadBuffer()
	j.line += lines(unread[:len(unread)-len(bytes.TrimLeft(unread, " \t\r\n,:"))])
	return j.line
}

func (j *jsonReader) readValue() (value jsontext.Value, line int, err error) {
	before := j.line
	line = j.skipGap()
	value, err = j.dec.ReadValue()
	j.line += lines(value)
	return value, line, j.explain(err, before)
}

// explain places an error of the decoder, whose unread input starts on the line. It passes nil on.
func (j *jsonReader) explain(err error, line int) error {
	if err == nil {
		return nil
	}
	syntax, ok := errors.AsType[*jsontext.SyntacticError](err)
	if !ok {
		return j.meter.failure(j.line) // the decoder has no other errors of its own
	}
	unread := j.dec.UnreadBuffer()
	line += lines(unread[:max(0, min(len(unread), int(syntax.ByteOffset-j.dec.InputOffset())))])
	if strings.Contains(syntax.Err.Error(), pastParserDepth) {
		return atLine(line, j.meter.budget.limits.tooDeep())
	}
	return atLine(line, fmt.Errorf("invalid JSON: %w", syntax.Err))
}

// deliver checks the object against the limits, and visits it.
func (j *jsonReader) deliver(visit func(Document) error) error {
	budget := j.meter.budget
	values, err := budget.limits.check(j.object.json)
	if err != nil {
		return atLine(j.object.lineAt(0), err)
	}
	j.meter.nextObject()
	return budget.admit(j.meter.ctx, len(j.object.json), values, func() error { return visit(j.object.document()) })
}

// check tests one well-formed JSON value, and says how many values it has at most.
func (l Limits) check(value jsontext.Value) (values int64, err error) {
	if int64(len(value)) > l.ObjectBytes {
		return 0, l.objectTooLarge()
	}
	brackets := Count(value, "{[")
	values = brackets + Count(value, ",")
	if brackets <= int64(l.Depth) && values <= l.values() {
		return values, nil
	}
	values, depth := measure(value)
	switch {
	case depth > l.Depth:
		return 0, l.tooDeep()
	case values > l.values():
		return 0, l.tooManyValues()
	}
	return values, nil
}

// measure counts the values in well-formed JSON, and the levels of its nesting.
func measure(value jsontext.Value) (values int64, deepest int) {
	dec := jsontext.NewDecoder(bytes.NewBuffer(value), Lenient)
	for {
		container, tokens := dec.StackIndex(dec.StackDepth())
		token, err := dec.ReadToken()
		if err != nil {
			return values, deepest
		}
		if isName := container == '{' && tokens%2 == 0; !isName && token.Kind() != ']' {
			values++
		}
		deepest = max(deepest, dec.StackDepth())
	}
}

package document

import (
	"bufio"
	"bytes"
	"errors"
	"io"

	"go.yaml.in/yaml/v3"
)

// yamlReader hands the parser one document at a time, and only once the limits
// have passed it, since parsing takes far more time and memory than reading.
type yamlReader struct {
	*stream
	text      []byte // the document so far, less the items that were taken
	firstLine int
	list      yamlList
	converter converter
}

// yamlList follows a top-level "items:" in block style, as kubectl writes it.
type yamlList struct {
	open       bool // its items are being read, and may be offered
	start      int  // of the items in the text
	indent     int  // of their dashes; negative before the first
	headLines  int  // before start
	takenLines int  // cut out at start
}

func (s *stream) walkYAML() error {
	y := &yamlReader{stream: s, firstLine: s.line}
	y.converter = converter{limits: s.meter.budget.limits, lineOf: y.lineOf}
	var line []byte
	for {
		var err error
		if line, err = y.readLine(line[:0]); err != nil {
			return err
		}
		if len(line) == 0 {
			return y.parse(y.visit)
		}
		if err := y.add(line); err != nil {
			return err
		}
		s.line++
	}
}

// readLine appends the next line, which is empty only at the end of the stream.
func (y *yamlReader) readLine(line []byte) ([]byte, error) {
	for {
		piece, err := y.buffered.ReadSlice('\n')
		line = append(line, piece...)
		if err == nil {
			return line, nil
		}
		if !errors.Is(err, bufio.ErrBufferFull) {
			return line, y.meter.failure(y.firstLine)
		}
	}
}

func (y *yamlReader) add(line []byte) error {
	line = bytes.TrimPrefix(line, []byte(byteOrderMark))
	switch {
	case startsWithWord(line, "%YAML"):
		line = []byte("\n") // it belongs to the next document, and changes nothing
	case startsWithWord(line, "---"):
		if err := y.parse(y.visit); err != nil {
			return err
		}
		y.text, y.firstLine, y.list = y.text[:0], y.line, yamlList{}
	case y.list.open:
		if err := y.followList(line); err != nil {
			return err
		}
	case y.offer != nil && y.list.start == 0 && string(bytes.TrimRight(line, " \r\n")) == "items:":
		y.list = yamlList{open: true, start: len(y.text) + len(line), indent: -1, headLines: lines(y.text) + 1}
	}
	y.text = append(y.text, line...)
	return nil
}

func startsWithWord(line []byte, word string) bool {
	rest, ok := bytes.CutPrefix(line, []byte(word))
	return ok && (len(rest) == 0 || rest[0] <= ' ')
}

// followList offers the items so far, if they are many and the line starts another.
func (y *yamlReader) followList(line []byte) error {
	content := bytes.TrimLeft(line, " ")
	indent := len(line) - len(content)
	if y.list.indent >= 0 && indent > y.list.indent || len(bytes.TrimSpace(content)) == 0 || content[0] == '#' {
		return nil
	}
	if y.list.indent < 0 {
		y.list.indent = indent
	}
	y.list.open = indent == y.list.indent && startsWithWord(content, "-")
	if !y.list.open || len(y.text) <= 2*y.list.start+partBytes {
		return nil
	}
	err := y.parse(func(part Document) error {
		y.list.open = !y.converter.anchored && y.offer(part) // later items may refer to an anchor
		return nil
	})
	if y.list.open {
		y.list.takenLines += lines(y.text[y.list.start:])
		y.text = y.text[:y.list.start]
	}
	return err
}

// lineOf returns the stream's number for a line of the text.
func (y *yamlReader) lineOf(parsed int) int {
	if parsed > y.list.headLines {
		parsed += y.list.takenLines
	}
	return y.firstLine + parsed - 1
}

// parse visits what the text holds. The parser is a new one each time, because
// it would keep every anchor and comment of a stream.
func (y *yamlReader) parse(visit func(Document) error) error {
	if len(bytes.TrimLeft(y.text, " \r\n")) == 0 {
		return nil
	}
	budget := y.meter.budget
	values := Count(y.text, "-?:,[{#") // one of these comes with every node or pair, and comment
	if values > budget.limits.values() {
		return atLine(y.firstLine, budget.limits.tooManyValues())
	}
	y.meter.nextObject()
	return budget.admit(y.meter.ctx, len(y.text), values, func() error {
		unread := bytes.NewReader(y.text)
		dec := yaml.NewDecoder(unread)
		for {
			var root yaml.Node
			err := dec.Decode(&root)
			if errors.Is(err, io.EOF) {
				return nil
			}
			if err != nil {
				return y.explain(err, y.text[:len(y.text)-unread.Len()])
			}
			if err := y.convert(&root, visit); err != nil {
				return err
			}
		}
	})
}

func (y *yamlReader) convert(root *yaml.Node, visit func(Document) error) error {
	if len(root.Content) == 0 || root.Content[0].ShortTag() == "!!null" {
		return nil
	}
	c := &y.converter
	c.reset()
	c.aliased, c.anchored = 0, false
	if err := c.value(root.Content[0], 1); err != nil {
		return err
	}
	if c.aliased > 0 {
		if _, err := c.limits.check(c.json); err != nil {
			return atLine(y.firstLine, err)
		}
	}
	if err := y.meter.budget.spend(c.aliased); err != nil {
		return err
	}
	return visit(c.document())
}

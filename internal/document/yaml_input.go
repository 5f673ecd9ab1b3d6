package document

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"strings"
)

var errTemplate = errors.New(`"{{" is a template placeholder: render the file first, as with helm template`)

// yamlInput feeds the parser a document only once the meter has passed all of
// it, since parsing takes far more time and memory than reading.
type yamlInput struct {
	lines    *bufio.Reader
	meter    *meter
	buffer   []byte // up to and including the next "---" line
	consumed int
	err      error
}

func (y *yamlInput) Read(p []byte) (int, error) {
	if y.consumed == len(y.buffer) && y.err == nil {
		y.fill()
	}
	if y.consumed == len(y.buffer) || y.meter.err != nil {
		return 0, y.err
	}
	n := copy(p, y.buffer[y.consumed:])
	y.consumed += n
	return n, nil
}

func (y *yamlInput) fill() {
	y.buffer = append(y.buffer[:0], y.recent()...)
	y.consumed = len(y.buffer)
	for lineStart := len(y.buffer); y.err == nil; {
		piece, err := y.lines.ReadSlice('\n')
		if len(y.buffer) == lineStart {
			piece = bytes.TrimPrefix(piece, []byte("\ufeff")) // from files joined with cat
		}
		if y.buffer = append(y.buffer, piece...); errors.Is(err, bufio.ErrBufferFull) {
			continue
		}
		line := y.buffer[lineStart:]
		if y.err, lineStart = err, len(y.buffer); len(line) > 3 && string(line[:3]) == "---" && line[3] <= ' ' {
			y.meter.nextObject()
			return
		}
	}
}

// recent returns the last text that the parser was given.
func (y *yamlInput) recent() []byte {
	const size = 2048
	return y.buffer[max(0, y.consumed-size):y.consumed]
}

// explain names the usual causes of the parser's least helpful errors.
func (y *yamlInput) explain(err error) error {
	message := strings.TrimPrefix(err.Error(), "yaml: ")
	place, cause, placed := strings.Cut(message, ": ")
	if strings.Contains(message, pastParserDepth) {
		return fmt.Errorf("%s: %w", place, y.meter.budget.limits.tooDeep())
	}
	if !placed || !strings.HasPrefix(place, "line ") {
		place, cause = "line 1", message
		if !strings.HasPrefix(cause, "found ") && !strings.HasPrefix(cause, "did not ") && !strings.HasPrefix(cause, "mapping ") {
			return fmt.Errorf("invalid YAML: %s", cause) // the parser gives these no position
		}
	}
	switch recent := y.recent(); {
	case bytes.Contains(recent, []byte("\n\t")) || bytes.Contains(recent, []byte(" \t")):
		cause += "; YAML is indented with spaces, not tabs"
	case bytes.Contains(recent, []byte("{{")):
		cause += "; " + errTemplate.Error()
	case bytes.Contains(recent, []byte("\u00a0")):
		cause += "; there are no-break spaces nearby, as if pasted from a web page"
	case bytes.Contains(recent, []byte("```")):
		cause += "; remove the ``` lines of Markdown around it"
	}
	return fmt.Errorf("%s: invalid YAML: %s", place, cause)
}

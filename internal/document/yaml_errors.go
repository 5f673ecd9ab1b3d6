package document

import (
	"bytes"
	"errors"
	"fmt"
	"strconv"
	"strings"
)

// ErrTemplate is wrapped by the error for YAML that has still to be rendered.
var ErrTemplate = errors.New(`"{{" is a template placeholder: render the file first, as with helm template`)

// explain places an error of the parser, which has been given the text in read,
// and names the usual causes of the least helpful ones.
func (y *yamlReader) explain(err error, read []byte) error {
	line, cause := 1, strings.TrimPrefix(err.Error(), "yaml: ")
	place, rest, _ := strings.Cut(cause, ": ")
	if number, err := strconv.Atoi(strings.TrimPrefix(place, "line ")); err == nil {
		line, cause = number, rest
	}
	line = y.lineOf(line)
	if strings.Contains(cause, pastParserDepth) {
		return atLine(line, y.meter.budget.limits.tooDeep())
	}
	const nearby = 2048
	recently := func(s string) bool { return bytes.Contains(read[max(0, len(read)-nearby):], []byte(s)) }
	switch {
	case recently("{{") || recently("{%"):
		return atLine(line, fmt.Errorf("invalid YAML: %s; %w", cause, ErrTemplate))
	case recently("\n\t") || recently(" \t"):
		cause += "; YAML is indented with spaces, not tabs"
	case recently("\u00a0"):
		cause += "; there are no-break spaces nearby, as if pasted from a web page"
	case recently("```"):
		cause += "; remove the ``` lines of Markdown around it"
	}
	return atLine(line, fmt.Errorf("invalid YAML: %s", cause))
}

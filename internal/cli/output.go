package cli

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"unicode/utf8"

	"github.com/spf13/cobra"
	"sigs.k8s.io/yaml"

	"github.com/bulkhead/bulkhead/internal/text"
)

// formats are the ways to print a command's answer, by name. One is "table".
// They write to a buffer, which reports any failure to write when it is flushed.
type formats[Answer any] map[string]func(printer, Answer) error

// withData adds the formats json and yaml, which print what report returns.
func withData[Answer, Report any](report func(Answer) Report, others formats[Answer]) formats[Answer] {
	all := maps.Clone(others)
	all["json"] = func(p printer, a Answer) error { return writeJSON(p, report(a)) }
	all["yaml"] = func(p printer, a Answer) error { return writeYAML(p, report(a)) }
	return all
}

// output is the flag -o.
type output[Answer any] struct {
	format  string
	formats formats[Answer]
}

func addOutput[Answer any](cmd *cobra.Command, all formats[Answer]) *output[Answer] {
	others := slices.DeleteFunc(slices.Sorted(maps.Keys(all)), func(name string) bool { return name == "table" })
	names := append([]string{"table"}, others...)
	o := &output[Answer]{formats: all}
	addChoice(cmd, &o.format, "output", "o", "`FORMAT`: "+text.List(names, "or", len(names)), names...)
	return o
}

func (o *output[Answer]) write(c Console, a Answer) error {
	p := printer{bufio.NewWriter(c.Stdout), c.Colour}
	if err := o.formats[o.format](p, a); err != nil {
		return err
	}
	return p.out.Flush()
}

func writeJSON(p printer, value any) error {
	encoded, err := encodeJSON(value)
	_, _ = p.out.Write(encoded)
	return err
}

// writeYAML writes one document, with the names and omissions of the value's JSON.
func writeYAML(p printer, value any) error {
	encoded, err := encodeJSON(value)
	if err != nil {
		return err
	}
	encoded, err = yaml.JSONToYAML(encoded)
	_, _ = p.out.Write(encoded)
	return err
}

// leftRaw reports whether encoding/json leaves a character unescaped that YAML refuses, or a terminal may obey.
func leftRaw(r rune) bool { return r >= 0x7f && r <= 0x9f || r == 0xfffe || r == 0xffff }

func encodeJSON(value any) ([]byte, error) {
	var encoded bytes.Buffer
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	err := encoder.Encode(value)
	escaped := make([]byte, 0, encoded.Len())
	for _, r := range encoded.String() {
		if leftRaw(r) {
			escaped = fmt.Appendf(escaped, `\u%04x`, r)
		} else {
			escaped = utf8.AppendRune(escaped, r)
		}
	}
	return escaped, err
}

func each[From, To any](items []From, convert func(From) To) []To {
	converted := make([]To, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return converted
}

package cli

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"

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

// unescapedControls are left raw by encoding/json, though YAML refuses them and terminals obey some.
var unescapedControls = regexp.MustCompile(`[\x{7f}-\x{9f}\x{fffe}\x{ffff}]`)

func encodeJSON(value any) ([]byte, error) {
	var encoded bytes.Buffer
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	err := encoder.Encode(value)
	return unescapedControls.ReplaceAllFunc(encoded.Bytes(), func(control []byte) []byte {
		return fmt.Appendf(nil, `\u%04x`, bytes.Runes(control)[0])
	}), err
}

func each[From, To any](items []From, convert func(From) To) []To {
	converted := make([]To, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return converted
}

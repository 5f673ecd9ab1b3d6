package printer

import (
	"bytes"
	"encoding/json"
	"fmt"
	"unicode/utf8"

	"sigs.k8s.io/yaml"
)

// JSON prints one value.
func (p *Page) JSON(value any) { p.put(encodeJSON(value)) }

// YAML prints one document, with the names and omissions of the value's JSON.
func (p *Page) YAML(value any) {
	encoded, err := encodeJSON(value)
	if err == nil {
		encoded, err = yaml.JSONToYAML(encoded)
	}
	p.put(encoded, err)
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

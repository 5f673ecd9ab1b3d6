package cli

import (
	"bytes"
	"encoding/json"
	"fmt"
	"unicode/utf8"

	"sigs.k8s.io/yaml"
)

func (p printer) json(value any) { p.out.put(encodeJSON(value)) }

// yaml prints one document, with the names and omissions of the value's JSON.
func (p printer) yaml(value any) {
	encoded, err := encodeJSON(value)
	if err == nil {
		encoded, err = yaml.JSONToYAML(encoded)
	}
	p.out.put(encoded, err)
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

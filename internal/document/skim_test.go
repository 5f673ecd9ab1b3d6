package document

import (
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"
)

func TestOutline(t *testing.T) {
	long := strings.Repeat(`\"x`, 400)
	for value, want := range map[string]string{
		`{"a":[1,{"b":2},[[3]]],"c":{"d":"}"}}`:  `{"a":[1,{},[]],"c":{"d":"}"}}`,
		`[[["]\\",{"]":"` + long + `"}],"\"["]]`: `[[[],"\"["]]`,
		`{"a":"` + long + `","b":"short"}`:       `{"a":"","b":"short"}`,
		`7`:                                      `7`,
	} {
		if got := string(Outline([]byte(value), 2)); got != want {
			t.Errorf("the outline of %s is %s, want %s", value, got, want)
		}
	}
}

func FuzzOutline(f *testing.F) {
	for _, seed := range []string{`{"a":[1,{"b":2},[[3]]]}`, `[[["\\"]]]`, `]]][[[["`, `"` + strings.Repeat("x", 2000)} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, value []byte) {
		outline := Outline(value, 2)
		_, depth := measure(outline)
		if jsontext.Value(value).IsValid(Lenient) && (!jsontext.Value(outline).IsValid(Lenient) || depth > 3) {
			t.Errorf("the outline of %s is %s", value, outline)
		}
	})
}

package document_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/go-cmp/cmp"

	"github.com/bulkhead/bulkhead/internal/document"
)

var limits = document.Limits{CatalogBytes: 1 << 20, ObjectBytes: 1 << 12, AliasBytes: 1 << 10, Depth: 8}

// read gives each document as "line:JSON".
func read(ctx context.Context, r io.Reader) (docs []string, err error) {
	err = document.Walk(ctx, r, document.NewBudget(limits), func(doc document.Document) error {
		value := doc.JSON.Clone()
		err := value.Compact()
		docs = append(docs, fmt.Sprintf("%d:%s", doc.Line(""), value))
		return err
	})
	return docs, err
}

func TestForms(t *testing.T) {
	for input, want := range map[string][]string{
		"":                               nil,
		"# only\n---\n---\n# comments\n": nil,
		"{\"a\":1}{\"a\":2}\n\n{\n\t\"a\": 3\n}\n":               {`1:{"a":1}`, `1:{"a":2}`, `3:{"a":3}`},
		"# head\n{\"a\":1}\n{\"a\":2}":                           {`2:{"a":1}`, `3:{"a":2}`},
		"{\"a\":1}\n---\na: 2\n":                                 {`1:{"a":1}`, `3:{"a":2}`},
		"\ufeffa: 1\n\ufeff---\n\ufeffa: 2\n":                    {`1:{"a":1}`, `3:{"a":2}`},
		"\ufeff{\"a\":1}\n\ufeff{\"a\":2}\ufeff# c\r\n{\"a\":3}": {`1:{"a":1}`, `2:{"a":2}`, `3:{"a":3}`},
		"%YAML 1.2\n---\na: 1\n...\n%YAML 1.2\n---\na: 2":        {`3:{"a":1}`, `7:{"a":2}`},
		"{a: b}\n":                      {`1:{"a":"b"}`},
		"\ufeffa: 1\r\n---\r\na: 2\r\n": {`1:{"a":1}`, `3:{"a":2}`},
		"\xff\xfe{\x00\"\x00a\x00\"\x00:\x001\x00}\x00": {`1:{"a":1}`},
		"a: [4.10, 010, 0x1f, True, no, ~, 2026-01-02]": {`1:{"a":[4.10,"010","0x1f",true,"no",null,"2026-01-02"]}`},
		"a: &x {p: 1, q: 2}\nb: {<<: *x, q: 3}\nc: *x":  {`1:{"a":{"p":1,"q":2},"b":{"q":3,"p":1},"c":{"p":1,"q":2}}`},
	} {
		// One byte at a time, so that no answer depends on where a read ends.
		for _, r := range []io.Reader{strings.NewReader(input), iotest.OneByteReader(strings.NewReader(input))} {
			got, err := read(t.Context(), r)
			if diff := cmp.Diff(want, got); diff != "" || err != nil {
				t.Errorf("%q: error %v (-want +got):\n%s", input, err, diff)
			}
		}
	}
}

func TestErrors(t *testing.T) {
	laughs := []byte("a0: &a0 [xxxxxxxx, xxxxxxxx]\n")
	for i := 1; i < 6; i++ {
		laughs = fmt.Appendf(laughs, "a%d: &a%[1]d [*a%d, *a%[2]d, *a%[2]d, *a%[2]d]\n", i, i-1)
	}
	for _, c := range []struct {
		input, want string
		tooLarge    bool
	}{
		{input: "{\"a\":1}\n{\"a\":\n\n  oops}", want: "line 4: invalid JSON"},
		{input: "{\"a\":1}\n{\"a\":", want: "line 2: invalid JSON: unexpected EOF"},
		{input: "{\"a\":1},\n{\"a\":2}", want: "line 1: invalid"},
		{input: "a:\n\tb: 1\n", want: "line 2: invalid YAML: found character that cannot start any token; YAML is indented with spaces"},
		{input: "a: 1\n{{- if .Values.b }}\nb: 2\n", want: "template"},
		{input: "a: 1\nb: {{ .Values.b }}\n", want: `line 2: "{{" is a template`},
		{input: "a:\u00a01\nb: 2\n", want: "no-break spaces"},
		{input: "```yaml\na: 1\n```\n", want: "Markdown"},
		{input: "a: *nowhere\n", want: "unknown anchor"},
		{input: string(laughs), want: "alias expansion", tooLarge: true},
		{input: "a: &a [*a]\n", want: "nesting", tooLarge: true},
		{input: "a: &a {<<: *a}\n", want: "nesting", tooLarge: true},
		{input: `{"a":[[[[[[[[1]]]]]]]]}`, want: "nesting", tooLarge: true},
		{input: `{"a":` + strings.Repeat("[", 20_000), want: "nesting", tooLarge: true},
		{input: "a: " + strings.Repeat("[", 20_000), want: "nesting", tooLarge: true},
		{input: `{"a":"` + strings.Repeat("x", 5000) + `"}`, want: "an object", tooLarge: true},
		{input: "a: " + strings.Repeat("x", 5000), want: "an object", tooLarge: true},
		{input: strings.Repeat(`{"a":1}`, 200_000), want: "total size", tooLarge: true},
	} {
		_, err := read(t.Context(), strings.NewReader(c.input))
		if err == nil || !strings.Contains(err.Error(), c.want) || errors.Is(err, document.ErrTooLarge) != c.tooLarge {
			t.Errorf("%.60q: got %v, want %q", c.input, err, c.want)
		}
	}
}

type endless struct{ read int }

func (e *endless) Read(p []byte) (int, error) {
	for i := range p {
		p[i] = 'x'
	}
	e.read += len(p)
	return len(p), nil
}

func TestEndlessObjectIsNotBuffered(t *testing.T) {
	for _, head := range []string{`{"a":"`, "a: "} {
		tail := new(endless)
		if _, err := read(t.Context(), io.MultiReader(strings.NewReader(head), tail)); !errors.Is(err, document.ErrTooLarge) || tail.read > 1<<19 {
			t.Errorf("%q: got %v after %d bytes", head, err, tail.read)
		}
	}
}

func TestCutStreamIsAnError(t *testing.T) {
	for _, whole := range []string{`{"a":1}`, "a: 1\n"} {
		_, err := read(t.Context(), io.MultiReader(strings.NewReader(whole), iotest.ErrReader(io.ErrUnexpectedEOF)))
		if _, ok := errors.AsType[document.ReadError](err); !ok || !errors.Is(err, io.ErrUnexpectedEOF) {
			t.Errorf("%q: got %v, want the reader's error", whole, err)
		}
	}
}

func TestLine(t *testing.T) {
	for _, input := range []string{"\na:\n  b:\n  - 1\n  - c: 2\n", "\n{\"a\": {\n\"b\":\n[1,\n{\"c\": 2}]}}"} {
		got := map[jsontext.Pointer]int{}
		want := map[jsontext.Pointer]int{"": 2, "/a/b": 3, "/a/b/1/c": 5, "/a/b/absent": 3}
		err := document.Each([]byte(input), limits, func(doc document.Document) error {
			for at := range want {
				got[at] = doc.Line(at)
			}
			return nil
		})
		if diff := cmp.Diff(want, got); diff != "" || err != nil {
			t.Errorf("%q: error %v (-want +got):\n%s", input, err, diff)
		}
	}
}

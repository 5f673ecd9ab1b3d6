package document

import (
	"errors"
	"fmt"
	"reflect"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	jsonv1 "github.com/go-json-experiment/json/v1"
)

// Lenient lets the last of two equal keys win and repairs bad UTF-8, as the
// Kubernetes and operator-registry decoders do.
var Lenient = json.JoinOptions(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))

// Caseless is Lenient, and also matches field names in any case.
var Caseless = json.JoinOptions(Lenient, json.MatchCaseInsensitiveNames(true), jsonv1.MatchCaseSensitiveDelimiter(true))

// Scalar is a string that its author may have left unquoted, like 4.10.
type Scalar string

// UnmarshalJSONFrom implements json.UnmarshalerFrom.
func (s *Scalar) UnmarshalJSONFrom(dec *jsontext.Decoder) error {
	return ReadScalar(dec, (*string)(s))
}

// Bool reads true, false, and the YAML 1.1 words for them that kubectl accepts.
func (s Scalar) Bool() (value, ok bool) {
	switch strings.ToLower(string(s)) {
	case "true", "yes", "on", "y":
		return true, true
	case "false", "no", "off", "n", "":
		return false, true
	}
	return false, false
}

// ReadScalar reads a string, number or boolean as it was spelt.
func ReadScalar(dec *jsontext.Decoder, into *string) error {
	if kind := dec.PeekKind(); kind == '{' || kind == '[' {
		if err := dec.SkipValue(); err != nil {
			return err
		}
		return notString(dec, kind)
	}
	token, err := dec.ReadToken()
	if *into = ""; err == nil && token.Kind() != 'n' {
		*into = token.String()
	}
	return err
}

// Skipped is a field that is known but never kept.
type Skipped struct{}

// UnmarshalJSONFrom implements json.UnmarshalerFrom.
func (*Skipped) UnmarshalJSONFrom(dec *jsontext.Decoder) error { return dec.SkipValue() }

// Span is where a value lies in the JSON being decoded. Unlike a jsontext.Value, it copies nothing.
type Span struct{ start, end int64 }

// UnmarshalJSONFrom implements json.UnmarshalerFrom.
func (s *Span) UnmarshalJSONFrom(dec *jsontext.Decoder) error {
	value, err := dec.ReadValue()
	*s = Span{dec.InputOffset() - int64(len(value)), dec.InputOffset()}
	return err
}

// In returns the value, which is empty if it was absent.
func (s Span) In(decoded []byte) []byte { return decoded[s.start:s.end:s.end] }

// Unread is a string that is checked for being one, and never kept.
type Unread struct{}

// UnmarshalJSONFrom implements json.UnmarshalerFrom.
func (*Unread) UnmarshalJSONFrom(dec *jsontext.Decoder) error {
	value, err := dec.ReadValue()
	if kind := value.Kind(); err == nil && kind != '"' && kind != 'n' {
		return notString(dec, kind)
	}
	return err
}

func notString(dec *jsontext.Decoder, kind jsontext.Kind) error {
	return &json.SemanticError{JSONKind: kind, GoType: reflect.TypeFor[string](), JSONPointer: dec.StackPointer()}
}

// Salvage decodes every field that has no fault, where json.Unmarshal stops at the first.
func Salvage[T any](value jsontext.Value, into *T, options json.Options) {
	_ = json.Unmarshal(value, into, options, jsonv1.ReportErrorsWithLegacySemantics(true)) // the caller has the fault
}

// Field words a pointer as people write it: spec.channel.
func Field(at jsontext.Pointer) string {
	var path []string
	for token := range at.Tokens() {
		path = append(path, token)
	}
	return strings.Join(path, ".")
}

// Describe rewords a decoding error without Go's type names, and says where it is.
func Describe(err error) (jsontext.Pointer, error) {
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return syntax.JSONPointer, inField(syntax.JSONPointer, syntax.Err)
	}
	semantic, ok := errors.AsType[*json.SemanticError](err)
	if !ok {
		return "", err
	}
	cause := semantic.Err
	if cause == nil {
		cause = fmt.Errorf("want %s, found %s", wanted(semantic.GoType), found(semantic.JSONKind))
	}
	return semantic.JSONPointer, inField(semantic.JSONPointer, cause)
}

// Explain places and rewords an error from decoding the value at base.
func (d Document) Explain(base jsontext.Pointer, err error) error {
	at, err := Describe(err)
	return atLine(d.Line(base+at), err)
}

func inField(at jsontext.Pointer, err error) error {
	if at == "" {
		return err
	}
	return fmt.Errorf("%s: %w", Field(at), err)
}

func wanted(t reflect.Type) string {
	if t == nil {
		return "another kind of value"
	}
	switch t.Kind() {
	case reflect.Struct, reflect.Map:
		return "an object"
	case reflect.Slice:
		return "a list"
	case reflect.String:
		return "a string"
	case reflect.Bool:
		return "true or false"
	default:
		return "a number"
	}
}

func found(kind jsontext.Kind) string {
	switch kind {
	case '{':
		return "an object"
	case '[':
		return "a list"
	case '"':
		return "a string"
	case '0':
		return "a number"
	default:
		return kind.String()
	}
}

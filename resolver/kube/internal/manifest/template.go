package manifest

import (
	"context"
	"fmt"
	"regexp"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/bulkhead/bulkhead/internal/document"
)

const (
	templateGroup = "template.openshift.io"
	templateKind  = "Template"
)

// parameterUse matches, in JSON, ${NAME} within a string or "${{NAME}}" as a whole one.
var parameterUse = regexp.MustCompile(`\$\{\w+\}|"\$\{\{\w+\}\}"`)

// openTemplate adds an OpenShift Template's objects, with the values that its parameters have in it.
func (s *Set) openTemplate(ctx context.Context, d *decoder, from origin) {
	replacements := map[string][]byte{}
	for _, parameter := range d.members["parameters"].Children() {
		name, value := string(parameter.Child("name").Scalar()), parameter.Child("value")
		required, _ := parameter.Child("required").Scalar().Bool()
		if value.JSON == nil || value.Scalar() == "" && (required || parameter.Child("generate").JSON != nil) {
			continue
		}
		quoted, _ := jsontext.AppendQuote(nil, value.Scalar()) // its one error reports UTF-8 that it repaired
		replacements["${"+name+"}"] = quoted[1 : len(quoted)-1]
		replacements[`"${{`+name+`}}"`] = quoted
		if literal := jsontext.Value(value.Scalar()); literal.IsValid() {
			replacements[`"${{`+name+`}}"`] = literal
		}
	}
	limit := s.Limits.WithDefaults().AliasBytes
	for _, object := range d.members["objects"].Children() {
		var inserted int64
		processed := parameterUse.ReplaceAllFunc(object.JSON, func(use []byte) []byte {
			value, ok := replacements[string(use)]
			inserted += int64(len(value))
			if !ok || inserted > limit {
				return use
			}
			return value
		})
		if inserted > limit {
			s.rejectWrapper(d, "", fmt.Errorf("what its parameters expand to is %w of %d bytes", document.AliasBytes, limit), from)
			return
		}
		if !jsontext.Value(processed).IsValid(document.Lenient) {
			processed = object.JSON // a value that is no string was put where only a string can stand
		}
		if !s.mayExpand(d, 1, len(processed), from) {
			return
		}
		// As in oc process, a namespace that holds no parameter is lost.
		from.dropNamespace = !parameterUse.Match(object.Child("metadata", "namespace").JSON)
		s.decode(ctx, object.Rewritten(processed), from)
	}
}

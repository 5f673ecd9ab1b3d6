package manifest

import (
	"cmp"
	"fmt"
	"strings"
)

// ObjectError says that one object could not be read.
type ObjectError struct {
	// Kind, Namespace and Name identify it, as far as they are known.
	Kind      string
	Namespace string
	Name      string
	// File and Line place the fault, if the object came from a stream.
	File string
	Line int
	Err  error
}

// Error gives the place, the object and the cause.
func (e *ObjectError) Error() string {
	message := cmp.Or(e.Kind, "object")
	if e.Name != "" {
		message += " " + strings.TrimPrefix(e.Namespace+"/", "/") + e.Name
	}
	if e.Line > 0 {
		message = fmt.Sprintf("%s: line %d: %s", e.File, e.Line, message)
	}
	return message + ": " + e.Err.Error()
}

// Unwrap returns the cause.
func (e *ObjectError) Unwrap() error { return e.Err }

package source_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/bulkhead/bulkhead/catalog/internal/source"
)

func TestFailureWording(t *testing.T) {
	for cause, want := range map[string]string{
		`Get "https://me:p@ss@host/a?token=x&y=\"z\"": EOF`: `Get "https://host/a": EOF`,
		`GET https://host/a?sig=x gave 403`:                 `GET https://host/a gave 403`,
		`read tcp 127.0.0.1:40123->127.0.0.1:80: reset`:     `read tcp 127.0.0.1:80: reset`,
		"two\nlines \x1b[31m":                               `two\nlines \x1b[31m`,
		`is it a catalog? did you mean "name"?`:             `is it a catalog? did you mean "name"?`,
		strings.Repeat("x", 5000):                           strings.Repeat("x", 1015) + "...",
	} {
		wrapped := errors.New(cause)
		if err := source.Failure(t.Context(), "here", wrapped); err.Error() != "here: "+want || !errors.Is(err, wrapped) {
			t.Errorf("got %q, want %q wrapping its cause", err, "here: "+want)
		}
	}
}

package cli

import (
	"slices"
	"strings"

	"github.com/bulkhead/bulkhead/internal/text"
)

// suggestName names what got misspells or is a part of, to end a message.
func suggestName(got string, names []string) string {
	near := text.Near(got, names)
	for _, name := range names {
		if strings.Contains(strings.ToLower(name), strings.ToLower(got)) && !slices.Contains(near, name) {
			near = append(near, name)
		}
	}
	if near == nil {
		return ""
	}
	return "; did you mean " + text.List(near, "or", 4) + "?"
}

package cache

import (
	"regexp"
	"strings"

	"github.com/bulkhead/bulkhead/catalog"
)

// incidental matches what changes from one attempt to the next, though the fault
// does not. Its one group is a number that does tell faults apart.
var incidental = regexp.MustCompile(`(?i)` + strings.Join([]string{
	// a status code
	`((?:status|code|http|answered)[ :=]+[345]\d\d\b)`,
	// an ID with a label
	`(?:request|req|trace|span|correlation|transaction|session|host|ray|amz)[-_ ]?id(?:-2)?[\\"':=> ]+[\w+/=.:-]+`,
	// the names in a date
	`\b(?:mon|tue|wed|thu|fri|sat|sun),? (?:\d+ [a-z]{3}|[a-z]{3} +\d+)`,
	// an IPv6 address
	`\[[0-9a-f:.]+\]`,
	// a duration
	`\b(?:\d[\d.]*(?:ns|µs|ms|s|m|h))+\b`,
	// a word that has a digit, or is too long to be one: an ID, port, time or count
	`[\w+/=-]*(?:\d|[a-z]{20})[\w+/=-]*(?:[.:][\w+/=-]*\d[\w+/=-]*)*`,
}, "|"))

// sameFailure reports whether two errors tell of one fault. The content's own
// faults read the same each time, and their line numbers and names matter.
func sameFailure(before, after error) bool {
	switch reason := catalog.ReasonOf(after); {
	case reason != catalog.ReasonOf(before):
		return false
	case reason == catalog.ReasonInvalidContent || reason == catalog.ReasonTooLarge || reason == catalog.ReasonSpecInvalidError:
		return before.Error() == after.Error()
	default:
		return gist(before) == gist(after)
	}
}

func gist(err error) string { return incidental.ReplaceAllString(err.Error(), "${1}#") }

package catalog

import (
	"fmt"
	"strings"

	"github.com/blang/semver/v4"
)

// Range is a set of versions, in the syntax that OLM takes from blang/semver:
// ">=1.2.0 <2.0.0 || 3.1.x". The zero Range is empty.
type Range struct {
	source   string
	contains semver.Range
}

// ParseRange parses a version range exactly as OLM does.
func ParseRange(source string) (Range, error) {
	// The parser drops one-character words, accepts an empty alternative, and
	// panics on reaching it.
	previous := ""
	for word := range strings.SplitSeq(source, " ") {
		if word == "||" && previous == "||" {
			return Range{}, tolerate(fmt.Errorf("version range %q has an empty alternative", source))
		}
		if len(word) > 1 {
			previous = word
		}
	}
	contains, err := semver.ParseRange(source)
	if err != nil {
		return Range{}, fmt.Errorf(`version range %q does not parse: write it like ">=1.2.0 <2.0.0"`, source)
	}
	return Range{source, contains}, nil
}

// Contains reports whether v is in the range.
func (r Range) Contains(v semver.Version) bool { return r.contains != nil && r.contains(v) }

// String returns the range as it was written.
func (r Range) String() string { return r.source }

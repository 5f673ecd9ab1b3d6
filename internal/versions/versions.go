// Package versions orders bundles, and words sets of them as ranges.
package versions

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/internal/text"
)

// Compare orders bundles by version, and then by name.
func Compare(a, b *catalog.Bundle) int {
	return cmp.Or(Precedence(a, b), cmp.Compare(a.Name(), b.Name()))
}

// Above reports whether a has a higher version than b.
func Above(a, b *catalog.Bundle) bool { return Precedence(a, b) > 0 }

// Precedence orders bundles by version alone.
func Precedence(a, b *catalog.Bundle) int {
	first, _ := a.Version()
	second, _ := b.Version()
	return first.Compare(second)
}

// Scale ranks some bundles by version, and knows them by name.
type Scale map[string]mark

type mark struct {
	rank  int // from 1
	label string
}

// NewScale ranks the bundles. Of two with one name, the later counts.
func NewScale(bundles []*catalog.Bundle) Scale {
	byName := map[string]*catalog.Bundle{}
	for _, b := range bundles {
		byName[b.Name()] = b
	}
	s := make(Scale, len(byName))
	for i, b := range slices.SortedFunc(maps.Values(byName), Compare) {
		s[b.Name()] = mark{i + 1, text.Version(b)}
	}
	return s
}

// Compare orders names, with unknown ones first.
func (s Scale) Compare(a, b string) int { return cmp.Or(s[a].rank-s[b].rank, cmp.Compare(a, b)) }

// Label is that of the named bundle, or else the name.
func (s Scale) Label(name string) string { return cmp.Or(s[name].label, name) }

// Sorted returns the names lowest version first, each once.
func (s Scale) Sorted(names []string) []string {
	return slices.Compact(slices.SortedFunc(slices.Values(names), s.Compare))
}

// AnyOf is Words for alternatives.
func (s Scale) AnyOf(names []string) string {
	if len(names) == 1 {
		return s.Words(names)
	}
	return "one of " + s.Words(names)
}

// Words gives "1.0.0 to 1.3.2 and 2.0.0". No bundle of the scale is missing from within a range.
func (s Scale) Words(names []string) string {
	const mostRanges = 4
	names = s.Sorted(names)
	var ranges []string
	for start := 0; start < len(names); {
		end := start
		for end+1 < len(names) && s[names[end]].rank > 0 && s[names[end+1]].rank == s[names[end]].rank+1 {
			end++
		}
		if end-start < 2 {
			end = start
			ranges = append(ranges, s.Label(names[start]))
		} else {
			ranges = append(ranges, s.Label(names[start])+" to "+s.Label(names[end]))
		}
		start = end + 1
	}
	if len(ranges) > mostRanges {
		return fmt.Sprintf("%d versions between %s and %s", len(names), s.Label(names[0]), s.Label(names[len(names)-1]))
	}
	return text.List(ranges, "and", mostRanges)
}

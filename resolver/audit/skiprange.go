package audit

import (
	"regexp"
	"slices"
	"strings"

	"github.com/blang/semver/v4"
)

// interval is one alternative of a version range, with a bound at each end.
type interval struct {
	low, high             semver.Version
	lowIsOpen, highIsOpen bool
}

var boundsSyntax = regexp.MustCompile(`^(?:(>=?) *(\S+) +)?(<=?) *(\S+)$`)

// parseInterval reads ">=1.0.0 <2.0.0" and the like, "<2.0.0", or one version.
func parseInterval(alternative string) (_ interval, ok bool) {
	if exact, err := semver.Parse(alternative); err == nil {
		return interval{low: exact, high: exact}, true
	}
	parts := boundsSyntax.FindStringSubmatch(alternative)
	if parts == nil {
		return interval{}, false
	}
	low, lowErr := lowest(), error(nil)
	if parts[1] != "" {
		low, lowErr = semver.Parse(parts[2])
	}
	high, highErr := semver.Parse(parts[4])
	// The ranges' parser takes any "x" for a wildcard.
	return interval{low, high, parts[1] == ">", parts[3] == "<"}, lowErr == nil && highErr == nil && !strings.Contains(alternative, "x")
}

// lowest is the version below all others.
func lowest() semver.Version { return semver.MustParse("0.0.0-0") }

// endsBefore reports whether some version lies above all of a and below all of b.
func (a interval) endsBefore(b interval) bool {
	return a.high.LT(b.low) || a.high.EQ(b.low) && a.highIsOpen && b.lowIsOpen
}

// union takes an interval that overlaps or touches a.
func (a interval) union(b interval) interval {
	if b.low.LT(a.low) || b.low.EQ(a.low) && !b.lowIsOpen {
		a.low, a.lowIsOpen = b.low, b.lowIsOpen
	}
	if b.high.GT(a.high) || b.high.EQ(a.high) && !b.highIsOpen {
		a.high, a.highIsOpen = b.high, b.highIsOpen
	}
	return a
}

func (a interval) String() string {
	bound := func(sign string, open bool, v semver.Version) string {
		if !open {
			sign += "="
		}
		return sign + v.String()
	}
	if a.low.EQ(lowest()) && !a.lowIsOpen {
		return bound("<", a.highIsOpen, a.high)
	}
	return bound(">", a.lowIsOpen, a.low) + " " + bound("<", a.highIsOpen, a.high)
}

// widen returns a skipRange that also holds an interval. It merges the alternatives that
// overlap or touch the interval into it, and keeps the rest as they were written.
func widen(skipRange string, added interval) string {
	var kept []string
	if skipRange != "" {
		kept = strings.Split(skipRange, "||")
	}
	for i := 0; i < len(kept); i++ {
		kept[i] = strings.TrimSpace(kept[i])
		if other, ok := parseInterval(kept[i]); ok && !other.endsBefore(added) && !added.endsBefore(other) {
			added, kept = added.union(other), slices.Delete(kept, i, i+1)
			i = -1 // the union may touch one that was passed
		}
	}
	return strings.Join(append([]string{added.String()}, kept...), " || ")
}

// Package text words lists, suggests near misses and keeps foreign strings
// inert in terminals and status fields.
package text

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"
)

// Plain returns s on one line, with control and other unprintable characters
// written as Go escapes.
func Plain(s string) string {
	if !strings.ContainsFunc(s, func(r rune) bool { return r < ' ' || r > '~' }) {
		return s
	}
	var b strings.Builder
	for _, r := range s {
		if unicode.IsGraphic(r) {
			b.WriteRune(r)
		} else {
			b.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		}
	}
	return b.String()
}

// Fold joins the lines of a paragraph, with single spaces between its words.
func Fold(s string) string { return strings.Join(strings.Fields(s), " ") }

// Clip shortens s to at most size bytes, ending it in "..." if it was cut.
func Clip(s string, size int) string {
	if len(s) <= size {
		return s
	}
	end := size - len("...")
	for end > 0 && !utf8.RuneStart(s[end]) {
		end--
	}
	return s[:end] + "..."
}

// List joins at most limit items as in a sentence, and counts the rest.
func List(items []string, conjunction string, limit int) string {
	if len(items) > limit {
		items = append(items[:limit:limit], strconv.Itoa(len(items)-limit)+" more")
	}
	if len(items) < 2 {
		return strings.Join(items, "")
	}
	last := len(items) - 1
	return strings.Join(items[:last], ", ") + " " + conjunction + " " + items[last]
}

// Misspells reports whether got could be a slip of the hand for want.
func Misspells(got, want string) bool {
	_, near := distance(got, want)
	return near && got != want
}

// Near returns the names that got could be a misspelling of, closest first.
func Near(got string, names []string) []string {
	var near []string
	for _, name := range names {
		if Misspells(got, name) {
			near = append(near, name)
		}
	}
	slices.SortStableFunc(near, func(a, b string) int {
		da, _ := distance(got, a)
		db, _ := distance(got, b)
		return cmp.Compare(da, db)
	})
	return near
}

func distance(got, want string) (edits int, near bool) {
	const longestName = 253 // Kubernetes' limit; it bounds the quadratic comparison
	allowed := min(2, len(want)/2)
	if len(want) > longestName || max(len(got)-len(want), len(want)-len(got)) > allowed {
		return 0, false
	}
	edits = levenshtein.ComputeDistance(strings.ToLower(got), strings.ToLower(want))
	return edits, edits <= allowed
}

// Status makes foreign text fit for a status field or a finding. A valid name passes unchanged.
func Status(s string) string {
	const longest = 1024
	return Clip(Plain(s), longest)
}

// Count gives a number with its noun, which takes an s in the plural.
func Count(n int, noun string) string {
	switch {
	case n == 1:
	case strings.HasSuffix(noun, "ch"):
		noun += "es"
	default:
		noun += "s"
	}
	return strconv.Itoa(n) + " " + noun
}

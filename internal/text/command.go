package text

import (
	"regexp"
	"strings"
)

var inertInShell = regexp.MustCompile(`^[\w./:@=-]+$`)

// Command returns one line that a POSIX shell takes for these words.
func Command(words []string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		if quoted[i] = word; !inertInShell.MatchString(word) {
			quoted[i] = "'" + strings.ReplaceAll(Plain(word), "'", `'\''`) + "'"
		}
	}
	return strings.Join(quoted, " ")
}

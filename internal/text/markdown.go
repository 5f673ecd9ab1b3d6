package text

import (
	"regexp"
	"strings"
)

var (
	inertWord = regexp.MustCompile(`^\(?([A-Za-z']+|[0-9.]+)\)?[,;:]?$`)
	backticks = regexp.MustCompile("`+")
)

// Markdown puts all but plain words and numbers in code spans. Escapes would
// not do: forges find mentions, issue numbers and addresses in the rendered text.
func Markdown(s string) string {
	var parts []string
	for words := strings.Fields(Plain(s)); len(words) > 0; {
		n := 0
		for n < len(words) && !inertWord.MatchString(words[n]) {
			n++
		}
		if n == 0 {
			parts, words = append(parts, words[0]), words[1:]
			continue
		}
		run := strings.Join(words[:n], " ")
		code := run[:max(len(strings.TrimRight(run, ",;:")), 1)]
		if !strings.Contains(code, "(") && len(code) > 1 {
			code = strings.TrimSuffix(code, ")")
		}
		parts, words = append(parts, CodeSpan(code)+run[len(code):]), words[n:]
	}
	return strings.Join(parts, " ")
}

// CodeSpan returns one line of plain text as Markdown's inline code.
func CodeSpan(code string) string {
	fence := "`"
	for _, run := range backticks.FindAllString(code, -1) {
		fence = max(fence, run+"`")
	}
	if len(fence) > 1 {
		code = " " + code + " "
	}
	return fence + code + fence
}

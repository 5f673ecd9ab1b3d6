package cli

import (
	"regexp"
	"strings"

	"github.com/bulkhead/bulkhead/internal/text"
)

// commentSize leaves some room in the 65,536 characters that GitHub allows a comment.
const commentSize = 55_000

func writeAuditMarkdown(p printer, r auditReport) error {
	var page strings.Builder
	page.WriteString("### Catalog audit\n\n" + markdownText(r.Summary) + "\n")
	leftOut := 0
	for _, section := range r.sections() {
		if page.Len() > commentSize {
			leftOut += len(section)
			continue
		}
		page.WriteString("\n")
		for _, item := range section {
			if page.Len() > commentSize {
				leftOut++
				continue
			}
			page.WriteString("- **" + string(item.Severity) + "** " + markdownText(item.String()) + "\n")
		}
		page.WriteString("\n> Next: " + markdownText(section[0].Next) + "\n")
	}
	if leftOut > 0 {
		page.WriteString("\nNot shown, to fit in a comment: " + count(leftOut, "finding") + ".\n")
	}
	for _, remark := range r.Remarks {
		page.WriteString("\nNote: " + markdownText(remark) + ".\n")
	}
	_, err := p.out.WriteString(page.String())
	return err
}

var (
	inertWord = regexp.MustCompile(`^\(?([A-Za-z']+|[0-9.]+)\)?[,;:]?$`)
	backticks = regexp.MustCompile("`+")
)

// markdownText puts all but plain words and numbers in code spans. Escapes would
// not do: forges find mentions, issue numbers and addresses in the rendered text.
func markdownText(s string) string {
	var parts []string
	for words := strings.Fields(text.Clip(text.Plain(s), longestText)); len(words) > 0; {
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
		parts, words = append(parts, codeSpan(code)+run[len(code):]), words[n:]
	}
	return strings.Join(parts, " ")
}

func codeSpan(code string) string {
	fence := "`"
	for _, run := range backticks.FindAllString(code, -1) {
		fence = max(fence, run+"`")
	}
	if len(fence) > 1 {
		code = " " + code + " "
	}
	return fence + code + fence
}

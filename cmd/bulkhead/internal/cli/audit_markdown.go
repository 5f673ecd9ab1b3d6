package cli

import (
	"strings"

	"github.com/bulkhead/bulkhead/cmd/bulkhead/internal/printer"
	"github.com/bulkhead/bulkhead/internal/text"
)

// commentSize leaves some room in the 65,536 characters that GitHub allows a comment.
const commentSize = 55_000

func writeAuditMarkdown(p *printer.Page, r auditReport) {
	var comment strings.Builder
	comment.WriteString("### Catalog audit\n\n" + markdownText(r.Summary) + "\n")
	leftOut := 0
	for _, section := range r.sections() {
		if comment.Len() > commentSize {
			leftOut += len(section)
			continue
		}
		comment.WriteString("\n")
		for _, item := range section {
			if comment.Len() > commentSize {
				leftOut++
				continue
			}
			comment.WriteString("- **" + string(item.Severity) + "** " + markdownText(item.String()) + "\n")
		}
		comment.WriteString("\n> Next: " + markdownText(section[0].Next) + "\n")
	}
	if leftOut > 0 {
		comment.WriteString("\nNot shown, to fit in a comment: " + text.Count(leftOut, "finding") + ".\n")
	}
	for _, remark := range r.Remarks {
		comment.WriteString("\nNote: " + markdownText(remark) + ".\n")
	}
	p.Verbatim(comment.String())
}

func markdownText(s string) string {
	return text.Markdown(text.Clip(text.Plain(s), printer.LongestText))
}

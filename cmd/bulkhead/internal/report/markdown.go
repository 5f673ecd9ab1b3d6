package report

import (
	"strings"

	"github.com/bulkhead/bulkhead/cmd/bulkhead/internal/printer"
	"github.com/bulkhead/bulkhead/internal/text"
)

// commentSize leaves some room in the 65,536 characters that GitHub allows a comment.
const commentSize = 55_000

// Markdown prints entries as a comment for a pull request. Only the title is taken as it is.
func (o Options) Markdown(p *printer.Page, title, summary string, entries []Entry) {
	o.Positions = true
	var comment strings.Builder
	comment.WriteString("### " + title + "\n\n" + markdown(summary) + "\n")
	for i, e := range entries {
		if comment.Len() > commentSize {
			comment.WriteString("\nNot shown, to fit in a comment: " + text.Count(len(entries)-i, "more finding") + ".\n")
			break
		}
		if i == 0 {
			comment.WriteString("\n")
		}
		comment.WriteString("- **" + e.Label + "** " + markdown(e.heading()+": "+e.headline()) + "\n")
		for _, d := range o.details(e) {
			words := markdown(d.words)
			if d.isCommand {
				words = text.CodeSpan(text.Plain(d.words))
			}
			comment.WriteString("  - " + d.label + ": " + words + "\n")
		}
	}
	p.Verbatim(comment.String())
}

func markdown(s string) string { return text.Markdown(text.Clip(text.Plain(s), printer.LongestText)) }

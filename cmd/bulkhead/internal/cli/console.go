package cli

import (
	"fmt"
	"io"
	"os"
	"time"

	"golang.org/x/term"

	"github.com/bulkhead/bulkhead/internal/redact"
	"github.com/bulkhead/bulkhead/internal/text"
	"github.com/bulkhead/bulkhead/resolver"
	"github.com/bulkhead/bulkhead/resolver/finding"
)

// Console is a program's surroundings.
type Console struct {
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	Colour         bool // on Stdout
	Progress       bool // on Stderr
	Now            time.Time
}

// Terminal returns the surroundings of this process.
func Terminal() Console {
	interactive := func(f *os.File) bool { return term.IsTerminal(int(f.Fd())) && os.Getenv("TERM") != "dumb" }
	return Console{
		Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr, Now: time.Now(),
		Colour:   interactive(os.Stdout) && os.Getenv("NO_COLOR") == "",
		Progress: interactive(os.Stderr),
	}
}

func (c Console) warn(message string) {
	_, _ = fmt.Fprintln(c.Stderr, "bulkhead:", text.Plain(redact.Message(message)))
}

// warnOfInput says what could not be read, for a format that has no place for it.
func (c Console) warnOfInput(findings []finding.Finding) {
	for _, g := range finding.Fold(finding.ByCause(findings)) {
		ofInput := g.Subject == finding.Subject{Cluster: g.Cluster} && g.Code != finding.NotChecked && g.Code != finding.Code(resolver.ReasonCatalogUnavailable)
		if !ofInput {
			continue
		}
		message := g.Message
		if g.Position.File != "" && g.Code != finding.UnreadableObject {
			message = g.Position.String() + ": " + message
		}
		if len(g.Findings) > 1 {
			message += " (and " + text.Count(len(g.Findings)-1, "other") + " of this kind)"
		}
		c.warn(message)
	}
}

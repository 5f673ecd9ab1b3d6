package cli

import (
	"fmt"
	"io"
	"os"
	"time"

	"golang.org/x/term"

	"github.com/bulkhead/bulkhead/internal/redact"
	"github.com/bulkhead/bulkhead/internal/text"
)

// Console is a program's surroundings.
type Console struct {
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	Colour         bool // on Stdout
	Progress       bool // on Stderr
	Now            time.Time

	program string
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
	_, _ = fmt.Fprintln(c.Stderr, c.program+":", text.Plain(redact.Message(message)))
}

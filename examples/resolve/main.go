// Resolve shows what would be installed and upgraded in a cluster, and why,
// from a dump of its objects and from catalogs in files, servers or images.
// Run it with --help for its flags.
package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/spf13/pflag"
	"golang.org/x/term"

	"github.com/bulkhead/bulkhead/internal/text"
)

const (
	exitOK      = 0
	exitBlocked = 1 // or an input object was unreadable
	exitFailed  = 2
)

// console is the program's surroundings.
type console struct {
	stdin          io.Reader
	stdout, stderr io.Writer
	colour         bool // on stdout
	progress       bool // on stderr
	now            time.Time
}

func main() {
	interactive := func(f *os.File) bool { return term.IsTerminal(int(f.Fd())) && os.Getenv("TERM") != "dumb" }
	os.Exit(run(context.Background(), os.Args[1:], console{
		stdin: os.Stdin, stdout: os.Stdout, stderr: os.Stderr, now: time.Now(),
		colour:   interactive(os.Stdout) && os.Getenv("NO_COLOR") == "",
		progress: interactive(os.Stderr),
	}))
}

func run(ctx context.Context, args []string, c console) int {
	opts, err := parseFlags(args, c.stdout)
	if errors.Is(err, pflag.ErrHelp) {
		return exitOK
	} else if err != nil {
		c.warn(err.Error() + " (see --help)")
		return exitFailed
	}
	status, err := resolve(ctx, opts, c)
	if err != nil {
		c.warn(err.Error())
		return exitFailed
	}
	return status
}

func resolve(ctx context.Context, opts *options, c console) (status int, err error) {
	objects, err := readObjects(ctx, opts, c.stdin)
	if err != nil {
		return 0, err
	}
	for _, unreadable := range objects.Errors() {
		c.warn(unreadable.Error())
		status = exitBlocked
	}
	if missing := noSubscriptions(objects, opts); missing != nil {
		// Catalogs alone can be checked, but files that hold nothing of use are a mistake.
		if len(opts.files) > 0 && len(objects.CatalogSources()) == 0 && status == exitOK {
			return 0, missing
		}
		c.warn(missing.Error())
	}
	a := &answer{objects: objects, now: c.now}
	if a.catalogs, err = loadCatalogs(ctx, objects, opts, c); err != nil {
		return 0, err
	}
	if err := a.resolveNamespaces(ctx, opts); err != nil {
		return 0, err
	}
	if a.blocked() {
		status = exitBlocked
	}
	out := bufio.NewWriter(c.stdout)
	if err := formats[opts.output](out, a, c.colour); err != nil {
		return 0, err
	}
	return status, out.Flush()
}

// formats write to a buffer, which reports any failure to write when it is flushed.
var formats = map[string]func(out *bufio.Writer, a *answer, colour bool) error{
	"table":     writeTable,
	"json":      writeJSON,
	"yaml":      writeYAML,
	"manifests": writeManifests,
	"dot":       writeDOT,
	"mermaid":   writeMermaid,
}

func (c console) warn(message string) {
	_, _ = fmt.Fprintln(c.stderr, "resolve:", text.Plain(message))
}

// Package cli is the code of the programs bulkhead and resolve: flags in, a call
// of the library, text out.
//
// A command is a function that returns a cobra.Command, listed in [Bulkhead]. It
// takes its flags from stateFlags or sourceFlags, prints through addOutput, and
// returns errFound for exit status 1 or any other error for 2.
//
// The files of audit, list, route and mirror start with the command's name. Those that start
// with state read a cluster, and answer.go resolves it for check and resolve: report.go is
// their JSON, brief.go and the entries the table of check, wide.go that of resolve.
package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/bulkhead/bulkhead/internal/redact"
	"github.com/bulkhead/bulkhead/internal/text"
)

// Bulkhead runs the bulkhead program, and returns its exit status.
func Bulkhead(ctx context.Context, args []string, c Console) int {
	c.program = "bulkhead"
	root := &cobra.Command{
		Use:     c.program,
		Short:   "Check a cluster's operators, and the catalogs that they come from. Nothing in the cluster is changed.",
		Version: buildVersion(),
		Args:    cobra.ArbitraryArgs,
		RunE:    helpOrSuggest,

		SuggestionsMinimumDistance: 2,
	}
	root.AddCommand(
		newCheckCommand(c),
		newAuditCommand(c),
		newListCommand(c),
		newRouteCommand(c),
		newMirrorCommand(c),
		newVersionCommand(c),
	)
	return run(ctx, root, args, c)
}

func helpOrSuggest(root *cobra.Command, args []string) error {
	if len(args) == 0 {
		return root.Help()
	}
	message := "unknown command " + redact.Quote(args[0])
	if near := root.SuggestionsFor(args[0]); near != nil {
		message += "; did you mean " + text.List(near, "or", len(near)) + "?"
	}
	return usageError{errors.New(message)}
}

const (
	exitOK     = 0
	exitFound  = 1
	exitFailed = 2
)

// errFound ends a command that ran, and has reported something wrong.
var errFound = errors.New("something is wrong")

// usageError is a mistake in the arguments.
type usageError struct{ error }

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

func run(ctx context.Context, root *cobra.Command, args []string, c Console) int {
	root.SetArgs(append([]string{}, args...)) // given nil, cobra reads os.Args
	root.SetOut(c.Stdout)
	root.SetErr(c.Stderr)
	root.SetFlagErrorFunc(func(_ *cobra.Command, err error) error { return usageError{err} })
	root.SetUsageTemplate(strings.ReplaceAll(root.UsageTemplate(), ".FlagUsages ", ".FlagUsagesWrapped 120 "))
	root.SilenceErrors, root.SilenceUsage = true, true
	for _, command := range append(root.Commands(), root) {
		command.Flags().SortFlags = false
	}
	err := root.ExecuteContext(ctx)
	switch {
	case err == nil:
		return exitOK
	case errors.Is(err, errFound):
		return exitFound
	case errors.As(err, new(usageError)):
		c.warn(err.Error() + " (see --help)")
	default:
		c.warn(err.Error())
	}
	return exitFailed
}

// arguments accepts from least to most arguments. Want tells the user what to give instead.
func arguments(least, most int, want string) cobra.PositionalArgs {
	return func(_ *cobra.Command, args []string) error {
		switch {
		case len(args) < least:
			return usagef("too few arguments: %s", want)
		case len(args) > most:
			return usagef("unexpected argument %s: %s", redact.Quote(args[most]), want)
		}
		return nil
	}
}

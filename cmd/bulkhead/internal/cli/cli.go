// Package cli has the commands of bulkhead: flags in, a call of the library, text out.
//
// A command is a function that returns a cobra.Command, listed in [Bulkhead]. It takes its shared
// flags from clusterFlags or loaderFlags, prints through addOutput, and returns errFound for exit
// status 1 or any other error for 2. Its files start with its name.
package cli

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/bulkhead/bulkhead/cmd/bulkhead/internal/report"
	"github.com/bulkhead/bulkhead/cmd/bulkhead/internal/usage"
	"github.com/bulkhead/bulkhead/internal/redact"
	"github.com/bulkhead/bulkhead/internal/text"
)

// Bulkhead runs the bulkhead program, and returns its exit status.
func Bulkhead(ctx context.Context, args []string, c Console) int {
	root := &cobra.Command{
		Use:     "bulkhead",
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
	return usage.Errorf("%s", message)
}

const (
	exitOK     = 0
	exitFound  = 1
	exitFailed = 2
)

// errFound ends a command that ran, and has reported something wrong.
var errFound = errors.New("something is wrong")

func run(ctx context.Context, root *cobra.Command, args []string, c Console) int {
	root.SetArgs(append([]string{}, args...)) // given nil, cobra reads os.Args
	root.SetOut(c.Stdout)
	root.SetErr(c.Stderr)
	root.SetFlagErrorFunc(func(_ *cobra.Command, err error) error { return usage.Errorf("%w", err) })
	root.SilenceErrors, root.SilenceUsage = true, true
	for _, command := range root.Commands() {
		groupFlags(command)
	}
	err := root.ExecuteContext(ctx)
	switch {
	case err == nil:
		return exitOK
	case errors.Is(err, errFound):
		return exitFound
	case usage.Is(err):
		c.warn(err.Error() + " (see --help)")
	default:
		c.warn(err.Error() + report.LimitHint(err))
	}
	return exitFailed
}

// arguments accepts from least to most arguments. Want tells the user what to give instead.
func arguments(least, most int, want string) cobra.PositionalArgs {
	return func(_ *cobra.Command, args []string) error {
		switch {
		case len(args) < least:
			return usage.Errorf("too few arguments: %s", want)
		case len(args) > most:
			return usage.Errorf("unexpected argument %s: %s", redact.Quote(args[most]), want)
		}
		return nil
	}
}

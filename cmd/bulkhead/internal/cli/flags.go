package cli

import (
	"errors"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/bulkhead/bulkhead/internal/text"
	"github.com/bulkhead/bulkhead/resolver"
)

// choice is a flag that takes one of a few words.
type choice[T ~string] struct {
	value   *T
	allowed []string
}

// addChoice adds a flag whose default is the first word allowed. The shell completes it.
func addChoice[T ~string](cmd *cobra.Command, value *T, name, shorthand, usage string, allowed ...string) {
	*value = T(allowed[0])
	cmd.Flags().VarP(choice[T]{value, allowed}, name, shorthand, usage)
	_ = cmd.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(allowed, cobra.ShellCompDirectiveNoFileComp))
}

func (c choice[T]) String() string { return string(*c.value) }
func (c choice[T]) Type() string   { return "string" }

func (c choice[T]) Set(word string) error {
	if !slices.Contains(c.allowed, word) {
		return errors.New("want " + text.List(c.allowed, "or", len(c.allowed)))
	}
	*c.value = T(word)
	return nil
}

// failOn is the least severity that makes the exit status 1, or "never".
type failOn resolver.Severity

func (f *failOn) addTo(cmd *cobra.Command) {
	addChoice(cmd, f, "fail-on", "", "exit with status 1 for a finding at or above `SEVERITY`: error, warning or never", "error", "warning", "never")
}

// judge returns errFound if one of the severities reaches f.
func (f failOn) judge(severities []resolver.Severity) error {
	if f != "never" && (slices.Contains(severities, resolver.SeverityError) || slices.Contains(severities, resolver.Severity(f))) {
		return errFound
	}
	return nil
}

// effortFlags say how each resolution is decided.
type effortFlags struct {
	budget  time.Duration
	satOnly bool
}

// addTo adds the flags. Each names what one budget is for, such as "namespace".
func (f *effortFlags) addTo(cmd *cobra.Command, each string) {
	cmd.Flags().DurationVar(&f.budget, "budget", 2*time.Second, "time allowed for what is hard to decide in one "+each+"; 0 for no limit")
	cmd.Flags().BoolVar(&f.satOnly, "sat-only", false, "put every decision to the SAT solver, which is slower and gives the same answers")
}

func (f *effortFlags) validate() error {
	if f.budget < 0 {
		return usagef("--budget cannot be negative")
	}
	if f.budget == 0 {
		f.budget = resolver.NoLimit
	}
	return nil
}

package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/cmd/bulkhead/internal/report"
	"github.com/bulkhead/bulkhead/cmd/bulkhead/internal/usage"
	"github.com/bulkhead/bulkhead/internal/slice"
	"github.com/bulkhead/bulkhead/internal/text"
	"github.com/bulkhead/bulkhead/resolver"
	"github.com/bulkhead/bulkhead/resolver/finding"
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

// judge returns errFound if a finding that was not accepted reaches f.
func (f failOn) judge(findings []finding.Finding) error {
	reaches := func(each finding.Finding) bool {
		return each.IsGap() || each.Accepted == "" && each.Severity == resolver.Severity(f)
	}
	if f != "never" && slices.ContainsFunc(findings, reaches) {
		return errFound
	}
	return nil
}

// acceptFlags name the findings that fail nothing.
type acceptFlags struct {
	codes     []string
	baselines []string
}

func (f *acceptFlags) addTo(cmd *cobra.Command) {
	cmd.Flags().StringSliceVar(&f.codes, "ignore", nil, "accept the findings of this `CODE` (repeatable)")
	cmd.Flags().StringArrayVar(&f.baselines, "baseline", nil, "accept the findings that the JSON report in `FILE` had")
}

func (f *acceptFlags) read(ctx context.Context, limits catalog.Limits) (finding.Accept, error) {
	accept := finding.Accept{Codes: slice.Map(f.codes, func(code string) finding.Code { return finding.Code(strings.TrimSpace(code)) })}
	for _, file := range f.baselines {
		known, err := report.ReadBaseline(ctx, file, limits)
		if err != nil {
			return accept, fmt.Errorf("--baseline: %w", err)
		}
		accept.Baseline = append(accept.Baseline, known...)
	}
	return accept, nil
}

// warnOfTypos names the code that an --ignore has narrowly missed. Codes are an open set, so none is refused.
func (f *acceptFlags) warnOfTypos(c Console, findings []finding.Finding) {
	found := slice.Map(findings, func(each finding.Finding) string { return string(each.Code) })
	for _, code := range slice.Map(f.codes, strings.TrimSpace) {
		if near := text.Near(code, found); near != nil && !slices.Contains(found, code) {
			c.warn("--ignore " + code + " matches no finding; did you mean " + near[0] + "?")
		}
	}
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
		return usage.Errorf("--budget cannot be negative")
	}
	if f.budget == 0 {
		f.budget = resolver.NoLimit
	}
	return nil
}

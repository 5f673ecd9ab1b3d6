package olmv0

import (
	"context"
	"slices"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/resolver"
	"github.com/bulkhead/bulkhead/resolver/finding"
	"github.com/bulkhead/bulkhead/resolver/internal/upgrades"
)

// mostTrials bounds the simulations for one namespace, each of which resolves all of it.
const mostTrials = 64

// trials is the state that a namespace's simulations share.
type trials struct {
	count    int
	baseline *baseline // nil until the first
}

// baseline is where the namespace is heading with no edit. A trial is not blamed for that.
type baseline struct {
	changes  []resolver.Change
	final    *resolver.Result
	refusals []refusal
}

// trial is an edit, made for the sake of one subscription.
type trial struct {
	request      resolver.Request
	subscription string
	// curing, if set, is a check that the subscription's bundles must be known to pass.
	curing finding.Code
	// oneStep is for an edit that holds back the upgrades after the first change.
	oneStep bool
}

// outcome is what stock OLM would make of a trial.
type outcome struct {
	works    bool
	final    resolver.Verdict // the subscription's, if it works
	obstacle string           // what would fail, if that is known
}

func (in *inspection) try(ctx context.Context, t trial) outcome {
	if upgrades.Undecided(in.first.Answer) || in.trials.count == mostTrials {
		return outcome{}
	}
	in.trials.count++
	before := in.baseline(ctx)
	request, _ := asStock(t.request)
	way, err := upgrades.Follow(ctx, request, upgrades.Options{Stop: func(upgrades.Step) bool { return t.oneStep }})
	first := way.First().Answer
	if before == nil || err != nil {
		return outcome{}
	}
	if upgrades.Undecided(first) {
		in.trials.count = mostTrials // each of the others could cost a whole budget too
		return outcome{}
	}
	for _, r := range in.refusals(upgrades.Step{State: request, Answer: first}) {
		if !slices.ContainsFunc(before.refusals, func(known refusal) bool { return known.cause == r.cause }) {
			return outcome{obstacle: r.why}
		}
	}
	changes, final := first.Changes, first
	if !t.oneStep {
		if way.Loops {
			return outcome{}
		}
		changes, final = slices.Concat(upgrades.Changes(way)...), way.End.Answer
	}
	for _, v := range final.Subscriptions {
		was, _ := before.final.Verdict(v.Subscription)
		if v.Subscription != t.subscription && v.Reason != "" && was.Reason == "" {
			return outcome{obstacle: v.Message}
		}
	}
	verdict, _ := final.Verdict(t.subscription)
	if verdict.Bundle == nil {
		return outcome{}
	}
	o := in.judgeTrial(ctx, t, changes, before)
	o.final = verdict
	return o
}

// judgeTrial fails a trial for any change that the edit brings about or the subscription needs.
func (in *inspection) judgeTrial(ctx context.Context, t trial, changes []resolver.Change, before *baseline) outcome {
	needed := neededBy(t.subscription, changes)
	for _, change := range changes {
		anyway := slices.ContainsFunc(before.changes, func(c resolver.Change) bool { return c.Bundle == change.Bundle })
		if anyway && !needed[change.Bundle] {
			continue
		}
		j := in.judgeChange(ctx, change)
		if len(j.failures) > 0 {
			return outcome{obstacle: wordFailure(change.Bundle, j.failures[0])}
		}
		if slices.ContainsFunc(j.skipped, func(g skippedCheck) bool { return lackWords[g.lack].code == t.curing }) {
			return outcome{}
		}
	}
	return outcome{works: true}
}

// neededBy returns the changes' bundles that are the subscription's own, or that those need.
func neededBy(subscription string, changes []resolver.Change) map[*catalog.Bundle]bool {
	needed := map[*catalog.Bundle]bool{}
	var need func(*catalog.Bundle)
	need = func(b *catalog.Bundle) {
		needed[b] = true
		for _, c := range changes {
			if !needed[c.Bundle] && slices.ContainsFunc(b.Requirements(), func(r *catalog.Requirement) bool { return r.MetBy(c.Bundle) }) {
				need(c.Bundle)
			}
		}
	}
	for _, c := range changes {
		if slices.Contains(c.Subscriptions, subscription) {
			need(c.Bundle)
		}
	}
	return needed
}

// baseline returns nil if the namespace is undecided, or ctx ends.
func (in *inspection) baseline(ctx context.Context) *baseline {
	if in.trials.baseline != nil || upgrades.Undecided(in.first.Answer) {
		return in.trials.baseline
	}
	way, err := upgrades.Follow(ctx, in.first.State, upgrades.Options{})
	if err != nil {
		return nil
	}
	in.trials.baseline = &baseline{changes: slices.Concat(upgrades.Changes(way)...), final: way.End.Answer, refusals: in.refusals(in.first)}
	return in.trials.baseline
}

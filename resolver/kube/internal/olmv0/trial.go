package olmv0

import (
	"context"
	"slices"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/internal/text"
	"github.com/bulkhead/bulkhead/resolver"
	"github.com/bulkhead/bulkhead/resolver/finding"
	"github.com/bulkhead/bulkhead/resolver/internal/upgrades"
)

// mostTrials bounds the simulations for one namespace, each of which resolves all of it.
const mostTrials = 64

// trial is an edit, made for the sake of one subscription.
type trial struct {
	edit         resolver.Remedy
	subscription string
	// curing, if set, is a check that the subscription's bundles must be known to pass.
	curing finding.Code
	// oneStep is for an edit that holds back the upgrades after the first change.
	oneStep bool
	// atEnd is for one that is made once the present upgrades are done.
	atEnd bool
}

// outcome is what the cluster would make of a trial.
type outcome struct {
	works    bool
	final    resolver.Verdict // the subscription's, if it works
	obstacle string           // what would fail, if that is known
}

// try follows an edit, and its later switches, to the end of the upgrades. It is not
// blamed for what the namespace's own way has too.
func (in *inspection) try(ctx context.Context, t trial) outcome {
	if upgrades.Undecided(in.way.End.Answer) || in.trials == mostTrials || in.budget.Spent() {
		return outcome{}
	}
	in.trials++
	if !in.options.OwnResolver {
		t.edit.Subscription.VersionRange = ""
	}
	start := in.way.First().State
	if t.atEnd {
		start = in.way.End.State
	}
	way, err := in.follow(ctx, start, upgrades.Options{Edits: upgrades.EditsOf(t.edit), Stop: func(upgrades.Step) bool { return t.oneStep }})
	if err != nil || way.Loops || way.Unmade > 0 || upgrades.Undecided(way.End.Answer) {
		return outcome{}
	}
	for _, step := range stepsOf(way) {
		for _, r := range in.choiceRefusals(step) {
			if !slices.ContainsFunc(in.refusals, r.sameCause) {
				return outcome{obstacle: r.why}
			}
		}
	}
	for _, v := range way.End.Answer.Subscriptions {
		if was, _ := in.way.End.Answer.Verdict(v.Subscription); v.Subscription != t.subscription && v.Reason != "" && was.Reason == "" {
			return outcome{obstacle: v.Message}
		}
	}
	verdict, _ := way.End.Answer.Verdict(t.subscription)
	if verdict.Bundle == nil {
		return outcome{}
	}
	o := in.judgeTrial(ctx, t, append(changesOf(way), way.End.Answer.Changes...))
	o.final = verdict
	return o
}

// judgeTrial fails a trial for any change that the edit brings about or the subscription needs.
func (in *inspection) judgeTrial(ctx context.Context, t trial, changes []resolver.Change) outcome {
	needed, anyway := neededBy(t.subscription, changes), map[*catalog.Bundle]bool{}
	for _, change := range changesOf(in.way) {
		anyway[change.Bundle] = true
	}
	changes = slices.DeleteFunc(changes, func(c resolver.Change) bool { return anyway[c.Bundle] && !needed[c.Bundle] })
	in.describe(ctx, changes)
	for _, change := range changes {
		j := in.judgeChange(ctx, change)
		if len(j.failures) > 0 {
			return outcome{obstacle: text.Bundle(change.Bundle) + " " + j.failures[0].verb() + ": " + j.failures[0].why}
		}
		if slices.ContainsFunc(j.skipped, func(g skippedCheck) bool { return g.lack.hides(t.curing) }) {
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

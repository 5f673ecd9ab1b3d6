package olmv0

import (
	"context"
	"fmt"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/internal/text"
	"github.com/bulkhead/bulkhead/internal/versions"
	"github.com/bulkhead/bulkhead/resolver"
	"github.com/bulkhead/bulkhead/resolver/finding"
	"github.com/bulkhead/bulkhead/resolver/internal/upgrades"
	"github.com/bulkhead/bulkhead/resolver/kube/internal/store"
)

// judgeGroup reports what the namespace's OperatorGroups stop, whatever the bundle.
func (in *inspection) judgeGroup(l *findingList) {
	subscriptions := in.first.State.Subscriptions
	if f, faulty := groupCountFinding(in.objects, in.namespace, in.input); faulty {
		for _, s := range subscriptions {
			l.add(s.Name, f)
		}
		if len(subscriptions) == 0 && f.Code == finding.TooManyOperatorGroups {
			l.add("", f)
		}
	} else if len(in.ns.Groups) == 0 && !store.ShipsWithGroup(in.namespace) && len(subscriptions) > 0 {
		in.skipped.add(skippedCheck{lackTargets, in.namespace})
	}
	if f, faulty := in.group.serviceAccountFinding(); faulty {
		for _, s := range subscriptions {
			if len(in.changesFor(s.Name)) > 0 {
				l.add(s.Name, f)
			}
		}
	}
	if in.group.retargeted() {
		in.judgeInstalled(l)
	}
}

// judgeInstalled finds the operators that will fail once OLM acts on their group's new targets.
func (in *inspection) judgeInstalled(l *findingList) {
	for _, csv := range store.ByName(in.ns.CSVs) {
		if csv.Status.Phase == v1alpha1.CSVPhaseFailed {
			continue
		}
		for _, f := range in.checks.judge(in.group, outline(in.objects, csv)).ofGroup() {
			l.addAbout(l.users, csv.Name, finding.Finding{
				Code: f.code, Severity: resolver.SeverityError, Cause: in.csvReference(csv.Name), Bundles: []string{csv.Name},
				Message: "installed " + csv.Name + " will fail: " + f.why,
				Next:    fmt.Sprintf("leave the targets of OperatorGroup %q as they were", in.group.name),
			})
		}
	}
}

// judgeWay judges each bundle that OLM would install. A package is told of each kind of failure once, where it first occurs.
func (in *inspection) judgeWay(ctx context.Context, l *findingList) {
	type kind struct {
		pkg  string
		code finding.Code
	}
	told, upgradesOf := map[kind]bool{}, map[string]int{}
	groups, _ := groupCountFinding(in.objects, in.namespace, in.input)
	in.describe(ctx, changesOf(in.way))
	for i, step := range in.way.Steps {
		var users *bundleUsers
		for _, change := range step.Answer.Changes {
			b := change.Bundle
			if change.Replaces != nil {
				upgradesOf[b.Package()]++
			}
			j := in.judgeChange(ctx, change)
			for _, skipped := range j.skipped {
				// If the namespace is known to have no one group, no further input would help.
				if skipped != (skippedCheck{lackTargets, in.namespace}) || groups.Severity != resolver.SeverityError {
					in.skipped.add(skipped)
				}
			}
			for _, failure := range j.failures {
				if told[kind{b.Package(), failure.code}] || failure.avoidable && in.options.ForeseenOnly {
					continue
				}
				told[kind{b.Package(), failure.code}] = !failure.avoidable
				if users == nil {
					users = l.usersAt(step)
				}
				f := finding.Finding{
					Code: failure.code, Severity: resolver.SeverityError, Cause: in.csvReference(b.Name()), Bundles: []string{b.Name()},
					Message: text.Bundle(b) + " " + failure.verb() + wordDistance(i, upgradesOf[b.Package()]) + ": " + failure.why,
				}
				concerned := users.concerned(b.Name())
				if failure.avoidable || i > 0 && in.manual != nil {
					f.Severity = resolver.SeverityWarning
				}
				l.addAbout(users, b.Name(), in.avoid(ctx, concerned, change, failure).in(f))
			}
		}
	}
}

// wordDistance says when a change comes, given its step and how many upgrades its package has had by then.
func wordDistance(step, upgrades int) string {
	switch {
	case step == 0:
		return ""
	case upgrades == 0:
		return ", when a later upgrade brings it in"
	}
	return ", " + text.Count(upgrades, "upgrade") + " from now"
}

// judgeChange takes a change whose bundle has been described.
func (in *inspection) judgeChange(ctx context.Context, change resolver.Change) judgement {
	j := in.checks.judge(in.group, change.Bundle)
	if change.Replaces != nil {
		j.checkSharedVersions(change)
		in.selectors.check(ctx, &j, in.namespace, in.first.State.Catalogs, change)
	}
	return j
}

// judgeEnd reports a way that runs out of budget, ends held, or never ends.
func (in *inspection) judgeEnd(ctx context.Context, l *findingList) {
	in.readUndecided(l, in.ours.Result)
	in.readUndecided(l, in.ours.Final)
	for _, step := range stepsOf(in.way) {
		in.readUndecided(l, step.Answer)
	}
	for _, s := range in.first.State.Subscriptions {
		now, _ := in.ours.Result.Verdict(s.Name)
		end, _ := in.way.End.Answer.Verdict(s.Name)
		_, fails := l.find(s.Name, func(f finding.Finding) bool {
			return f.Cause.Kind == v1alpha1.ClusterServiceVersionKind && f.Code != finding.CSVInstalling
		})
		f := finding.Finding{Code: finding.Code(end.Reason), Severity: resolver.SeverityWarning, Cause: in.causeOf(s, end), Bundles: []string{nameOf(end.Bundle)}}
		switch {
		case moves(end):
			f.Code, f.Message = finding.EndlessUpgrades, "the upgrades of "+s.Package+" never end: they keep returning to "+text.Bundle(end.Bundle)
			l.add(s.Name, in.findMove(ctx, s, "", anyBundle).or(advice("tell the catalog's maintainers")).in(f))
		case end.Outcome == resolver.OutcomeHeld && end.Reason != now.Reason && end.Reason != resolver.ReasonUndecided && !fails && len(in.way.Steps) > 0:
			row := reasonRows[end.Reason]
			if row.held == resolver.SeverityNote {
				f.Severity = row.held
			}
			f.Message = "it will end held: " + end.Message
			further := func(b *catalog.Bundle) bool { return versions.Above(b, end.Bundle) }
			l.add(s.Name, in.findMove(ctx, s, "", further).or(advice(row.next)).in(f))
		}
	}
}

// readUndecided reports what the budget ran out for, in any answer that findings rest on.
func (in *inspection) readUndecided(l *findingList, result *resolver.Result) {
	if result == nil || !upgrades.Undecided(result) {
		return
	}
	f := finding.Finding{
		Code: finding.Code(resolver.ReasonUndecided), Severity: resolver.SeverityError,
		Next: reasonRows[resolver.ReasonUndecided].next, Action: finding.Action{Supply: finding.InputBudget},
	}
	for _, v := range result.Subscriptions {
		if v.Reason == resolver.ReasonUndecided {
			f.Cause, f.Message = in.subscriptionReference(v.Subscription), v.Message
			if result != in.ours.Result {
				f.Message = "its upgrades could not be followed to their end: " + v.Message
			}
			l.add(l.known(v.Subscription), f)
		}
	}
	for _, p := range result.Problems {
		if p.Reason == resolver.ReasonUndecided {
			f.Cause, f.Message = in.namespaceReference(), p.Message
			if len(p.Bundles) > 0 {
				f.Cause = in.csvReference(p.Bundles[0].Name())
			}
			l.add("", f)
		}
	}
}

package olmv0

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/internal/text"
	"github.com/bulkhead/bulkhead/resolver"
	"github.com/bulkhead/bulkhead/resolver/finding"
	"github.com/bulkhead/bulkhead/resolver/internal/upgrades"
	"github.com/bulkhead/bulkhead/resolver/kube/internal/store"
)

// mostAlternatives bounds the channels, and the older bundles, that are tried for one finding.
const mostAlternatives = 8

// avoid returns an edit that avoids a foreseen failure, or else advice. The edit is to the
// first of the subscriptions concerned, or to the OperatorGroup.
func (in *inspection) avoid(ctx context.Context, concerned []string, change resolver.Change, f failure) nextStep {
	// A repair that lets the upgrade through beats leaving the channel.
	if len(concerned) == 0 || f.code == finding.SelectorChanged || f.avoidable || in.options.ForeseenOnly {
		return advice(f.next)
	}
	s := in.subscription(concerned[0])
	step := in.findMove(ctx, s, f.code, anyBundle)
	switch {
	case step.found():
	case f.code == finding.UnsupportedInstallMode:
		step = in.findTargets()
	case f.code == finding.KubeVersion:
		step = in.findPin(ctx, s, f.code)
	}
	if change.Replaces != nil {
		f.next += "; until then, keep it at " + text.Bundle(change.Replaces) + " with Manual approval"
	}
	return step.or(advice(f.next))
}

func anyBundle(*catalog.Bundle) bool { return true }

// findMove looks for an edit after which the subscription ends up to date, on a bundle that suits.
func (in *inspection) findMove(ctx context.Context, s resolver.Subscription, curing finding.Code, suits func(*catalog.Bundle) bool) nextStep {
	var edits []resolver.Remedy
	if v, _ := in.first.Answer.Verdict(s.Name); s.StartingCSV != "" && v.Installed == nil {
		edit := resolver.Remedy{Kind: resolver.RemedyStartingCSV, Subscription: s}
		edit.Subscription.StartingCSV = ""
		edits = append(edits, edit)
	}
	for _, channel := range in.otherChannels(s) {
		if len(edits) < mostAlternatives && suits(channel.Head()) {
			edits = append(edits, in.toChannel(s, channel))
		}
	}
	for _, edit := range edits {
		if step, _ := in.tryMove(ctx, trial{edit: edit, curing: curing}); step.found() && suits(step.action.Remedy.Bundle) {
			return step
		}
	}
	return nextStep{}
}

// findLaterMove is findMove for a channel that the subscription can enter only from the bundle that it ends with.
func (in *inspection) findLaterMove(ctx context.Context, subscription string, end *catalog.Bundle, suits func(*catalog.Bundle) bool) nextStep {
	i := slices.IndexFunc(in.way.End.State.Subscriptions, func(s resolver.Subscription) bool { return s.Name == subscription })
	if i < 0 || len(in.changesFor(subscription)) == 0 {
		return nextStep{}
	}
	s := in.way.End.State.Subscriptions[i]
	for _, channel := range in.otherChannels(s) {
		if !suits(channel.Head()) || channel.BestSuccessor(end) == nil {
			continue
		}
		if step, _ := in.tryMove(ctx, trial{edit: in.toChannel(s, channel), atEnd: true}); step.found() && suits(step.action.Remedy.Bundle) {
			return advice("once it has " + text.Version(end) + ", " + step.action.Remedy.String())
		}
	}
	return nextStep{}
}

func (in *inspection) toChannel(s resolver.Subscription, channel *catalog.Channel) resolver.Remedy {
	edit := resolver.Remedy{Kind: resolver.RemedyChannel, Subscription: s}
	if edit.Subscription.Channel = channel.Name(); in.packageOf(s).LeavesStable(s.Channel, channel.Name()) {
		edit.Unstable = []string{channel.Name()}
	}
	return edit
}

// tryMove returns a trial's edit as a step if the edited subscription ends up to date by it. Otherwise it may give the obstacle.
func (in *inspection) tryMove(ctx context.Context, t trial) (step nextStep, obstacle string) {
	edit := t.edit
	t.subscription = edit.Subscription.Name
	o := in.try(ctx, t)
	switch {
	case !o.works:
		return nextStep{}, o.obstacle
	case o.final.Outcome != resolver.OutcomeUpToDate:
		return nextStep{}, o.final.Message
	}
	// The edit was made to the subscription as the cluster's resolver sees it.
	for _, s := range in.ours.Request.Subscriptions {
		if s.Name == edit.Subscription.Name {
			edit.Subscription.VersionRange = s.VersionRange
		}
	}
	edit.Bundle = o.final.Bundle
	return remedyStep(edit), ""
}

// otherChannels returns those to which a subscription may move: the default, then the stable ones, each by newest head.
func (in *inspection) otherChannels(s resolver.Subscription) []*catalog.Channel {
	pkg := in.packageOf(s)
	if pkg == nil {
		return nil
	}
	channels := slices.DeleteFunc(slices.Clone(pkg.Channels()), func(c *catalog.Channel) bool {
		return c.Head() == nil || c.Name() == s.Channel || c.Matches(in.first.State.AvoidChannels)
	})
	rank := func(c *catalog.Channel) int {
		switch {
		case c == pkg.DefaultChannel():
			return 0
		case !pkg.LeavesStable(s.Channel, c.Name()):
			return 1
		}
		return 2
	}
	slices.SortStableFunc(channels, func(a, b *catalog.Channel) int {
		first, _ := a.Head().Version()
		second, _ := b.Head().Version()
		return cmp.Or(rank(a)-rank(b), second.Compare(first))
	})
	return channels
}

// findPin looks for an older bundle that a new subscription could start from, and stay on.
func (in *inspection) findPin(ctx context.Context, s resolver.Subscription, curing finding.Code) nextStep {
	channels := upgrades.Followed(in.packageOf(s), s)
	if v, _ := in.first.Answer.Verdict(s.Name); v.Installed != nil || len(channels) == 0 {
		return nextStep{}
	}
	// Bundles that are known to fail cost nothing to pass over.
	older := slices.DeleteFunc(slices.Clone(channels[0].Order()), func(b *catalog.Bundle) bool {
		return len(in.checks.judge(in.group, b).failures) > 0
	})
	for _, b := range older[:min(len(older), mostAlternatives)] {
		s.StartingCSV = b.Name()
		edit := resolver.Remedy{Kind: resolver.RemedyStartingCSV, Subscription: s}
		if !in.try(ctx, trial{edit: edit, subscription: s.Name, curing: curing, oneStep: true}).works {
			continue
		}
		// A Remedy cannot say Manual, without which the startingCSV would only delay the failure.
		words := fmt.Sprintf("give subscription %q the startingCSV %s and Manual approval, and approve only its first plan", s.Name, b.Name())
		return in.patchSubscription(words, s.Name, patchSpec(members{"startingCSV": b.Name(), "installPlanApproval": v1alpha1.ApprovalManual}))
	}
	return nextStep{}
}

// patchSubscription gives no command for a Subscription that is only a manifest. Other projects
// have subscriptions too, so the command names the resource in full.
func (in *inspection) patchSubscription(words, name string, flags []string) nextStep {
	if s := in.ns.Subscriptions[name].Object; s == nil || s.UID == "" {
		return advice(words)
	}
	return kubectl(words, in.namespace, "patch subscriptions.operators.coreos.com", name, flags...)
}

// findTargets looks for targets that suit every operator that the namespace has or will have.
func (in *inspection) findTargets() nextStep {
	if in.retarget == nil {
		in.retarget = new(in.tryTargets())
	}
	return *in.retarget
}

func (in *inspection) tryTargets() nextStep {
	if in.group.object == nil || store.ShipsWithGroup(in.namespace) || upgrades.Undecided(in.way.End.Answer) {
		return nextStep{}
	}
	own, all := in.group, in.group
	own.targeting, own.targets = targetsListed, []string{in.namespace}
	all.targeting, all.targets = targetsAll, nil
	choices := []operatorGroup{own, all}
	var bundles []*catalog.Bundle
	for _, csv := range store.ByName(in.ns.CSVs) {
		bundles = append(bundles, outline(in.objects, csv))
		if csv.Status.Phase != v1alpha1.CSVPhaseFailed {
			choices = []operatorGroup{all} // fewer targets would take a running operator from those that it serves
		}
	}
	for _, change := range changesOf(in.way) {
		bundles = append(bundles, change.Bundle)
	}
	for _, s := range choices {
		unfit := func(b *catalog.Bundle) bool {
			_, known := b.InstallModes()
			return !known || len(in.checks.judge(s, b).ofGroup()) > 0
		}
		if slices.ContainsFunc(bundles, unfit) {
			continue
		}
		words := fmt.Sprintf("make OperatorGroup %q target %s, which every operator there supports", s.name, s.wordTargets())
		if s.object.UID == "" {
			return advice(words)
		}
		return kubectl(words, in.namespace, "patch operatorgroup", s.name, patchSpec(members{"targetNamespaces": s.targets, "selector": nil})...)
	}
	return nextStep{}
}

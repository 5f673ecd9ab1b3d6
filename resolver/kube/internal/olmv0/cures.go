package olmv0

import (
	"context"
	"fmt"
	"slices"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/internal/text"
	"github.com/bulkhead/bulkhead/resolver"
	"github.com/bulkhead/bulkhead/resolver/finding"
	"github.com/bulkhead/bulkhead/resolver/internal/upgrades"
	"github.com/bulkhead/bulkhead/resolver/kube/internal/store"
)

// mostAlternatives bounds the channels, and the older bundles, that are tried for one finding.
const mostAlternatives = 8

// cure returns an edit that avoids a foreseen failure, or "". It is to the first
// of the subscriptions concerned, or to the OperatorGroup.
func (in *inspection) cure(ctx context.Context, concerned []string, code finding.Code) string {
	if len(concerned) == 0 {
		return ""
	}
	s := in.subscription(concerned[0])
	anyBundle := func(*catalog.Bundle) bool { return true }
	if move := in.findMove(ctx, s, code, anyBundle); move != "" {
		return move
	}
	switch code {
	case finding.UnsupportedInstallMode:
		return in.findTargets(ctx)
	case finding.KubeVersion:
		return in.findPin(ctx, s, code)
	}
	return ""
}

func (in *inspection) subscription(name string) resolver.Subscription {
	all := in.first.State.Subscriptions
	return all[slices.IndexFunc(all, func(s resolver.Subscription) bool { return s.Name == name })]
}

// findMove looks for an edit after which the subscription ends up to date, on a bundle that suits.
func (in *inspection) findMove(ctx context.Context, s resolver.Subscription, curing finding.Code, suits func(*catalog.Bundle) bool) string {
	var edits []resolver.Remedy
	if v, _ := in.first.Answer.Verdict(s.Name); s.StartingCSV != "" && v.Installed == nil {
		edit := resolver.Remedy{Kind: resolver.RemedyStartingCSV, Subscription: s}
		edit.Subscription.StartingCSV = ""
		edits = append(edits, edit)
	}
	for _, channel := range otherChannels(in.packageOf(s), s.Channel) {
		if len(edits) < mostAlternatives && suits(channel.Head()) {
			edits = append(edits, toChannel(s, channel))
		}
	}
	for _, edit := range edits {
		if words, _ := in.tryMove(ctx, edit, curing); words != "" {
			return words
		}
	}
	return ""
}

func toChannel(s resolver.Subscription, channel *catalog.Channel) resolver.Remedy {
	s.Channel = channel.Name()
	return resolver.Remedy{Kind: resolver.RemedyChannel, Subscription: s}
}

// tryMove words the edit if the subscription ends up to date by it. Otherwise it may give the obstacle.
func (in *inspection) tryMove(ctx context.Context, edit resolver.Remedy, curing finding.Code) (words, obstacle string) {
	name := edit.Subscription.Name
	o := in.try(ctx, trial{request: withRemedy(in.first.State, edit), subscription: name, curing: curing})
	switch now, _ := in.first.Answer.Verdict(name); {
	case !o.works:
		return "", o.obstacle
	case o.final.Outcome != resolver.OutcomeUpToDate:
		return "", o.final.Message
	case o.final.Bundle.Name() == nameOf(now.Installed):
		return edit.String() + ", to stay on " + text.Bundle(now.Installed), ""
	}
	edit.Bundle = o.final.Bundle
	return edit.String(), ""
}

// otherChannels returns the valid ones but the current: the default, then by newest head.
func otherChannels(pkg *catalog.Package, current string) []*catalog.Channel {
	if pkg == nil {
		return nil
	}
	channels := slices.DeleteFunc(slices.Clone(pkg.Channels()), func(c *catalog.Channel) bool { return c.Head() == nil || c.Name() == current })
	rest := channels
	if len(rest) > 0 && rest[0] == pkg.DefaultChannel() {
		rest = rest[1:]
	}
	slices.SortStableFunc(rest, func(a, b *catalog.Channel) int {
		first, _ := a.Head().Version()
		second, _ := b.Head().Version()
		return second.Compare(first)
	})
	return channels
}

// findPin looks for an older bundle that a new subscription could start from, and stay on.
func (in *inspection) findPin(ctx context.Context, s resolver.Subscription, curing finding.Code) string {
	channels := upgrades.Followed(in.packageOf(s), s)
	if v, _ := in.first.Answer.Verdict(s.Name); v.Installed != nil || len(channels) == 0 {
		return ""
	}
	// Bundles that are known to fail cost nothing to pass over.
	older := slices.DeleteFunc(slices.Clone(channels[0].Order()), func(b *catalog.Bundle) bool {
		return len(in.checks.judge(in.group, b).failures) > 0
	})
	for _, b := range older[:min(len(older), mostAlternatives)] {
		s.StartingCSV = b.Name()
		edited := withRemedy(in.first.State, resolver.Remedy{Kind: resolver.RemedyStartingCSV, Subscription: s})
		if in.try(ctx, trial{request: edited, subscription: s.Name, curing: curing, oneStep: true}).works {
			return fmt.Sprintf("give subscription %q the startingCSV %s and Manual approval, and approve only its first plan", s.Name, b.Name())
		}
	}
	return ""
}

// findTargets looks for targets that suit every operator that the namespace has or will have.
func (in *inspection) findTargets(ctx context.Context) string {
	if in.retarget == nil {
		in.retarget = new(in.tryTargets(ctx))
	}
	return *in.retarget
}

func (in *inspection) tryTargets(ctx context.Context) string {
	before := in.baseline(ctx)
	if before == nil || in.group.name == "" || shipsWithGroup(in.namespace) {
		return ""
	}
	var bundles []*catalog.Bundle
	for _, csv := range store.ByName(in.ns.CSVs) {
		bundles = append(bundles, outline(in.objects, csv))
	}
	for _, change := range before.changes {
		in.describe(ctx, change)
		bundles = append(bundles, change.Bundle)
	}
	own, all := in.group, in.group
	own.targeting, own.targets = targetsListed, []string{in.namespace}
	all.targeting, all.targets = targetsAll, nil
	for _, s := range []operatorGroup{own, all} {
		unfit := func(b *catalog.Bundle) bool {
			_, known := b.InstallModes()
			return !known || slices.ContainsFunc(in.checks.judge(s, b).failures, func(f failure) bool {
				return f.code == finding.UnsupportedInstallMode || f.code == finding.APIOwnedElsewhere
			})
		}
		if !slices.ContainsFunc(bundles, unfit) {
			return fmt.Sprintf("make OperatorGroup %q target %s, which every operator there supports", s.name, s.wordTargets())
		}
	}
	return ""
}

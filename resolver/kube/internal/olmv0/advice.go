package olmv0

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/internal/text"
	"github.com/bulkhead/bulkhead/resolver"
	"github.com/bulkhead/bulkhead/resolver/finding"
)

func (in *inspection) advise(ctx context.Context, l *findingList) {
	for _, b := range in.first.Answer.Kept {
		in.adviseOnClusterUpgrade(ctx, l, b)
	}
	for _, change := range in.first.Answer.Changes {
		in.adviseOnClusterUpgrade(ctx, l, change.Bundle)
	}
	for _, s := range in.first.State.Subscriptions {
		in.adviseOnChannel(ctx, l, s)
	}
}

func (in *inspection) adviseOnClusterUpgrade(ctx context.Context, l *findingList, b *catalog.Bundle) {
	limit, count := b.Property("olm.maxOpenShiftVersion")
	switch {
	case count == 0:
	case in.nextRelease.allows == nil:
		in.skipped.add(skippedCheck{lackOpenShiftVersion, b.Name()})
	case in.nextRelease.allows(b) != nil:
		l.addAbout(b.Name(), finding.Finding{
			Code: finding.BlocksClusterUpgrade, Severity: resolver.SeverityWarning, Cause: in.csvReference(b.Name()),
			Message: fmt.Sprintf("%s blocks the cluster's upgrade to OpenShift %s: its olm.maxOpenShiftVersion is %s",
				text.Bundle(b), in.nextRelease.version, strings.Trim(limit, `"`)),
			Next: cmp.Or(in.clearBlock(ctx, b), "wait for a version that supports "+in.nextRelease.version+", or uninstall it before upgrading the cluster"),
		})
	}
}

// clearBlock returns what would replace the bundle with one that allows the next release, or "".
func (in *inspection) clearBlock(ctx context.Context, b *catalog.Bundle) string {
	allows := func(b *catalog.Bundle) bool { return in.nextRelease.allows(b) == nil }
	verdicts := in.first.Answer.Subscriptions
	i := slices.IndexFunc(verdicts, func(v resolver.Verdict) bool { return nameOf(v.Bundle) == b.Name() })
	if i < 0 {
		return ""
	}
	s := in.subscription(verdicts[i].Subscription)
	if moves(verdicts[i]) {
		o := in.try(ctx, trial{request: in.first.State, subscription: s.Name})
		if o.works && allows(o.final.Bundle) {
			return "let it go on upgrading, to " + text.Bundle(o.final.Bundle)
		}
	}
	return in.findMove(ctx, s, "", allows)
}

func (in *inspection) adviseOnChannel(ctx context.Context, l *findingList, s resolver.Subscription) {
	v, _ := in.ours.Result.Verdict(s.Name)
	pkg := in.packageOf(s)
	if v.Outcome != resolver.OutcomeUpToDate || pkg == nil || pkg.DefaultChannel() == nil {
		return
	}
	channel := pkg.DefaultChannel()
	successors := channel.AppendSuccessors(nil, v.Installed)
	if len(successors) == 0 {
		return
	}
	next, obstacle := in.tryMove(ctx, toChannel(s, channel), "")
	if obstacle != "" {
		next = "stay on this channel for now: on that one, " + obstacle
	}
	l.add(s.Name, finding.Finding{
		Code: finding.NewerChannel, Severity: resolver.SeverityNote, Cause: in.subscriptionReference(s.Name),
		Message: fmt.Sprintf("%s is the last in channel %s, but the default channel, %s, offers %s",
			text.Bundle(v.Installed), s.Channel, channel.Name(), text.Version(successors[0])),
		Next: cmp.Or(next, "check what that channel would bring before moving to it"),
	})
}

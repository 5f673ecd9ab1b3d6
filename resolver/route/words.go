package route

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/internal/text"
	"github.com/bulkhead/bulkhead/resolver"
	"github.com/bulkhead/bulkhead/resolver/internal/upgrades"
)

// wordVerdict rewords the verdicts whose own messages would advise a switch that the route may not make.
func wordVerdict(r release, s resolver.Subscription, v resolver.Verdict) Obstacle {
	message := cmp.Or(upgrades.WordUnread(s.Catalog, v.Reason), v.Message)
	switch {
	case v.Reason == resolver.ReasonPackageNotFound:
		message = fmt.Sprintf("%s's catalog has no package %s", r.name, s.Package)
	case v.Reason == resolver.ReasonChannelNotFound && s.Channel != "":
		message = lacksChannel(r, s.Name, s.Channel).Message
	case v.Reason == resolver.ReasonNoUpgradePath && s.Channel != "":
		message = fmt.Sprintf("channel %s in %s's catalog has no way from %s", s.Channel, r.name, text.Version(v.Installed))
	case v.Reason == resolver.ReasonChannelInvalid && s.Channel != "":
		message = fmt.Sprintf("channel %s in %s's catalog is invalid", s.Channel, r.name)
	}
	return Obstacle{Subscription: s.Name, Version: r.name, Reason: v.Reason, Message: text.Plain(message)}
}

func lacksChannel(r release, subscription, channel string) *Obstacle {
	message := fmt.Sprintf("%s's catalog has no channel %s", r.name, channel)
	return &Obstacle{Subscription: subscription, Version: r.name, Reason: resolver.ReasonChannelNotFound, Message: text.Plain(message)}
}

func wordBlock(b *catalog.Bundle, next release) string {
	most, _ := b.Property("olm.maxOpenShiftVersion")
	return text.Plain(fmt.Sprintf("%s blocks the upgrade to %s: its olm.maxOpenShiftVersion is %s", text.Bundle(b), next.name, strings.Trim(most, `"`)))
}

// wordFor words an obstacle as the reason for some subscription's switch.
func wordFor(subscription string, o *Obstacle) string {
	switch {
	case o.Subscription == subscription:
		return o.Message
	case isHold(o):
		return text.Plain(fmt.Sprintf("subscription %q would stay held on %s: %s", o.Subscription, o.Version, o.Message))
	}
	return text.Plain(fmt.Sprintf("subscription %q cannot move on without it, and %s", o.Subscription, o.Message))
}

func isHold(o *Obstacle) bool {
	return o.Reason != ReasonBlocksClusterUpgrade && o.Reason != ReasonStepFails && o.Reason != ReasonEndlessUpgrades
}

package route

import (
	"fmt"
	"slices"
	"strings"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/internal/text"
	"github.com/bulkhead/bulkhead/resolver"
	"github.com/bulkhead/bulkhead/resolver/extension"
	"github.com/bulkhead/bulkhead/resolver/finding"
)

// obstacle says why a subscription is not, or cannot be, up to date on a release.
func obstacle(r release, subscription string, code finding.Code, message string) finding.Finding {
	return finding.Finding{
		Code: code, Severity: resolver.SeverityError, Subject: finding.Subject{Subscription: subscription},
		Version: r.name, Message: text.Plain(message),
	}
}

// about names the bundle concerned, if there is one.
func about(b *catalog.Bundle, f finding.Finding) finding.Finding {
	if b != nil {
		f.Bundles = []string{b.Name()}
		f.Cause = finding.Reference{Kind: "ClusterServiceVersion", Name: b.Name()}
	}
	return f
}

// wordVerdict rewords the verdicts whose own messages would advise a switch that the route may not make.
func wordVerdict(r release, s resolver.Subscription, v resolver.Verdict) finding.Finding {
	message := v.Message
	switch {
	case v.Reason == resolver.ReasonCatalogNotFound && slices.Contains(r.dropped, s.Catalog):
		f := about(v.Installed, obstacle(r, v.Subscription, finding.Code(v.Reason), fmt.Sprintf("%s no longer has catalog %s", r.name, s.Catalog)))
		f.Next = "subscribe to another catalog that has it, keep that one with a CatalogSource of your own, or remove the operator"
		return f
	case v.Reason == resolver.ReasonCatalogNotFound:
		message = fmt.Sprintf("catalog %s was not found", s.Catalog)
	case v.Reason == resolver.ReasonCatalogUnavailable:
		message = fmt.Sprintf("catalog %s could not be read", s.Catalog)
	case v.Reason == resolver.ReasonPackageNotFound:
		message = fmt.Sprintf("%s's catalog has no package %s", r.name, s.Package)
	case v.Reason == resolver.ReasonChannelNotFound && s.Channel != "":
		message = lacksChannel(r, s.Name, s.Channel).Message
	case v.Reason == resolver.ReasonNoUpgradePath && s.Channel != "":
		message = fmt.Sprintf("channel %s in %s's catalog has no way from %s", s.Channel, r.name, text.Version(v.Installed))
	case v.Reason == resolver.ReasonChannelInvalid && s.Channel != "":
		message = fmt.Sprintf("channel %s in %s's catalog is invalid", s.Channel, r.name)
	}
	f := about(v.Installed, obstacle(r, v.Subscription, finding.Code(v.Reason), message))
	if v.Reason == resolver.ReasonCatalogNotFound || v.Reason == resolver.ReasonCatalogUnavailable {
		f.Cause, f.Action.Supply = finding.Reference{Kind: "CatalogSource", Namespace: s.Catalog.Namespace, Name: s.Catalog.Name}, finding.InputCatalog
	}
	return f
}

func lacksChannel(r release, subscription, channel string) finding.Finding {
	return obstacle(r, subscription, finding.Code(resolver.ReasonChannelNotFound), fmt.Sprintf("%s's catalog has no channel %s", r.name, channel))
}

func undecided(first release) finding.Finding {
	stop := obstacle(first, "", finding.Code(resolver.ReasonUndecided), "the search used up its budget, so a route may yet exist")
	stop.Next, stop.Action.Supply = "allow more time", finding.InputBudget
	return stop
}

func wouldFail(r release, subscription string, b *catalog.Bundle, err error) finding.Finding {
	message := fmt.Sprintf("%s would be installed on %s, and fail: %v", text.Bundle(b), r.name, err)
	return about(b, obstacle(r, subscription, finding.StepFails, message))
}

func blocks(b *catalog.Bundle, subscription string, next release) finding.Finding {
	most, _ := b.Property("olm.maxOpenShiftVersion")
	message := fmt.Sprintf("%s blocks the upgrade to %s: its olm.maxOpenShiftVersion is %s", text.Bundle(b), next.name, strings.Trim(most, `"`))
	return about(b, obstacle(next, subscription, finding.BlocksClusterUpgrade, message))
}

// withNext gives a stop its next step. No edit to a channel is one, or the route would have made it.
func withNext(stop finding.Finding) finding.Finding {
	switch reason := resolver.Reason(stop.Code); {
	case stop.Next != "":
	case stop.Action.Supply == finding.InputCatalog || reason == resolver.ReasonAwaitingCatalog:
		stop.Next = "supply that catalog's content for " + stop.Version
	case stop.Subscription == "" && stop.Extension == "":
		stop.Next = "subscribe to it so that it can be upgraded, or remove it"
	case reason == resolver.ReasonCatalogNotFound && stop.Extension != "":
		stop.Next = "correct its selector, or add a ClusterCatalog that it matches on " + stop.Version
	case reason == resolver.ReasonPackageNotFound:
		stop.Next = "ask its publisher to publish it for " + stop.Version + ", subscribe to a catalog that has it, or remove it"
	case reason == resolver.ReasonOutOfRange:
		stop.Next = "widen or remove its version range"
	case reason == resolver.ReasonInvalidSubscription || reason == extension.ReasonInvalidExtension:
		stop.Next = "correct its spec"
	case reason == extension.ReasonAmbiguousCatalog:
		stop.Next = "give it a selector, or give one of those catalogs a higher priority"
	case reason.Transient():
		stop.Next = "plan again once that has passed"
	default:
		stop.Next = "ask its publisher for an upgrade that works on " + stop.Version + ", or replace or remove it"
	}
	return stop
}

// wordFor words an obstacle as the reason for some subscription's switch.
func wordFor(subscription string, o *finding.Finding) string {
	switch {
	case o.Subscription == subscription:
		return o.Message
	case isHold(o):
		return text.Plain(fmt.Sprintf("subscription %q would stay held on %s: %s", o.Subscription, o.Version, o.Message))
	}
	return text.Plain(fmt.Sprintf("subscription %q cannot move on without it, and %s", o.Subscription, o.Message))
}

func isHold(o *finding.Finding) bool {
	return o.Code != finding.BlocksClusterUpgrade && o.Code != finding.StepFails && o.Code != finding.EndlessUpgrades
}

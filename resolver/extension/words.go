package extension

import (
	"cmp"
	"fmt"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/internal/text"
	"github.com/bulkhead/bulkhead/resolver"
)

const (
	longestMessage = 256
	mostListed     = 4
)

// word returns a verdict's message.
func (r *Request) word(e Extension, v Verdict) string {
	var message string
	switch v.Outcome {
	case resolver.OutcomeInstall:
		message = "installs " + text.Bundle(v.Bundle) + " from " + v.Catalog.String()
	case resolver.OutcomeUpgrade:
		message = "moves " + e.Package + " from " + e.Installed.Version + " to " + text.Version(v.Bundle) + ", from " + v.Catalog.String()
	case resolver.OutcomeUpToDate:
		message = "stays at " + text.Bundle(v.Bundle)
	default:
		message = r.wordReason(&e, v)
	}
	if len(v.Provisional) > 0 {
		message += "; this may change once " + wordCatalogs(v.Provisional) + " can be read"
	}
	return text.Clip(text.Plain(message), longestMessage)
}

func (r *Request) wordReason(e *Extension, v Verdict) string {
	f, err := e.filters()
	switch v.Reason {
	case ReasonInvalidExtension:
		return "the extension is invalid: " + err.Error()
	case resolver.ReasonCatalogNotFound:
		if e.Selector.empty() {
			return "there is no available ClusterCatalog"
		}
		return "no available ClusterCatalog matches the selector " + e.Selector.String()
	case resolver.ReasonCatalogUnavailable:
		return wordCatalogs(v.Awaiting) + " could not be read"
	case resolver.ReasonAwaitingCatalog:
		return wordCatalogs(v.Awaiting) + " could not be read, and could change the choice for " + e.Package
	case resolver.ReasonPackageNotFound:
		var read []catalog.ID
		for _, c := range r.Selected(*e) {
			if c.Usable() {
				read = append(read, c.ID)
			}
		}
		return fmt.Sprintf("there is no package %q in %s", e.Package, wordCatalogs(read))
	case resolver.ReasonChannelNotFound:
		has := "none"
		if channels := r.channelsOf(e); len(channels) > 0 {
			has = text.List(channels, "and", mostListed)
		}
		return fmt.Sprintf("%s has no channel %s; it has %s", e.Package, text.List(e.Channels, "or", mostListed), has)
	case resolver.ReasonOutOfRange:
		return fmt.Sprintf("no version of %s%s is in the range %q; it has %s", e.Package, wordChannels(e.Channels), e.Version, r.wordVersions(e, f.passesChannels))
	case resolver.ReasonNoUpgradePath:
		wanted := r.wordVersions(e, func(d *catalog.Declared) bool { return f.passesChannels(d) && f.passesRange(d) })
		return fmt.Sprintf("no single upgrade%s leads from %s %s to what the extension allows: %s", wordChannels(e.Channels), e.Package, e.Installed.Version, wanted)
	case ReasonAmbiguousCatalog:
		return fmt.Sprintf("%s have the same priority, and each offers %s", wordCatalogs(v.Tied), e.Package)
	case ReasonUnsupportedDependency:
		return text.Bundle(v.Refused) + " is refused: " + Refusals(v.Refused)[0].Message
	case ReasonUnsupportedBundle:
		return v.Refused.Name() + " is refused: OLM v1 cannot read the version in its olm.package property"
	}
	return "the time ran out before the upgrades of " + e.Package + " came to an end"
}

func wordCatalogs(ids []catalog.ID) string {
	if len(ids) == 1 {
		return "catalog " + ids[0].String()
	}
	names := make([]string, len(ids))
	for i, id := range ids {
		names[i] = id.String()
	}
	return "catalogs " + text.List(names, "and", mostListed)
}

func wordChannels(channels []string) string {
	if len(channels) == 0 {
		return ""
	}
	return " in channel " + text.List(channels, "or", mostListed)
}

// wordVersions gives the lowest and the highest version on offer that pass a test.
func (r *Request) wordVersions(e *Extension, passes func(*catalog.Declared) bool) string {
	var lowest, highest *catalog.Bundle
	for d := range r.offers(e) {
		if !d.Versioned || !passes(d) {
			continue
		}
		lowest, highest = cmp.Or(lowest, d.Bundle), cmp.Or(highest, d.Bundle)
		if compareVersions(versionOf(d.Bundle), versionOf(lowest)) < 0 {
			lowest = d.Bundle
		} else if compareVersions(versionOf(d.Bundle), versionOf(highest)) > 0 {
			highest = d.Bundle
		}
	}
	switch lowest {
	case nil:
		return "no version that can be read"
	case highest:
		return text.Version(lowest)
	}
	return text.Version(lowest) + " to " + text.Version(highest)
}

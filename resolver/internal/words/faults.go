package words

import (
	"slices"
	"strconv"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/internal/text"
	"github.com/bulkhead/bulkhead/resolver/internal/cause"
	"github.com/bulkhead/bulkhead/resolver/internal/intake"
)

// These say why a subscription has no candidate to move to, and what to do.

func invalidSubscription(v *cause.Verdict) string {
	return "subscription " + strconv.Quote(v.Name) + " is invalid: " + v.Invalid.Error()
}

func catalogNotFound(v *cause.Verdict) string {
	if v.Catalog.Name == "" {
		return "it names no catalog; set spec.source and spec.sourceNamespace"
	}
	message := "catalog " + v.Catalog.String() + " does not exist or is not visible here"
	if v.Catalog.Namespace == "" {
		message = "spec.sourceNamespace is not set"
	}
	if v.Cause.Near.Catalogs != nil {
		return message + "; did you mean " + catalogs(v.Cause.Near.Catalogs, "or") + "?"
	}
	return message + "; create it in this namespace or the global one"
}

func catalogUnavailable(v *cause.Verdict) string {
	if v.Source.Loading() {
		return "its catalog " + v.Catalog.String() + " is still loading"
	}
	return "its catalog " + v.Catalog.String() + " is unavailable: " + v.Source.Err.Error() + "; restore that catalog"
}

func packageNotFound(v *cause.Verdict) string {
	message, near := "catalog "+v.Catalog.String()+" has no such package", v.Cause.Near
	if near.Elsewhere != nil {
		message += ", but " + near.Elsewhere.ID.String() + " does"
	}
	switch {
	case v.HasItsPackage() && near.Elsewhere != nil:
		return message + "; use that catalog"
	case v.HasItsPackage():
		return message + "; ask its publisher to publish it there, or use a catalog that has it"
	case len(near.Packages) > 0:
		return message + didYouMean(near.Packages)
	default:
		return message + "; check spec.name and spec.source"
	}
}

func channelNotFound(v *cause.Verdict) string {
	var names []string
	for _, c := range v.Offering.Channels() {
		names = append(names, c.Name())
	}
	message, near := "the package has no channel "+strconv.Quote(v.Channel)+" in "+v.Catalog.String(), v.Cause.Near
	switch {
	case near.Elsewhere != nil:
		return message + ", but does in " + near.Elsewhere.ID.String() + "; change spec.source, or the channel"
	case names == nil:
		return "the package has no channels in " + v.Catalog.String() + "; tell the catalog's maintainers"
	case v.HasItsPackage():
		others := slices.DeleteFunc(names, func(name string) bool { return slices.Contains(near.Channels, name) })
		return message + "; ask its publisher, use a catalog that has it, or choose from " + text.List(slices.Concat(near.Channels, others), "and", 5)
	case near.Channels != nil:
		return message + didYouMean(near.Channels)
	default:
		return message + "; choose from " + text.List(names, "and", 5)
	}
}

func unownedInstall(v *cause.Verdict) string {
	why := ", and " + v.Catalog.String() + " does not know it"
	if v.Cause.Near.NoAdoption {
		why = ", and adoption is off"
	}
	return v.Stranger.Bundle.Name() + " is installed without a subscription" + why
}

func bundleNotFound(v *cause.Verdict) string {
	message := "startingCSV " + v.StartingCSV + " is not in " + channels(v.Subscription)
	for _, c := range v.Offering.Channels() {
		if c.Bundle(v.StartingCSV) != nil {
			return message + ", but is in channel " + c.Name() + "; change the channel or the startingCSV"
		}
	}
	if start := v.Cause.Near.Start; start != nil {
		return message + didYouMean([]string{start.Name()})
	}
	if head := v.Channels[0].Head(); head != nil {
		message += ", whose head is " + head.Name()
	}
	return message + "; correct or remove the startingCSV"
}

func channelInvalid(v *cause.Verdict) string {
	c := v.InvalidChannel()
	message := "channel " + c.Name() + " of " + v.Catalog.String() + " is invalid: "
	if end := v.Cause.DeadEnd; end != nil {
		return message + "it has more than one head, and " + lacks(end) + "; " + fillGap
	}
	return message + c.Err().Error() + "; use another channel, or tell the catalog's maintainers"
}

func upgradeInProgress(v *cause.Verdict) string {
	switch in := v.Install; {
	case in.InCircle:
		return "it replaces " + in.Replaces + ", and their replaces run in a circle; delete all of those CSVs but one"
	case in.Failed:
		return "it failed while replacing " + in.Replaces + "; repair it, or enable fail-forward in the OperatorGroup"
	default:
		return "it is still replacing " + in.Replaces + "; wait for that to finish"
	}
}

func notUpgradeable(v *cause.Verdict) string {
	return "its OperatorCondition holds back " + text.Bundle(v.Offers[0].Bundle) + ": " + v.Install.NotUpgradeable.Error()
}

func outOfRange(v *cause.Verdict) string {
	skipped := v.Cause.Skipped
	if skipped == nil {
		offers := spans(spansOf(offered(v.Subscription, v.Offers)...), v.Catalog, "and")
		message := channels(v.Subscription) + " offers " + offers + ", outside the version range " + v.VersionRange
		if others := v.Cause.Near.Channels; others != nil {
			return message + "; move to channel " + text.List(others, "or", 2) + ", or widen the range"
		}
		return message + "; widen the range"
	}
	last := skipped[len(skipped)-1]
	message := text.Bundle(last.Bundle) + " is in the version range " + v.VersionRange + ", but " + skippedBy(last.By) + " in " + channels(v.Subscription)
	if v.Install == nil {
		return message + "; widen the range, or name it as the startingCSV"
	}
	return message + "; widen the range"
}

func ineligible(v *cause.Verdict) string {
	best := v.Offers[slices.IndexFunc(v.Offers, func(o intake.Offer) bool { return !o.OutOfRange })]
	return isIneligible(best.Bundle, best.Ineligible)
}

func isIneligible(b *catalog.Bundle, why error) string {
	return text.Bundle(b) + " is ineligible: " + why.Error()
}

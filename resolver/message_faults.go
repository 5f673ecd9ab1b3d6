package resolver

import (
	"slices"
	"strconv"
	"strings"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/internal/text"
)

// wordFault says why a subscription has no candidate to move to, and what to do.
func (r *resolution) wordFault(s *subscription) string {
	switch s.fault {
	case ReasonInvalidSubscription:
		return "subscription " + strconv.Quote(s.Name) + " is invalid: " + s.cause.Error()
	case ReasonCatalogNotFound:
		return r.wordCatalogNotFound(s)
	case ReasonCatalogUnavailable:
		if err := r.views[s.view].Err; catalog.ReasonOf(err) != catalog.ReasonLoading {
			return "its catalog " + s.Catalog.String() + " is unavailable: " + err.Error() + "; restore that catalog"
		}
		return "its catalog " + s.Catalog.String() + " is still loading"
	case ReasonPackageNotFound:
		return r.wordPackageNotFound(s)
	case ReasonChannelNotFound:
		return wordChannelNotFound(s)
	case ReasonUnownedInstall:
		why := ", and " + s.Catalog.String() + " does not know it"
		if r.NoAdoption {
			why = ", and adoption is off"
		}
		return s.stranger.Bundle.Name() + " is installed without a subscription" + why + "; delete that CSV"
	case ReasonBundleNotFound:
		return wordBundleNotFound(s)
	case ReasonChannelInvalid:
		c := s.invalidChannel()
		return "channel " + c.Name() + " of " + s.Catalog.String() + " is invalid: " + c.Err().Error() + "; use another channel, or tell the catalog's maintainers"
	case ReasonUpgradeInProgress:
		if s.install.Failed {
			return "it failed while replacing " + s.install.Replaces + "; repair it, or enable fail-forward in the OperatorGroup"
		}
		return "it is still replacing " + s.install.Replaces + "; wait for that to finish"
	case ReasonNoUpgradePath:
		return "nothing in " + s.wordChannels() + " replaces or skips it; use a channel that does, or reinstall"
	case ReasonNotUpgradeable:
		return "its OperatorCondition holds back " + r.wordVar(s.offers[0].v) + ": " + s.install.NotUpgradeable.Error()
	case ReasonOutOfRange:
		return s.wordChannels() + " offers " + wordSpans(r.spans(s.offerVars()), s.Catalog, "and") + ", outside the version range " + s.VersionRange + "; widen the range"
	default:
		best := s.offers[slices.IndexFunc(s.offers, func(o offer) bool { return !o.outOfRange })].v
		return r.wordVar(best) + " is ineligible: " + r.nodes[best].ineligible.Error()
	}
}

func (s *subscription) wordChannels() string {
	if len(s.channels) == 1 {
		return "channel " + s.channels[0].Name() + " of " + s.Catalog.String()
	}
	return s.Catalog.String()
}

func didYouMean(near []string) string { return "; did you mean " + text.List(near, "or", 3) + "?" }

func (r *resolution) wordCatalogNotFound(s *subscription) string {
	if s.Catalog.Name == "" {
		return "it names no catalog; set spec.source and spec.sourceNamespace"
	}
	message := "catalog " + s.Catalog.String() + " does not exist or is not visible here"
	if s.Catalog.Namespace == "" {
		message = "spec.sourceNamespace is not set"
	}
	var near []string
	for _, view := range r.views {
		if view.ID.Name == s.Catalog.Name || text.Misspells(s.Catalog.Name, view.ID.Name) {
			near = append(near, view.ID.String())
		}
	}
	if near != nil {
		return message + didYouMean(near)
	}
	return message + "; create it in this namespace or the global one"
}

// nearPackages returns the packages whose names s misspells, or else is a part of.
func (r *resolution) nearPackages(s *subscription) []string {
	var similar, longer []string
	for _, p := range r.views[s.view].Snapshot.Packages() {
		if text.Misspells(s.Package, p.Name()) {
			similar = append(similar, p.Name())
		} else if strings.Contains(p.Name(), s.Package) {
			longer = append(longer, p.Name())
		}
	}
	return append(text.Near(s.Package, similar), longer...)
}

// otherCatalogs returns the views, best first, that have the package of s but are not its own.
func (r *resolution) otherCatalogs(s *subscription) (views []*catalog.View) {
	for _, i := range r.rankedViews() {
		if view := r.views[i]; i != s.view && view.Usable() && view.Snapshot.Package(s.Package) != nil {
			views = append(views, view)
		}
	}
	return views
}

func (r *resolution) wordPackageNotFound(s *subscription) string {
	message := "catalog " + s.Catalog.String() + " has no such package"
	others, near := r.otherCatalogs(s), r.nearPackages(s)
	if len(others) > 0 {
		message += ", but " + others[0].ID.String() + " does"
	}
	if len(near) > 0 {
		return message + didYouMean(near)
	}
	return message + "; check spec.name and spec.source"
}

func wordChannelNotFound(s *subscription) string {
	var names []string
	for _, c := range s.pkg.Channels() {
		names = append(names, c.Name())
	}
	if names == nil {
		return "the package has no channels in " + s.Catalog.String() + "; tell the catalog's maintainers"
	}
	message := "the package has no channel " + strconv.Quote(s.Channel) + " in " + s.Catalog.String()
	if near := text.Near(s.Channel, names); near != nil {
		return message + didYouMean(near)
	}
	return message + "; choose from " + text.List(names, "and", 5)
}

func wordBundleNotFound(s *subscription) string {
	message := "startingCSV " + s.StartingCSV + " is not in " + s.wordChannels()
	for _, c := range s.pkg.Channels() {
		if c.Bundle(s.StartingCSV) != nil {
			return message + ", but is in channel " + c.Name() + "; change the channel or the startingCSV"
		}
	}
	if head := s.channels[0].Head(); head != nil {
		message += ", whose head is " + head.Name()
	}
	return message + "; correct or remove the startingCSV"
}

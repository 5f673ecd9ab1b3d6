package intake

import (
	"errors"
	"slices"
	"time"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/resolver/internal/reason"
)

// Spec is a subscription as the request gives it.
type Spec struct {
	Name         string
	Created      time.Time
	Catalog      catalog.ID
	Package      string
	Channel      string
	StartingCSV  string
	VersionRange string
	CurrentCSV   string
	InstalledCSV string
	Err          error
}

// Subscription is a Spec with what follows from the rest.
type Subscription struct {
	Spec
	// Index is its place in the request, Position its place by name, and Rank its place in the queue.
	Index, Position, Rank int

	// Source, Offering and Channels are its catalog, its package there and the
	// channels that it follows, as far as they were found.
	Source   *Catalog
	Offering *catalog.Package
	Channels []*catalog.Channel
	// Versions is its VersionRange, if it has a valid one.
	Versions *catalog.Range

	Install *Install
	Adopted bool
	// Stranger is an unowned CSV of its package, if it has no Install.
	Stranger *Install

	// Offers are the bundles that it could move to, best first, before any filter.
	Offers []Offer
	// Fault says why it cannot take any. It is empty if it can, or is up to date.
	Fault reason.Reason
	// Invalid is the particular of reason.InvalidSubscription.
	Invalid error
}

// Offer is a bundle, and the channel through which it comes.
type Offer struct {
	Bundle     *catalog.Bundle
	Channel    *catalog.Channel
	OutOfRange bool
	Ineligible error
}

// Open reports whether it passes the filters.
func (o *Offer) Open() bool { return !o.OutOfRange && o.Ineligible == nil }

// CanMove reports whether it has an offer to put to the solver.
func (s *Subscription) CanMove() bool { return s.Fault == "" && len(s.Offers) > 0 }

// UnlistedStart returns its starting bundle, if that is in no channel's order.
// Such a bundle is no requirement's candidate, but meets any whose test it passes.
func (s *Subscription) UnlistedStart() *catalog.Bundle {
	if s.Install != nil || !s.CanMove() || s.Offers[0].Bundle.Channel() != nil {
		return nil
	}
	return s.Offers[0].Bundle
}

// listOffers goes down the reasons, as far as those that need no solving.
func (s *Subscription) listOffers(setting *Setting) reason.Reason {
	s.Versions, s.Invalid = s.validate()
	switch {
	case s.Invalid != nil:
		return reason.InvalidSubscription
	case s.Source == nil:
		return reason.CatalogNotFound
	case !s.Source.Usable():
		return reason.CatalogUnavailable
	case s.Offering == nil:
		return reason.PackageNotFound
	}
	channels := followed(s.Offering, s.Channel)
	switch {
	case len(channels) == 0:
		return reason.ChannelNotFound
	case s.Stranger != nil:
		return reason.UnownedInstall
	}
	s.Channels = channels
	s.Offers = s.offered(setting)
	switch stranded := len(s.Offers) == 0 && s.Headed() == nil; {
	case stranded && s.Install == nil && s.StartingCSV != "":
		return reason.BundleNotFound
	case stranded && s.InvalidChannel() != nil:
		return reason.ChannelInvalid
	case s.Install != nil && s.Install.inProgress(setting.FailForward):
		return reason.UpgradeInProgress
	case stranded:
		return reason.NoUpgradePath
	case len(s.Offers) == 0:
		return ""
	case s.Install != nil && s.Install.NotUpgradeable != nil:
		return reason.NotUpgradeable
	case !slices.ContainsFunc(s.Offers, func(o Offer) bool { return !o.OutOfRange }):
		return reason.OutOfRange
	case !slices.ContainsFunc(s.Offers, func(o Offer) bool { return o.Open() }):
		return reason.Ineligible
	}
	return ""
}

func (in *Install) inProgress(failForward bool) bool {
	return in.InCircle || in.Replacing != nil && (!failForward || !in.Failed)
}

func (s *Spec) validate() (*catalog.Range, error) {
	switch {
	case s.Err != nil:
		return nil, s.Err
	case s.Package == "":
		return nil, errors.New("it names no package: set spec.name")
	case s.VersionRange != "":
		return parseVersionRange(s.VersionRange)
	}
	return nil, nil
}

func followed(pkg *catalog.Package, name string) []*catalog.Channel {
	channels := pkg.Channels()
	if name == "" {
		return channels
	}
	i := slices.Index(channels, pkg.Channel(name))
	if i < 0 {
		return nil
	}
	return channels[i : i+1]
}

func (s *Subscription) offered(setting *Setting) (offers []Offer) {
	var seen map[*catalog.Bundle]bool
	if len(s.Channels) > 1 {
		seen = map[*catalog.Bundle]bool{}
	}
	for _, channel := range s.Channels {
		bundles := s.offeredIn(channel)
		offers = slices.Grow(offers, len(bundles))
		for _, b := range bundles {
			if seen != nil {
				if seen[b] {
					continue
				}
				seen[b] = true
			}
			offers = append(offers, Offer{Bundle: b, Channel: channel, OutOfRange: !s.InRange(b), Ineligible: setting.Ineligible(b)})
		}
	}
	return offers
}

func (s *Subscription) offeredIn(channel *catalog.Channel) []*catalog.Bundle {
	switch {
	case s.Install != nil:
		return channel.AppendSuccessors(nil, s.Install.Bundle)
	case s.StartingCSV == "":
		return channel.Order()
	case channel.Bundle(s.StartingCSV) != nil:
		return []*catalog.Bundle{channel.Bundle(s.StartingCSV)}
	}
	return nil
}

// CouldMoveIn reports whether a channel would offer it a bundle in its version range.
func (s *Subscription) CouldMoveIn(c *catalog.Channel) bool {
	return slices.ContainsFunc(s.offeredIn(c), s.InRange)
}

// Alternatives returns the channels of its package that it may be told to move to:
// those that are not avoided, with the unstable ones apart. Its own is among the stable.
func (s *Subscription) Alternatives(setting *Setting) (stable, unstable []*catalog.Channel) {
	for _, c := range s.Offering.Channels() {
		switch {
		case c.Name() != s.Channel && c.Matches(setting.AvoidChannels):
		case s.Offering.LeavesStable(s.Channel, c.Name()):
			unstable = append(unstable, c)
		default:
			stable = append(stable, c)
		}
	}
	return stable, unstable
}

// HasItsPackage reports whether it has installed a bundle of the package that it names.
// A name that its catalog then lacks was withdrawn or never published there, not mistyped.
func (s *Subscription) HasItsPackage() bool {
	return s.Install != nil && s.Install.Bundle.Package() == s.Package
}

// InRange reports whether its version range, if any, lets b through.
func (s *Subscription) InRange(b *catalog.Bundle) bool {
	if s.Versions == nil {
		return true
	}
	version, known := b.Version()
	return !known || s.Versions.Contains(version)
}

// Headed returns the first followed channel whose head is the installed bundle, or nil.
func (s *Subscription) Headed() *catalog.Channel {
	for _, c := range s.Channels {
		if s.Install != nil && c.Head() != nil && c.Head().Name() == s.Install.Bundle.Name() {
			return c
		}
	}
	return nil
}

// InvalidChannel returns the channel to blame for a lack of offers: an invalid
// one that has the installed bundle, or the first if all are invalid. Otherwise nil.
func (s *Subscription) InvalidChannel() *catalog.Channel {
	first := s.Channels[0]
	for _, c := range s.Channels {
		if c.Err() == nil {
			first = nil
		} else if s.Install != nil && c.Bundle(s.Install.Bundle.Name()) != nil {
			return c
		}
	}
	return first
}

// OtherCatalogs returns, best first, those that have the package of s but are not its own.
func (s *Subscription) OtherCatalogs(setting *Setting) (others []*Catalog) {
	for _, c := range setting.Ranked {
		if c != s.Source && c.Package(s.Package) != nil {
			others = append(others, c)
		}
	}
	return others
}

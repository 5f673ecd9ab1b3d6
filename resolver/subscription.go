package resolver

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/solver"
)

// subscription is a Subscription with all that is worked out about it.
type subscription struct {
	*Subscription
	position int // by name, as in Result.Subscriptions
	view     int
	pkg      *catalog.Package
	channels []*catalog.Channel // those that it follows
	install  *install
	adopted  bool
	stranger *install // an unowned CSV of its package

	offers     []offer      // best first, before any filter
	candidates []solver.Var // the offers that remain, then staying
	root       solver.Choice
	fault      Reason // why no offer remains; empty if some do, or if it is up to date
	cause      error  // of the fault, where the fault alone does not say enough

	setAside *setAside
	taken    int // the offer that it ends with, or len(offers)
}

type offer struct {
	v          solver.Var
	channel    *catalog.Channel
	outOfRange bool
}

func (r *resolution) readSubscriptions() error {
	for i := range r.Subscriptions {
		s := subscription{Subscription: &r.Subscriptions[i]}
		if s.view = r.findView(s.Catalog); s.view != noView && r.views[s.view].Usable() {
			s.pkg = r.views[s.view].Snapshot.Package(s.Package)
		}
		r.subs = append(r.subs, s)
	}
	slices.SortFunc(r.subs, func(a, b subscription) int { return cmp.Compare(a.Name, b.Name) })
	for i := range r.subs {
		if r.subs[i].position = i; i > 0 && r.subs[i].Name == r.subs[i-1].Name {
			return fmt.Errorf("subscription %q is listed twice", r.subs[i].Name)
		}
	}
	slices.SortFunc(r.subs, func(a, b subscription) int { return cmp.Or(a.Created.Compare(b.Created), a.position-b.position) })
	return nil
}

func (r *resolution) findSubscription(name string) *subscription {
	if i := slices.IndexFunc(r.subs, func(s subscription) bool { return s.Name == name }); i >= 0 {
		return &r.subs[i]
	}
	return nil
}

func (r *resolution) listCandidates() {
	for i := range r.subs {
		s := &r.subs[i]
		start := len(r.vars)
		s.fault = r.appendCandidates(s)
		if s.install != nil {
			r.vars = append(r.vars, s.install.v)
		}
		s.candidates = r.vars.since(start)
		s.root = r.addChoice(choice{sub: s})
	}
}

// appendCandidates adds to r.vars what s may move to, or returns why there is nothing.
func (r *resolution) appendCandidates(s *subscription) Reason {
	var versions catalog.Range
	if versions, s.cause = s.validate(); s.cause != nil {
		return ReasonInvalidSubscription
	}
	if fault := r.follow(s); fault != "" {
		return fault
	}
	if fault := r.listOffers(s); fault != "" || len(s.offers) == 0 {
		return fault
	}
	fault := ReasonOutOfRange
	for i := range s.offers {
		o := &s.offers[i]
		if s.VersionRange != "" {
			version, known := r.nodes[o.v].bundle.Version()
			if o.outOfRange = known && !versions.Contains(version); o.outOfRange {
				continue
			}
		}
		if r.nodes[o.v].ineligible == nil {
			r.vars, fault = append(r.vars, o.v), ""
		} else if fault != "" {
			fault = ReasonIneligible
		}
	}
	return fault
}

func (s *subscription) validate() (catalog.Range, error) {
	switch {
	case s.Err != nil:
		return catalog.Range{}, s.Err
	case s.Package == "":
		return catalog.Range{}, errors.New("it names no package: set spec.name")
	case s.VersionRange != "":
		return parseVersionRange(s.VersionRange)
	}
	return catalog.Range{}, nil
}

// follow finds the subscription's channels.
func (r *resolution) follow(s *subscription) Reason {
	switch {
	case s.view == noView:
		return ReasonCatalogNotFound
	case !r.views[s.view].Usable():
		return ReasonCatalogUnavailable
	case s.pkg == nil:
		return ReasonPackageNotFound
	}
	channels := s.pkg.Channels()
	if i := slices.Index(channels, s.pkg.Channel(s.Channel)); i >= 0 {
		channels = channels[i : i+1]
	} else if s.Channel != "" || len(channels) == 0 {
		return ReasonChannelNotFound
	}
	if s.stranger != nil {
		return ReasonUnownedInstall
	}
	s.channels = channels
	return ""
}

func (r *resolution) listOffers(s *subscription) Reason {
	start := len(r.offers)
	for _, channel := range s.channels {
		bundles := channel.Order()
		if s.install != nil {
			r.bundles = channel.AppendSuccessors(r.bundles[:0], s.install.Bundle)
			bundles = r.bundles
		} else if s.StartingCSV != "" {
			if bundles = r.bundles[:0]; channel.Bundle(s.StartingCSV) != nil {
				bundles = append(bundles, channel.Bundle(s.StartingCSV))
			}
		}
		for _, b := range bundles {
			if v := r.variable(s.view, b); r.nodes[v].offeredTo != s {
				r.nodes[v].offeredTo, r.offers = s, append(r.offers, offer{v: v, channel: channel})
			}
		}
	}
	s.offers = r.offers.since(start)
	switch {
	case s.install != nil:
		return r.checkUpgrade(s)
	case len(s.offers) > 0:
		if v := s.offers[0].v; r.nodes[v].bundle.Channel() == nil {
			r.unlisted = append(r.unlisted, s)
		}
		return ""
	case s.StartingCSV != "":
		return ReasonBundleNotFound
	default:
		return ReasonChannelInvalid
	}
}

func (r *resolution) checkUpgrade(s *subscription) Reason {
	in := s.install
	stranded := len(s.offers) == 0 && s.headed() == nil
	switch {
	case stranded && s.invalidChannel() != nil:
		return ReasonChannelInvalid
	case in.replacing && (!r.FailForward || !in.Failed):
		return ReasonUpgradeInProgress
	case stranded:
		return ReasonNoUpgradePath
	case len(s.offers) > 0 && in.NotUpgradeable != nil:
		return ReasonNotUpgradeable
	}
	if in.Bundle.Package() != s.Package {
		r.linkRename(s)
	}
	return ""
}

// headed returns the first followed channel whose head is the installed bundle, or nil.
func (s *subscription) headed() *catalog.Channel {
	for _, c := range s.channels {
		if c.Head() != nil && c.Head().Name() == s.install.Bundle.Name() {
			return c
		}
	}
	return nil
}

// invalidChannel returns the channel to blame for a lack of offers: an invalid
// one that has the installed bundle, or the first if all are invalid. Otherwise nil.
func (s *subscription) invalidChannel() *catalog.Channel {
	first := s.channels[0]
	for _, c := range s.channels {
		if c.Err() == nil {
			first = nil
		} else if s.install != nil && c.Bundle(s.install.Bundle.Name()) != nil {
			return c
		}
	}
	return first
}

// mayMove reports whether the solver can give s a new bundle in this pass.
func (r *resolution) mayMove(s *subscription) bool {
	return s.fault == "" && len(s.offers) > 0 && (s.setAside == nil || !r.outage.holding)
}

// settle finds which offer the solution gives s.
func (r *resolution) settle(s *subscription) {
	s.taken = len(s.offers)
	if !r.mayMove(s) || s.install != nil && r.nodes[s.install.v].picked || slices.Contains(r.solution.Dropped, s.root) {
		return
	}
	s.taken = slices.IndexFunc(s.offers, func(o offer) bool { return r.nodes[o.v].picked })
}

func (s *subscription) moves() bool { return s.taken < len(s.offers) }

// ending returns the variable that s ends with, or noVar.
func (s *subscription) ending() solver.Var {
	switch {
	case s.moves():
		return s.offers[s.taken].v
	case s.install != nil:
		return s.install.v
	default:
		return noVar
	}
}

func (s *subscription) outcome() Outcome {
	switch {
	case s.moves() && s.install == nil:
		return OutcomeInstall
	case s.moves():
		return OutcomeUpgrade
	case s.install == nil:
		return OutcomeBlocked
	case s.fault == "" && len(s.offers) == 0:
		return OutcomeUpToDate
	default:
		return OutcomeHeld
	}
}

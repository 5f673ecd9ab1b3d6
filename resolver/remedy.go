package resolver

import (
	"cmp"
	"slices"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/internal/text"
)

// RemedyKind says what a Remedy changes. More may be added.
type RemedyKind string

// The kinds of remedy.
const (
	RemedyChannel      RemedyKind = "Channel"      // follow another channel
	RemedyCatalog      RemedyKind = "Catalog"      // use another catalog, and perhaps another channel
	RemedyPackage      RemedyKind = "Package"      // correct the package's name
	RemedyVersionRange RemedyKind = "VersionRange" // widen the version range
	RemedyStartingCSV  RemedyKind = "StartingCSV"  // drop the startingCSV
	RemedyRemove       RemedyKind = "Remove"       // delete a subscription, and perhaps its CSV
)

// Remedy is an edit to one subscription that gets the explained one a better
// verdict. It blocks or holds no other, and breaks no installed bundle's requirement.
type Remedy struct {
	Kind RemedyKind
	// Subscription is the one to edit, as it should become, or the one to remove.
	// It is the explained one or one in its way.
	Subscription Subscription
	// Uninstalls is the CSV that must go with a removed subscription, or nil.
	Uninstalls *catalog.Bundle
	// Bundle is what the explained subscription then ends with.
	Bundle *catalog.Bundle
}

const (
	mostRemedies  = 3
	triesPerKind  = 8 // channels or catalogs for one subscription
	rivalsToTry   = 3
	packagesToTry = 3
)

// remedies offers at most one edit of each kind to each subscription.
func (r *resolution) remedies(s *subscription, facts []Fact) (remedies []Remedy, err error) {
	proposals := r.edits(s)
	rivals := []*subscription{s}
	for _, fact := range facts {
		if rival := r.findSubscription(fact.Subscription); rival != nil && !slices.Contains(rivals, rival) && len(rivals) <= rivalsToTry {
			rivals, proposals = append(rivals, rival), append(proposals, r.edits(rival)...)
		}
	}
	for _, rival := range rivals[1:] {
		removal := Remedy{Kind: RemedyRemove, Subscription: *rival.Subscription}
		if rival.install != nil && rival.Package == s.Package {
			proposals = append(proposals, removal) // s may adopt the CSV
		}
		if rival.install != nil {
			removal.Uninstalls = rival.install.Bundle
		}
		proposals = append(proposals, removal)
	}
	for _, proposal := range proposals {
		similar := func(found Remedy) bool {
			return found.Kind == proposal.Kind && found.Subscription.Name == proposal.Subscription.Name
		}
		if len(remedies) == mostRemedies || slices.ContainsFunc(remedies, similar) {
			continue
		}
		if proposal.Bundle, err = r.try(proposal, s); err != nil {
			return nil, err
		} else if proposal.Bundle != nil {
			remedies = append(remedies, proposal)
		}
	}
	return remedies, nil
}

// edits proposes changes to one subscription, smallest first.
func (r *resolution) edits(s *subscription) (proposals []Remedy) {
	propose := func(kind RemedyKind, edit func(*Subscription)) {
		proposal := Remedy{Kind: kind, Subscription: *s.Subscription}
		edit(&proposal.Subscription)
		proposals = append(proposals, proposal)
	}
	outOfRange := slices.DeleteFunc(slices.Clone(s.offers), func(o offer) bool { return !o.outOfRange })
	for _, o := range atMost(triesPerKind, outOfRange) {
		version, _ := r.nodes[o.v].bundle.Version()
		propose(RemedyVersionRange, func(e *Subscription) { e.VersionRange += " || " + version.String() })
	}
	if s.pkg != nil && s.Channel != "" {
		for _, c := range atMost(triesPerKind, likelyChannels(s.pkg, s.Channel)) {
			propose(RemedyChannel, func(e *Subscription) { e.Channel = c })
		}
	}
	if s.StartingCSV != "" && s.install == nil {
		propose(RemedyStartingCSV, func(e *Subscription) { e.StartingCSV = "" })
	}
	if s.fault == ReasonPackageNotFound {
		for _, name := range atMost(packagesToTry, r.nearPackages(s)) {
			propose(RemedyPackage, func(e *Subscription) { e.Package = name })
		}
	}
	for _, view := range atMost(triesPerKind, r.otherCatalogs(s)) {
		propose(RemedyCatalog, func(e *Subscription) {
			pkg := view.Snapshot.Package(s.Package)
			if e.Catalog = view.ID; e.Channel != "" && pkg.Channel(e.Channel) == nil && len(pkg.Channels()) > 0 {
				e.Channel = pkg.Channels()[0].Name()
			}
		})
	}
	return proposals
}

func atMost[T any](count int, items []T) []T { return items[:min(count, len(items))] }

// likelyChannels returns the valid channels other than the current one: those
// that it misspells, then the default, then by newest head.
func likelyChannels(pkg *catalog.Package, current string) (names []string) {
	channels := slices.DeleteFunc(slices.Clone(pkg.Channels()), func(c *catalog.Channel) bool { return c.Head() == nil || c.Name() == current })
	misspelt := func(c *catalog.Channel) bool { return pkg.Channel(current) == nil && text.Misspells(current, c.Name()) }
	slices.SortStableFunc(channels, func(a, b *catalog.Channel) int {
		return cmp.Or(trueFirst(misspelt(a), misspelt(b)), trueFirst(a == pkg.DefaultChannel(), b == pkg.DefaultChannel()), compareVersions(b.Head(), a.Head()))
	})
	for _, c := range channels {
		names = append(names, c.Name())
	}
	return names
}

// try solves again with the edit made, and returns what s gains by it, or nil.
func (r *resolution) try(proposal Remedy, s *subscription) (*catalog.Bundle, error) {
	edited := r.Request
	edited.Subscriptions = slices.DeleteFunc(slices.Clone(r.Subscriptions), func(e Subscription) bool { return e.Name == proposal.Subscription.Name })
	if proposal.Kind != RemedyRemove {
		edited.Subscriptions = append(edited.Subscriptions, proposal.Subscription)
	} else if proposal.Uninstalls != nil {
		edited.Installed = uninstall(edited.Installed, proposal.Uninstalls)
	}
	trial, err := solve(r.ctx, edited)
	if err != nil {
		return nil, err
	}
	defer trial.release()
	after := trial.findSubscription(s.Name)
	if !r.improves(s, trial, after) || trial.waivesMoreThan(r) {
		return nil, nil
	}
	for i := range trial.subs {
		if other := &trial.subs[i]; other.denied() && !r.findSubscription(other.Name).denied() {
			return nil, nil
		}
	}
	return trial.nodes[after.ending()].bundle, nil
}

func (s *subscription) denied() bool {
	return s.outcome() == OutcomeHeld || s.outcome() == OutcomeBlocked
}

func (r *resolution) improves(before *subscription, trial *resolution, after *subscription) bool {
	switch {
	case before.moves():
		return after.moves() && compareVersions(trial.nodes[after.ending()].bundle, r.nodes[before.ending()].bundle) > 0
	case len(before.offers) > 0 && before.install != nil:
		return after.moves() // a channel with no upgrade would only hide the one that is held
	default:
		return !after.denied()
	}
}

// waivesMoreThan reports whether r waives some requirement that the other does not.
func (r *resolution) waivesMoreThan(other *resolution) bool {
	known := other.waivedNeeds()
	return slices.ContainsFunc(r.waivedNeeds(), func(need installedNeed) bool { return !slices.Contains(known, need) })
}

// installedNeed identifies an installed bundle's requirement across resolutions.
type installedNeed struct {
	csv   string
	index int
}

func (r *resolution) waivedNeeds() (waived []installedNeed) {
	for i := range r.installs {
		in := &r.installs[i]
		binding := r.appendBinding(nil, in.needs)
		for index, need := range in.needs {
			if !slices.Contains(binding, need) || slices.Contains(r.solution.Dropped, need) {
				waived = append(waived, installedNeed{in.Bundle.Name(), index})
			}
		}
	}
	return waived
}

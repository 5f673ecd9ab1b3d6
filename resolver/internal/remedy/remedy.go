// Package remedy proposes the edits that a cause suggests. Whether one works is
// for the caller to find out, by resolving again.
package remedy

import (
	"cmp"
	"slices"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/internal/text"
	"github.com/bulkhead/bulkhead/internal/versions"
	"github.com/bulkhead/bulkhead/resolver/internal/cause"
	"github.com/bulkhead/bulkhead/resolver/internal/intake"
)

// Kind says what an Edit changes. Package resolver documents the kinds.
type Kind string

// The kinds of edit.
const (
	Channel      Kind = "Channel"
	Catalog      Kind = "Catalog"
	Package      Kind = "Package"
	VersionRange Kind = "VersionRange"
	StartingCSV  Kind = "StartingCSV"
	Remove       Kind = "Remove"
)

// Edit changes or removes one subscription.
type Edit struct {
	Kind Kind
	Of   *intake.Subscription
	// Spec is what it becomes.
	Spec intake.Spec
	// Uninstalls says that its CSV is removed with it.
	Uninstalls bool
	// Then are the switches that must follow.
	Then []cause.Leg
}

const (
	triesPerKind  = 8 // channels or catalogs for one subscription
	rivalsToTry   = 3
	packagesToTry = 3
)

// Propose returns edits to the subscription and then to those in its way. Of
// each one's, those that keep more of what was asked for come first.
func Propose(setting *intake.Setting, v *cause.Verdict) []Edit {
	edits := slices.Concat(particular(v), general(setting, v.Subscription, v.Cause.Near.Packages))
	rivals := rivalsOf(v)
	for _, rival := range rivals {
		edits = append(edits, general(setting, rival, nil)...)
	}
	for _, rival := range rivals {
		if rival.Install != nil && rival.Package == v.Package {
			edits = append(edits, Edit{Kind: Remove, Of: rival, Spec: rival.Spec}) // v may adopt the CSV
		}
		edits = append(edits, Edit{Kind: Remove, Of: rival, Spec: rival.Spec, Uninstalls: rival.Install != nil})
	}
	return edits
}

func edit(kind Kind, s *intake.Subscription, change func(*intake.Spec)) Edit {
	e := Edit{Kind: kind, Of: s, Spec: s.Spec}
	change(&e.Spec)
	return e
}

// particular returns the edits that get the very version or channel that was asked for.
func particular(v *cause.Verdict) (edits []Edit) {
	if way := v.Cause.Way; way != nil {
		e := edit(Channel, v.Subscription, func(s *intake.Spec) { s.Channel = way[0].Channel.Name() })
		e.Then = way[1:]
		edits = append(edits, e)
	}
	if skipped := v.Cause.Skipped; skipped != nil && v.Install == nil {
		edits = append(edits, edit(StartingCSV, v.Subscription, func(s *intake.Spec) { s.StartingCSV = skipped[len(skipped)-1].Name() }))
	}
	return edits
}

func general(setting *intake.Setting, s *intake.Subscription, packages []string) (edits []Edit) {
	outOfRange := slices.DeleteFunc(slices.Clone(s.Offers), func(o intake.Offer) bool { return !o.OutOfRange })
	for _, o := range atMost(triesPerKind, outOfRange) {
		version, _ := o.Bundle.Version()
		edits = append(edits, edit(VersionRange, s, func(e *intake.Spec) { e.VersionRange += " || " + version.String() }))
	}
	sameChannel, otherChannel := catalogEdits(setting, s)
	channelIsMissing := s.Offering != nil && s.Offering.Channel(s.Channel) == nil
	if channelIsMissing {
		edits, sameChannel = append(edits, sameChannel...), nil
	}
	if s.Offering != nil && s.Channel != "" {
		for _, c := range atMost(triesPerKind, likelyChannels(s.Offering, s.Channel)) {
			edits = append(edits, edit(Channel, s, func(e *intake.Spec) { e.Channel = c.Name() }))
		}
	}
	if s.StartingCSV != "" && s.Install == nil {
		edits = append(edits, edit(StartingCSV, s, func(e *intake.Spec) { e.StartingCSV = "" }))
	}
	edits = append(edits, sameChannel...)
	for _, name := range atMost(packagesToTry, packages) {
		edits = append(edits, edit(Package, s, func(e *intake.Spec) { e.Package = name }))
	}
	return append(edits, otherChannel...)
}

// catalogEdits moves s to each other catalog that has its package: with its channel, or else the default one.
func catalogEdits(setting *intake.Setting, s *intake.Subscription) (sameChannel, otherChannel []Edit) {
	for _, c := range s.OtherCatalogs(setting) {
		e, pkg := edit(Catalog, s, func(e *intake.Spec) { e.Catalog = c.ID }), c.Package(s.Package)
		switch {
		case s.Channel == "" || pkg.Channel(s.Channel) != nil:
			sameChannel = append(sameChannel, e)
		case len(pkg.Channels()) > 0:
			e.Spec.Channel = pkg.Channels()[0].Name()
			otherChannel = append(otherChannel, e)
		}
	}
	return atMost(triesPerKind, sameChannel), atMost(triesPerKind, otherChannel)
}

// likelyChannels returns the valid channels other than the current one: those
// that it misspells, then the default, then by newest head.
func likelyChannels(pkg *catalog.Package, current string) []*catalog.Channel {
	channels := slices.DeleteFunc(slices.Clone(pkg.Channels()), func(c *catalog.Channel) bool { return c.Head() == nil || c.Name() == current })
	misspelt := func(c *catalog.Channel) bool { return pkg.Channel(current) == nil && text.Misspells(current, c.Name()) }
	slices.SortStableFunc(channels, func(a, b *catalog.Channel) int {
		return cmp.Or(intake.TrueFirst(misspelt(a), misspelt(b)), intake.TrueFirst(a == pkg.DefaultChannel(), b == pkg.DefaultChannel()),
			versions.Compare(b.Head(), a.Head()))
	})
	return channels
}

func rivalsOf(v *cause.Verdict) (rivals []*intake.Subscription) {
	add := func(s *intake.Subscription) {
		if s != nil && s != v.Subscription && !slices.Contains(rivals, s) {
			rivals = append(rivals, s)
		}
	}
	for _, proof := range v.Cause.Proofs {
		for _, rival := range proof.Rivals {
			add(rival.Subscription)
		}
	}
	if v.Cause.Doubt != nil {
		add(v.Cause.Doubt.Reserver)
	}
	return atMost(rivalsToTry, rivals)
}

func atMost[T any](count int, items []T) []T { return items[:min(count, len(items))] }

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
	"github.com/bulkhead/bulkhead/resolver/internal/reason"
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
	// Meant says that its channel is one that the subscription misspells.
	Meant bool
}

// Package returns the one that the edited subscription names, or nil.
func (e Edit) Package(setting *intake.Setting) *catalog.Package {
	if c := setting.Find(e.Spec.Catalog); c != nil && e.Kind != Remove {
		return c.Package(e.Spec.Package)
	}
	return nil
}

// Unstable names the channels on its way that are less stable than the present one.
func (e Edit) Unstable(setting *intake.Setting) (names []string) {
	pkg := e.Package(setting)
	if pkg == nil {
		return nil
	}
	way := []string{e.Spec.Channel}
	for _, leg := range e.Then {
		way = append(way, leg.Channel.Name())
	}
	for _, name := range way {
		if pkg.LeavesStable(e.Of.Channel, name) && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

// Behind returns the head that the subscription was aiming for, if the edit leaves it
// far short of that: by a major version, or by more than two minor ones. With no such
// channel, that is the default one's. First is its first bundle after the edit, or nil.
func (e Edit) Behind(setting *intake.Setting, first *catalog.Bundle) *catalog.Bundle {
	pinned := e.Spec.VersionRange != "" || e.Of.Install == nil && e.Spec.StartingCSV != ""
	pkg := e.Package(setting)
	if pkg == nil || pinned || e.Then != nil {
		return nil
	}
	aim, end := headOf(pkg, e.Of.Channel), cmp.Or(first, headOf(pkg, e.Spec.Channel))
	if e.Of.Offering != nil {
		aim = headOf(e.Of.Offering, e.Of.Channel)
	}
	if aim == nil || end == nil {
		return nil
	}
	want, _ := aim.Version()
	got, known := end.Version()
	if known && (got.Major < want.Major || got.Major == want.Major && got.Minor+2 < want.Minor) {
		return aim
	}
	return nil
}

// headOf returns the head of the named channel or else of the default one, or nil.
func headOf(pkg *catalog.Package, channel string) *catalog.Bundle {
	if c := cmp.Or(pkg.Channel(channel), pkg.DefaultChannel()); c != nil {
		return c.Head()
	}
	return nil
}

const (
	triesPerKind  = 8 // channels or catalogs for one subscription
	rivalsToTry   = 3
	packagesToTry = 3
)

// Propose returns edits to the subscription and then to those in its way. Of
// each one's, those that keep more of what was asked for come first.
func Propose(setting *intake.Setting, v *cause.Verdict) []Edit {
	edits := slices.Concat(particular(v), general(setting, v.Subscription, v.Cause.Near))
	rivals := rivalsOf(v)
	for _, rival := range rivals {
		edits = append(edits, general(setting, rival, cause.Near{})...)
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
	if start := v.Cause.Near.Start; start != nil {
		edits = append(edits, edit(StartingCSV, v.Subscription, func(s *intake.Spec) { s.StartingCSV = start.Name() }))
	}
	return edits
}

// general changes where s looks before it changes the package or version that s asks for.
func general(setting *intake.Setting, s *intake.Subscription, near cause.Near) (edits []Edit) {
	sameChannel, otherChannel := catalogEdits(setting, s, near.Catalogs)
	switch s.Fault {
	case reason.ChannelNotFound, reason.ChannelInvalid, reason.NoUpgradePath: // this catalog cannot serve that channel
		edits = slices.Concat(sameChannel, channelEdits(setting, s))
	default:
		edits = slices.Concat(channelEdits(setting, s), sameChannel)
	}
	for _, name := range atMost(packagesToTry, near.Packages) {
		e := edit(Package, s, func(e *intake.Spec) {
			e.Package, e.Channel = name, channelIn(setting, s.Source.Package(name), s.Channel)
		})
		edits = append(edits, e)
	}
	outOfRange := slices.DeleteFunc(slices.Clone(s.Offers), func(o intake.Offer) bool { return !o.OutOfRange })
	for _, o := range atMost(triesPerKind, outOfRange) {
		version, _ := o.Bundle.Version()
		edits = append(edits, edit(VersionRange, s, func(e *intake.Spec) { e.VersionRange += " || " + version.String() }))
	}
	if s.StartingCSV != "" && s.Install == nil {
		edits = append(edits, edit(StartingCSV, s, func(e *intake.Spec) { e.StartingCSV = "" }))
	}
	return append(edits, otherChannel...)
}

// catalogEdits moves s to each other catalog that has its package, the near misses first.
func catalogEdits(setting *intake.Setting, s *intake.Subscription, near []catalog.ID) (sameChannel, otherChannel []Edit) {
	others := s.OtherCatalogs(setting)
	slices.SortStableFunc(others, func(a, b *intake.Catalog) int {
		return intake.TrueFirst(slices.Contains(near, a.ID), slices.Contains(near, b.ID))
	})
	for _, c := range others {
		e := edit(Catalog, s, func(e *intake.Spec) { e.Catalog, e.Channel = c.ID, channelIn(setting, c.Package(s.Package), s.Channel) })
		if e.Spec.Channel == s.Channel {
			sameChannel = append(sameChannel, e)
		} else {
			otherChannel = append(otherChannel, e)
		}
	}
	return atMost(triesPerKind, sameChannel), atMost(triesPerKind, otherChannel)
}

// channelIn returns the wanted channel if pkg has it. Otherwise it returns the first
// that is not avoided, of the default, the stable ones and the rest.
func channelIn(setting *intake.Setting, pkg *catalog.Package, wanted string) string {
	if wanted == "" || pkg.Channel(wanted) != nil {
		return wanted
	}
	moved := intake.Subscription{Spec: intake.Spec{Channel: wanted}, Offering: pkg}
	if channels := slices.Concat(moved.Alternatives(setting)); channels != nil {
		return channels[0].Name()
	}
	return wanted
}

// channelEdits moves s to the other valid channels: those that it misspells, those
// in which it could move, stable ones, the default, and then by newest head.
func channelEdits(setting *intake.Setting, s *intake.Subscription) (edits []Edit) {
	pkg := s.Offering
	if pkg == nil || s.Channel == "" {
		return nil
	}
	channels := slices.DeleteFunc(slices.Concat(s.Alternatives(setting)), func(c *catalog.Channel) bool { return c.Head() == nil || c.Name() == s.Channel })
	misspelt, moves := map[*catalog.Channel]bool{}, map[*catalog.Channel]bool{}
	for _, c := range channels {
		misspelt[c], moves[c] = pkg.Channel(s.Channel) == nil && !s.HasItsPackage() && text.Misspells(s.Channel, c.Name()), s.CouldMoveIn(c)
	}
	slices.SortStableFunc(channels, func(a, b *catalog.Channel) int {
		return cmp.Or(intake.TrueFirst(misspelt[a], misspelt[b]), intake.TrueFirst(moves[a], moves[b]),
			intake.TrueFirst(pkg.LeavesStable(s.Channel, b.Name()), pkg.LeavesStable(s.Channel, a.Name())),
			intake.TrueFirst(a == pkg.DefaultChannel(), b == pkg.DefaultChannel()), versions.Compare(b.Head(), a.Head()))
	})
	for _, c := range atMost(triesPerKind, channels) {
		e := edit(Channel, s, func(e *intake.Spec) { e.Channel = c.Name() })
		e.Meant = misspelt[c] && len(c.Name()) <= len(s.Channel)+1 // "stable" is no slip for "unstable"
		edits = append(edits, e)
	}
	return edits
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

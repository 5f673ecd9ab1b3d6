package intake

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/bulkhead/bulkhead/catalog"
)

// CSV is an installed bundle as the request gives it.
type CSV struct {
	Bundle         *catalog.Bundle
	Replaces       string
	Failed         bool
	NotUpgradeable error
}

// Install is a CSV with what follows from the rest. Its Bundle is in its owner's
// package, if it names none itself.
type Install struct {
	CSV
	// Index is its place in the request, and Rank its place in the queue.
	Index, Rank int
	// Replacing is the CSV that it replaces, if that still exists.
	Replacing *Install
	// InCircle says that following Replacing leads back to it.
	InCircle bool
	Owned    bool

	replaced bool
	walk     *Install // the start of the walk that first reached it
}

// readInstalls returns, by name, the CSVs that no other replaces, and those in a circle.
func readInstalls(csvs []Install) ([]*Install, error) {
	installs := make([]*Install, len(csvs))
	for i := range csvs {
		if csvs[i].Bundle == nil || csvs[i].Bundle.Name() == "" {
			return nil, errors.New("an installed bundle is nil or has no name")
		}
		csvs[i].Index, installs[i] = i, &csvs[i]
	}
	slices.SortFunc(installs, func(a, b *Install) int { return cmp.Compare(a.Bundle.Name(), b.Bundle.Name()) })
	for i, in := range installs {
		if i > 0 && in.Bundle.Name() == installs[i-1].Bundle.Name() {
			return nil, fmt.Errorf("installed bundle %q is listed twice", in.Bundle.Name())
		}
		old := named(installs, in.Replaces)
		if old != nil && old != in {
			in.Replacing, old.replaced = old, true
		}
	}
	markCircles(installs)
	installs = slices.DeleteFunc(installs, func(in *Install) bool { return in.replaced && !in.InCircle })
	for i, in := range installs {
		in.Rank = i
	}
	return installs, nil
}

func markCircles(installs []*Install) {
	for _, start := range installs {
		in := start
		for ; in != nil && in.walk == nil; in = in.Replacing {
			in.walk = start
		}
		for ; in != nil && in.walk == start && !in.InCircle; in = in.Replacing {
			in.InCircle = true
		}
	}
}

// Superseded returns the CSVs that go when it does: the one that it is replacing, and so on.
func (in *Install) Superseded() (csvs []*Install) {
	for old := in.Replacing; old != nil && !old.InCircle; old = old.Replacing {
		csvs = append(csvs, old)
	}
	return csvs
}

func named(installs []*Install, name string) *Install {
	if name == "" {
		return nil
	}
	i, found := slices.BinarySearchFunc(installs, name, func(in *Install, name string) int { return cmp.Compare(in.Bundle.Name(), name) })
	if !found {
		return nil
	}
	return installs[i]
}

// assignInstalls gives each subscription its CSV, oldest first.
func assignInstalls(subscriptions []*Subscription, installs []*Install, adopt bool) {
	for _, s := range subscriptions {
		s.own(cmp.Or(named(installs, s.CurrentCSV), named(installs, s.InstalledCSV)))
	}
	var unowned map[string][]*Install // by package
	for _, in := range installs {
		if !in.Owned {
			if unowned == nil {
				unowned = map[string][]*Install{}
			}
			unowned[in.Bundle.Package()] = append(unowned[in.Bundle.Package()], in)
		}
	}
	for _, s := range subscriptions {
		if adopt && s.Install == nil && s.Offering != nil {
			known := func(in *Install) bool { return s.Offering.Knows(in.Bundle.Name()) }
			s.own(firstUnowned(slices.Concat(unowned[s.Package], unowned[""]), known))
			s.Adopted = s.Install != nil
		}
	}
	for _, s := range subscriptions {
		if s.Install == nil {
			s.Stranger = firstUnowned(unowned[s.Package], func(*Install) bool { return true })
		}
	}
}

func (s *Subscription) own(in *Install) {
	s.Install = in
	if in != nil {
		in.Owned, in.Bundle = true, in.Bundle.InPackage(s.Package)
	}
}

// firstUnowned returns the first by name that matches, or nil.
func firstUnowned(installs []*Install, match func(*Install) bool) (first *Install) {
	for _, in := range installs {
		if !in.Owned && (first == nil || in.Rank < first.Rank) && match(in) {
			first = in
		}
	}
	return first
}

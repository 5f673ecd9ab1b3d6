package intake

import (
	"cmp"
	"fmt"
	"slices"
)

// Namespace is a whole namespace, or a part that has each subscription with its install.
type Namespace struct {
	*Setting
	// Installs are the CSVs that count, by name.
	Installs []*Install
	// Subscriptions are in queue order: those with an install, then by age and name.
	Subscriptions []*Subscription
}

// Read completes subscriptions that have only a Spec and installs that have only a
// CSV, both in the order of the request. It fails if they are malformed.
func Read(setting *Setting, subscriptions []Subscription, csvs []Install) (*Namespace, error) {
	installs, err := readInstalls(csvs)
	if err != nil {
		return nil, err
	}
	queue, err := byAge(subscriptions)
	if err != nil {
		return nil, err
	}
	for _, s := range queue {
		s.Source = setting.Find(s.Catalog)
		if s.Source != nil {
			s.Offering = s.Source.Package(s.Package)
		}
	}
	assignInstalls(queue, installs, !setting.NoAdoption)
	slices.SortStableFunc(queue, func(a, b *Subscription) int { return TrueFirst(a.Install != nil, b.Install != nil) })
	for i, s := range queue {
		s.Rank = len(installs) + i
		s.Fault = s.listOffers(setting)
	}
	return &Namespace{Setting: setting, Installs: installs, Subscriptions: queue}, nil
}

// byAge puts the oldest first. One with no time is a proposal, and newer than any that has.
func byAge(subscriptions []Subscription) ([]*Subscription, error) {
	sorted := make([]*Subscription, len(subscriptions))
	for i := range subscriptions {
		subscriptions[i].Index, sorted[i] = i, &subscriptions[i]
	}
	slices.SortFunc(sorted, func(a, b *Subscription) int { return cmp.Compare(a.Name, b.Name) })
	for i, s := range sorted {
		if i > 0 && s.Name == sorted[i-1].Name {
			return nil, fmt.Errorf("subscription %q is listed twice", s.Name)
		}
		s.Position = i
	}
	slices.SortFunc(sorted, func(a, b *Subscription) int {
		return cmp.Or(TrueFirst(b.Created.IsZero(), a.Created.IsZero()), a.Created.Compare(b.Created), a.Position-b.Position)
	})
	return sorted, nil
}

// Size counts its installs and subscriptions.
func (ns *Namespace) Size() int { return len(ns.Installs) + len(ns.Subscriptions) }

// Units divides it into its smallest parts: each install with its owners and any
// other that replaces the same CSV, and each other subscription.
func (ns *Namespace) Units() (units []*Namespace) {
	unitOf := make(map[*Install]*Namespace, len(ns.Installs))
	for _, in := range ns.Installs {
		oldest := in
		for _, old := range in.Superseded() {
			oldest = old
		}
		if unitOf[oldest] == nil {
			unitOf[oldest] = &Namespace{Setting: ns.Setting}
			units = append(units, unitOf[oldest])
		}
		unitOf[in] = unitOf[oldest]
		unitOf[in].Installs = append(unitOf[in].Installs, in)
	}
	for _, s := range ns.Subscriptions {
		unit := unitOf[s.Install]
		if unit == nil {
			unit = &Namespace{Setting: ns.Setting}
			units = append(units, unit)
		}
		unit.Subscriptions = append(unit.Subscriptions, s)
	}
	return units
}

// Join makes one part of several, of the same namespace.
func Join(parts []*Namespace) *Namespace {
	joined := &Namespace{Setting: parts[0].Setting}
	for _, part := range parts {
		joined.Installs = append(joined.Installs, part.Installs...)
		joined.Subscriptions = append(joined.Subscriptions, part.Subscriptions...)
	}
	slices.SortFunc(joined.Installs, func(a, b *Install) int { return a.Rank - b.Rank })
	slices.SortFunc(joined.Subscriptions, func(a, b *Subscription) int { return a.Rank - b.Rank })
	return joined
}

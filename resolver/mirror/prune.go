package mirror

import (
	"context"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/internal/rebuild"
)

// prune connects what is wanted, and widens it where a user would fare otherwise.
// That is rare: dropping a default channel can reorder the providers of an API, dropping an entry can lose
// the edge that names a CSV to adopt, and an upgrade that is kept for another user can need a neighbour's.
func (s *Set) prune(ctx context.Context) error {
	s.connect()
	own := func(d difference) { s.widen(d.view, d.pkg, (*selection).wantAll) }
	byDefault := func(d difference) { s.widen(d.view, d.pkg, (*selection).wantDefault) }
	neighbours := func(d difference) {
		for _, u := range d.user.full.uses() {
			s.widen(u.view, u.bundle.Package(), (*selection).wantAll)
		}
	}
	for _, widen := range []func(difference){byDefault, own, neighbours} {
		differences, err := s.differences(ctx, s.snapshots())
		if err != nil || len(differences) == 0 {
			return err
		}
		for _, d := range differences {
			widen(d)
		}
		s.connect()
	}
	return nil
}

func (s *Set) widen(view catalog.View, pkg string, want func(*selection)) {
	if c := s.find(view); c != nil && c.selected(pkg) != nil {
		want(c.selected(pkg))
	}
}

func (s *Set) connect() {
	for _, c := range s.Catalogs {
		for _, selection := range c.packages {
			selection.connect()
		}
	}
}

// snapshots builds the pruned catalogs in memory.
func (s *Set) snapshots() map[*Catalog]*catalog.Snapshot {
	pruned := map[*Catalog]*catalog.Snapshot{}
	for _, c := range s.Catalogs {
		var builder catalog.Builder
		for _, selection := range c.packages {
			rebuild.Package(&builder, c.Snapshot, selection.pkg.Name(), selection.channels()[0].Name(), selection.entries)
		}
		pruned[c] = builder.Build()
	}
	return pruned
}

// differences follows every user on the pruned catalogs.
func (s *Set) differences(ctx context.Context, pruned map[*Catalog]*catalog.Snapshot) (all []difference, err error) {
	for _, u := range s.users {
		differences, err := u.differences(ctx, s.exchanging(pruned))
		if err != nil {
			return nil, err
		}
		all = append(all, differences...)
	}
	return all, nil
}

// exchanging replaces the set's catalogs, and leaves any others as they are.
func (s *Set) exchanging(others map[*Catalog]*catalog.Snapshot) exchange {
	return func(view catalog.View) *catalog.Snapshot {
		if c := s.find(view); c != nil {
			return others[c]
		}
		return view.Snapshot
	}
}

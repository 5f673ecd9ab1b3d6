package mirror

import (
	"context"
	"slices"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/resolver"
	"github.com/bulkhead/bulkhead/resolver/internal/upgrades"
)

// prune connects what is wanted, and widens it where a trip would go otherwise.
// That is rare: dropping a default channel can reorder the providers of an API, and
// dropping an entry can lose the edge that names a CSV to adopt.
func (s *Set) prune(ctx context.Context) error {
	s.connect()
	for _, widen := range []func(*selection){(*selection).wantDefault, (*selection).wantAll} {
		strays, err := s.strays(ctx, s.snapshots())
		if err != nil || len(strays) == 0 {
			return err
		}
		for _, stray := range strays {
			for _, change := range stray.changes {
				if c := s.find(upgrades.View(stray.request.Catalogs, change.Catalog)); c != nil {
					widen(c.selected(change.Bundle.Package()))
				}
			}
		}
		s.connect()
	}
	return nil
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
			selection.addTo(&builder)
		}
		pruned[c] = builder.Build()
	}
	return pruned
}

// stray is a trip that goes another way on pruned catalogs.
type stray struct {
	request resolver.Request
	// changes are those that only the full catalogs give, and then those that only the pruned ones do.
	changes []resolver.Change
}

func (s *Set) strays(ctx context.Context, pruned map[*Catalog]*catalog.Snapshot) ([]stray, error) {
	var strays []stray
	for _, t := range s.trips {
		request := t.request
		request.Catalogs = slices.Clone(request.Catalogs)
		for i, view := range request.Catalogs {
			if c := s.find(view); c != nil {
				request.Catalogs[i].Snapshot = pruned[c]
			}
		}
		path, err := resolver.UpgradePath(ctx, request)
		if err != nil {
			return nil, err
		}
		if changes := append(onlyIn(t.path.Steps, path.Steps), onlyIn(path.Steps, t.path.Steps)...); len(changes) > 0 {
			strays = append(strays, stray{t.request, changes})
		}
	}
	return strays, nil
}

// onlyIn returns the changes that the other path does not make in the same step.
func onlyIn(path, others [][]resolver.Change) (only []resolver.Change) {
	for i, step := range path {
		for _, change := range step {
			if i >= len(others) || !slices.ContainsFunc(others[i], func(other resolver.Change) bool { return sameChange(change, other) }) {
				only = append(only, change)
			}
		}
	}
	return only
}

func sameChange(a, b resolver.Change) bool {
	return a.Catalog == b.Catalog && a.Channel.Name() == b.Channel.Name() && sameBundle(a.Bundle, b.Bundle)
}

func sameBundle(a, b *catalog.Bundle) bool {
	first, _ := a.RelatedImages()
	second, _ := b.RelatedImages()
	return a.Package() == b.Package() && a.Name() == b.Name() && a.Image() == b.Image() && slices.Equal(first, second)
}

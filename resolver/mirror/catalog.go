package mirror

import (
	"cmp"
	"maps"
	"slices"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/internal/versions"
)

// View returns the full catalog.
func (c *Catalog) View() catalog.View { return catalog.View{ID: c.ID, Snapshot: c.Snapshot} }

func (s *Set) find(view catalog.View) *Catalog {
	if i := slices.IndexFunc(s.Catalogs, func(c *Catalog) bool { return c.ID == view.ID && c.Snapshot == view.Snapshot }); i >= 0 {
		return s.Catalogs[i]
	}
	return nil
}

func (s *Set) catalog(view catalog.View) *Catalog {
	c := s.find(view)
	if c == nil {
		c = &Catalog{ID: view.ID, Snapshot: view.Snapshot, needs: map[*catalog.Bundle][]Need{}, packages: map[*catalog.Package]*selection{}}
		s.Catalogs = append(s.Catalogs, c)
	}
	return c
}

// addNeed keeps a subscription's first need, so that a step is not also listed as installed.
func (c *Catalog) addNeed(b *catalog.Bundle, need Need) {
	same := func(n Need) bool { return n.Subject == need.Subject && n.Channel == need.Channel }
	if !slices.ContainsFunc(c.needs[b], same) {
		c.needs[b] = append(c.needs[b], need)
	}
}

// list fills in Bundles and Between.
func (c *Catalog) list() {
	needed := slices.SortedFunc(maps.Keys(c.needs), func(a, b *catalog.Bundle) int {
		return cmp.Or(cmp.Compare(a.Package(), b.Package()), versions.Compare(a, b))
	})
	for _, b := range needed {
		c.Bundles = append(c.Bundles, Bundle{Catalog: c, Bundle: b, Needs: c.needs[b]})
	}
	for _, s := range c.selections() {
		for _, b := range s.bundles() {
			if c.needs[b] == nil {
				c.Between = append(c.Between, Bundle{Catalog: c, Bundle: b})
			}
		}
	}
}

func (c *Catalog) keep(channel *catalog.Channel, b *catalog.Bundle) {
	p := c.Snapshot.Package(b.Package())
	if c.packages[p] == nil {
		c.packages[p] = &selection{pkg: p, wanted: map[*catalog.Channel]map[string]bool{}}
	}
	c.packages[p].want(channel, b.Name())
}

func (c *Catalog) selections() []*selection {
	return slices.SortedFunc(maps.Values(c.packages), func(a, b *selection) int { return cmp.Compare(a.pkg.Name(), b.pkg.Name()) })
}

// selected returns what is kept of the named package, or nil.
func (c *Catalog) selected(name string) *selection { return c.packages[c.Snapshot.Package(name)] }

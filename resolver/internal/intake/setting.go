// Package intake is the first phase. It works out all that follows from a request
// before any choice is made: which CSVs count, who owns them, the queue, and what
// each subscription is offered. What it returns never changes.
package intake

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"

	"github.com/bulkhead/bulkhead/catalog"
)

// Policy is what a request says of the whole namespace.
type Policy struct {
	Namespace    string
	Hold         bool
	NoAdoption   bool
	FailForward  bool
	ProvidedAPIs []catalog.API
	// AvoidChannels has patterns of the channels that are not to be suggested.
	AvoidChannels []string
	// Refuse applies the caller's rules. It may be nil.
	Refuse func(*catalog.Bundle) error
}

// Setting is the policy with the catalogs.
type Setting struct {
	Policy
	// Catalogs are by ID.
	Catalogs []Catalog
	// Ranked are by priority, then the namespace's own first, then name.
	Ranked []*Catalog
	// AnyFailed says that there is an outage.
	AnyFailed bool
}

// Catalog is one that the namespace can see.
type Catalog struct {
	*catalog.View
	// Index is its place in Setting.Catalogs.
	Index int
}

// NewSetting checks and orders the catalogs. A first load turns Hold on.
func NewSetting(policy Policy, views []catalog.View) (*Setting, error) {
	for _, pattern := range policy.AvoidChannels {
		if _, err := path.Match(pattern, ""); err != nil {
			return nil, fmt.Errorf("channel pattern %q: %w", pattern, err)
		}
	}
	s := &Setting{Policy: policy, Catalogs: make([]Catalog, len(views)), Ranked: make([]*Catalog, len(views))}
	for i := range views {
		s.Catalogs[i].View = &views[i]
	}
	slices.SortFunc(s.Catalogs, func(a, b Catalog) int { return a.ID.Compare(b.ID) })
	for i := range s.Catalogs {
		c := &s.Catalogs[i]
		if i > 0 && c.ID == s.Catalogs[i-1].ID {
			return nil, fmt.Errorf("catalog %q is listed twice", c.ID)
		}
		if c.Snapshot == nil && c.Err == nil {
			return nil, fmt.Errorf("catalog %q has neither a snapshot nor an error", c.ID)
		}
		if !c.Usable() {
			s.AnyFailed, s.Hold = true, s.Hold || c.Loading()
		}
		c.Index, s.Ranked[i] = i, c
	}
	slices.SortFunc(s.Ranked, func(a, b *Catalog) int {
		if a.Priority != b.Priority {
			return cmp.Compare(b.Priority, a.Priority)
		}
		own := TrueFirst(a.ID.Namespace == s.Namespace, b.ID.Namespace == s.Namespace)
		return cmp.Or(own, cmp.Compare(a.ID.Name, b.ID.Name), a.Index-b.Index)
	})
	return s, nil
}

// Loading reports whether it is on its first load.
func (c *Catalog) Loading() bool { return catalog.ReasonOf(c.Err) == catalog.ReasonLoading }

// Package returns the named package, or nil if it has none or has failed.
func (c *Catalog) Package(name string) *catalog.Package {
	if !c.Usable() {
		return nil
	}
	return c.Snapshot.Package(name)
}

// Find returns the catalog of that ID, or nil.
func (s *Setting) Find(id catalog.ID) *Catalog {
	i, found := slices.BinarySearchFunc(s.Catalogs, id, func(c Catalog, id catalog.ID) int { return c.ID.Compare(id) })
	if !found {
		return nil
	}
	return &s.Catalogs[i]
}

var errWithdrawn = errors.New("it has the olm.deprecated property")

// Ineligible returns why a catalog's bundle may not be installed, or nil.
func (s *Setting) Ineligible(b *catalog.Bundle) error {
	if err := b.Err(); err != nil {
		return err
	}
	if b.Withdrawn() {
		return errWithdrawn
	}
	for _, api := range s.ProvidedAPIs {
		if slices.Contains(b.APIs(), api) {
			return fmt.Errorf("it provides %s, which the cluster has from elsewhere", api)
		}
	}
	if s.Refuse == nil {
		return nil
	}
	return s.Refuse(b)
}

// TrueFirst orders true before false.
func TrueFirst(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return -1
	default:
		return 1
	}
}

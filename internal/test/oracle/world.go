// Package oracle is a second opinion on the resolver, for tests. It has its own
// model of a namespace, a generator of random ones, a checker of plans and a
// naive reference resolver. It uses packages catalog and resolver only to
// convert to and from their types, and must never borrow their logic.
package oracle

import (
	"slices"

	"github.com/bulkhead/bulkhead/catalog"
)

// World is one namespace and all that it can see.
type World struct {
	Namespace     string
	Catalogs      []Catalog
	Installed     []Installed
	Subscriptions []Subscription
	// Outside are the APIs that something other than an operator serves.
	Outside []catalog.API
	// Hold selects the hold policy instead of omit.
	Hold        bool
	NoAdoption  bool
	FailForward bool
}

// Catalog is a visible catalog.
type Catalog struct {
	ID       catalog.ID
	Priority int
	// Failed hides Packages. Loading says that the failure is a first load.
	Failed, Loading bool
	Packages        []Package
}

// Package is an operator in one catalog.
type Package struct {
	Name           string
	DefaultChannel string
	Channels       []Channel
	Bundles        []Bundle
}

// Channel is an upgrade graph.
type Channel struct {
	Name    string
	Entries []Entry
}

// Entry puts a bundle in a channel.
type Entry struct {
	Name      string   `json:"name"`
	Replaces  string   `json:"replaces,omitempty"`
	Skips     []string `json:"skips,omitempty"`
	SkipRange string   `json:"skipRange,omitempty"`
}

// Bundle is one version of an operator. Only an installed one may lack a Package.
type Bundle struct {
	Package, Name, Version string
	APIs                   []catalog.API
	Labels                 []string
	Requires               []Requirement
	// Withdrawn gives it the olm.deprecated property.
	Withdrawn bool
	// Refused makes it fail a rule of the caller's.
	Refused bool

	// raw is what a decoded bundle was read from, for arbitrary CEL rules.
	raw []catalog.Property
}

// Installed is a CSV.
type Installed struct {
	Bundle
	Replaces       string
	Failed         bool
	NotUpgradeable bool
}

// Subscription asks for a package.
type Subscription struct {
	Name string
	// Created is in seconds. Zero makes it a proposal.
	Created                  int
	Catalog                  catalog.ID
	Package, Channel         string
	StartingCSV, Range       string
	CurrentCSV, InstalledCSV string
	// Unreadable makes it invalid, so that it stays where it is.
	Unreadable bool
}

// Plan is what some resolver wants done. Installed bundles that no change replaces stay.
type Plan struct {
	Changes []Change
	// Waived are the requirements of installed bundles that it admits to ignoring.
	Waived []Waiver
}

// Change is a bundle to install.
type Change struct {
	Catalog                  catalog.ID
	Package, Channel, Bundle string
	// Replaces names the installed bundles that it supersedes, sorted.
	Replaces []string
	// Provisional lists the failed catalogs that could alter it, by ID.
	Provisional []catalog.ID
}

// Waiver is a requirement of an installed bundle that does not bind.
type Waiver struct {
	Bundle      string
	Requirement Requirement
	Reason      string
}

// find returns the first element that matches, or nil.
func find[T any](list []T, match func(T) bool) *T {
	if i := slices.IndexFunc(list, match); i >= 0 {
		return &list[i]
	}
	return nil
}

// Catalog returns the visible catalog with that ID, or nil.
func (w World) Catalog(id catalog.ID) *Catalog {
	return find(w.Catalogs, func(c Catalog) bool { return c.ID == id })
}

// Package returns a package of a catalog that is visible and has not failed, or nil.
func (w World) Package(id catalog.ID, name string) *Package {
	c := w.Catalog(id)
	if c == nil || c.Failed {
		return nil
	}
	return find(c.Packages, func(p Package) bool { return p.Name == name })
}

// Bundle returns the named bundle, or nil.
func (p Package) Bundle(name string) *Bundle {
	return find(p.Bundles, func(b Bundle) bool { return b.Name == name })
}

// Channel returns the named channel, or nil.
func (p Package) Channel(name string) *Channel {
	return find(p.Channels, func(c Channel) bool { return c.Name == name })
}

// InCircle reports whether following replaces from the CSV, through others, leads back to it.
func (w World) InCircle(csv Installed) bool {
	at := &csv
	for range w.Installed {
		at = find(w.Installed, func(other Installed) bool { return other.Name == at.Replaces && other.Name != at.Name })
		if at == nil || at.Name == csv.Name {
			return at != nil
		}
	}
	return false
}

func (w World) eligible(b Bundle) bool {
	return !b.Withdrawn && !b.Refused && !overlap(b.APIs, w.Outside) &&
		!slices.ContainsFunc(b.Requires, Requirement.unparsable)
}

func overlap[T comparable](a, b []T) bool {
	return slices.ContainsFunc(a, func(x T) bool { return slices.Contains(b, x) })
}

// clash reports whether two bundles share a package or an API.
func clash(a, b *Bundle) bool {
	return a.Package != "" && a.Package == b.Package || overlap(a.APIs, b.APIs)
}

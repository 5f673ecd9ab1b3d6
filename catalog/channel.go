package catalog

import (
	"slices"
)

// Channel is an upgrade graph over some of a package's bundles.
type Channel struct {
	name        string
	head        *Bundle
	order       []*Bundle
	entries     []entry // those of order, in step with it; then the rest by name
	err         error
	deprecation string
	place       place
}

type entry struct {
	bundle    *Bundle
	replaces  string
	skips     []string
	skipRange *Range
}

func (e *entry) names(bundle string) bool {
	return bundle != "" && (e.replaces == bundle || slices.Contains(e.skips, bundle))
}

// Name returns the channel's name.
func (c *Channel) Name() string { return c.name }

// Err says why the channel is invalid: it has no head, several heads or a
// cycle, say. An invalid channel has no Head and an empty Order.
func (c *Channel) Err() error { return c.err }

// Head returns the one bundle that no entry replaces or skips.
func (c *Channel) Head() *Bundle { return c.head }

// Order returns the bundles from the head along their replaces edges, less
// those that some entry skips.
func (c *Channel) Order() []*Bundle { return c.order }

// Bundle returns the named member, whether or not it is in the Order, or nil.
func (c *Channel) Bundle(name string) *Bundle { return c.entry(name).bundle }

// Entries returns its entries: those of the Order, and then the rest by name.
// Skips are sorted, and a skipRange that does not parse is left out.
func (c *Channel) Entries() []EntrySpec {
	entries := make([]EntrySpec, len(c.entries))
	for i, e := range c.entries {
		entries[i] = EntrySpec{Name: e.bundle.name, Replaces: e.replaces, Skips: slices.Clone(e.skips)}
		if e.skipRange != nil {
			entries[i].SkipRange = e.skipRange.String()
		}
	}
	return entries
}

// Replaces returns what the named member's entry replaces, or "".
func (c *Channel) Replaces(name string) string { return c.entry(name).replaces }

// Deprecation returns the catalog's notice about the channel, or "".
func (c *Channel) Deprecation() string { return c.deprecation }

func (c *Channel) entry(name string) entry {
	for _, e := range c.entries {
		if e.bundle.name == name {
			return e
		}
	}
	return entry{}
}

// AppendSuccessors appends, in order, the bundles to which installed can
// upgrade: those ahead of it whose replaces, skips or skipRange covers it. A
// skipRange never leads to a lower version.
func (c *Channel) AppendSuccessors(dst []*Bundle, installed *Bundle) []*Bundle {
	for i, b := range c.order {
		if b.name == installed.name {
			break
		}
		e := &c.entries[i]
		if e.names(installed.name) ||
			e.skipRange != nil && installed.versioned && e.skipRange.Contains(installed.version()) && b.version().GTE(installed.version()) {
			dst = append(dst, b)
		}
	}
	return dst
}

package catalog

import (
	"slices"
	"sync/atomic"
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
	index       atomic.Pointer[channelIndex] // of a long channel, from its first use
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

// covers reports whether its edges lead from the installed bundle.
func (e *entry) covers(installed *Bundle) bool {
	return e.names(installed.name) ||
		e.skipRange != nil && installed.versioned && e.skipRange.Contains(installed.version()) && e.bundle.version().GTE(installed.version())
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
	if x := c.indexed(); x != nil {
		if i, found := x.positions[name]; found {
			return c.entries[i]
		}
		return entry{}
	}
	for i := range c.entries {
		if c.entries[i].bundle.name == name {
			return c.entries[i]
		}
	}
	return entry{}
}

// AppendSuccessors appends, in order, the bundles to which installed can
// upgrade: those ahead of it whose replaces, skips or skipRange covers it. A
// skipRange never leads to a lower version.
func (c *Channel) AppendSuccessors(dst []*Bundle, installed *Bundle) []*Bundle {
	for i := c.successorFrom(0, installed); i < len(c.order); i = c.successorFrom(i+1, installed) {
		dst = append(dst, c.order[i])
	}
	return dst
}

// BestSuccessor returns the first of those bundles, or nil, without finding the rest.
func (c *Channel) BestSuccessor(installed *Bundle) *Bundle {
	if i := c.successorFrom(0, installed); i < len(c.order) {
		return c.order[i]
	}
	return nil
}

// successorFrom returns the first successor's position at or after start, or the
// order's length. Start must not be behind the installed bundle.
func (c *Channel) successorFrom(start int, installed *Bundle) int {
	x := c.indexed()
	for i := start; i < len(c.order) && c.order[i].name != installed.name; {
		if c.entries[i].covers(installed) {
			return i
		}
		if i++; x != nil {
			i = x.advance(i, installed)
		}
	}
	return len(c.order)
}

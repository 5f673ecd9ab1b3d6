package imageset

import (
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"

	"github.com/bulkhead/bulkhead/catalog"
)

func (b bounds) isZero() bool { return b == bounds{} }

// equal bounds are no range to oc-mirror: it takes one bundle of that version, from any channel and of any build.
func (b bounds) equal() bool { return b.min != "" && b.min == b.max }

func (b bounds) valid() bool { return validBound(b.min) && validBound(b.max) }

func validBound(bound string) bool {
	if bound == "" {
		return true
	}
	_, notVersion := semver.NewVersion(bound)
	_, notRange := semver.NewConstraint(">=" + bound)
	return notVersion == nil && notRange == nil
}

// String gives the range that oc-mirror makes of them.
func (b bounds) String() string {
	var terms []string
	if b.min != "" {
		terms = append(terms, ">="+b.min)
	}
	if b.max != "" {
		terms = append(terms, "<="+b.max)
	}
	return strings.Join(terms, " ")
}

// respelt returns bounds that mean the same and are not equal as text.
func (b bounds) respelt() bounds {
	if bare, prefixed := strings.CutPrefix(b.min, "v"); prefixed {
		return bounds{bare, b.max}
	}
	return bounds{"v" + b.min, b.max}
}

// versionOf returns nil for a bundle that has none.
func versionOf(b *catalog.Bundle) *semver.Version {
	v, known := b.Version()
	if !known {
		return nil
	}
	parsed, _ := semver.NewVersion(v.String())
	return parsed
}

func (b bounds) equalTo(bundles []*catalog.Bundle) []*catalog.Bundle {
	want, err := semver.NewVersion(b.min)
	return slices.DeleteFunc(slices.Clone(bundles), func(b *catalog.Bundle) bool {
		v := versionOf(b)
		return err != nil || v == nil || !v.Equal(want)
	})
}

// matcher returns the test of whether a bundle, which may be nil, is in the range.
func (b bounds) matcher(g generation) func(*catalog.Bundle) bool {
	constraint, err := semver.NewConstraint(b.String())
	releasesOnly := g == early && slices.ContainsFunc([]string{b.min, b.max}, func(bound string) bool {
		v, err := semver.NewVersion(bound)
		return err == nil && v.Prerelease() == ""
	})
	return func(b *catalog.Bundle) bool {
		if b == nil || err != nil {
			return false
		}
		v := versionOf(b)
		return v != nil && constraint.Check(v) && (!releasesOnly || v.Prerelease() == "")
	}
}

// stretch returns what a range keeps of a channel. Each match is reached by the entry of the replaces
// chain that is it or skips it, the oldest if there are several. Those entries stay, with all between them.
func (b bounds) stretch(c *catalog.Channel, g generation) []*catalog.Bundle {
	entries := map[string]catalog.EntrySpec{}
	for _, e := range c.Entries() {
		entries[e.Name] = e
	}
	var chain []*catalog.Bundle
	matches, reachedBy := b.matcher(g), map[*catalog.Bundle]int{}
	for link := c.Head(); link != nil && len(chain) < len(entries); link = c.Bundle(entries[link.Name()].Replaces) {
		for _, name := range append([]string{link.Name()}, entries[link.Name()].Skips...) {
			if reached := c.Bundle(name); matches(reached) {
				reachedBy[reached] = len(chain)
			}
		}
		chain = append(chain, link)
	}
	k, first, last := kept{}, len(chain), -1
	var reached []*catalog.Bundle
	for bundle, i := range reachedBy {
		reached, first, last = append(reached, bundle), min(first, i), max(last, i)
	}
	if last >= 0 {
		k.add(c, append(reached, chain[first:last+1]...)...)
	}
	return k[c]
}

package catalog

import (
	"path"
	"slices"
	"strings"
	"unicode"
)

// Unstable reports whether the named channel, which need not exist, is not meant for
// production: it is not the default, and a word of its name is alpha, beta, candidate,
// dev, edge, experimental, nightly, preview, rc, test or unstable. A word is a run of letters.
func (p *Package) Unstable(channel string) bool {
	if standard := p.DefaultChannel(); standard != nil && standard.name == channel {
		return false
	}
	for word := range strings.FieldsFuncSeq(strings.ToLower(channel), func(r rune) bool { return !unicode.IsLetter(r) }) {
		switch word {
		case "alpha", "beta", "candidate", "dev", "edge", "experimental", "nightly", "preview", "rc", "test", "unstable":
			return true
		}
	}
	return false
}

// LeavesStable reports whether a subscription that starts on one channel gives up
// stability by moving to another. One that starts on an unstable channel never does.
func (p *Package) LeavesStable(from, to string) bool { return p.Unstable(to) && !p.Unstable(from) }

// Matches reports whether the channel's name matches any of the patterns, in the
// syntax of [path.Match]. A malformed pattern matches nothing.
func (c *Channel) Matches(patterns []string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		matched, _ := path.Match(pattern, c.name)
		return matched
	})
}

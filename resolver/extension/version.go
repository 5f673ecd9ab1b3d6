package extension

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	masterminds "github.com/Masterminds/semver/v3"
	"github.com/blang/semver/v4"

	"github.com/bulkhead/bulkhead/catalog"
)

// compareVersions orders by version, and then by release.
func compareVersions(a, b semver.Version) int {
	if order := a.Compare(b); order != 0 || len(a.Build)+len(b.Build) == 0 {
		return order
	}
	return slices.CompareFunc(releaseOf(a), releaseOf(b), semver.PRVersion.Compare)
}

// releaseOf returns the build metadata, if it is short and would be a valid pre-release.
func releaseOf(v semver.Version) (release []semver.PRVersion) {
	const longest = 20
	if len(strings.Join(v.Build, ".")) > longest {
		return nil
	}
	for _, part := range v.Build {
		identifier, err := semver.NewPRVersion(part)
		if err != nil {
			return nil
		}
		release = append(release, identifier)
	}
	return release
}

func versionOf(b *catalog.Bundle) semver.Version {
	version, _ := b.Version()
	return version
}

// Compare is positive if OLM v1 prefers a to b within one catalog: one that is
// not deprecated, then one whose version can be read, then the higher version and release.
func Compare(a, b catalog.Declared) int { return compare(&a, &b) }

func compare(a, b *catalog.Declared) int {
	if order := cmp.Or(compareBools(b.Deprecated, a.Deprecated), compareBools(a.Versioned, b.Versioned)); order != 0 || !a.Versioned {
		return order
	}
	return compareVersions(versionOf(a.Bundle), versionOf(b.Bundle))
}

func compareBools(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return 1
	}
	return -1
}

// parseRange returns the test for an extension's version range.
func parseRange(source string) (func(semver.Version) bool, error) {
	// Most ranges are pins, and parsing a range takes longer than the rest of a resolution.
	if pin, err := semver.Parse(source); err == nil && len(pin.Pre)+len(pin.Build) == 0 {
		return pin.Equals, nil
	}
	const longest, mostAlternatives = 512, 32 // OLM v1 has a later parser, with these limits
	if len(source) > longest || strings.Count(source, "||") >= mostAlternatives {
		return nil, errors.New("the range is too long")
	}
	constraints, err := masterminds.NewConstraint(source)
	if err != nil {
		return nil, err
	}
	return func(v semver.Version) bool {
		pre := make([]string, len(v.Pre))
		for i, identifier := range v.Pre {
			pre[i] = identifier.String()
		}
		return constraints.Check(masterminds.New(v.Major, v.Minor, v.Patch, strings.Join(pre, "."), ""))
	}, nil
}

// GoesBack reports whether the extension is SelfCertified, and a bundle is below its installed version.
// OLM v1 makes such a move, but few operators survive one, so no remedy or route proposes it.
func (e Extension) GoesBack(to *catalog.Bundle) bool {
	installed, err := semver.Parse(e.Installed.Version)
	version, _ := to.Version()
	return e.SelfCertified && err == nil && version.LT(installed)
}

// Pinned reports whether its range holds just one version, so that only an edit moves it.
func (e Extension) Pinned() bool {
	_, err := masterminds.StrictNewVersion(strings.TrimLeft(strings.TrimSpace(e.Version), "= v"))
	return err == nil
}

// Pin returns the range that holds just one version, in any of its releases.
func Pin(v semver.Version) string {
	v.Build = nil
	return v.String()
}

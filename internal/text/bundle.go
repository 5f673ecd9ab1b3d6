package text

import "github.com/blang/semver/v4"

// versioned is a catalog's bundle. That package imports this one.
type versioned interface {
	Name() string
	Package() string
	Version() (semver.Version, bool)
}

// Bundle gives "ledger 2.5.1", or the bundle's name if it lacks a package or a version.
func Bundle(b versioned) string {
	if version, ok := b.Version(); ok && b.Package() != "" {
		return b.Package() + " " + version.String()
	}
	return b.Name()
}

// Version gives "2.5.1", or the bundle's name if it lacks a version.
func Version(b versioned) string {
	if version, ok := b.Version(); ok {
		return version.String()
	}
	return b.Name()
}

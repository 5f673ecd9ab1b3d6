package catalog

import (
	"bytes"
	"slices"

	"github.com/bulkhead/bulkhead/catalog/internal/bulk"
	"github.com/bulkhead/bulkhead/internal/text"
)

// PackageSpec declares a package.
type PackageSpec struct {
	Name           string
	DefaultChannel string
	Position       Position
}

// ChannelSpec declares a channel and its upgrade graph.
type ChannelSpec struct {
	Package string
	Name    string
	// Entries may be in any order.
	Entries []EntrySpec
	// Err, if set, is a fault that the source found. It makes the channel invalid.
	Err      error
	Position Position
}

// EntrySpec puts a bundle in a channel, and says which bundles it upgrades.
type EntrySpec struct {
	Name      string
	Replaces  string
	Skips     []string
	SkipRange string
}

// BundleSpec declares a bundle.
type BundleSpec struct {
	Package string
	Name    string
	// Version stands in for an olm.package property, if Properties has none.
	Version string
	Image   string
	// RelatedImages are those that it needs in order to run. Nil means that they
	// are unknown; an empty slice, that there are none.
	RelatedImages []string
	// Properties say what the bundle provides and requires. Repeats are dropped.
	Properties []Property
	// MinKubeVersion overrides any found in olm.csv.metadata or olm.bundle.object.
	MinKubeVersion string
	// InstallModes are those that it supports. Unless nil, they override likewise.
	InstallModes []InstallMode
	// OwnsAPIServices says that its CSV owns an API service, as either of those may too.
	OwnsAPIServices bool
	// SuggestedNamespace is where its CSV asks to be installed. It overrides like MinKubeVersion.
	SuggestedNamespace string
	// Manifests are the bundle's objects as JSON or YAML, beside any in
	// olm.bundle.object properties. They are kept only if there is no Image.
	Manifests [][]byte
	// HasManifests says that [Builder.Manifests] is worth asking. It is implied if
	// there are Manifests or olm.bundle.object properties.
	HasManifests bool
	// Err, if set, is a fault that the source found. It spoils the bundle.
	Err      error
	Position Position
}

// withoutBulk replaces CSV metadata and inline manifests with the little that is
// kept of them. Malformed is a fault in the metadata, which spoils nothing.
func (spec BundleSpec) withoutBulk(limits Limits) (_ BundleSpec, malformed error) {
	s := bulk.Summary[InstallMode]{
		MinKubeVersion: spec.MinKubeVersion, InstallModes: spec.InstallModes, OwnsAPIServices: spec.OwnsAPIServices, SuggestedNamespace: spec.SuggestedNamespace, Err: spec.Err,
	}
	for _, manifest := range spec.Manifests {
		s.Manifests = append(s.Manifests, bytes.Clone(manifest))
	}
	if slices.ContainsFunc(spec.Properties, func(p Property) bool { return bulk.Is(p.Type) }) {
		spec.Properties = slices.DeleteFunc(slices.Clone(spec.Properties), func(p Property) bool { return s.Take(p.Type, p.Value) })
	}
	s.ReadManifests(limits.stream())
	spec.MinKubeVersion, spec.InstallModes, spec.OwnsAPIServices, spec.Err = s.MinKubeVersion, s.InstallModes, s.OwnsAPIServices, s.Err
	spec.SuggestedNamespace, spec.HasManifests = s.SuggestedNamespace, spec.HasManifests || len(s.Manifests) > 0
	if spec.Manifests = nil; spec.Image == "" {
		spec.Manifests = s.Manifests
	}
	return spec, s.Malformed
}

// Deprecation is a notice about a package or, if one is named, one of its
// channels or bundles. It warns, and excludes nothing.
type Deprecation struct {
	Package string
	Channel string
	Bundle  string
	Message string
}

// String names what is deprecated and quotes the notice, on one line.
func (d Deprecation) String() string {
	subject := "package " + d.Package
	if d.Channel != "" {
		subject = "channel " + d.Channel + " of " + d.Package
	} else if d.Bundle != "" {
		subject = "bundle " + d.Bundle
	}
	return text.Plain(subject + " is deprecated: " + text.Fold(d.Message))
}

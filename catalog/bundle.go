package catalog

import (
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"

	"github.com/blang/semver/v4"

	"github.com/bulkhead/bulkhead/internal/document"
)

// Bundle is one version of an operator, in a catalog or installed.
type Bundle struct {
	name, pkg, image string
	numbers          [3]uint64 // of its version
	metadata         *metadata
	properties       []*property
	apis             []API
	requirements     []*Requirement
	rare             *rareFields // nil for most bundles
	channel          *Channel    // the best channel whose order has it
	place            place
	rank             int32
	versioned        bool
	withdrawn        bool
	hasManifests     bool // its source may be able to give them
}

type rareFields struct {
	err         error
	pre         []semver.PRVersion // with build, the rest of its version
	build       []string
	labels      []string
	manifests   [][]byte
	deprecation string
	rules       *ruleCheck // of a bundle in no catalog, if it has CEL rules
}

// NewBundle parses a bundle that belongs to no catalog, such as an installed
// one. Package, Version and Image are optional. A fault is reported by
// [Bundle.Err], and whatever could be parsed still counts. Its CEL rules cost
// nothing until they are needed: see [Bundle.CheckRules].
func NewBundle(spec BundleSpec, limits Limits) *Bundle {
	table := newPropertyTable(limits)
	spec, _ = spec.withoutBulk(table.limits)
	b, _ := table.parseBundle(spec, semver.ParseTolerant)
	b.checkRulesLater()
	if spec.MinKubeVersion != "" || spec.InstallModes != nil || spec.RelatedImages != nil || spec.OwnsAPIServices || spec.SuggestedNamespace != "" {
		b.metadata = new(metadataTable).lookup(spec)
	}
	return b
}

// Name returns the bundle's name, which is that of its CSV.
func (b *Bundle) Name() string { return b.name }

// Package returns its package, or "" if that is unknown.
func (b *Bundle) Package() string { return b.pkg }

// InPackage returns a copy of b that belongs to the package, if b's own is unknown. Otherwise it returns b.
func (b *Bundle) InPackage(name string) *Bundle {
	if b.pkg != "" || name == "" {
		return b
	}
	claimed := *b
	if claimed.pkg = name; b.versioned {
		identity := newProperty(typePackage, packageValue{PackageName: document.Scalar(name), Version: document.Scalar(b.version().String())})
		claimed.properties = append([]*property{{propertyKey: propertyKey{typePackage, string(identity.Value)}}}, b.properties...)
	}
	return &claimed
}

// Version returns its version, and whether it has a valid one.
func (b *Bundle) Version() (semver.Version, bool) { return b.version(), b.versioned }

func (b *Bundle) version() semver.Version {
	v := semver.Version{Major: b.numbers[0], Minor: b.numbers[1], Patch: b.numbers[2]}
	if b.rare != nil {
		v.Pre, v.Build = b.rare.pre, b.rare.build
	}
	return v
}

func (b *Bundle) setVersion(v semver.Version) {
	if b.numbers, b.versioned = [3]uint64{v.Major, v.Minor, v.Patch}, true; v.Pre != nil || v.Build != nil {
		b.writeRare().pre, b.writeRare().build = v.Pre, v.Build
	}
}

// Image returns its image reference, or "" if it has inline Manifests instead.
func (b *Bundle) Image() string { return b.image }

// APIs returns the APIs that it provides.
func (b *Bundle) APIs() []API { return b.apis }

// Requirements returns what it needs, in property order. For a bundle from [NewBundle],
// a CEL rule that does not compile is among them until [Bundle.CheckRules] has found that.
func (b *Bundle) Requirements() []*Requirement {
	if b.rare != nil && b.rare.rules != nil {
		return b.rare.rules.standing()
	}
	return b.requirements
}

// Withdrawn reports whether it has the olm.deprecated property, which forbids
// installing it. A Deprecation only warns.
func (b *Bundle) Withdrawn() bool { return b.withdrawn }

// Channel returns the channel through which a dependency on it is installed:
// the default one if its order has the bundle, else the first such by name, else nil.
func (b *Bundle) Channel() *Channel { return b.channel }

// Index numbers a snapshot's bundles from zero, for callers that keep a table
// of them. Of two providers, the better has the lower index.
func (b *Bundle) Index() int { return int(b.rank) }

// Err returns the fault that spoils it, if any.
func (b *Bundle) Err() error {
	switch {
	case b.rare == nil:
		return nil
	case b.rare.err == nil && b.rare.rules != nil:
		return b.rare.rules.run(context.Background()).fault
	}
	return b.rare.err
}

// Manifests returns the objects of a bundle that has no image, as JSON or YAML.
// [Snapshot.Manifests] gets those of any bundle.
func (b *Bundle) Manifests() [][]byte { return b.readRare().manifests }

// Deprecation returns the catalog's notice about it, or "".
func (b *Bundle) Deprecation() string { return b.readRare().deprecation }

// Properties returns a copy of its properties, less olm.csv.metadata and
// olm.bundle.object, which are not kept.
func (b *Bundle) Properties() []Property {
	properties := make([]Property, len(b.properties))
	for i, p := range b.properties {
		properties[i] = Property{Type: p.propertyType, Value: []byte(p.value)}
	}
	return properties
}

// Property returns the JSON value of its first property of that type, and how
// many properties of that type it has.
func (b *Bundle) Property(propertyType string) (value string, count int) {
	for _, p := range slices.Backward(b.properties) {
		if p.propertyType == propertyType {
			value, count = p.value, count+1
		}
	}
	return value, count
}

func (b *Bundle) readRare() rareFields {
	if b.rare == nil {
		return rareFields{}
	}
	return *b.rare
}

func (b *Bundle) writeRare() *rareFields {
	if b.rare == nil {
		b.rare = new(rareFields)
	}
	return b.rare
}

// spoil records the bundle's first fault, or the first that opm rejects.
func (b *Bundle) spoil(err error) {
	if err != nil && (b.Err() == nil || rejects(err) && !rejects(b.Err())) {
		b.writeRare().err = err
	}
}

// parseBundle also returns the bundle's release, which only validation needs.
func (t *propertyTable) parseBundle(spec BundleSpec, parseVersion func(string) (semver.Version, error)) (_ *Bundle, release string) {
	b := &Bundle{name: spec.Name, pkg: spec.Package, image: spec.Image}
	b.spoil(spec.Err)
	if len(spec.Manifests) > 0 {
		b.writeRare().manifests = spec.Manifests
	}
	declared := spec.Properties
	if spec.Package != "" && spec.Version != "" && !slices.ContainsFunc(declared, func(p Property) bool { return p.Type == typePackage }) {
		implied := packageValue{PackageName: document.Scalar(spec.Package), Version: document.Scalar(spec.Version)}
		declared = append([]Property{newProperty(typePackage, implied)}, declared...)
	}
	identity := t.applyProperties(b, declared)
	if b.pkg = cmp.Or(b.pkg, string(identity.PackageName)); identity != (packageValue{}) && string(identity.PackageName) != b.pkg {
		b.spoil(fmt.Errorf("its olm.package property names package %q", identity.PackageName))
	}
	if version := cmp.Or(string(identity.Version), spec.Version); version != "" {
		if parsed, err := parseVersion(version); err != nil {
			b.spoil(fmt.Errorf("version %q is not a semantic version", version))
		} else {
			b.setVersion(parsed)
		}
	}
	return b, string(identity.Release)
}

func (t *propertyTable) applyProperties(b *Bundle, declared []Property) (identity packageValue) {
	b.properties = make([]*property, 0, len(declared))
	apis, apiKey := make([]API, 0, 16), make([]byte, 0, 64)
	for _, p := range declared {
		m := t.lookup(p)
		if m.lastUser == b {
			continue
		}
		m.lastUser = b
		b.properties = append(b.properties, m.property)
		switch {
		case m.err != nil:
			b.spoil(m.err)
		case m.requirement != nil:
			b.requirements = append(b.requirements, m.requirement)
		case m.propertyType == typeAPI:
			apis, apiKey = append(apis, m.api), binary.AppendUvarint(apiKey, uint64(m.id))
		case m.propertyType == typeLabel:
			rare := b.writeRare()
			rare.labels = append(rare.labels, m.label)
		case m.propertyType == typeDeprecated:
			b.withdrawn = true
		case m.propertyType == typePackage && identity != (packageValue{}):
			b.spoil(errors.New("it has more than one olm.package property"))
		case m.propertyType == typePackage:
			identity = m.pkg
		}
	}
	// Successive versions mostly provide the same APIs, so they share one slice.
	if b.apis = t.apiSets[string(apiKey)]; b.apis == nil && len(apis) > 0 {
		b.apis = slices.Clip(slices.Clone(apis))
		t.apiSets[string(apiKey)] = b.apis
	}
	return identity
}
